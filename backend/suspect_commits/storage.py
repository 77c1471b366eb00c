"""Opens suspect's SQLite files: private, versioned, migrated, and safe for several processes at once."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from suspect_commits.errors import SuspectError
from suspect_commits.folders import records_path

APPLICATION_ID = 0x53555350  # "SUSP"
BUSY_SECONDS = 20.0


class Layout(NamedTuple):
    """One part's tables. Each migration raises their version by one; never edit a released one."""

    name: str
    migrations: Sequence[Sequence[str]]


def connect(path: str, layout: Layout) -> sqlite3.Connection:
    """An autocommitting connection with `layout` up to date. Write inside `transaction`."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    if not os.path.exists(path):  # closing a second descriptor would drop this process's locks on the file
        os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
    try:
        if stored_version(db, layout, path) < len(layout.migrations):
            _use_write_ahead_log(db)
            migrate(db, layout, path)
        db.execute("PRAGMA synchronous = NORMAL")
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def open_records(layout: Layout) -> Iterator[sqlite3.Connection]:
    """`layout`'s tables in the file that holds what no log can rebuild."""
    path = records_path()
    try:
        db = connect(path, layout)
        try:
            yield db
        finally:
            db.close()
    except (sqlite3.Error, OSError) as error:
        raise SuspectError(f"{path} cannot be used ({error}); check the disk, or move that file away.") from error


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Takes the write lock at once, so that what is read inside still holds at the commit."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def stored_version(db: sqlite3.Connection, layout: Layout, path: str) -> int:
    owner, tables = db.execute(
        "SELECT application_id, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id"
    ).fetchone()
    if owner != APPLICATION_ID:
        if tables:
            raise SuspectError(f"{path} is another program's database; point SUSPECT_DB at a new file.")
        return 0
    row = db.execute("SELECT version FROM versions WHERE layout = ?", (layout.name,)).fetchone()
    version: int = row[0] if row else 0
    if version > len(layout.migrations):
        raise SuspectError(
            f"{path} was written by a newer suspect ({layout.name} format {version}); "
            "upgrade suspect, or point SUSPECT_DB at another file."
        )
    return version


def migrate(db: sqlite3.Connection, layout: Layout, path: str) -> None:
    with transaction(db):
        version = stored_version(db, layout, path)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute("CREATE TABLE IF NOT EXISTS versions (layout TEXT PRIMARY KEY, version INTEGER NOT NULL)")
        for migration in layout.migrations[version:]:
            for statement in migration:
                db.execute(statement)
        db.execute("REPLACE INTO versions VALUES (?, ?)", (layout.name, len(layout.migrations)))


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    # SQLite does not wait for the lock that this change needs, so two first runs can collide.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
