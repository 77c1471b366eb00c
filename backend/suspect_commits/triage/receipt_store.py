"""The stored passes of `suspect verify`. One belongs to a repository with all its worktrees."""

import os
from typing import NamedTuple

from suspect_commits.git.repo import Repo
from suspect_commits.storage import Layout, open_records, transaction

_VERSION_1 = (
    """CREATE TABLE verify_receipts (
        repository BLOB NOT NULL,  -- the path of its common git folder
        head TEXT NOT NULL,
        tree TEXT NOT NULL,
        authored INTEGER NOT NULL, -- the head's author time
        command TEXT NOT NULL,     -- masked
        at REAL NOT NULL,
        PRIMARY KEY (repository, head)
    ) WITHOUT ROWID""",
)
RECEIPTS = Layout("verify", [_VERSION_1])


class Receipt(NamedTuple):
    head: str
    tree: str
    authored: int
    command: str
    at: float


def store_receipt(repo: Repo, receipt: Receipt) -> None:
    with open_records(RECEIPTS) as db, transaction(db):
        db.execute("REPLACE INTO verify_receipts VALUES (?, ?, ?, ?, ?, ?)", (_key(repo), *receipt))


def withdraw_receipts(repo: Repo, tree: str) -> bool:
    """Whether that tree had any."""
    with open_records(RECEIPTS) as db, transaction(db):
        query = "DELETE FROM verify_receipts WHERE repository = ? AND tree = ?"
        return db.execute(query, (_key(repo), tree)).rowcount > 0


def stored_receipts(repo: Repo) -> list[Receipt]:
    """Oldest first."""
    with open_records(RECEIPTS) as db:
        query = "SELECT head, tree, authored, command, at FROM verify_receipts WHERE repository = ? ORDER BY at"
        return list(map(Receipt._make, db.execute(query, (_key(repo),))))


def _key(repo: Repo) -> bytes:
    return os.fsencode(os.path.realpath(repo.common_dir))
