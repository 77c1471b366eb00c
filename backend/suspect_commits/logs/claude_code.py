"""Claude Code: `projects/SLUG/SESSION.jsonl`, with subagents nested in it or in files below `SESSION/`."""

import re
from collections.abc import Iterable, Iterator

import msgspec

from suspect_commits.logs import edits, jsonl, mcp_tools
from suspect_commits.logs.claude_background import STOP_TOOLS, BackgroundRuns
from suspect_commits.logs.claude_records import (
    BOOKKEEPING,
    Arguments,
    Block,
    Details,
    Hunk,
    Record,
    decode_arguments,
    decode_record,
    details_of,
    lines_of,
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

EDIT_TOOLS = frozenset({"Write", "Edit", "MultiEdit", "NotebookEdit"})
TASK_TOOLS = frozenset({"Read", "TaskOutput", "BashOutput", *STOP_TOOLS})
QUESTION_TOOL = "AskUserQuestion"
PASSIVE_TOOLS = tuple(
    "Read Grep Glob LS Web Task Todo Agent Skill Ask Enter Exit ToolSearch SendMessage Structured mcp__".split()
)
HEAD = 1000  # bytes in which a record says what it is
NOT_TYPED = ("<local-command-", "<system-reminder", "<bash-stdout", "<bash-stderr")
EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d+)\n?")
ANSWER = re.compile(r'"="([^"]*)"')
TYPED_COMMAND = re.compile(r"<bash-input>(.*)</bash-input>", re.DOTALL)
LAUNCHED = re.compile(r"Command [^\n]{0,120}?background[^\n]{0,40}?ID: (\w+)")


class Call(msgspec.Struct, gc=False):
    place: Place
    tool: str
    arguments: Arguments


def read(path: str, cursor: Cursor | None, emit: Emit) -> Reading:
    return jsonl.read_path(path, ClaudeReader(), cursor, emit)


def read_copy(data: bytes, emit: Emit) -> Reading | None:
    is_claude = b'"parentUuid"' in data and b'"sessionId"' in data
    return jsonl.read_bytes(data, ClaudeReader(), emit) if is_claude else None


class ClaudeReader(jsonl.LineReader):
    def __init__(self) -> None:
        super().__init__()
        self.open_calls: dict[str, Call] = {}
        self.background = BackgroundRuns(lambda command: self.emit(command))
        self.session = ""
        self.session_line = 0

    def held_lines(self) -> Iterable[int]:
        waiting = [call.place.line for call in self.open_calls.values()]
        return [self.session_line, *waiting, *self.background.held_lines()]

    def unfinished(self) -> Iterator[Event]:
        for call in self.open_calls.values():
            if call.tool == "Bash":
                yield Command(call.place, call.arguments.command, "", None, call.place.at, "running")
        yield from self.background.unfinished()

    def needed_part(self, line: bytes) -> bytes:
        if not _is_whole_result(line):
            return line
        # Most of a log's bytes are results that nothing waits for, such as a file that was read.
        is_needed = any(call.encode() in line for call in self.open_calls) or b'},{"type":"text"' in line
        return _without_original_file(line) if is_needed else b""

    def read(self, line: bytes, number: int) -> None:
        record = decode_record(line)
        kind = record.type
        if kind == "assistant" or kind == "user":
            if record.session_id != self.session or record.is_compact_summary:
                self._link(record, number)
            self._conversation(record, number)
        elif kind == "progress":
            if record.data and record.data.type == "agent_progress":
                nested = decode_record(record.data.message)
                nested.session_id, nested.agent_id = record.session_id, record.data.agent_id or "subagent"
                nested.cwd, nested.timestamp = nested.cwd or record.cwd, nested.timestamp or record.timestamp
                self._conversation(nested, number)
        elif kind == "queue-operation":
            if self.background.runs:
                self.background.notify(text_of(record.content), parse_time(record.timestamp), number)
        elif kind == "attachment":
            if record.attachment and record.attachment.type == "queued_command":
                self._user_text(record, text_of(record.attachment.prompt), number)
        elif kind not in BOOKKEEPING:
            raise UnknownRecord(kind)

    def _link(self, record: Record, number: int) -> None:
        """A fork names no origin, but starts with a copy of its first message or of its last summary."""
        if not record.session_id:
            raise UnknownRecord("no session")
        if record.uuid and not record.agent_id:
            self.emit(Kin(record.session_id, record.uuid))
        if self.session and self.session != record.session_id:
            self.emit(Kin(record.session_id, self.session))
        self.session, self.session_line = record.session_id, number

    def _conversation(self, record: Record, number: int) -> None:
        content = record.message.content if record.message else ""
        for block in [Block("text", content)] if isinstance(content, str) else content:
            if block.type == "tool_result":
                if call := self.open_calls.pop(block.tool_use_id, None):
                    self._result(call, block, record, number)
            elif block.type == "tool_use":
                self._call(block, record, number)
            elif block.type == "text" and block.text:
                if record.type == "assistant":
                    self.emit(Speech(_place(record, number, record.uuid), block.text))
                elif not (record.is_meta or record.is_compact_summary):
                    self._user_text(record, block.text, number)

    def _user_text(self, record: Record, text: str, number: int) -> None:
        if "<task-notification>" in text[:400]:
            self.background.notify(text, parse_time(record.timestamp), number)
        elif text.startswith("<bash-stdout>"):
            if call := self.open_calls.pop(record.parent_uuid or "", None):
                output = re.sub(r"</?bash-std(?:out|err)>", "\n", text)
                self.emit(Command(call.place, call.arguments.command, output, None, parse_time(record.timestamp)))
        elif not (record.agent_id or text.startswith(NOT_TYPED)):
            place = _place(record, number, record.uuid)
            self.emit(UserMessage(place, text))
            if typed := TYPED_COMMAND.fullmatch(text):  # the user's own `!pytest`; its status is not logged
                self._open(place.key, Call(place, "typed", Arguments(command=typed[1])))

    def _call(self, block: Block, record: Record, number: int) -> None:
        tool = block.name
        self.calls += not tool.startswith(PASSIVE_TOOLS)
        if tool == "Bash" or tool in EDIT_TOOLS or (tool in TASK_TOOLS and self.background.runs):
            arguments = decode_arguments(block.input)
        elif mcp_tools.could_be_check(tool):
            arguments = Arguments(command=tool)
        elif mcp_tools.could_be_shell(tool):
            arguments = Arguments(command=mcp_tools.script_in(msgspec.json.decode(block.input)))
        elif tool == QUESTION_TOOL:
            arguments = Arguments()
        else:
            return
        self._open(block.id, Call(_place(record, number, block.id), tool, arguments))

    def _open(self, key: str, call: Call) -> None:
        self.open_calls[key] = call
        if len(self.open_calls) > jsonl.OPEN_CALL_LIMIT:
            del self.open_calls[next(iter(self.open_calls))]

    def _result(self, call: Call, block: Block, record: Record, number: int) -> None:
        if call.tool in EDIT_TOOLS:
            if not block.is_error:
                for edit in _edits(call, details_of(record)):
                    self.emit(edit)
            return
        ended, lines = parse_time(record.timestamp), [call.place.line, number]
        text = text_of(block.content)
        if call.tool != "Bash":
            if block.is_error:
                return
            if call.tool == QUESTION_TOOL:  # the answers, without the agent's questions
                self.emit(UserMessage(_place(record, number, record.uuid), "\n".join(ANSWER.findall(text))))
            elif call.tool in TASK_TOOLS:
                self.background.inspect(call.tool, call.arguments, text, ended, lines)
            elif call.arguments.command:
                self.emit(Command(call.place, call.arguments.command, text, None, ended))
            return
        details = details_of(record)
        launched = LAUNCHED.match(text)
        if task := details.background_task_id or (launched and launched[1]):
            self.background.launch(task, Command(call.place, call.arguments.command, "", None, ended, "running"), lines)
        elif command := _command(call, text, bool(block.is_error), details, ended):
            self.background.inspect(call.tool, call.arguments, text, ended, lines)
            self.emit(command)
            for file in (details.bash_edit_diff and details.bash_edit_diff.files) or ():
                self.emit(_patched(call.place, file.file_path, file.hunks or []))


def _is_whole_result(line: bytes) -> bool:
    return line.find(b'"type":"tool_result"', 0, HEAD) > 0 and line.endswith(b'"}\n')


def _without_original_file(line: bytes) -> bytes:
    """An edit's result holds the whole file as it was. Inside a string, these quotes would be escaped."""
    is_nested = line.find(b'"data":{', 0, HEAD) > 0  # a subagent's progress can hold many results
    start = -1 if is_nested else line.find(b',"originalFile":"')
    end = line.rfind(b'","structuredPatch":[', start) if start > 0 else -1
    return line[:start] + line[end + 1 :] if end > 0 else line


def _place(record: Record, number: int, key: str | None) -> Place:
    model = (record.message and record.message.model) or ""
    at = parse_time(record.timestamp)
    return Place(at, number, key or record.timestamp, record.session_id, record.agent_id or "", model, record.cwd or "")


def _edits(call: Call, details: Details) -> Iterator[FileEdit]:
    place, tool, arguments = call.place, call.tool, call.arguments
    path = arguments.file_path or arguments.notebook_path
    if details.structured_patch:
        yield _patched(place, path, details.structured_patch)
    elif tool == "Write":
        edit, arguments.content = edits.written(place, path, arguments.content), ""  # not held twice while hashed
        yield edit
    elif tool == "NotebookEdit":
        yield edits.touched(place, path)
    else:
        for index, change in enumerate(arguments.edits or [arguments]):
            own = place._replace(key=f"{place.key}/{index}") if index else place
            yield edits.replaced(own, path, change.old_string, change.new_string)


def _patched(place: Place, path: str, hunks: list[Hunk]) -> FileEdit:
    lines = lines_of(hunks)
    return edits.touched(place, path) if lines is None else edits.patched(place, path, lines)


def _command(call: Call, text: str, is_error: bool, details: Details, ended: float) -> Command | None:
    exit_code: int | None = 0
    interrupted = details.interrupted
    if is_error:
        status = EXIT_CODE.match(text)
        interrupted = "Command timed out" in text[:80] or "[Request interrupted" in text[:80]
        if status:
            exit_code, text = int(status[1]), text[status.end() :]
        elif not interrupted:
            return None  # declined, denied or cancelled
    elif details.return_code_interpretation:
        exit_code = None  # an exit status of 1 that the agent excused, such as grep's
    if details.persisted_output_path:
        text = text_of(details.stdout) or text  # the result itself is only a preview
    return Command(
        call.place, call.arguments.command, text, exit_code, ended, "interrupted" if interrupted else "ended"
    )
