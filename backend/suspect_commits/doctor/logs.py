"""Examines each agent's logs, and the index that holds what they showed."""

import os
import sqlite3
from collections import Counter
from typing import Any, NamedTuple

from suspect_commits.doctor import Problem
from suspect_commits.errors import SuspectError
from suspect_commits.folders import index_path, with_tilde
from suspect_commits.index.coverage import NAMED_LOGS, drifted_agents, session_counts
from suspect_commits.index.database import Index, with_index
from suspect_commits.index.refresh import Progress, refresh
from suspect_commits.logs.agents import AGENTS, Agent, find_logs
from suspect_commits.text import counted, one_line, printable
from suspect_commits.times import format_time

_UPGRADE = "Upgrade suspect; if that does not help, report it with the agent's version."


class Indexed(NamedTuple):
    state: str
    sessions: dict[str, tuple[int, float]]
    unreadable: dict[str, str]  # why, by path
    skipped: Counter[str]
    drifted: list[str]


def examine_logs(problems: list[Problem], progress: Progress | None) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    path = index_path()
    try:
        indexed = with_index(lambda index: _read(index, problems, progress))
    except (SuspectError, sqlite3.Error, OSError) as error:
        cure = str(error) if isinstance(error, SuspectError) else f"Move it away, or set SUSPECT_DB ({error})."
        problems.append(Problem("index", "The index cannot be used, so no report can be made.", cure))
        indexed = Indexed("unusable", {}, {}, Counter(), [])
    agents = [_agent(agent, indexed, problems) for agent in AGENTS]
    if not any(agent["logs"] or agent["sessions"] or agent["unreadable_logs"] for agent in agents):
        cure = "If a variable such as CLAUDE_CONFIG_DIR or CODEX_HOME moves an agent's folder, set it here too."
        problems.append(Problem("logs", "No agent's logs were found on this machine.", cure))
    size = os.path.getsize(path) if os.path.isfile(path) else 0
    return agents, {"path": printable(with_tilde(path)), "state": indexed.state, "bytes": size}


def _read(index: Index, problems: list[Problem], progress: Progress | None) -> Indexed:
    _check_pages(index.db)
    refreshed = refresh(index, progress)
    logs = {log.name: log for log in refreshed.logs}
    unreadable, skipped = dict(refreshed.problems), Counter[str]()
    for name, lines, problem in index.db.execute("SELECT name, skipped, problem FROM logs"):
        if log := logs.get(name):
            skipped[log.adapter] += lines
            unreadable |= {log.path: problem} if problem else {}
    drifted = drifted_agents(index.db, refreshed.logs)
    return Indexed(_state(index, problems), session_counts(index.db), unreadable, skipped, drifted)


def _check_pages(db: sqlite3.Connection) -> None:
    """Raises as a query does that meets the damage, so that the index is set aside now."""
    if (finding := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        error = sqlite3.DatabaseError(finding)
        error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
        raise error


def _state(index: Index, problems: list[Problem]) -> str:
    index.write(lambda db: db.execute("UPDATE versions SET version = version"))  # with no new log, nothing else writes
    is_in_memory = not index.db.execute("SELECT CAST(file AS BLOB) FROM pragma_database_list").fetchone()[0]
    cure = (
        "Make it and its folder writable."
        if is_in_memory
        else "Nothing more is needed; keep the old file for those sessions."
    )
    problems += [Problem("index", f"{notice[0].upper()}{notice[1:]}.", cure) for notice in index.notices]
    return "unsaved" if is_in_memory else "rebuilt" if index.notices else "ok"


def _agent(agent: Agent, indexed: Indexed, problems: list[Problem]) -> dict[str, Any]:
    adapter, unreadable = agent.adapter, dict[str, str]()
    logs = find_logs(agent, unreadable)
    unreadable |= {log.path: indexed.unreadable[log.path] for log in logs if log.path in indexed.unreadable}
    problems += _unreadable_problems(adapter, unreadable)
    if adapter in indexed.drifted:
        drift = (
            f"{adapter}: its newest logs have tool calls but yield no edits or runs, so its format may have changed."
        )
        problems.append(Problem("logs", drift, _UPGRADE))
    places = [*agent.folders(), *agent.named_logs()]
    sessions, newest = indexed.sessions.get(adapter, (0, None))
    return {
        "adapter": adapter,
        "folders": [{"path": printable(with_tilde(path)), "exists": os.path.exists(path)} for path in places],
        "logs": len(logs),
        "sessions": None if indexed.state == "unusable" else sessions,
        "newest_session_at": format_time(newest) if newest else None,
        "unreadable_logs": len(unreadable),
        "skipped_lines": indexed.skipped[adapter],
        "format_changed": adapter in indexed.drifted,
    }


def _unreadable_problems(adapter: str, unreadable: dict[str, str]) -> list[Problem]:
    named = [
        Problem("logs", f"{adapter}: {with_tilde(path)} could not be read ({one_line(why, 160)}).", _cure(path))
        for path, why in sorted(unreadable.items())[:NAMED_LOGS]
    ]
    if more := len(unreadable) - len(named):
        cure = "Cure those above, and run `suspect doctor` again."
        named.append(Problem("logs", f"{adapter}: {counted(more, 'more log')} could not be read.", cure))
    return named


def _cure(path: str) -> str:
    if not os.path.exists(path) and os.path.islink(path):
        return "Remove that link, or restore what it points to."
    if not os.access(path, os.R_OK | (os.X_OK if os.path.isdir(path) else 0)):
        return "Give your user the right to read it."
    return "If the agent is writing it, try again. Else upgrade suspect, or move it out of the agent's folder."
