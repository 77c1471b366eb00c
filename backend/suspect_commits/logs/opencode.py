"""opencode: one SQLite file for all sessions. A pass reads again, whole, the sessions that have changed."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from suspect_commits.logs import documents, jsonl, opencode_database, opencode_files
from suspect_commits.logs.events import Cursor, Emit, Reading
from suspect_commits.logs.opencode_database import StoredSession
from suspect_commits.logs.opencode_records import decode_export
from suspect_commits.logs.opencode_sessions import SessionReader, root_of

DRIFT_CALLS = 3

Tree = list[StoredSession]  # a session and its subagents


class Seen(NamedTuple):
    """What the cursor keeps of a tree. The index adds up each pass's counts, so a pass reports only their change."""

    stamp: int = -1
    skipped: int = 0
    calls: int = 0
    actions: int = 0
    unknown_calls: int = 0
    members: Sequence[str] = ()  # all that it ever had
    settled_until: float = 0

    def has_lost_members(self, tree: Tree) -> bool:
        return not {stored.session.id for stored in tree}.issuperset(self.members)


def read(path: str, cursor: Cursor | None, emit: Emit) -> Reading:
    if path.endswith(".json"):
        try:
            return opencode_files.read_session(path, emit)
        except documents.BadDocument as error:
            return error.as_reading()
    with opencode_database.opened(path) as db:
        unread = ", ".join(opencode_database.unread_tables(db))
        problem = unread and f"it has sessions in tables that suspect does not know: {unread}; upgrade suspect"
        if not set(opencode_database.TABLES) <= set(opencode_database.tables(db)):
            return Reading(cursor or {}, from_start=False, problem=problem or "it has none of opencode's sessions")
        reading = _read_changes(db, {root: Seen(*seen) for root, seen in (cursor or {}).items()}, emit)
    return reading._replace(problem=problem or reading.problem)


def read_copy(data: bytes, emit: Emit) -> Reading | None:
    if b'"info"' not in data[:200]:
        return None
    try:
        export = documents.parse(data, decode_export)
    except documents.BadDocument as error:
        return error.as_reading() if b'"ses_' in data[:200] else None
    reader = SessionReader(emit)
    messages = ((bytes(message.info), map(bytes, message.parts)) for message in export.messages)
    reader.read(export.info, export.info.parent or export.info.id, messages)
    return Reading({}, bytes_read=len(data), skipped=reader.skipped, calls=reader.calls)


def _read_changes(db: sqlite3.Connection, before: dict[str, Seen], emit: Emit) -> Reading:
    trees = _trees(db)
    seen = {root: before[root] for root in trees if root in before}
    due, done, size = _due(trees, seen), [], 0
    for root in due:
        if size >= jsonl.PASS_BYTES:
            break
        seen[root], tree_size = _read_tree(db, root, trees[root], seen.get(root, Seen()), emit)
        size += tree_size
        done.append(root)
    return Reading(
        dict(seen),
        from_start=False,  # even without a cursor, so that sessions which opencode has deleted stay in the index
        replaced_sessions=[root for root in done if not seen[root].has_lost_members(trees[root])],
        bytes_read=size,
        skipped=sum(seen[root].skipped - before.get(root, Seen()).skipped for root in done),
        calls=sum(seen[root].calls - before.get(root, Seen()).calls for root in done),
        has_more=len(done) < len(due),
        problem=_drift([seen[root] for root in trees if root in seen]),
    )


def _read_tree(db: sqlite3.Connection, root: str, tree: Tree, before: Seen, emit: Emit) -> tuple[Seen, int]:
    """Replacing a tree would lose the work of a subagent that was deleted, so such a tree is only added to."""
    reader = SessionReader(emit, before.settled_until if before.has_lost_members(tree) else 0)
    for stored in tree:
        reader.read(stored.session, root, opencode_database.messages(db, stored.session.id))
    members = sorted({*before.members, *(stored.session.id for stored in tree)})
    counts = reader.skipped, reader.calls, reader.actions, reader.unknown_calls
    return Seen(_stamp(tree), *counts, members, reader.settled_until()), reader.bytes_read


def _trees(db: sqlite3.Connection) -> dict[str, Tree]:
    """By root, the most recently updated first."""
    sessions = list(opencode_database.sessions(db))
    parents = {stored.session.id: stored.session.parent for stored in sessions}
    trees: dict[str, Tree] = {}
    for stored in sessions:
        trees.setdefault(root_of(stored.session.id, parents.get), []).append(stored)
    return dict(sorted(trees.items(), key=lambda item: -max(stored.updated for stored in item[1])))


def _stamp(tree: Tree) -> int:
    return crc32(" ".join(stored.stamp for stored in tree).encode())


def _due(trees: dict[str, Tree], seen: dict[str, Seen]) -> list[str]:
    """In an order in which a large session that keeps changing cannot hold up the others."""
    new = [root for root in trees if root not in seen]
    changed = [root for root in reversed(trees) if root in seen and seen[root].stamp != _stamp(trees[root])]
    return [*new[:1], *changed, *new[1:]]


def _drift(newest_first: list[Seen]) -> str:
    """The index looks for a changed format log by log, and here one log has the old sessions too."""
    unknown_calls = 0
    for seen in newest_first:
        if seen.actions:
            drifted = "its newest sessions have tool calls but yield no edits or runs, so its format may have changed"
            return drifted if unknown_calls >= DRIFT_CALLS else ""
        unknown_calls += seen.unknown_calls
    return ""
