"""Runs digests on every core. A worker ends by itself when its parent does, however that happens."""

import multiprocessing
import os
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from suspect_commits.index.digest import Digest, Task, digest_log


class Workers:
    def __init__(self, count: int) -> None:
        # Forking spares each worker the imports, but is safe only on Linux and without other threads.
        forks = sys.platform == "linux" and threading.active_count() == 1
        context: Any = multiprocessing.get_context("fork" if forks else "spawn")
        self._inboxes: dict[Connection, Connection] = {}  # by the pipe that the worker answers on
        self._running: dict[Connection, Task] = {}
        self._processes = []
        for _ in range(count):
            (tasks, inbox), (answers, outbox) = context.Pipe(duplex=False), context.Pipe(duplex=False)
            self._inboxes[answers] = inbox
            inherited = [*self._inboxes, *self._inboxes.values()] if forks else []
            process = context.Process(target=_serve, args=(tasks, outbox, inherited), daemon=True)
            process.start()
            tasks.close()
            outbox.close()
            self._processes.append(process)

    def has_room(self) -> bool:
        return len(self._running) < len(self._inboxes)

    def running(self) -> list[Task]:
        return list(self._running.values())

    def submit(self, task: Task) -> None:
        answers = next(pipe for pipe in self._inboxes if pipe not in self._running)
        self._running[answers] = task
        with suppress(OSError):  # a dead worker shows when its answer is awaited
            self._inboxes[answers].send(task)

    def collect(self, timeout: float | None) -> list[tuple[Task, Digest | str]]:
        done: list[tuple[Task, Digest | str]] = []
        ready = wait(list(self._running), timeout)
        for answers in [pipe for pipe in self._running if pipe in ready]:
            task = self._running.pop(answers)
            try:
                done.append((task, answers.recv()))
            except (EOFError, OSError):
                done.append((task, "the process that read it died"))
        return done

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        for process in self._processes:
            process.join()
            process.close()
        for pipe in (*self._inboxes, *self._inboxes.values()):
            pipe.close()


def _serve(tasks: Connection, outbox: Connection, inherited: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for pipe in inherited:
        pipe.close()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # whoever reads the parent's output must not wait for a worker
    with suppress(EOFError, OSError):
        while True:
            outbox.send(digest_log(tasks.recv()))
