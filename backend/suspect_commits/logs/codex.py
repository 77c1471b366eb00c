"""Codex: `sessions/YYYY/MM/DD/rollout-*.jsonl`, one file for each thread, subagent and fork."""

import zlib
from collections.abc import Iterable, Iterator

from suspect_commits.logs import edits, jsonl
from suspect_commits.logs.codex_calls import Calls, command_text
from suspect_commits.logs.codex_records import (
    BOOKKEEPING,
    Change,
    Item,
    Payload,
    Record,
    decode_record,
    folder_of,
    parent_of,
    text_of,
)
from suspect_commits.logs.events import (
    Command,
    Cursor,
    Emit,
    Event,
    FileEdit,
    Kin,
    Place,
    Reading,
    Speech,
    UnknownRecord,
    UserMessage,
)
from suspect_commits.times import parse_time

CALLS = ("function_call", "custom_tool_call", "local_shell_call")
OUTPUTS = ("function_call_output", "custom_tool_call_output")
PASSIVE_TOOLS = ("update_plan", "view_image", "spawn_agent", "wait", "close_agent", "send_", "list_", "mcp__")
REPLAY_SECONDS = 2.0  # copied history is written in one burst


def read(path: str, cursor: Cursor | None, emit: Emit) -> Reading:
    return jsonl.read_path(path, CodexReader(), cursor, emit)


def read_copy(data: bytes, emit: Emit) -> Reading | None:
    return jsonl.read_bytes(data, CodexReader(), emit) if b'"session_meta"' in data[:200] else None


class CodexReader(jsonl.LineReader):
    def __init__(self) -> None:
        super().__init__()
        self.tracker = Calls(self._emit_from_call)
        self.header: Payload | None = None
        self.base = Place(0, 0, "", "")
        self.replaying = False
        self.has_items = False
        self.state_lines: dict[str, int] = {}

    def held_lines(self) -> Iterable[int]:
        return [*self.state_lines.values(), *self.tracker.held_lines()]

    def unfinished(self) -> Iterable[Event]:
        return self.tracker.unfinished()

    def read(self, line: bytes, number: int) -> None:
        record = decode_record(line)
        payload = record.payload
        if record.type in BOOKKEEPING:
            return
        if not payload:
            if number == 1 and record.timestamp and not record.type:
                self.problem, self.state_lines["header"] = (
                    "its format dates from before September 2025",
                    number,
                )
            if not self.problem:
                raise UnknownRecord(record.type)
        elif record.type == "session_meta":
            self._meta(record, payload, number)
        elif not self.header:
            raise UnknownRecord("no header")
        elif self.replaying and not self._ends_replay(record, payload, self.header, number):
            return
        elif record.type == "response_item":
            self._response(record, payload, number)
        elif record.type == "event_msg":
            self._event(record, payload, number)
        elif record.type == "turn_context":
            self.base = self.base._replace(model=payload.model or "", cwd=payload.cwd or self.base.cwd)
            self.state_lines["turn"] = number
        else:
            raise UnknownRecord(record.type)

    def _meta(self, record: Record, meta: Payload, number: int) -> None:
        if self.header:
            if meta.id != self.header.id and "replay" not in self.state_lines:
                self.replaying, self.state_lines["replay"] = True, number
            return
        if not meta.id:
            raise UnknownRecord("no session")
        parent = parent_of(meta)
        root = (meta.session_id if meta.session_id != meta.id else "") or parent or meta.id
        agent = meta.id if root != meta.id else ""
        self.base = Place(parse_time(record.timestamp), number, "", root, agent, "", meta.cwd or "")
        self.header, self.state_lines["header"] = meta, number
        for relative in {meta.id, meta.forked_from_id or root}:
            self.emit(Kin(root, relative))
        if meta.forked_from_id and meta.forked_from_ordinal_exclusive is None:
            self.replaying, self.state_lines["replay"] = True, number

    def _ends_replay(self, record: Record, payload: Payload, header: Payload, number: int) -> bool:
        """A fork or subagent starts with its parent's history under new timestamps, which proves nothing."""
        own_id, turn = header.id or "", payload.turn_id or ""
        if header.subagent_history_start_ordinal is not None:
            ended = record.ordinal >= header.subagent_history_start_ordinal
        elif turn[14:15] == own_id[14:15] == "7":  # version 7 ids start with their time
            ended = turn[:13] >= own_id[:13]
        else:
            ended = parse_time(record.timestamp) > self.base.at + REPLAY_SECONDS
        if ended:
            self.replaying, self.state_lines["replayed"] = False, number
        return ended

    def _place(self, record: Record, number: int, key: str | None) -> Place:
        _, _, _, session, agent, model, cwd = self.base
        key = key or f"{record.timestamp} {number}"
        return Place(parse_time(record.timestamp), number, key, session, agent, model, cwd)

    def _response(self, record: Record, payload: Payload, number: int) -> None:
        if payload.type in OUTPUTS:
            self.tracker.finish(payload, parse_time(record.timestamp), number)
        elif payload.type in CALLS:
            self.calls += not (payload.name or "").startswith(PASSIVE_TOOLS)
            lines = [self.state_lines.get("turn", 0), number]
            self.tracker.start(self._place(record, number, payload.call_id), lines, payload)
        elif payload.type == "message" and payload.role == "assistant":
            text = text_of(payload.content)
            key = f"{record.timestamp} {zlib.crc32(text.encode())}"
            self.emit(Speech(self._place(record, number, payload.id or key), text))

    def _event(self, record: Record, payload: Payload, number: int) -> None:
        item: Item = payload.item or payload
        if item.type in ("user_message", "UserMessage"):
            if not self.base.agent:
                text = text_of(item.content if payload.item else payload.message)
                self.emit(UserMessage(self._place(record, number, item.id), text))
        elif payload.type == "item_started":
            return
        elif item.type in ("patch_apply_end", "FileChange"):
            place = self._place(record, number, item.call_id or item.id)
            self.tracker.settle(place.key, "", number)
            if item.success or item.status == "completed":
                for path, change in (item.changes or {}).items():
                    for edit in _edits(place, path, change):
                        self.emit(edit)
        elif item.type in ("exec_command_end", "CommandExecution"):
            self._command(self._place(record, number, item.call_id or item.id), item, payload.started_at_ms)

    def _command(self, place: Place, item: Item, started_ms: int | None) -> None:
        text, ended = command_text(item.command), place.at
        call = self.tracker.open.get(place.key)
        started = started_ms / 1000 if started_ms else call.place.at if call else ended
        self.tracker.settle(place.key, text, place.line)
        if item.type == "CommandExecution" and not self.has_items:
            self.has_items, self.state_lines["items"] = True, place.line
        if item.status != "declined":
            place = place._replace(at=started, cwd=folder_of(item.cwd or place.cwd))
            self.emit(Command(place, text, item.aggregated_output or "", item.exit_code, ended))

    def _emit_from_call(self, event: Event) -> None:
        """Where a log has items for its commands they are exact, and the calls would only repeat them."""
        if not (self.has_items and isinstance(event, Command)):
            self.emit(event)


def _edits(place: Place, path: str, change: Change) -> Iterator[FileEdit]:
    if change.type == "add":
        yield edits.written(place, path, change.content)
    elif change.type == "delete":
        yield edits.deleted(place, path, change.content)
    else:
        yield edits.unified_diff(place, change.move_path or path, change.unified_diff)
        if change.move_path:
            yield edits.touched(place, path)
            yield edits.touched(place, change.move_path)
