"""The agents that suspect reads, and where their logs are. Finding logs imports no reader."""

import os
import stat
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from suspect_commits.logs.events import Cursor, Emit, Reading
from suspect_commits.times import DAY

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
    patterns: tuple[str, ...]  # of a log's file name, or of its path below a folder
    name_of: Callable[[str], str] = str  # a log's lasting name, from a path that may change
    depth: int = MAX_DEPTH  # how many folders down to look for those
    other_files: tuple[str, ...] = ()  # names that fit a pattern and are not logs
    companions: Callable[[str], Sequence[str]] | None = None  # paths whose changes are a log's too
    named_logs: Callable[[], list[str]] = list  # single logs that the environment names
    newest_wins: bool = False  # of logs with one name, since a migration copies a log and then adds to the copy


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


def opencode_folder() -> str:
    return folder_from("XDG_DATA_HOME", "~/.local/share", "opencode")


def opencode_messages(session_file: str) -> str:
    """The folder of a session's messages, in either of opencode's JSON stores."""
    folder, name = os.path.split(session_file)
    store = os.path.dirname(folder) if os.path.basename(folder) == "info" else os.path.dirname(os.path.dirname(folder))
    return os.path.join(store, "message", name.removesuffix(".json"))


def _opencode_named() -> list[str]:
    name = os.environ.get("OPENCODE_DB")
    return [os.path.abspath(os.path.join(opencode_folder(), name))] if name else []


def _opencode_companions(path: str) -> list[str]:
    if not path.endswith(".json"):
        return [os.path.realpath(path) + "-wal"]
    messages = opencode_messages(path)
    with suppress(OSError, ValueError):
        # The last message is rewritten when its calls end. Listing every old session's would be slow.
        if os.stat(messages).st_mtime > time.time() - DAY:
            return [messages, os.path.join(messages, max(os.listdir(messages)))]
    return [messages]


def _copilot_folders() -> list[str]:
    # Releases before 1.0 followed XDG_STATE_HOME.
    folders = [folder_from("COPILOT_HOME", "~/.copilot")]
    return [*folders, folder_from("XDG_STATE_HOME", "", ".copilot")] if os.environ.get("XDG_STATE_HOME") else folders


def _copilot_session(path: str) -> str:
    folder, name = os.path.split(path)
    if name.endswith(".json"):
        return name.removeprefix("session_").rpartition("_")[0]
    return os.path.basename(folder) if name == "events.jsonl" else name.removesuffix(".jsonl")


def _pi_folders() -> list[str]:
    usual = folder_from("PI_CODING_AGENT_DIR", "~/.pi/agent", "sessions")
    return list(dict.fromkeys([usual, folder_from("PI_CODING_AGENT_SESSION_DIR", usual)]))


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
    Agent(
        "opencode",
        lambda: [opencode_folder()],
        ("opencode.db", "opencode-*.db", "storage/session/*/*.json", "project/*/storage/session/info/*.json"),
        name_of=lambda path: os.path.basename(path) if path.endswith(".json") else path,
        depth=0,
        companions=_opencode_companions,
        named_logs=_opencode_named,
        newest_wins=True,
    ),
    Agent(
        "gemini_cli",
        lambda: [folder_from("GEMINI_CLI_HOME", "~", *below, ".gemini", "tmp") for below in ((), (".cache",))],
        ("*/chats/session-*.jsonl", "*/chats/session-*.json", "*/chats/*/*.jsonl", "*/chats/*/*.json"),
        name_of=lambda path: os.path.splitext(os.path.basename(path))[0],
        depth=0,
        newest_wins=True,
    ),
    Agent(
        "copilot",
        _copilot_folders,
        ("session-state/*/events.jsonl", "session-state/*.jsonl", "history-session-state/session_*_*.json"),
        name_of=_copilot_session,
        depth=0,
        newest_wins=True,
    ),
    Agent("pi", _pi_folders, ("*.jsonl",), depth=1),
)


def reader_for(adapter: str) -> Reader:
    return cast(Reader, import_module(f"suspect_commits.logs.{adapter}"))


def find_logs(agent: Agent, problems: dict[str, str]) -> list[LogFile]:
    """The agent's logs. What cannot be listed goes into `problems`, by path."""
    paths = [path for path in agent.named_logs() if os.path.lexists(path)]
    for folder in agent.folders():
        # In sorted order a plain log comes before its compressed twin, and wins.
        paths += sorted(_paths(agent, folder, agent.patterns, agent.depth, problems))
    logs: dict[str, LogFile] = {}
    for path in paths:
        try:
            log = _describe(agent, path)
        except OSError as error:
            problems[path] = error.strerror or str(error)
            continue
        if log.name not in logs or (agent.newest_wins and _recency(log) > _recency(logs[log.name])):
            logs[log.name] = log
    return list(logs.values())


def _recency(log: LogFile) -> tuple[bool, float]:
    """Every agent went from JSON to JSON Lines, which tells even after a backup has reset the times."""
    return log.path.endswith(".jsonl"), log.modified


def _paths(agent: Agent, folder: str, patterns: Sequence[str], depth: int, problems: dict[str, str]) -> Iterator[str]:
    try:
        with os.scandir(folder) as listing:
            entries = [(entry.name, entry.path, entry.is_dir()) for entry in listing]
    except OSError as error:
        if os.path.lexists(folder):
            problems[folder] = error.strerror or str(error)
        return
    names = [pattern for pattern in patterns if "/" not in pattern]
    routes = [pattern.split("/", 1) for pattern in patterns if "/" in pattern]
    for name, path, is_folder in entries:
        if is_folder:
            if below := patterns if depth else [rest for first, rest in routes if fnmatchcase(name, first)]:
                yield from _paths(agent, path, below, max(depth - 1, 0), problems)
        elif name not in agent.other_files and any(fnmatchcase(name, pattern) for pattern in names):
            yield path


def _describe(agent: Agent, path: str) -> LogFile:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise OSError("not a regular file")
    stamp, modified = f"{status.st_size} {status.st_mtime_ns} {status.st_ino}", status.st_mtime
    for companion in agent.companions(path) if agent.companions else ():
        with suppress(FileNotFoundError):
            other = os.stat(companion)
            if other.st_size or stat.S_ISDIR(other.st_mode):
                stamp, modified = f"{stamp} {other.st_size} {other.st_mtime_ns}", max(modified, other.st_mtime)
    return LogFile(agent.adapter, f"{agent.adapter}:{agent.name_of(path)}", path, status.st_size, modified, stamp)
