"""Gemini CLI: `tmp/PROJECT/chats/session-*.jsonl`, with subagents in `chats/SESSION/`; earlier, `session-*.json`.

Records that rewrite the history are passed over: what compaction or a rewind hides from the model still happened.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from suspect_commits.logs import documents, jsonl
from suspect_commits.logs.events import Command, Cursor, Emit, Event, Place, Reading, Speech, UnknownRecord, UserMessage
from suspect_commits.logs.gemini_calls import FINISHED, PASSIVE_TOOLS, SHELL, Calls, started
from suspect_commits.logs.gemini_projects import mentioned_root, recorded_root
from suspect_commits.logs.gemini_records import Record, ToolCall, decode_record
from suspect_commits.times import parse_time

NOTICES = ("info", "warning", "error")
NOT_TYPED = ("<session_context>", "<state_snapshot>", "System: ")
BATCH_SECONDS = 0.005  # calls that were made together are all stamped when the last one ends
CALL_SECONDS = 0.001  # keeps such calls in order

TimedCall = tuple[ToolCall, Place, float]


def read(path: str, cursor: Cursor | None, emit: Emit) -> Reading:
    folder = os.path.basename(os.path.dirname(path))
    parent = "" if folder == "chats" else folder
    if path.endswith(".jsonl"):
        reader = GeminiReader(lambda project: recorded_root(path, project), parent)
        return jsonl.read_path(path, reader, cursor or None, emit)
    try:
        data = documents.load(path)
        reader = GeminiReader(lambda project: recorded_root(path, project) or mentioned_root(data, project), parent)
        return _read_document(data, reader, emit)
    except documents.BadDocument as error:
        return error.as_reading()


def read_copy(data: bytes, emit: Emit) -> Reading | None:
    reader = GeminiReader(lambda project: mentioned_root(data, project))
    header = documents.first_line(data, decode_record)
    if header and header.project_hash and header.messages is None:
        return jsonl.read_bytes(data, reader, emit)
    if b'"projectHash"' not in data:
        return None
    try:
        return _read_document(data, reader, emit)
    except documents.BadDocument as error:
        return error.as_reading() if b'"projectHash"' in data[:200] else None


def _read_document(data: bytes, reader: "GeminiReader", emit: Emit) -> Reading:
    document = documents.parse(data, decode_record)
    if not document.session_id or document.messages is None:
        raise documents.BadDocument("it is not a session of Gemini CLI")
    reader.emit, skipped = emit, 0
    reader.begin(document, 1)
    for message, line in documents.numbered(data, document.messages):
        try:
            reader.read(bytes(message), line)
        except jsonl.BAD_RECORD:
            skipped += 1
    return Reading({}, unfinished=list(reader.unfinished()), bytes_read=len(data), skipped=skipped, calls=reader.calls)


class GeminiReader(jsonl.LineReader):
    def __init__(self, find_root: Callable[[str], str], parent: str = "") -> None:
        super().__init__()
        self.find_root, self.parent = find_root, parent
        self.tracker = Calls(lambda event: self.emit(event))
        self.base = Place(0, 0, "", "")
        self.reply, self.reply_line = Record(), 0  # the latest, which is appended again on each change
        self.reply_calls: list[TimedCall] = []

    def held_lines(self) -> Iterable[int]:
        return [self.base.line, self.reply_line, *self.tracker.background.held_lines()]

    def unfinished(self) -> Iterable[Event]:
        return [*self._waiting(), *self.tracker.background.unfinished()]

    def begin(self, header: Record, number: int) -> None:
        agent = header.session_id if self.parent or header.kind == "subagent" else ""
        self.base = Place(
            0, number, "", self.parent or header.session_id, agent, "", self.find_root(header.project_hash)
        )

    def read(self, line: bytes, number: int) -> None:
        record = decode_record(line)
        if record.changes_history() or record.type in NOTICES:
            return
        if record.session_id and not record.type:
            if not self.base.session:
                self.begin(record, number)
            return
        if not self.base.session or record.type not in ("gemini", "user"):
            raise UnknownRecord(record.type)
        place = self.base._replace(at=parse_time(record.timestamp), line=number, key=record.id or record.timestamp)
        if record.type == "user":
            if (text := record.text()) and not (place.agent or text.startswith(NOT_TYPED)):
                self.emit(UserMessage(place, text))
        elif record.model or record.tool_calls or isinstance(record.content, str):  # or it is compaction's copy
            self._reply(record, place._replace(model=record.model or ""))

    def _reply(self, reply: Record, place: Place) -> None:
        calls, earlier = list(_timed_calls(reply, place)), self.reply
        if (reply.id, reply.timestamp) != (earlier.id, earlier.timestamp):
            for command in self._waiting():
                self.emit(command._replace(state="interrupted"))
            earlier = Record()
        self.reply, self.reply_line, self.reply_calls = reply, place.line, calls
        if reply.text() and reply.text() != earlier.text():
            self.emit(Speech(place, reply.text()))
        self.calls += sum(
            not call.name.startswith(PASSIVE_TOOLS) for call in reply.tool_calls[len(earlier.tool_calls) :]
        )
        taken = {index for index, call in enumerate(earlier.tool_calls) if call.status in FINISHED}
        self._finish([call for index, call in enumerate(calls) if call[0].status in FINISHED and index not in taken])

    def _finish(self, calls: list[TimedCall]) -> None:
        """One call that cannot be used does not cost the others of its message."""
        faults = 0
        for call in calls:
            try:
                self.tracker.finish(*call)
            except jsonl.BAD_RECORD:
                faults += 1
        if faults:
            raise UnknownRecord("a tool call")

    def _waiting(self) -> Iterator[Command]:
        for call, place, _ in self.reply_calls:
            if call.name == SHELL and call.status not in (*FINISHED, "awaiting_approval"):
                with suppress(*jsonl.BAD_RECORD):
                    yield started(call, place)


def _timed_calls(reply: Record, place: Place) -> Iterator[TimedCall]:
    """A call has only the time of its end. It began with its message, or else when the step before it ended."""
    start = previous_end = place.at
    for index, call in enumerate(reply.tool_calls):
        ended = parse_time(call.timestamp) if call.timestamp else previous_end
        if index:
            start = max(start + CALL_SECONDS, previous_end if ended > previous_end + BATCH_SECONDS else 0)
        yield call, place._replace(at=start, key=f"{place.key} {index}"), max(start, ended)
        previous_end = ended
