"""The tool `review_analyze`."""

from collections.abc import Mapping, Sequence
from typing import Any

from suspect_commits.config import load_config
from suspect_commits.errors import UsageError
from suspect_commits.git.hunks import FileDiff, read_hunks
from suspect_commits.git.repo import Repo
from suspect_commits.review.drafting import draft_plan, tried
from suspect_commits.review.graph import graph_advice
from suspect_commits.review.history import History, commits_between, last_merge, obstacles
from suspect_commits.review.messages import message_of
from suspect_commits.review.pairs import Finding, find_pairs, paths_in
from suspect_commits.review.plan import Plan
from suspect_commits.review.scope import find_scope
from suspect_commits.review.structure import Cluster, Diffs, find_clusters, find_non_atomic, find_unrelated
from suspect_commits.review.styles import RULES, choose_style, style_problems
from suspect_commits.testrun import project_command
from suspect_commits.text import counted, one_line, printable
from suspect_commits.tools import Progress
from suspect_commits.triage.pipeline import triage
from suspect_commits.triage.verdicts import Verdict


def review_analyze(
    repo: str,
    base: str | None = None,
    style: str | None = None,
    accept: Sequence[str] | None = None,
    graph_indexed_at: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    checkout = Repo(repo)
    config = load_config(checkout.root)
    scope = find_scope(checkout, config, base)
    chosen = choose_style(checkout, config, style, scope.head)
    start = _after_last_merge(checkout, scope.base, scope.head, scope.notes)
    with History(checkout, start, scope.head) as history:
        diffs = read_diffs(history)
        findings = {f"f{number}": one for number, one in enumerate(find_all(history, diffs), 1)}
        found, cluster_notes = find_clusters(history.shas, diffs, list(findings.values()), scope.on_trunk)
        clusters = {f"c{number}": one for number, one in enumerate(found, 1)}
        plan = _plan(history, findings, clusters, accept) | {"style": chosen.name}
        triaged = triage(checkout, history.newest_first, progress=progress)
        verdicts = {verdict.commit.sha: verdict for verdict in triaged.verdicts}
        command = project_command(checkout.root)
        result = {
            "schema_version": 1,
            "flow": "main" if scope.on_trunk else "branch",
            "branch": scope.branch and one_line(scope.branch),
            "trunk": scope.trunk and one_line(scope.trunk.name),
            "base": start,
            "head": scope.head,
            "commit_count": len(history.shas),
            "commits": [_commit(history, sha, diffs.get(sha), verdicts.get(sha), chosen.name) for sha in history.shas],
            "findings": [_finding(name, finding) for name, finding in findings.items()],
            "clusters": [_cluster(name, cluster) for name, cluster in clusters.items()],
            "cluster_notes": cluster_notes,
            "style": {"name": chosen.name, "source": chosen.source, "rules": RULES[chosen.name]},
            "plan": plan,
            "test_command": command and one_line(command.text),
            "blockers": [*obstacles(checkout, scope.branch), *history.objections(_rewritten(history, plan))],
            "not_checked": triaged.coverage.not_checked,
            "notes": scope.notes,
        }
    if graph_indexed_at:
        result["graph"] = graph_advice(graph_indexed_at, history.newest_first, config)
    return result


def read_diffs(history: History) -> dict[str, list[FileDiff]]:
    """Without the commits whose content is not in this clone."""
    diffs = dict(read_hunks(history.repo, history.shas))
    for sha in history.shas[len(diffs) :]:
        diffs.update(read_hunks(history.repo, [sha]))
    return diffs


def find_all(history: History, diffs: Diffs) -> list[Finding]:
    pairs = list(tried(history, list(find_pairs({sha: history.subjects[sha] for sha in history.shas}, diffs))))
    return [*pairs, *find_non_atomic(diffs), *find_unrelated(diffs, {sha for pair in pairs for sha in pair.commits})]


def _after_last_merge(repo: Repo, base: str, head: str, notes: list[str]) -> str:
    commits = commits_between(repo, base, head)
    if not (merge := last_merge(commits)):
        return base
    left = len(commits) - [commit.sha for commit in commits].index(merge)
    notes.append(
        f"only the commits after the merge {merge[:8]} can be rewritten, which leaves out {counted(left, 'commit')}"
    )
    return merge


def _plan(
    history: History, findings: Mapping[str, Finding], clusters: Mapping[str, Cluster], accept: Sequence[str] | None
) -> Plan:
    if accept is None:
        return draft_plan(history, [finding for finding in findings.values() if finding.selected], [])
    for name in accept:
        if name not in findings and name not in clusters:
            raise UsageError(f"There is no finding or cluster '{one_line(name, 40)}'; use the ids that analyze lists.")
        if name in findings and findings[name].action == "pick":
            raise UsageError(f"{name} offers no action ({findings[name].evidence}); leave it out, or edit the plan.")
    return draft_plan(
        history, [one for name, one in findings.items() if name in accept],
        [one for name, one in clusters.items() if name in accept],
    )  # fmt: skip


def _rewritten(history: History, plan: Plan) -> list[str]:
    """From the first commit that the plan touches."""
    touched = {action.get("target", action["hash"]) for action in plan["actions"] if action["action"] != "pick"}
    first = next((number for number, action in enumerate(plan["actions"]) if action["hash"] in touched), None)
    return [] if first is None else history.shas[first:]


def _commit(
    history: History, sha: str, files: list[FileDiff] | None, verdict: Verdict | None, style: str
) -> dict[str, Any]:
    message = message_of(history.objects.commit(sha))
    reasons = (reason for session in (verdict.sessions if verdict else ()) for reason in session["reasons"])
    return {
        "sha": sha,
        **message.as_json(),
        "files": sorted(map(printable, paths_in(files or ()))),
        "verdict": verdict and verdict.standing,
        "reasons": list(dict.fromkeys(reasons)),
        "published": sha in history.published,
        "by_others": sha in history.by_others,
        "style_problems": style_problems(message, style),
        **({"note": "its content is not in this clone, so it is kept as it is"} if files is None else {}),
    }


def _finding(name: str, finding: Finding) -> dict[str, Any]:
    fields = finding._asdict()
    parts = [list(map(printable, part)) for part in fields.pop("parts")]
    return {"id": name, **fields, **({"parts": parts} if parts else {})}


def _cluster(name: str, cluster: Cluster) -> dict[str, Any]:
    return {"id": name, **cluster._asdict(), "directory": cluster.directory and printable(cluster.directory)}
