"""Brings the index up to date, reading only what is new, and the logs that could matter first."""

import sqlite3
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from suspect_commits.index.database import Index
from suspect_commits.index.digest import Task
from suspect_commits.index.pools import LARGE_SCAN, Done, Pool, pool_for
from suspect_commits.index.saving import reader_fingerprint, save, stored_task
from suspect_commits.logs.agents import AGENTS, LogFile, find_logs

BATCH = 16  # logs saved in one transaction, unless a worker would wait or time is short

Progress = Callable[[int, int], None]


class Budget(NamedTuple):
    """Deadlines on the monotonic clock: one for logs that could matter, an earlier one for the rest."""

    needed_until: float
    rest_until: float


class Refreshed(NamedTuple):
    logs: list[LogFile]  # all that were found
    problems: dict[str, str]  # by path: what could not be listed or read
    unread: list[LogFile]  # left for the next run
    logs_read: int
    bytes_read: int


def refresh(
    index: Index,
    progress: Progress | None = None,
    budget: Budget | None = None,
    urgency: Callable[[LogFile], int] = lambda log: 1,
    meanwhile: Callable[[], None] = lambda: None,
) -> Refreshed:
    """Under a budget `urgency` orders the logs, and 0 means that one cannot matter to the caller.

    `meanwhile` is called once, as soon as the first logs are being read.
    """
    problems: dict[str, str] = {}
    logs = [log for agent in AGENTS for log in find_logs(agent, problems)]
    query = "SELECT name, stamp, path FROM logs WHERE source = 'local' AND reader = ?"
    stored = {name: (stamp, path) for name, stamp, path in index.db.execute(query, (reader_fingerprint(),))}
    changed = [log for log in logs if stored.get(log.name) != (log.stamp, log.path)]
    sizes = {log.name: _new_bytes(log, stored.get(log.name, ("",))[0]) for log in changed}
    scan = _Scan(index, problems, sum(sizes.values()), progress, meanwhile)
    if budget:
        ranks = {log.name: urgency(log) for log in changed}
        changed.sort(key=lambda log: (-ranks[log.name], -log.modified))
        unread = scan.read([log for log in changed if ranks[log.name]], budget.needed_until)
        unread += scan.read([log for log in changed if not ranks[log.name]], budget.rest_until)
    else:
        unread = scan.read(sorted(changed, key=lambda log: -sizes[log.name]), None)
    scan.call_meanwhile()
    return Refreshed(logs, problems, unread, len(changed) - len(unread), scan.bytes_read)


def _new_bytes(log: LogFile, stamp: str) -> int:
    known = int(stamp.partition(" ")[0] or 0)
    return log.size - known if known <= log.size else log.size


class _Scan:
    def __init__(
        self,
        index: Index,
        problems: dict[str, str],
        total: int,
        progress: Progress | None,
        meanwhile: Callable[[], None],
    ) -> None:
        self.index, self.problems, self.total = index, problems, total
        self.progress = progress if total >= LARGE_SCAN else None
        self.bytes_read = 0
        self._pending = [meanwhile]

    def call_meanwhile(self) -> None:
        if self._pending:
            self._pending.pop()()

    def read(self, logs: list[LogFile], deadline: float | None) -> list[LogFile]:
        """Reads the logs in order until the deadline, and returns those that are left."""
        if not logs or (deadline and time.monotonic() >= deadline):
            return logs
        waiting, pool = deque(logs), pool_for(len(logs), self.total)
        try:
            finished: Done = []
            while True:
                self._fill(pool, waiting)  # before saving, so that no worker idles
                self.call_meanwhile()
                if finished and (deadline or len(finished) >= BATCH or pool.has_room()):
                    waiting.extendleft(self.index.write(partial(self._save, finished)))
                    finished = []
                    self._fill(pool, waiting)
                    if self.progress:
                        self.progress(min(self.bytes_read, self.total), self.total)
                timeout = deadline and deadline - time.monotonic()
                if not pool.running() or (timeout is not None and timeout <= 0):
                    return [*(task.log for task in pool.running()), *waiting]
                finished += pool.collect(timeout)
        finally:
            pool.close()

    def _fill(self, pool: Pool, waiting: deque[LogFile]) -> None:
        while waiting and pool.has_room():
            pool.submit(stored_task(self.index.db, Task(waiting.popleft())))

    def _save(self, finished: Done, db: sqlite3.Connection) -> list[LogFile]:
        """Returns the logs that need another pass."""
        again = []
        for task, digest in finished:
            if isinstance(digest, str):
                self.problems[task.log.path] = digest
                continue
            self.bytes_read += digest.reading.bytes_read
            if not save(db, task, digest) or digest.reading.has_more:
                again.append(task.log)
        return again
