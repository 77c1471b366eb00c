"""The agents that suspect reads, and where their logs are. Finding logs imports no reader."""

import os
import stat
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from suspect_commits.logs.events import Cursor, Emit, Reading

MAX_DEPTH = 8  # also ends a loop of symlinks


class Reader(Protocol):
    """What the module `logs/ADAPTER.py` provides."""

    def read(self, path: str, cursor: Cursor | None, emit: Emit) -> Reading:
        """Emits what the log gained since `cursor`."""

    def read_copy(self, data: bytes, emit: Emit) -> Reading | None:
        """Reads a log that a repository carries; None when it is not in this agent's format."""


class Agent(NamedTuple):
    adapter: str
    folders: Callable[[], list[str]]
    patterns: tuple[str, ...]  # of a log's file name
    name_of: Callable[[str], str] = str  # a log's lasting name, from a path that may change
    depth: int = MAX_DEPTH  # how many folders down to look
    other_files: tuple[str, ...] = ()  # names that fit a pattern and are not logs
    sidecar: str = ""  # the suffix of a file whose changes are the log's too


class LogFile(NamedTuple):
    adapter: str
    name: str
    path: str
    size: int
    modified: float
    stamp: str  # changes whenever the log does


def folder_from(variable: str, default: str, *parts: str) -> str:
    """`parts` below the folder that `variable` names, or else below `default`."""
    return os.path.abspath(os.path.join(os.path.expanduser(os.environ.get(variable) or default), *parts))


AGENTS = (
    Agent(
        "claude_code",
        lambda: [folder_from("CLAUDE_CONFIG_DIR", "~/.claude", "projects")],
        ("*.jsonl",),
        other_files=("journal.jsonl",),
    ),
    Agent(
        "codex",
        lambda: [folder_from("CODEX_HOME", "~/.codex", name) for name in ("sessions", "archived_sessions")],
        ("rollout-*.jsonl", "rollout-*.jsonl.zst"),
        name_of=lambda path: os.path.basename(path).removesuffix(".zst"),
    ),
)


def reader_for(adapter: str) -> Reader:
    return cast(Reader, import_module(f"suspect_commits.logs.{adapter}"))


def find_logs(agent: Agent, problems: dict[str, str]) -> list[LogFile]:
    """The agent's logs. What cannot be listed goes into `problems`, by path."""
    logs: dict[str, LogFile] = {}
    for folder in agent.folders():
        # In sorted order a plain log comes before its compressed twin, and wins.
        for path in sorted(_paths(agent, folder, agent.depth, problems)):
            try:
                log = _describe(agent, path)
                logs.setdefault(log.name, log)
            except OSError as error:
                problems[path] = error.strerror or str(error)
    return list(logs.values())


def _paths(agent: Agent, folder: str, depth: int, problems: dict[str, str]) -> Iterator[str]:
    try:
        with os.scandir(folder) as listing:
            entries = [(entry.name, entry.path, entry.is_dir()) for entry in listing]
    except OSError as error:
        if os.path.lexists(folder):
            problems[folder] = error.strerror or str(error)
        return
    for name, path, is_folder in entries:
        if is_folder:
            if depth:
                yield from _paths(agent, path, depth - 1, problems)
        elif name not in agent.other_files and any(fnmatchcase(name, pattern) for pattern in agent.patterns):
            yield path


def _describe(agent: Agent, path: str) -> LogFile:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise OSError("not a regular file")
    stamp, modified = f"{status.st_size} {status.st_mtime_ns} {status.st_ino}", status.st_mtime
    if agent.sidecar and os.path.exists(path + agent.sidecar):
        sidecar = os.stat(path + agent.sidecar)
        if sidecar.st_size:
            stamp, modified = (
                f"{stamp} {sidecar.st_size} {sidecar.st_mtime_ns}",
                max(modified, sidecar.st_mtime),
            )
    return LogFile(agent.adapter, f"{agent.adapter}:{agent.name_of(path)}", path, status.st_size, modified, stamp)
