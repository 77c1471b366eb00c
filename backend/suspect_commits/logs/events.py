"""The common events. Every reader emits these, and nothing above `logs` knows any agent's format."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple


class Place(NamedTuple):
    """When and where something happened."""

    at: float
    line: int  # in the log, from 1
    key: str  # the same in every copy of this event, such as a fork's; a call's id
    session: str  # the root session, also for a subagent's events
    agent: str = ""  # the subagent, if any
    model: str = ""
    cwd: str = ""


class FileEdit(NamedTuple):
    """An edit whose result says that it worked."""

    place: Place
    path: str  # absolute, or relative to the place's cwd
    added: Sequence[str] = ()
    removed: Sequence[str] = ()
    context: Sequence[str] = ()  # the changed region as it reads afterwards
    loose: bool = False  # its content is unknown or only part of a line, so it may not show in a diff


class Command(NamedTuple):
    """A shell command that was started. One that was declined or denied is not emitted."""

    place: Place
    text: str
    output: str
    exit_code: int | None  # None when the log does not show it
    ended: float
    state: Literal["ended", "running", "interrupted"] = "ended"


class Speech(NamedTuple):
    """What the agent said."""

    place: Place
    text: str


class UserMessage(NamedTuple):
    place: Place
    text: str


class Kin(NamedTuple):
    """Sessions that share a mark are one family. A mark is a parent's id, or the id of a copied message."""

    session: str
    mark: str


Event = FileEdit | Command | Speech | UserMessage | Kin
Emit = Callable[[Event], None]
Cursor = dict[str, Any]  # where a reader goes on; it is stored as JSON, so it holds positions and no text


class Reading(NamedTuple):
    """How one pass over a log ended."""

    cursor: Cursor
    from_start: bool = True  # what earlier passes gave is void
    replaced_sessions: Sequence[str] = ()  # or only these sessions were read again
    unfinished: Sequence[Event] = ()  # provisional; the next pass replaces them
    bytes_read: int = 0
    skipped: int = 0  # corrupt or unknown records
    calls: int = 0  # tool calls seen, understood or not, but for those known only to read or plan
    has_more: bool = False  # it stopped early, to bound memory and to save progress
    problem: str = ""  # why some or all of this log is out of reach


class UnknownRecord(ValueError):
    """A well-formed record of a kind that the reader does not know."""
