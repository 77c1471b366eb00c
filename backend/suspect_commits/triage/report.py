"""The report: the tool `suspect_commits`."""

import time
from typing import Any

from suspect_commits.errors import UsageError
from suspect_commits.folders import with_tilde
from suspect_commits.git.repo import Repo
from suspect_commits.index.refresh import Budget, Progress
from suspect_commits.text import one_line, printable
from suspect_commits.times import format_time
from suspect_commits.triage.pipeline import DEFAULT_WINDOW_HOURS, triage
from suspect_commits.triage.prompt import prompt_lines
from suspect_commits.triage.ranges import REMOTE_QUERY, Range, repository_name, resolve_range
from suspect_commits.triage.rules.severity import SEVERITIES

LISTS = ("suspect", "proven", "unknown")
MAX_WINDOW_HOURS = 87600


def suspect_commits(
    repo: str,
    branch: str | None = None,
    since: str | None = None,
    base: str | None = None,
    window_hours: float = DEFAULT_WINDOW_HOURS,
    progress: Progress | None = None,
) -> dict[str, Any]:
    if not 0 < window_hours <= MAX_WINDOW_HOURS:
        raise UsageError(f"The window must be over 0 and at most {MAX_WINDOW_HOURS} hours; pass such a number.")
    checkout = Repo(repo)
    return report_on(checkout, resolve_range(checkout, branch, base, since), window_hours, progress)


def report_on(
    repo: Repo,
    scope: Range,
    window_hours: float = DEFAULT_WINDOW_HOURS,
    progress: Progress | None = None,
    budget: Budget | None = None,
) -> dict[str, Any]:
    with repo.ahead(REMOTE_QUERY):
        verdicts, coverage, config_commits, db_path = triage(repo, scope.commits, window_hours, progress, budget)
        repository = repository_name(repo)
    lists = {name: [verdict.as_json() for verdict in verdicts if verdict.standing == name] for name in LISTS}
    lists["suspect"].sort(key=lambda entry: SEVERITIES.index(entry["severity"]))
    report = {
        "schema_version": 1,
        "repo": repository,
        "branch": one_line(scope.branch),
        "base": scope.base and one_line(scope.base),
        "commits_scanned": len(verdicts),
        "attributed": len(lists["suspect"]) + len(lists["proven"]),
        "unattributed": len(lists["unknown"]),
        "counts": {name: len(entries) for name, entries in lists.items()},
        "relative_path_rows_dropped": coverage.dropped_paths,
        "logs_missed": coverage.missed_logs,
        "config_changed_in": config_commits,
        **lists,
        "checked": coverage.checked,
        "not_checked": [*scope.notes, *coverage.not_checked],
        "receipt": {
            "counted_at": format_time(time.time()),
            "index_last_session_at": format_time(coverage.newest_event) if coverage.newest_event else None,
            "db_path": printable(with_tilde(db_path)),
        },
    }
    return report | {"prompt": "\n".join(text for text, _ in prompt_lines(report))}
