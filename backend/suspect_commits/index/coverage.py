"""Says what the index holds and what it could not read."""

import sqlite3
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from suspect_commits.folders import with_tilde
from suspect_commits.index.database import Index
from suspect_commits.index.refresh import Refreshed
from suspect_commits.logs.agents import LogFile
from suspect_commits.text import counted, one_line

NAMED_LOGS = 5
DRIFT_CALLS = 3  # fewer could all have been declined


class Coverage(NamedTuple):
    checked: list[str]
    not_checked: list[str]
    missed_logs: int  # logs that could matter and went unread
    dropped_paths: int
    newest_event: float | None


def coverage(index: Index, refreshed: Refreshed, could_matter: Callable[[LogFile], object] = bool) -> Coverage:
    db = index.db
    logs = {log.name: log for log in refreshed.logs}
    problems, skipped, dropped = dict(refreshed.problems), [], 0
    rows = db.execute(
        "SELECT name, skipped, dropped_paths, problem FROM logs"
        " WHERE source = 'local' AND (skipped OR dropped_paths OR problem != '')"
    )
    for name, lines, paths, problem in rows:
        dropped += paths
        if name in logs and problem:
            problems[logs[name].path] = problem
        if name in logs and lines and could_matter(logs[name]):
            skipped.append(lines)
    harmless = {log.path for log in refreshed.logs if log.path in problems and not could_matter(log)}
    unread = [log for log in refreshed.unread if could_matter(log)]
    drifted = drifted_agents(db, refreshed.logs)
    notes = [*index.notices, *_problem_notes(problems), *map(drift_note, drifted)]
    if skipped:
        lines = counted(sum(skipped), "corrupt or unknown line")
        notes.append(f"{lines} skipped in {counted(len(skipped), 'log')}")
    if refreshed.unread:
        notes.append(
            f"{counted(len(refreshed.unread), 'log')} not read yet for lack of time, of which {len(unread)} "
            "could matter to these commits; `suspect scan` reads them"
        )
    sessions = session_counts(db)
    checked = [f"{adapter}: {counted(count, 'session')}" for adapter, (count, _) in sessions.items()]
    if not sessions and not refreshed.logs:
        notes.append("no agent logs were found on this machine")
    newest = max((ended for _, ended in sessions.values()), default=None)
    return Coverage(checked, notes, len(problems) - len(harmless) + len(unread) + len(drifted), dropped, newest)


def session_counts(db: sqlite3.Connection) -> dict[str, tuple[int, float]]:
    """For each agent, its sessions on this machine and the time of their newest event."""
    rows = db.execute(
        "SELECT adapter, count(DISTINCT session), max(ended) FROM logs JOIN chunks ON log = logs.id"
        " WHERE source = 'local' GROUP BY adapter ORDER BY adapter"
    )
    return {adapter: (count, ended) for adapter, count, ended in rows}


def drifted_agents(db: sqlite3.Connection, logs: list[LogFile]) -> list[str]:
    """Agents whose newest logs have calls to edit or to run, or unknown records, and yield no edit or command."""
    rows = db.execute("SELECT name, calls + skipped, actions FROM logs WHERE calls OR skipped")
    stored = {name: (calls, actions) for name, calls, actions in rows}
    understood: set[str] = set()
    idle_calls: Counter[str] = Counter()
    for log in sorted((log for log in logs if log.name in stored), key=lambda log: -log.modified):
        calls, actions = stored[log.name]
        if actions:
            understood.add(log.adapter)
        elif log.adapter not in understood:
            idle_calls[log.adapter] += calls
    return sorted(adapter for adapter, calls in idle_calls.items() if calls >= DRIFT_CALLS)


def drift_note(adapter: str) -> str:
    return (
        f"{adapter}: its newest logs have tool calls but yield no edits or runs, so its format may have changed; "
        "upgrade suspect"
    )


def _problem_notes(problems: dict[str, str]) -> list[str]:
    if not problems:
        return []
    named = [f"{one_line(with_tilde(path), 300)} ({one_line(why, 160)})" for path, why in sorted(problems.items())]
    more = f"; and {len(named) - NAMED_LOGS} more" if len(named) > NAMED_LOGS else ""
    return [f"{counted(len(named), 'log')} could not be read: {'; '.join(named[:NAMED_LOGS])}{more}"]
