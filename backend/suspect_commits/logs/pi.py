"""pi: `sessions/SLUG/TIME_SESSION.jsonl`. Abandoned branches of its tree are read too, since their edits were made."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from suspect_commits.logs import documents, jsonl
from suspect_commits.logs.events import (
    Command,
    Cursor,
    Emit,
    Kin,
    Place,
    Reading,
    Speech,
    UnknownRecord,
    UserMessage,
)
from suspect_commits.logs.pi_calls import SHELLS, Call, events_of, nth
from suspect_commits.logs.pi_records import (
    BOOKKEEPING,
    OTHER_ROLES,
    Entry,
    Message,
    decode_arguments,
    decode_entry,
)
from suspect_commits.times import parse_time

PASSIVE_TOOLS = ("read", "grep", "find", "ls", "todo", "question", "subagent", "web_", "mcp")


def read(path: str, cursor: Cursor | None, emit: Emit) -> Reading:
    return jsonl.read_path(path, PiReader(), cursor, emit)


def read_copy(data: bytes, emit: Emit) -> Reading | None:
    header = documents.first_line(data, decode_entry)
    return jsonl.read_bytes(data, PiReader(), emit) if header and header.type == "session" and header.cwd else None


class PiReader(jsonl.LineReader):
    def __init__(self) -> None:
        super().__init__()
        self.base = Place(0, 0, "", "")
        self.open_calls: dict[str, Call] = {}
        self.turn_lines: list[int] = []  # the latest reply, and the results that its calls have had

    def held_lines(self) -> Iterable[int]:
        return [self.base.line, *(self.turn_lines if self.open_calls else ())]

    def unfinished(self) -> Iterator[Command]:
        for place, block in self.open_calls.values():
            if block.name in SHELLS:
                with suppress(*jsonl.BAD_RECORD):
                    yield Command(place, decode_arguments(block.arguments).command, "", None, place.at, "running")

    def read(self, line: bytes, number: int) -> None:
        entry = decode_entry(line)
        if entry.type == "session" and entry.id and not self.base.session:
            self._header(entry, number)
        elif entry.type == "message" and entry.message and self.base.session:
            # A fork copies timestamps. Version 1 has no ids, and gets random ones when it is resumed.
            place = self.base._replace(at=parse_time(entry.timestamp), line=number, key=entry.timestamp)
            self._message(entry.message, place)
        elif entry.type not in BOOKKEEPING:
            raise UnknownRecord(entry.type)

    def _header(self, entry: Entry, number: int) -> None:
        self.base = Place(0, number, "", entry.id, cwd=entry.cwd)
        if parent := entry.parent_session or entry.branched_from:
            self.emit(Kin(entry.id, os.path.basename(parent).removesuffix(".jsonl").partition("_")[2] or parent))

    def _message(self, message: Message, place: Place) -> None:
        if message.role == "assistant":
            self._reply(message, place._replace(model=message.model))
        elif message.role == "toolResult":
            if call := self.open_calls.pop(message.tool_call_id, None):
                self.turn_lines.append(place.line)
                for event in events_of(call, message, place.at):
                    self.emit(event)
        elif message.role == "user":
            self.emit(UserMessage(place._replace(key=f"{place.key} user"), message.text()))
        elif message.role == "bashExecution":
            typed = Command(place, message.command, message.output, message.exit_code, place.at)
            self.emit(typed._replace(state="interrupted") if message.cancelled else typed)
        elif message.role not in OTHER_ROLES:
            raise UnknownRecord(message.role)

    def _reply(self, message: Message, place: Place) -> None:
        for command in self.unfinished():  # pi was closed before their results
            self.emit(command._replace(state="interrupted"))
        self.open_calls, self.turn_lines = {}, [place.line]
        if text := message.text():
            self.emit(Speech(place._replace(key=f"{place.key} said"), text))
        if message.stop_reason in ("aborted", "error") or isinstance(message.content, str):
            return  # the calls of a broken-off reply never run
        for index, block in enumerate(block for block in message.content if block.type == "toolCall"):
            self.calls += not block.name.startswith(PASSIVE_TOOLS)
            self.open_calls[block.id] = Call(nth(place._replace(key=f"{place.key} {block.id}"), index), block)
