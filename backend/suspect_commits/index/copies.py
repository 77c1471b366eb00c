"""Indexes logs that a repository carries. Workers read them, so that a hostile one can neither crash nor hang a run."""

import json
import os
import sqlite3
import time
from collections import deque
from functools import partial
from typing import NamedTuple

from suspect_commits.git.blobs import Blobs, open_blobs
from suspect_commits.git.checkpoints import Copy
from suspect_commits.git.repo import Repo
from suspect_commits.index.database import Index
from suspect_commits.index.digest import Digest, Task
from suspect_commits.index.pools import Pool
from suspect_commits.index.saving import reader_fingerprint, save
from suspect_commits.logs.agents import LogFile
from suspect_commits.logs.events import Reading

READER = "copies"  # the module in `logs` that tries each agent's reader
WORKERS = 4  # each holds one whole log in memory
STALL_SECONDS = 30.0
FACT_BYTES = 1 << 20  # compressed; a busy session's facts take about a hundredth of this
NO_TIME = "left for the next run, for lack of time"


class Indexed(NamedTuple):
    sessions: set[str]
    skipped: int
    problem: str


def log_name(copy: Copy) -> str:
    return f"repository:{'+'.join(copy.blobs)}"


def indexed_copies(db: sqlite3.Connection, copies: list[Copy]) -> dict[str, Indexed]:
    """Those that today's readers have read, by name."""
    rows = db.execute(
        "SELECT name, skipped, problem, session FROM logs LEFT JOIN chunks ON log = logs.id"
        " WHERE name IN (SELECT value FROM json_each(?)) AND reader = ?",
        (json.dumps([log_name(copy) for copy in copies]), reader_fingerprint()),
    )
    found: dict[str, Indexed] = {}
    for name, skipped, problem, session in rows:
        found.setdefault(name, Indexed(set(), skipped, problem)).sessions.update([session] if session else [])
    return found


def local_sessions(db: sqlite3.Connection, sessions: set[str]) -> set[str]:
    """Those of `sessions` that a log on this machine holds."""
    rows = db.execute(
        "SELECT session FROM chunks JOIN logs ON logs.id = log"
        " WHERE session IN (SELECT value FROM json_each(?)) AND source = 'local'",
        (json.dumps(list(sessions)),),
    )
    return {session for (session,) in rows}


def index_copies(index: Index, repo: Repo, copies: list[Copy], deadline: float | None) -> dict[str, str]:
    """Reads those that are new. Returns, by name, why some could not be stored."""
    known = indexed_copies(index.db, copies)
    new = {log_name(copy): copy for copy in copies if log_name(copy) not in known}
    if not new or (deadline and time.monotonic() >= deadline):
        return dict.fromkeys(new, NO_TIME)
    import tempfile

    data = os.path.dirname(index.path)
    with (
        tempfile.TemporaryDirectory(prefix="copies-", dir=data if os.access(data, os.W_OK) else None) as folder,
        open_blobs(repo) as blobs,
    ):
        return _Indexing(index, blobs, folder, new, deadline).run()


class _Indexing:
    def __init__(
        self, index: Index, blobs: Blobs, folder: str, copies: dict[str, Copy], deadline: float | None
    ) -> None:
        self.index, self.blobs, self.folder, self.copies, self.deadline = index, blobs, folder, copies, deadline
        self.waiting = deque(copies)
        self.problems: dict[str, str] = {}
        self.is_over = False

    def run(self) -> dict[str, str]:
        from suspect_commits.index.workers import Workers

        while self.waiting and not self.is_over:
            pool = Workers(min(WORKERS, os.cpu_count() or 1, len(self.waiting)))
            try:
                self._use(pool)
            finally:
                pool.close()
        return dict.fromkeys(self.waiting, NO_TIME) | self.problems

    def _use(self, pool: Pool) -> None:
        """Gives out no more logs once one has failed, since its worker may have died of it."""
        failures = len(self.problems)
        while not self.is_over:
            while self.waiting and pool.has_room() and len(self.problems) == failures:
                pool.submit(self._task(self.waiting.popleft()))
            if not pool.running():
                return
            self._collect(pool)

    def _collect(self, pool: Pool) -> None:
        left = min(STALL_SECONDS, self.deadline - time.monotonic()) if self.deadline else STALL_SECONDS
        finished = pool.collect(left) if left > 0 else []
        if not finished:
            self.is_over = True
            for task in pool.running():
                if left < STALL_SECONDS:
                    self.problems[task.log.name] = NO_TIME
                else:  # stored, so that no later run waits for it again
                    self._store(task, _refusal(f"still not read after {STALL_SECONDS:g} s"))
        for task, digest in finished:
            os.remove(task.log.path)
            if isinstance(digest, str):
                self.problems[task.log.name] = digest
            else:
                is_flood = sum(len(chunk.facts) for chunk in digest.chunks) > FACT_BYTES
                self._store(task, _refusal("more steps than any real session takes") if is_flood else digest)

    def _store(self, task: Task, digest: Digest) -> None:
        self.index.write(partial(_save, task.log._replace(path=self.copies[task.log.name].path), digest))

    def _task(self, name: str) -> Task:
        path = os.path.join(self.folder, str(len(self.waiting)))
        with open(path, "wb") as file:
            for blob in self.copies[name].blobs:
                file.writelines(self.blobs.pieces(blob))
                file.write(b"\n")  # a chunk lacks its last newline; readers pass over an empty line
        return Task(LogFile(READER, name, path, 0, 0, ""))


def _refusal(problem: str) -> Digest:
    return Digest(Reading({"adapter": ""}, problem=problem), [], [], "{}", 0, 0)


def _save(log: LogFile, digest: Digest, db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM logs WHERE name = ?", (log.name,))  # an older release may have taken it for another agent's
    save(db, Task(log._replace(adapter=digest.reading.cursor["adapter"]), source="repository"), digest)
