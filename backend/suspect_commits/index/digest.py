"""Reads one pass of one log into rows that are ready to store. This is what the worker processes run."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from suspect_commits.evidence.facts import Edit, Fact, GitStep
from suspect_commits.index import codec
from suspect_commits.logs.agents import LogFile, reader_for
from suspect_commits.logs.events import Emit, Kin, Reading


class Task(NamedTuple):
    log: LogFile
    cursor: str = ""  # JSON, as stored; empty to read from the start
    streaks: str = "{}"
    source: str = "local"


class Chunk(NamedTuple):
    session: str
    provisional: bool
    ended: float
    risks: Counter[str]
    facts: bytes
    edits: list[tuple[Any, ...]]  # the path, then the columns of `edits` from `at` on
    commits: list[tuple[Any, ...]]  # the columns of `commits` from `at` on


class Digest(NamedTuple):
    reading: Reading
    chunks: list[Chunk]
    kin: list[Kin]
    streaks: str
    dropped_paths: int
    actions: int


def digest_log(task: Task) -> Digest | str:
    """The digest, or why the log could not be read."""
    cursor = json.loads(task.cursor) if task.cursor else None
    try:
        return digest(lambda emit: reader_for(task.log.adapter).read(task.log.path, cursor, emit), task.streaks)
    except Exception as error:  # one log, however odd, must not cost the answer
        if os.environ.get("SUSPECT_DEBUG"):
            raise
        return getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"


def digest(read: Callable[[Emit], Reading], stored_streaks: str = "{}") -> Digest:
    from suspect_commits.evidence.extract import Extractor
    from suspect_commits.evidence.risk import count_risks

    final, provisional = Extractor(), Extractor()
    reading = read(final.take)
    for event in reading.unfinished:
        provisional.take(event)
    facts = final.facts()
    streaks = {} if reading.from_start or reading.replaced_sessions else json.loads(stored_streaks)
    chunks = [
        *_chunks(facts, False, count_risks(facts, streaks)),
        *_chunks(provisional.facts(), True, {}),
    ]
    kin = final.kin + provisional.kin
    return Digest(
        reading._replace(unfinished=(), skipped=reading.skipped + final.unusable),
        chunks,
        kin,
        json.dumps(streaks),
        final.dropped_paths,
        final.actions + provisional.actions,
    )


def _chunks(facts: list[Fact], provisional: bool, risks: dict[str, Counter[str]]) -> Iterator[Chunk]:
    by_session: dict[str, list[Fact]] = {}
    for fact in facts:
        by_session.setdefault(fact.place.session, []).append(fact)
    for session, own in by_session.items():
        edits = [
            (
                fact.path,
                fact.place.at,
                fact.place.key,
                fact.changes_code,
                fact.loose,
                fact.added,
                fact.removed,
            )
            for fact in own
            if isinstance(fact, Edit)
        ]
        commits = [
            (fact.place.at, fact.ended, fact.place.key, fact.sha, fact.subject, fact.place.cwd)
            for fact in own
            if isinstance(fact, GitStep) and fact.verb == "commit" and fact.status != "failed"
        ]
        ended = max(fact.place.at for fact in own)
        yield Chunk(session, provisional, ended, risks.get(session, Counter()), codec.encode(own), edits, commits)
