"""Runs digests in other processes. A worker ends by itself when its parent does, however that happens."""

import gc
import os
import pickle
import select
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import IO, NamedTuple

from suspect_commits.index.digest import Digest, Task, digest_log

DIED = "the process that read it died"


class Worker(NamedTuple):
    tasks: IO[bytes]
    answers: IO[bytes]
    stop: Callable[[], object]


class Workers:
    """Not multiprocessing, whose import alone takes longer than reading a megabyte of logs."""

    def __init__(self, count: int) -> None:
        self._idle: list[Worker] = []
        self._running: dict[Worker, Task] = {}
        for _ in range(count):
            self._idle.append(_fork(self._idle) if can_fork() else _spawn())

    def has_room(self) -> bool:
        return bool(self._idle)

    def running(self) -> list[Task]:
        return list(self._running.values())

    def submit(self, task: Task) -> None:
        worker = self._idle.pop()
        self._running[worker] = task
        with suppress(OSError):  # a dead worker shows when its answer is awaited
            pickle.dump(task, worker.tasks)
            worker.tasks.flush()

    def collect(self, timeout: float | None) -> list[tuple[Task, Digest | str]]:
        pipes = [worker.answers for worker in self._running]
        # Windows cannot wait on several pipes, so there the oldest task is awaited.
        ready = pipes[:1] if sys.platform == "win32" else select.select(pipes, [], [], timeout)[0]
        finished = [worker for worker in self._running if worker.answers in ready]
        self._idle += finished
        return [(self._running.pop(worker), _answer(worker)) for worker in finished]

    def close(self) -> None:
        for worker in (*self._idle, *self._running):
            worker.stop()
            for pipe in (worker.tasks, worker.answers):
                with suppress(OSError):
                    pipe.close()


def can_fork() -> bool:
    """Forking is safe only on Linux, and with no other thread at work. A timer only sleeps."""
    others = [thread for thread in threading.enumerate() if thread is not threading.current_thread()]
    return sys.platform == "linux" and all(isinstance(thread, threading.Timer) for thread in others)


def serve(tasks: IO[bytes], answers: IO[bytes]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # msgspec does not depend on it, but imports it where it is installed, which doubles its start.
    sys.modules.setdefault("typing_extensions", None)  # type: ignore[arg-type]
    with suppress(EOFError, OSError):
        while True:
            pickle.dump(digest_log(pickle.load(tasks)), answers)
            answers.flush()
            gc.collect(1)  # a reader is in a cycle with its open calls, and the command line rarely collects


def _answer(worker: Worker) -> Digest | str:
    try:
        answer: Digest | str = pickle.load(worker.answers)
    except (EOFError, OSError, pickle.UnpicklingError):
        return DIED
    return answer


def _fork(siblings: list[Worker]) -> Worker:
    (task_out, task_in), (answer_out, answer_in) = os.pipe(), os.pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about the hook's sleeping timer
        pid = os.fork()
    if not pid:
        try:
            for end in (task_in, answer_out, *(pipe.fileno() for worker in siblings for pipe in worker[:2])):
                os.close(end)
            for stream in (1, 2):  # whoever reads the parent's output must not wait for a worker
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            serve(open(task_out, "rb"), open(answer_in, "wb"))  # noqa: SIM115 (the process ends with them)
        finally:
            os._exit(0)
    os.close(task_out)
    os.close(answer_in)

    def stop() -> None:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)

    return Worker(open(task_in, "wb"), open(answer_out, "rb"), stop)


def _spawn() -> Worker:
    # -P keeps the working directory, which is some repository, off the import path.
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    assert process.stdin and process.stdout

    def stop() -> None:
        process.kill()
        process.wait()

    return Worker(process.stdin, process.stdout, stop)


if __name__ == "__main__":
    serve(sys.stdin.buffer, sys.stdout.buffer)
