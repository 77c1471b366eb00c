"""Clears the reasons that a stored pass of `suspect verify` answers."""

import os
from collections.abc import Container, Iterable

from suspect_commits.errors import SuspectError
from suspect_commits.folders import records_path
from suspect_commits.git.history import Commit, list_commits
from suspect_commits.git.repo import Repo
from suspect_commits.times import format_time
from suspect_commits.triage.context import Context
from suspect_commits.triage.receipt_store import Receipt, stored_receipts
from suspect_commits.triage.verdicts import Session, Verdict

# The other reasons are about what a session did, which no later run undoes.
CLEARABLE = frozenset({"tests_failing", "stale_proof", "no_test_run", "no_outcome_detected"})


def with_receipts(context: Context, verdicts: dict[str, Verdict]) -> dict[str, Verdict]:
    flagged = [sha for sha, verdict in verdicts.items() if any(map(_clearable, verdict.sessions))]
    if not (flagged and os.path.exists(records_path())):
        return verdicts
    try:
        proofs = _proofs(context.repo, context.commits, stored_receipts(context.repo))
    except SuspectError as error:
        context.not_checked.append(f"passes of `suspect verify` were not applied: {error.sentence()}")
        return verdicts
    return verdicts | {
        sha: verdicts[sha]._replace(sessions=[_cleared(session, proofs[sha]) for session in verdicts[sha].sessions])
        for sha in flagged
        if sha in proofs
    }


def _clearable(session: Session) -> list[str]:
    return [reason for reason in session["reasons"] if reason in CLEARABLE]


def _cleared(session: Session, receipt: Receipt) -> Session:
    if not (cleared := _clearable(session)):
        return session
    return session | {
        "outcome": "test_or_build_passed",
        "reasons": [reason for reason in session["reasons"] if reason not in cleared],
        "evidence": [evidence for evidence in session["evidence"] if evidence["reason"] not in cleared],
        "proof": {"kind": "verify", "command": receipt.command, "at": format_time(receipt.at)},
        "cleared_reasons": cleared,
    }


def _proofs(repo: Repo, commits: list[Commit], receipts: list[Receipt]) -> dict[str, Receipt]:
    """For each commit that a receipt proves, the first that did."""
    if not receipts:
        return {}
    heads = repo.object_sizes(receipt.head for receipt in receipts).keys()
    graph = _graph(repo, commits, heads)
    by_tree: dict[str, list[Commit]] = {}
    for commit in graph.values():
        by_tree.setdefault(commit.tree, []).append(commit)
    proofs: dict[str, Receipt] = {}
    for receipt in receipts:
        if receipt.head in graph or receipt.head not in heads:  # else all of the range came after it
            tested = _tested(receipt, by_tree.get(receipt.tree, []), graph)
            proofs |= dict.fromkeys(_reachable(tested, graph, proofs), receipt)
    return proofs


def _graph(repo: Repo, commits: list[Commit], heads: Iterable[str]) -> dict[str, Commit]:
    """The range, its parents, and what was built on them: a verified commit may lie past the range's end."""
    in_range = {commit.sha: commit for commit in commits}
    parents = {parent for commit in commits for parent in commit.parents} - in_range.keys()
    revisions = [*in_range, *heads, *(f"^{parent}" for parent in parents)]
    around = list_commits(repo, revisions, "--boundary", "--ignore-missing", "--branches", "HEAD")
    return {commit.sha: commit for commit in around} | in_range


def _tested(receipt: Receipt, same_tree: list[Commit], graph: dict[str, Commit]) -> list[str]:
    """The verified commit and its rewrites. Later work that returns to its tree, as a revert does, is no rewrite."""

    def is_later(commit: Commit) -> bool:
        behind = _reachable(commit.parents, graph, ())
        is_newer = commit.author_time > receipt.authored
        return receipt.head in behind or (is_newer and any(other.sha in behind for other in same_tree))

    return [commit.sha for commit in same_tree if commit.sha == receipt.head or not is_later(commit)]


def _reachable(tips: Iterable[str], graph: dict[str, Commit], done: Container[str]) -> set[str]:
    found: set[str] = set()
    waiting = list(tips)
    while waiting:
        sha = waiting.pop()
        if sha in graph and sha not in found and sha not in done:
            found.add(sha)
            waiting += graph[sha].parents
    return found
