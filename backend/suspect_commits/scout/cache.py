"""Answers from earlier runs. Nothing here is user data, so a cache that cannot be used lasts one run."""

import hashlib
import os
import sqlite3
import time
from contextlib import suppress
from typing import NamedTuple

from suspect_commits.errors import SuspectError
from suspect_commits.folders import index_path
from suspect_commits.storage import Layout, connect, migrate
from suspect_commits.times import DAY

KEPT_FOR = 7 * DAY  # long after an answer is stale, its ETag still saves quota
LAYOUT = Layout(
    "scout_cache",
    [
        [
            "CREATE TABLE answers"
            " (key TEXT PRIMARY KEY, stored_at REAL NOT NULL, etag TEXT, next_url TEXT, body BLOB NOT NULL)",
            "CREATE INDEX answers_by_age ON answers (stored_at)",
        ]
    ],
)


class Answer(NamedTuple):
    body: bytes
    next_url: str | None = None
    etag: str | None = None
    stored_at: float = 0


def cache_path() -> str:
    return os.path.splitext(index_path())[0] + ".scout-cache.db"


class Cache:
    def __init__(self, reader: str) -> None:
        """`reader` is hashed into each key, so that what one token may see is never served to another."""
        self._reader = reader
        try:
            self._db = connect(cache_path(), LAYOUT)
        except (sqlite3.Error, OSError, SuspectError):
            self._db = sqlite3.connect(":memory:", isolation_level=None)
            migrate(self._db, LAYOUT, ":memory:")
        with suppress(sqlite3.Error):
            self._db.execute("DELETE FROM answers WHERE stored_at < ?", (time.time() - KEPT_FOR,))

    def get(self, name: str) -> Answer | None:
        query = "SELECT body, next_url, etag, stored_at FROM answers WHERE key = ?"
        with suppress(sqlite3.Error):
            if row := self._db.execute(query, (self._key(name),)).fetchone():
                return Answer(*row)
        return None

    def put(self, name: str, answer: Answer) -> None:
        row = (self._key(name), time.time(), answer.etag, answer.next_url, answer.body)
        with suppress(sqlite3.Error):
            self._db.execute("REPLACE INTO answers VALUES (?, ?, ?, ?, ?)", row)

    def close(self) -> None:
        self._db.close()

    def _key(self, name: str) -> str:
        return hashlib.sha256(f"{self._reader}\n{name}".encode()).hexdigest()
