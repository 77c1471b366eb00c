"""What install wrote, and for whom, so that uninstall can put back what was there."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from typing import Any, NamedTuple

from suspect_commits import storage
from suspect_commits.folders import records_path
from suspect_commits.install.files import to_bytes

LAYOUT = storage.Layout(
    "install",
    [
        [
            "CREATE TABLE installed_files (path BLOB PRIMARY KEY, receipt TEXT NOT NULL)",
            "CREATE TABLE installed_for (scope BLOB, agent TEXT, path BLOB, PRIMARY KEY (scope, agent, path))",
            "CREATE TABLE installed_folders (path BLOB PRIMARY KEY)",
        ]
    ],
)


class Receipt(NamedTuple):
    part: str  # skill, server or hook
    digest: str  # of the text as written
    # The earlier text is the written one with [start:end] replaced. Config files hold secrets, so no copy is kept.
    undo: tuple[int, int, str] | None  # None when there was no file
    details: dict[str, Any]

    @classmethod
    def of(cls, part: str, before: str | None, after: str, details: dict[str, Any]) -> "Receipt":
        if before is None:
            return cls(part, _digest(after), None, details)
        start = _same_start(before, after)
        same_end = _same_start(before[start:][::-1], after[start:][::-1])
        return cls(
            part, _digest(after), (start, len(after) - same_end, before[start : len(before) - same_end]), details
        )

    def matches(self, text: str) -> bool:
        return _digest(text) == self.digest

    def earlier(self, text: str) -> str | None:
        """From the text as written."""
        return text[: self.undo[0]] + self.undo[2] + text[self.undo[1] :] if self.undo else None


class Receipts:
    """A file stays while an agent in some scope (a checkout, a repository's hook, the user) claims it."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def transaction(self) -> AbstractContextManager[None]:
        return storage.transaction(self._db)

    def get(self, path: str) -> Receipt | None:
        row = self._db.execute("SELECT receipt FROM installed_files WHERE path = ?", _keys(path)).fetchone()
        return Receipt(**json.loads(row[0])) if row else None

    def save(self, path: str, receipt: Receipt, new_folders: list[str]) -> None:
        self._db.execute("REPLACE INTO installed_files VALUES (?, ?)", (*_keys(path), json.dumps(receipt._asdict())))
        self._db.executemany("REPLACE INTO installed_folders VALUES (?)", map(_keys, new_folders))

    def claim(self, scope: str, agent: str, path: str) -> None:
        self._db.execute(
            "REPLACE INTO installed_for (agent, scope, path) VALUES (?, ?, ?)", (agent, *_keys(scope, path))
        )

    def claims(self, scope: str) -> list[tuple[str, str]]:
        """(agent, path)"""
        rows = self._db.execute("SELECT agent, path FROM installed_for WHERE scope = ? ORDER BY path", _keys(scope))
        return [(agent, os.fsdecode(path)) for agent, path in rows]

    def release(self, scope: str, agent: str, path: str) -> Receipt | None:
        """Gives up one claim. With the last one, forgets the file and returns its receipt."""
        self._db.execute(
            "DELETE FROM installed_for WHERE agent = ? AND scope = ? AND path = ?", (agent, *_keys(scope, path))
        )
        if self._db.execute("SELECT 1 FROM installed_for WHERE path = ?", _keys(path)).fetchone():
            return None
        receipt = self.get(path)
        self._db.execute("DELETE FROM installed_files WHERE path = ?", _keys(path))
        return receipt

    def remove_folders_above(self, path: str) -> None:
        """Those that install made, and that are empty."""
        folder = os.path.dirname(path)
        with suppress(OSError):
            while self._db.execute("SELECT 1 FROM installed_folders WHERE path = ?", _keys(folder)).fetchone():
                with suppress(FileNotFoundError):
                    os.rmdir(folder)
                self._db.execute("DELETE FROM installed_folders WHERE path = ?", _keys(folder))
                folder = os.path.dirname(folder)


@contextmanager
def open_receipts(dry_run: bool) -> Iterator[Receipts]:
    """A dry run works on a copy in memory."""
    if not dry_run:
        with storage.open_records(LAYOUT) as db:
            yield Receipts(db)
        return
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
        if os.path.exists(records_path()):
            with storage.open_records(LAYOUT) as db:
                db.backup(copy)
        storage.migrate(copy, LAYOUT, records_path())
        yield Receipts(copy)


def _same_start(one: str, other: str) -> int:
    differences = (position for position, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _keys(*paths: str) -> list[bytes]:
    return [os.fsencode(path) for path in paths]


def _digest(text: str) -> str:
    return hashlib.sha256(to_bytes(text)).hexdigest()
