"""Turns one opencode session into events, whichever store it came from."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar
from zlib import crc32

from suspect_commits.logs import edits, jsonl
from suspect_commits.logs.events import Command, Emit, FileEdit, Kin, Place, Speech, UnknownRecord, UserMessage
from suspect_commits.logs.opencode_records import (
    BOOKKEEPING,
    Message,
    Part,
    Session,
    State,
    decode_input,
    decode_message,
    decode_part,
    metadata_of,
    output_of,
)

Shape = TypeVar("Shape")
Messages = Iterable[tuple[bytes, Iterable[bytes]]]  # each message's JSON, with that of its parts

SHELLS = ("bash", "shell")
EDITORS = ("write", "edit", "multiedit", "apply_patch", "patch")
PASSIVE_TOOLS = tuple("read glob grep list web codesearch todo task skill question lsp plan_ batch invalid".split())
STOPPED = re.compile(
    r"terminated command after exceeding timeout|User aborted the command|\(Command (?:timed out|was ab)"
)
MAX_NESTING = 32


def root_of(session: str, parent_of: Callable[[str], str | None]) -> str:
    for _ in range(MAX_NESTING):
        if not (parent := parent_of(session)):
            break
        session = parent
    return session


class SessionReader:
    """A changed session is read again whole, so a command that still runs is emitted like any other."""

    def __init__(self, emit: Emit, since: float = 0) -> None:
        self.emit, self.since = emit, since
        self.latest = 0.0
        self.running_since: list[float] = []
        self.bytes_read = self.skipped = self.calls = self.actions = 0
        self.unknown_calls = 0  # to tools that are neither known nor named like an MCP server's
        self._is_marked = False

    def read(self, session: Session, root: str, messages: Messages) -> None:
        agent, number = session.id if session.id != root else "", 0
        self._is_marked = bool(agent)
        for data, parts in messages:
            message = self._decoded(data, decode_message)
            if not message:
                continue
            cwd = (message.path and message.path.cwd) or session.directory
            for part_data in parts:
                number += 1
                place = Place(message.time.created / 1000, number, "", root, agent, message.model_id, cwd)
                if part := self._decoded(part_data, decode_part):
                    try:
                        self._part(message, part, place)
                    except jsonl.BAD_RECORD:
                        self.skipped += 1

    def settled_until(self) -> float:
        """The time before which nothing more will happen in what was read."""
        return min([self.latest, *self.running_since])

    def _take(self, event: Command | FileEdit | Speech | UserMessage) -> None:
        self.latest = max(self.latest, event.place.at)
        if event.place.at >= self.since:
            self.emit(event)

    def _decoded(self, data: bytes, decode: Callable[[bytes], Shape]) -> Shape | None:
        self.bytes_read += len(data)
        try:
            return decode(data)
        except jsonl.BAD_RECORD:
            self.skipped += 1
            return None

    def _part(self, message: Message, part: Part, place: Place) -> None:
        # A fork's copies have new ids but the old times, so keys are made from those.
        if part.type == "tool" and part.state:
            place = _started(place, part.state)
            self._call(part.tool, part.state, place._replace(key=f"{place.at} {part.call_id}"))
        elif part.type == "text":
            place = _started(place, part)._replace(key=f"{place.at} {crc32(part.text.encode())}")
            if part.synthetic or bytes(message.summary) == b"true" or not part.text:
                return
            if message.role == "assistant":
                self._take(Speech(place, part.text))
            elif not place.agent:
                self._take(UserMessage(place, part.text))
        elif part.type not in BOOKKEEPING:
            raise UnknownRecord(part.type)

    def _call(self, tool: str, state: State, place: Place) -> None:
        if not self._is_marked:  # a fork names no origin, but has a copy of its first call
            self._is_marked = True
            self.emit(Kin(place.session, place.key))
        if tool in SHELLS or tool in EDITORS:
            self.calls += 1
            for event in _command(state, place) if tool in SHELLS else _edits(tool, state, place):
                self.actions += 1
                self._take(event)
            if state.status == "running":
                self.running_since.append(place.at)
        elif not tool.startswith(PASSIVE_TOOLS):
            self.calls += 1
            self.unknown_calls += "_" not in tool


def _started(place: Place, timed: Part | State) -> Place:
    return place._replace(at=timed.time.start / 1000) if timed.time and timed.time.start else place


def _command(state: State, place: Place) -> Iterator[Command]:
    was_aborted = state.status == "error" and state.error == "Tool execution aborted"
    if state.status in ("pending", "error") and not was_aborted:
        return  # not started yet, declined, denied or invalid
    arguments, metadata = decode_input(state.input), metadata_of(state)
    if not arguments.command:
        if state.status == "completed":
            raise UnknownRecord("no command")
        return
    if arguments.workdir:
        place = place._replace(cwd=os.path.normpath(os.path.join(place.cwd, arguments.workdir)))
    output, ended = output_of(state) or metadata.output, (state.time and state.time.end) or 0
    command = Command(place, arguments.command, output, metadata.exit, max(ended / 1000, place.at))
    if state.status == "running":
        yield command._replace(state="running")
    elif was_aborted or (metadata.exit is None and STOPPED.search(output[-600:])):
        yield command._replace(state="interrupted")
    else:
        yield command


def _edits(tool: str, state: State, place: Place) -> Iterator[FileEdit]:
    if state.status != "completed":
        return
    arguments = decode_input(state.input)
    if arguments.patch_text:
        yield from edits.applied_patch(place, arguments.patch_text)
    elif not arguments.file_path:
        raise UnknownRecord("no file")
    elif tool == "write":
        yield edits.written(place, arguments.file_path, arguments.content)
    elif "\n@@" in (diff := metadata_of(state).diff):
        yield edits.unified_diff(place, arguments.file_path, diff)
    else:
        for index, change in enumerate(arguments.edits or [arguments]):
            own = place._replace(key=f"{place.key} {index}")
            yield edits.replaced(own, arguments.file_path, change.old_string, change.new_string)
