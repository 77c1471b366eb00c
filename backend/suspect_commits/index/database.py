"""Opens the index, and keeps answering when its file is damaged or cannot be written."""

import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TypeVar

from suspect_commits import storage
from suspect_commits.folders import index_path, with_tilde
from suspect_commits.index.layout import INDEX

T = TypeVar("T")
DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Index:
    def __init__(self, path: str, notices: list[str]) -> None:
        self.path, self.notices = path, notices
        try:
            self.db = storage.connect(path, INDEX)
            self.db.execute("PRAGMA foreign_keys = ON")
        except (sqlite3.OperationalError, OSError) as error:
            self._move_to_memory(error, None)

    def write(self, change: Callable[[sqlite3.Connection], T]) -> T:
        """Makes the change in one transaction; on a copy in memory when the disk refuses it."""
        try:
            with storage.transaction(self.db):
                return change(self.db)
        except sqlite3.OperationalError as error:
            self._move_to_memory(error, self.db)
        with storage.transaction(self.db):
            return change(self.db)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Queries inside see one state of the index, whatever other runs write meanwhile."""
        self.db.execute("BEGIN")
        with self.db:
            yield

    def _move_to_memory(self, cause: Exception, source: sqlite3.Connection | None) -> None:
        from pathlib import Path

        self.db = sqlite3.connect(":memory:", isolation_level=None)
        # An index in write-ahead mode can be read from a read-only folder only as an immutable file.
        with (
            suppress(sqlite3.OperationalError),
            closing(source or sqlite3.connect(f"{Path(self.path).as_uri()}?immutable=1", uri=True)) as stored,
        ):
            stored.backup(self.db)
        storage.migrate(self.db, INDEX, self.path)
        self.db.execute("PRAGMA foreign_keys = ON")
        self.notices.append(
            f"the index could not be saved to {with_tilde(self.path)} ({cause}), so the next run reads these "
            "logs again; free the disk or set SUSPECT_DB"
        )


def with_index(work: Callable[[Index], T]) -> T:
    """Runs `work` on the index; when the file proves damaged, sets it aside and runs it on a new one."""
    path = index_path()
    identity = _identity(path)
    try:
        return _run(path, work, [])
    except (sqlite3.DatabaseError, zlib.error) as error:
        if isinstance(error, sqlite3.Error) and getattr(error, "sqlite_errorcode", 0) & 0xFF not in DAMAGE:
            raise
    return _run(path, work, _set_aside(path) if _identity(path) == identity else [])


def _run(path: str, work: Callable[[Index], T], notices: list[str]) -> T:
    index = Index(path, notices)
    try:
        return work(index)
    finally:
        index.db.close()


def _identity(path: str) -> int | None:
    """Tells the damaged file from one that another run has put in its place."""
    return os.stat(path).st_ino if os.path.exists(path) else None


def _set_aside(path: str) -> list[str]:
    aside = f"{path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            os.rename(path + suffix, aside + suffix)
    return [
        f"the index was damaged and has been rebuilt; sessions whose logs have expired are only in {with_tilde(aside)}"
    ]
