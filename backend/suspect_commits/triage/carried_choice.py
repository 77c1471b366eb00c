"""Chooses which of a repository's copies of logs to read, reads them, and accounts for the others."""

from collections import Counter
from typing import NamedTuple

from suspect_commits.git.checkpoints import Copy
from suspect_commits.index.copies import Indexed, index_copies, indexed_copies, local_sessions, log_name
from suspect_commits.text import counted, one_line
from suspect_commits.times import parse_time
from suspect_commits.triage.context import Context

SIZE_LIMIT = 128 << 20
MISSING = "not in this clone, and nothing is fetched"
NAMED_CAUSES = 5


class Choice(NamedTuple):
    logs: dict[str, Indexed]  # to judge against, by name
    read: set[str]  # the checkpoints that have a log among them
    unread: dict[str, set[str]]  # why, for each checkpoint that has a log out of reach
    notes: list[str]


def read_fullest(context: Context, copies: list[Copy]) -> Choice:
    """Every checkpoint repeats its session's log from the start, so one copy of each session is enough."""
    local = local_sessions(context.store.db, {copy.session for copy in copies})
    copies = [copy for copy in copies if copy.session not in local]
    readable = sorted((copy for copy in copies if not _obstacle(copy)), key=lambda copy: (copy.size, _created(copy)))
    fullest = {copy.session: copy for copy in readable}
    # A shorter copy may end before the check that proved a later commit, so it cannot stand in for that one's.
    newest = {copy.session: _created(copy) for copy in sorted(readable, key=_created)}
    deadline = context.budget.needed_until if context.budget else None
    problems = index_copies(context.store, context.repo, list(fullest.values()), deadline)
    indexed = indexed_copies(context.store.db, list(fullest.values()))
    problems |= {name: log.problem for name, log in indexed.items() if log.problem}
    # The metadata's word on whose log it is proves nothing, so the content is asked too.
    local = local_sessions(context.store.db, {session for log in indexed.values() for session in log.sessions})
    logs = {name: log for name, log in indexed.items() if log.sessions and not log.sessions & local}
    choice, causes = Choice(logs, set(), {}, []), {}
    for copy in copies:
        is_covered = not _obstacle(copy) or 0 < _created(copy) <= newest.get(copy.session, 0)
        name = log_name(fullest[copy.session]) if is_covered else ""
        if name in logs:
            choice.read.add(copy.checkpoint)
        if cause := problems.get(name, "") if is_covered else _obstacle(copy):
            choice.unread.setdefault(copy.checkpoint, set()).add(cause)
            causes[copy.session] = cause
    return choice._replace(notes=_notes(Counter(causes.values()), indexed))


def _obstacle(copy: Copy) -> str:
    if copy.size is None:
        return MISSING
    return f"over the limit of {SIZE_LIMIT >> 20} MB" if copy.size > SIZE_LIMIT else ""


def _created(copy: Copy) -> float:
    try:
        return parse_time(copy.created)
    except (ValueError, OverflowError):
        return 0


def _notes(causes: Counter[str], logs: dict[str, Indexed]) -> list[str]:
    notes = [
        f"{counted(count, 'log')} that the repository carries went unread: {one_line(cause, 160)}"
        for cause, count in causes.most_common(NAMED_CAUSES)
    ]
    if others := sum(count for _, count in causes.most_common()[NAMED_CAUSES:]):
        notes.append(f"{counted(others, 'log')} that the repository carries went unread for other reasons")
    if skipped := [log.skipped for log in logs.values() if log.skipped]:
        lines = counted(sum(skipped), "corrupt or unknown line")
        notes.append(f"{lines} skipped in {counted(len(skipped), 'log')} that the repository carries")
    return notes
