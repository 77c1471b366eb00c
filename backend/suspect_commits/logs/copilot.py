"""Copilot CLI: `session-state/SESSION/events.jsonl`, with its subagents' events among the session's own."""

from collections.abc import Iterable

from suspect_commits.logs import copilot_legacy, documents, jsonl
from suspect_commits.logs.copilot_calls import Call, Calls, Outcome, is_passive
from suspect_commits.logs.copilot_records import BOOKKEEPING, Data, Record, Result, decode_data, decode_record
from suspect_commits.logs.events import Cursor, Emit, Event, Kin, Place, Reading, Speech, UnknownRecord, UserMessage
from suspect_commits.times import parse_time

SETTINGS = ("session.start", "session.resume", "session.context_changed", "session.model_change")
STARTS = ("tool.execution_start", "tool.user_requested")
OTHER_EVENTS = ("tool.execution_complete", "assistant.message", "user.message", "system.notification", "abort")
WANTED = frozenset({*SETTINGS, *STARTS, *OTHER_EVENTS, "session.import_legacy"})


def read(path: str, cursor: Cursor | None, emit: Emit) -> Reading:
    if path.endswith(".jsonl"):
        return jsonl.read_path(path, CopilotReader(), cursor or None, emit)
    try:
        return copilot_legacy.read_document(documents.load(path), emit)
    except documents.BadDocument as error:
        return error.as_reading()


def read_copy(data: bytes, emit: Emit) -> Reading | None:
    first = documents.first_line(data, decode_record)
    return jsonl.read_bytes(data, CopilotReader(), emit) if first and first.type == "session.start" else None


class CopilotReader(jsonl.LineReader):
    def __init__(self) -> None:
        super().__init__()
        self.tracker = Calls(lambda event: self.emit(event))
        self.base = Place(0, 0, "", "")
        self.state_lines: dict[str, int] = {}

    def held_lines(self) -> Iterable[int]:
        return [*self.state_lines.values(), *self.tracker.held_lines()]

    def unfinished(self) -> Iterable[Event]:
        return self.tracker.unfinished()

    def read(self, line: bytes, number: int) -> None:
        record = decode_record(line)
        if record.type not in WANTED:
            if not record.type.startswith(BOOKKEEPING):
                raise UnknownRecord(record.type)
        elif record.type in SETTINGS:
            if not record.agent_id:
                self._settings(record.type, decode_data(record.data), number)
        elif self.base.session:
            data = decode_data(record.data)
            self._event(record.type, data, self._place(record, data, number))
        else:
            raise UnknownRecord("no session")

    def _settings(self, kind: str, data: Data, number: int) -> None:
        if kind == "session.start" and data.session_id:
            if self.base.session:
                self.emit(Kin(data.session_id, self.base.session))
            self.base, self.state_lines["session"] = self.base._replace(session=data.session_id), number
        elif kind == "session.resume":
            self.tracker.abort("")
        if cwd := data.context.cwd if data.context else data.cwd:
            self.base, self.state_lines["cwd"] = self.base._replace(cwd=cwd), number
        if model := data.new_model or data.selected_model:
            self.base, self.state_lines["model"] = self.base._replace(model=model), number

    def _place(self, record: Record, data: Data, number: int) -> Place:
        key = f"{record.timestamp} {data.tool_call_id or record.id}"  # some providers number their calls from 0
        agent, model = record.agent_id or data.parent_tool_call_id or "", data.model or self.base.model
        return Place(parse_time(record.timestamp), number, key, self.base.session, agent, model, self.base.cwd)

    def _event(self, kind: str, data: Data, place: Place) -> None:
        if kind in STARTS:
            self.calls += not (data.mcp_server_name or is_passive(data.tool_name, data.arguments))
            lines = [*self.state_lines.values(), place.line]
            self.tracker.start(data.tool_call_id, Call(place, data.tool_name, data.arguments, lines))
        elif kind == "tool.execution_complete":
            self.tracker.finish(data.tool_call_id, _outcome(data, place))
        elif kind == "assistant.message" and data.content:
            self.emit(Speech(place, data.content))
        elif kind == "user.message" and not place.agent and data.source in (None, "user"):
            self.emit(Kin(place.session, place.key))  # a fork starts with copies of these
            self.emit(UserMessage(place, data.content or ""))
        elif kind == "system.notification" and data.kind and data.kind.exit_code is not None:
            self.tracker.background.end(data.kind.shell_id, place.at, data.kind.exit_code, [place.line])
        elif kind == "abort":
            self.tracker.abort(place.agent)
        elif kind == "session.import_legacy":
            imported = copilot_legacy.read_document(bytes(data.legacy_session), self.emit, place.line)
            self.calls += imported.calls
            for event in imported.unfinished:
                self.emit(event)


def _outcome(data: Data, place: Place) -> Outcome:
    result = data.result or data.error or Result()
    exit_code = data.shell_execution.exit_code if data.shell_execution else None
    text = result.content or result.message
    return Outcome(place.at, place.line, data.success, text, result.detailed_content or "", exit_code)
