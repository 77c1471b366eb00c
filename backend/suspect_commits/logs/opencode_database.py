"""Queries on opencode's SQLite file, which it may be writing. Its accounts and credentials are never read."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from suspect_commits.logs import jsonl
from suspect_commits.logs.opencode_records import Session
from suspect_commits.logs.opencode_sessions import Messages

TABLES = ("session", "message", "part")
BOOKKEEPING = ("session_share", "session_input", "session_context_epoch")
LOCK_SECONDS = 0.25

# Only a session's last parts are still being updated. Looking at all would read most of the file on every run.
_SESSIONS = """SELECT id, parent_id, directory, time_updated,
    (SELECT count(*) FROM part WHERE session_id = session.id),
    (SELECT total(time_updated) FROM
        (SELECT time_updated FROM part WHERE session_id = session.id ORDER BY rowid DESC LIMIT 16))
    FROM session WHERE typeof(id) = 'text' ORDER BY id"""
_MESSAGES = "SELECT rowid, typeof(data), id FROM message WHERE session_id = ? ORDER BY time_created, id"
_PARTS = "SELECT rowid, typeof(data) FROM part WHERE message_id = ? ORDER BY id"
# Some releases mirror the known tables into this one, and note there each switch of model or agent.
_UNMIRRORED = """SELECT 1 FROM session_message AS own WHERE type NOT LIKE '%-switched' AND time_created > coalesce(
    (SELECT time_updated FROM message WHERE session_id = own.session_id ORDER BY time_created DESC LIMIT 1) + 60000,
    -1) LIMIT 1"""


class StoredSession(NamedTuple):
    session: Session
    updated: float
    stamp: str  # changes whenever the session does


@contextmanager
def opened(path: str, lock_seconds: float = LOCK_SECONDS) -> Iterator[sqlite3.Connection]:
    """One consistent view. What goes wrong is an OSError, so that the next run tries again."""
    is_idle, modified = _is_idle(path), os.stat(path).st_mtime_ns
    address = Path(path).as_uri() + ("?immutable=1" if is_idle else "?mode=ro")
    try:
        with closing(sqlite3.connect(address, timeout=lock_seconds, uri=True)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            db.execute("BEGIN")
            yield db
    except (sqlite3.Error, UnicodeDecodeError) as error:  # SQLite's message can quote a damaged schema
        raise OSError(errno.EIO, str(error)) from error
    if is_idle and os.stat(path).st_mtime_ns != modified:
        raise OSError(errno.EAGAIN, "opencode wrote to it while it was read")


def _is_idle(path: str) -> bool:
    """A WAL database that nobody has open. Even `mode=ro` would leave two new files beside it."""
    with open(path, "rb") as file:
        return file.read(20)[18:] == b"\2\2" and not os.path.exists(os.path.realpath(path) + "-wal")


def tables(db: sqlite3.Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name")]


def unread_tables(db: sqlite3.Connection) -> list[str]:
    """Those that may hold sessions, in a layout that is not known."""
    others = (name for name in tables(db) if name.startswith(TABLES) and name not in TABLES + BOOKKEEPING)
    return [name for name in others if _has_own_rows(db, name)]


def _has_own_rows(db: sqlite3.Connection, table: str) -> bool:
    if table == "session_message":
        with suppress(sqlite3.OperationalError):
            return bool(db.execute(_UNMIRRORED).fetchone())
    quoted = table.replace('"', '""')
    return bool(db.execute(f'SELECT 1 FROM "{quoted}" LIMIT 1').fetchone())


def sessions(db: sqlite3.Connection) -> Iterator[StoredSession]:
    for name, parent, directory, updated, parts, parts_updated in db.execute(_SESSIONS):
        session = Session(name, str(parent or ""), str(directory or ""))
        known = updated if isinstance(updated, int | float) else 0
        yield StoredSession(session, known, f"{name} {updated} {parts} {parts_updated}")


def messages(db: sqlite3.Connection, session: str) -> Messages:
    for row, kind, message in db.execute(_MESSAGES, (session,)):
        yield _data(db, "message", row, kind), (_data(db, "part", *part) for part in db.execute(_PARTS, (message,)))


def _data(db: sqlite3.Connection, table: str, row: int, kind: str) -> bytes:
    """Empty, and so counted as corrupt, when it is too large to load."""
    if kind not in ("text", "blob"):
        return b""
    with db.blobopen(table, "data", row, readonly=True) as blob:
        return blob.read() if len(blob) <= jsonl.LINE_LIMIT else b""


def holds(path: str, session: str) -> bool:
    with suppress(OSError), opened(path, lock_seconds=0) as db:
        return bool(db.execute("SELECT 1 FROM part WHERE session_id = ? LIMIT 1", (session,)).fetchone())
    return False
