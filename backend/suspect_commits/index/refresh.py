"""Brings the index up to date, reading only what is new, and the logs that could matter first."""

import os
import sqlite3
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

from suspect_commits.index.database import Index
from suspect_commits.index.digest import Digest, Task, digest_log
from suspect_commits.index.saving import reader_fingerprint, save, stored_task
from suspect_commits.logs.agents import AGENTS, LogFile, find_logs

Progress = Callable[[int, int], None]
LARGE_SCAN = 8 << 20  # bytes from which starting workers, and showing progress, pay off
MAX_WORKERS = 32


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


class Pool(Protocol):
    def has_room(self) -> bool: ...
    def running(self) -> list[Task]: ...
    def submit(self, task: Task) -> None: ...
    def collect(self, timeout: float | None) -> list[tuple[Task, Digest | str]]: ...
    def close(self) -> None: ...


class _ThisProcess:
    def __init__(self) -> None:
        self._tasks: list[Task] = []

    def has_room(self) -> bool:
        return not self._tasks

    def running(self) -> list[Task]:
        return self._tasks

    def submit(self, task: Task) -> None:
        self._tasks.append(task)

    def collect(self, timeout: float | None) -> list[tuple[Task, Digest | str]]:
        task = self._tasks.pop()
        return [(task, digest_log(task))]

    def close(self) -> None:
        self._tasks.clear()


def refresh(
    index: Index,
    progress: Progress | None = None,
    budget: Budget | None = None,
    urgency: Callable[[LogFile], int] = lambda log: 1,
) -> Refreshed:
    """`urgency` orders the logs under a budget; one with 0 cannot matter to the caller."""
    problems: dict[str, str] = {}
    logs = [log for agent in AGENTS for log in find_logs(agent, problems)]
    query = "SELECT name, stamp, path FROM logs WHERE source = 'local' AND reader = ?"
    stored = {name: (stamp, path) for name, stamp, path in index.db.execute(query, (reader_fingerprint(),))}
    changed = [log for log in logs if stored.get(log.name) != (log.stamp, log.path)]
    sizes = {log.name: _new_bytes(log, stored.get(log.name, ("",))[0]) for log in changed}
    scan = _Scan(index, problems, sum(sizes.values()), progress)
    if budget:
        ranks = {log.name: urgency(log) for log in changed}
        changed.sort(key=lambda log: (-ranks[log.name], -log.modified))
        unread = scan.read([log for log in changed if ranks[log.name]], budget.needed_until)
        unread += scan.read([log for log in changed if not ranks[log.name]], budget.rest_until)
    else:
        unread = scan.read(sorted(changed, key=lambda log: -sizes[log.name]), None)
    return Refreshed(logs, problems, unread, len(changed) - len(unread), scan.bytes_read)


def _new_bytes(log: LogFile, stamp: str) -> int:
    known = int(stamp.partition(" ")[0] or 0)
    return log.size - known if known <= log.size else log.size


class _Scan:
    def __init__(self, index: Index, problems: dict[str, str], total: int, progress: Progress | None) -> None:
        self.index, self.problems, self.total = index, problems, total
        self.progress = progress if total >= LARGE_SCAN else None
        self.bytes_read = 0

    def read(self, logs: list[LogFile], deadline: float | None) -> list[LogFile]:
        """Reads the logs in order until the deadline, and returns those that are left."""
        if not logs or (deadline and time.monotonic() >= deadline):
            return logs
        waiting, pool = deque(logs), self._pool(len(logs))
        try:
            finished: list[tuple[Task, Digest | str]] = []
            while True:
                self._fill(pool, waiting)  # before saving, so that no worker idles meanwhile
                if finished:
                    waiting.extendleft(self.index.write(partial(self._save, finished)))
                    self._fill(pool, waiting)
                    if self.progress:
                        self.progress(min(self.bytes_read, self.total), self.total)
                timeout = deadline and deadline - time.monotonic()
                if not pool.running() or (timeout is not None and timeout <= 0):
                    return [*(task.log for task in pool.running()), *waiting]
                finished = pool.collect(timeout)
        finally:
            pool.close()

    def _pool(self, logs: int) -> Pool:
        if self.total < LARGE_SCAN:
            return _ThisProcess()
        from suspect_commits.index.workers import Workers

        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return Workers(min(cores, logs, MAX_WORKERS))

    def _fill(self, pool: Pool, waiting: deque[LogFile]) -> None:
        while waiting and pool.has_room():
            pool.submit(stored_task(self.index.db, Task(waiting.popleft())))

    def _save(self, finished: list[tuple[Task, Digest | str]], db: sqlite3.Connection) -> list[LogFile]:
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
