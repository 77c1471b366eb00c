"""What the rules ask of the index."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from suspect_commits.evidence.facts import Edit, Fact, GitStep
from suspect_commits.index import codec
from suspect_commits.logs.events import Place

Family = frozenset[str]  # session ids
_IN_LIST = "IN (SELECT value FROM json_each(?))"


class EditRow(NamedTuple):
    path: str
    session: str
    at: float
    key: str
    changes_code: bool
    loose: bool
    added: bytes
    removed: bytes


class CommitRow(NamedTuple):
    session: str
    at: float
    ended: float
    key: str
    sha: str
    subject: str
    cwd: str


class Log(NamedTuple):
    path: str
    adapter: str
    source: str


class Timeline(NamedTuple):
    """A family's facts in order of time. Copied history is in it once."""

    facts: list[Fact]
    logs: dict[Place, Log]

    def log_of(self, fact: Fact) -> Log:
        return self.logs[fact.place]


class Sessions:
    """The sessions of this machine's logs, or else of exactly the logs named."""

    def __init__(self, db: sqlite3.Connection, log_names: Sequence[str] | None = None) -> None:
        self.db = db
        self.is_local = log_names is None
        self._scope = "logs.source = 'local'"
        if log_names is not None:
            rows = db.execute(f"SELECT id FROM logs WHERE name {_IN_LIST}", (json.dumps(list(log_names)),))
            self._scope = f"+logs.id IN ({', '.join(str(log_id) for (log_id,) in rows)})"
        self._families: dict[str, Family] = {}
        self._timelines: dict[Family, Timeline] = {}

    def files_named(self, name: str) -> list[tuple[int, str]]:
        """The id and path of each edited file with this base name."""
        return self.db.execute("SELECT id, path FROM files WHERE name = ?", (name,)).fetchall()

    def edits_of(self, file_ids: Iterable[int], until: float) -> list[EditRow]:
        rows = self.db.execute(
            f"""SELECT files.path, session, at, key, changes_code, loose, added, removed
            FROM edits JOIN files ON files.id = file JOIN chunks ON chunks.id = chunk JOIN logs ON logs.id = log
            WHERE file {_IN_LIST} AND at < ? AND {self._scope} ORDER BY at, session, key""",
            (json.dumps(list(file_ids)), until),
        )
        return list(map(EditRow._make, rows))

    def commits_between(self, start: float, end: float) -> list[CommitRow]:
        rows = self.db.execute(
            f"""SELECT session, at, commits.ended, key, sha, subject, cwd
            FROM commits JOIN chunks ON chunks.id = chunk JOIN logs ON logs.id = log
            WHERE commits.ended >= ? AND at <= ? AND {self._scope} ORDER BY at, session""",
            (start, end),
        )
        return list(map(CommitRow._make, rows))

    def risks(self, family: Family) -> dict[str, int]:
        """A fork repeats its parent's history, so the family's counts are its members' highest."""
        names = ("demoted_claims", "loop_alerts", "unresolved_loops", "recoveries")
        columns = ", ".join(f"coalesce(max({name}), 0)" for name in names)
        query = f"SELECT {columns} FROM session_risk WHERE session_id {_IN_LIST}"
        return dict(zip(names, self.db.execute(query, (json.dumps(sorted(family)),)).fetchone(), strict=True))

    def ids_starting(self, prefix: str) -> list[str]:
        rows = self.db.execute(
            f"""SELECT DISTINCT session FROM chunks JOIN logs ON logs.id = log
            WHERE substr(session, 1, length(?1)) = ?1 AND {self._scope} ORDER BY session""",
            (prefix,),
        )
        return [session for (session,) in rows]

    def family(self, session: str) -> Family:
        if session not in self._families:
            members, names, new = {session}, {session}, {session}
            while new:
                rows = self.db.execute(
                    f"""SELECT session, mark FROM kin JOIN logs ON logs.id = log
                    WHERE (session {_IN_LIST} OR mark {_IN_LIST}) AND {self._scope}""",
                    [json.dumps(list(new))] * 2,
                ).fetchall()
                members.update(member for member, _ in rows)
                new = {name for row in rows for name in row} - names
                names |= new
            # A mark can be the id of a parent that has no row of its own.
            parents = self.db.execute(
                f"SELECT session FROM chunks WHERE session {_IN_LIST}", (json.dumps(list(names)),)
            )
            family = frozenset(members.union(member for (member,) in parents))
            self._families.update(dict.fromkeys(family, family))
        return self._families[session]

    def timeline(self, family: Family) -> Timeline:
        if family not in self._timelines:
            rows = self.db.execute(
                f"""SELECT facts, path, adapter, source FROM chunks JOIN logs ON logs.id = log
                WHERE session {_IN_LIST} AND {self._scope} ORDER BY provisional, name, chunks.id""",
                (json.dumps(sorted(family)),),
            )
            if len(self._timelines) >= 64:
                del self._timelines[next(iter(self._timelines))]
            self._timelines[family] = _merge((codec.decode(facts), Log(*log)) for facts, *log in rows)
        return self._timelines[family]


def _merge(chunks: Iterable[tuple[list[Fact], Log]]) -> Timeline:
    """Of copies the earliest counts, since a replay carries later timestamps; then the one that saw more."""
    kept: dict[tuple[str, str], tuple[Fact, Log]] = {}
    for facts, log in chunks:
        for fact in facts:
            identity = fact.place.key, _distinction(fact)
            other = kept.get(identity)
            if not other or _preference(fact) < _preference(other[0]):
                kept[identity] = fact, log
    ordered = sorted(kept.values(), key=lambda pair: pair[0].place[:2])
    return Timeline([fact for fact, _ in ordered], {fact.place: log for fact, log in ordered})


def _distinction(fact: Fact) -> str:
    if isinstance(fact, Edit):
        return fact.path
    return fact.verb + fact.target if isinstance(fact, GitStep) else ""


def _preference(fact: Fact) -> tuple[float, float]:
    return fact.place.at, -getattr(fact, "ended", 0)


def carried_sessions(db: sqlite3.Connection) -> Sessions:
    """The sessions of every log that was read from a repository."""
    return Sessions(db, [name for (name,) in db.execute("SELECT name FROM logs WHERE source = 'repository'")])
