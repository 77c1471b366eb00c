"""Where digests run: in this process, in one forked child, or on every core."""

import os
from typing import Protocol

from suspect_commits.index.digest import Digest, Task, digest_log

Done = list[tuple[Task, Digest | str]]
MAX_WORKERS = 32
LARGE_SCAN = 8 << 20  # bytes from which several workers, and showing progress, pay off


class Pool(Protocol):
    def has_room(self) -> bool: ...
    def running(self) -> list[Task]: ...
    def submit(self, task: Task) -> None: ...
    def collect(self, timeout: float | None) -> Done: ...
    def close(self) -> None: ...


def pool_for(logs: int, size: int) -> Pool:
    """Even for little work a forked child pays: it imports the readers while the parent reads the commits."""
    from suspect_commits.index.workers import Workers, can_fork

    if size >= LARGE_SCAN:
        return Workers(min(_cores(), logs, MAX_WORKERS))
    return Workers(1) if can_fork() and _cores() > 1 else ThisProcess()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ThisProcess:
    def __init__(self) -> None:
        self._tasks: list[Task] = []

    def has_room(self) -> bool:
        return not self._tasks

    def running(self) -> list[Task]:
        return self._tasks

    def submit(self, task: Task) -> None:
        self._tasks.append(task)

    def collect(self, timeout: float | None) -> Done:
        task = self._tasks.pop()
        return [(task, digest_log(task))]

    def close(self) -> None:
        self._tasks.clear()
