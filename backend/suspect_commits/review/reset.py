"""The tool `review_reset`: the way out, when no plan fits."""

import os
from typing import Any

from suspect_commits.config import load_config
from suspect_commits.errors import SuspectError, UsageError
from suspect_commits.git.checkout import move_with_index
from suspect_commits.git.hunks import changed_paths
from suspect_commits.git.refs import Move
from suspect_commits.git.repo import Repo, decode
from suspect_commits.review.analyze import find_all, read_diffs
from suspect_commits.review.areas import by_concern
from suspect_commits.review.backups import HEADS, next_backup
from suspect_commits.review.history import History, movable_branch, refuse, resolve
from suspect_commits.review.pairs import paths_in
from suspect_commits.review.scope import find_scope
from suspect_commits.review.structure import Diffs
from suspect_commits.text import one_line
from suspect_commits.triage.fold_records import Rewritten, forget_cleanup, record_cleanup
from suspect_commits.triage.pipeline import triage


def review_reset(repo: str, base: str | None = None, allow_published: bool = False) -> dict[str, Any]:
    checkout = Repo(repo)
    branch = movable_branch(checkout)
    scope = find_scope(checkout, load_config(checkout.root), base)
    with History(checkout, resolve(checkout, base, "base") if base else scope.base, scope.head) as history:
        if not allow_published:
            refuse(history.objections(history.shas))
        diffs = read_diffs(history)
        if len(diffs) < len(history.shas):
            raise UsageError("Some of these commits' content is not in this clone; fetch it before a reset.")
        _require_checked_out(history)
        findings = [f"{one.kind}, {history.label(one.commits[-1])}: {one.evidence}" for one in find_all(history, diffs)]
        return {
            "schema_version": 1,
            "branch": one_line(branch),
            "base": history.base,
            "old_head": history.head,
            "tree": history.tree(history.head),
            "groups": _groups(history, diffs),
            "findings": findings,
            "backup": _reset(history, branch) if history.shas else None,
            "notes": ["stage each group with `git --literal-pathspecs add -Af -- FILES`, commit it, then validate"],
        }


def _require_checked_out(history: History) -> None:
    """After a reset the files are all that holds the changes, and a sparse checkout lacks some."""
    changed = history.repo.run("diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", history.base, history.head)
    paths = os.fsdecode(changed).split("\0")[:-1]
    if absent := [path for path in paths if not os.path.lexists(os.path.join(history.repo.root, path))]:
        raise SuspectError(
            f"The commits change files that are not checked out ({one_line(', '.join(absent))}); "
            "widen the sparse checkout before a reset."
        )


def _groups(history: History, diffs: Diffs) -> list[dict[str, Any]]:
    changes = {decode(change[-1]): change for change in changed_paths(history.repo, history.base, history.head)}
    groups = []
    for name, members in by_concern(changes).items():
        files = [decode(path) for member in members for path in changes[member]]
        commits = [sha for sha, own in diffs.items() if paths_in(own).intersection(files)]
        groups.append({"name": one_line(name), "files": files, "commits": commits})
    return groups


def _reset(history: History, branch: str) -> str:
    repo = history.repo
    backup = next_backup(repo, branch, {"old": history.head, "base": history.base}, [])
    verdicts = {verdict.commit.sha: verdict for verdict in triage(repo, history.newest_first).verdicts}
    each = [Rewritten(sha, [sha]) for sha in history.shas]
    record_cleanup(repo, backup.name, history.newest_first, each, verdicts, regrouped=True)
    try:
        move_with_index(
            repo, [*backup.creation(), Move(HEADS + branch, history.head, history.base)], "suspect review reset"
        )
    except SuspectError:
        forget_cleanup(backup.name)
        raise
    return f"{backup.prefix}/old"
