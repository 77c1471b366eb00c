"""Pairs Copilot CLI's tool calls with their results, across the releases' wordings."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec import Raw

from suspect_commits.logs import edits, jsonl
from suspect_commits.logs.background import Background
from suspect_commits.logs.copilot_records import Arguments, arguments_of
from suspect_commits.logs.events import Command, Emit, FileEdit, Place

SHELLS = ("bash", "powershell", "local_shell")  # the last is a command that the user typed
POLLS = ("read_bash", "write_bash", "stop_bash", "read_powershell", "write_powershell", "stop_powershell")
EDITORS = ("create", "edit", "str_replace", "insert", "str_replace_editor", "apply_patch")
PASSIVE_TOOLS = tuple(
    "view grep rg glob read_ list_ stop_ web_ fetch_ search_ task skill ask_user report_intent update_todo sql "
    "store_memory show_file exit_plan_mode write_agent tool_search lsp github-mcp-server".split()
)
NOTE_LENGTH = 800  # the tool's note on a command is the last thing in its result
EXITED = re.compile(r"<[^<>\n]*?(?:exited|completed) with exit code (-?\d{1,10})>\s*\Z")
GOES_ON = re.compile(r"<command [^<>\n]*?[Ii][Dd]: ([^\s>]+)[^<>]*>\s*\Z")


class Call(NamedTuple):
    place: Place
    tool: str
    arguments: Raw
    lines: list[int]  # that it and its place came from


class Outcome(NamedTuple):
    at: float
    line: int
    success: bool
    text: str
    diff: str = ""
    exit_code: int | None = None


def is_passive(tool: str, arguments: Raw) -> bool:
    if tool == "str_replace_editor":
        with suppress(*jsonl.BAD_RECORD):
            return arguments_of(arguments).command == "view"
    return tool.startswith(PASSIVE_TOOLS)


class Calls:
    def __init__(self, emit: Emit) -> None:
        self.emit = emit
        self.open: dict[str, Call] = {}
        self.background = Background(emit)

    def held_lines(self) -> list[int]:
        return [*(line for call in self.open.values() for line in call.lines), *self.background.held_lines()]

    def unfinished(self) -> Iterator[Command]:
        for call in self.open.values():
            yield from _unanswered(call)
        yield from self.background.unfinished()

    def start(self, call_id: str, call: Call) -> None:
        if call.tool in SHELLS or call.tool in POLLS or call.tool in EDITORS:
            self._give_up(call_id)
            self.open[call_id] = call
            if len(self.open) > jsonl.OPEN_CALL_LIMIT:
                self._give_up(next(iter(self.open)))

    def abort(self, agent: str) -> None:
        for call_id in [call_id for call_id, call in self.open.items() if call.place.agent == agent]:
            self._give_up(call_id)

    def finish(self, call_id: str, outcome: Outcome) -> None:
        call = self.open.pop(call_id, None)
        if not call:
            return
        if call.tool in SHELLS:
            self._shell(call, _with_exit_code(outcome))
        elif call.tool in POLLS:
            self._poll(call, _with_exit_code(outcome))
        elif outcome.success:
            for edit in _edits(call, arguments_of(call.arguments), outcome.diff):
                self.emit(edit)

    def _give_up(self, call_id: str) -> None:
        if call_id in self.open:
            for command in _unanswered(self.open.pop(call_id)):
                self.emit(command._replace(state="interrupted"))

    def _shell(self, call: Call, outcome: Outcome) -> None:
        note = outcome.text[-NOTE_LENGTH:]
        was_killed = "<exited with error" in note
        if not (outcome.success or was_killed or outcome.exit_code is not None or call.tool == "local_shell"):
            return  # declined, denied or invalid
        command = Command(call.place, arguments_of(call.arguments).command, outcome.text, outcome.exit_code, outcome.at)
        if outcome.exit_code is None and (shell := GOES_ON.search(note)):
            running = command._replace(output=outcome.text.removesuffix(shell[0]), state="running")
            self.background.launch(shell[1], running, [*call.lines, outcome.line])
        else:
            self.emit(command._replace(state="interrupted") if was_killed else command)

    def _poll(self, call: Call, outcome: Outcome) -> None:
        if not outcome.success and outcome.exit_code is None:
            return
        arguments, lines = arguments_of(call.arguments), [*call.lines, outcome.line]
        shell = str(arguments.session_id if arguments.shell_id is None else arguments.shell_id)
        self.background.add_output(shell, outcome.text, lines)
        if outcome.exit_code is not None or call.tool.startswith("stop_"):
            self.background.end(shell, outcome.at, outcome.exit_code, lines)
            self.background.release(shell)


def _unanswered(call: Call) -> Iterator[Command]:
    if call.tool in SHELLS:
        with suppress(*jsonl.BAD_RECORD):
            yield Command(call.place, arguments_of(call.arguments).command, "", None, call.place.at, "running")


def _with_exit_code(outcome: Outcome) -> Outcome:
    """`success` is true for a command that failed. Older releases have its exit code only in the text."""
    note = EXITED.search(outcome.text[-NOTE_LENGTH:])
    if not note:
        return outcome
    exit_code = int(note[1]) if outcome.exit_code is None else outcome.exit_code
    return outcome._replace(text=outcome.text.removesuffix(note[0]), exit_code=exit_code)


def _edits(call: Call, arguments: Arguments, diff: str) -> Iterator[FileEdit]:
    place, action = call.place, arguments.command if call.tool == "str_replace_editor" else call.tool
    if action == "apply_patch":
        yield from edits.applied_patch(place, arguments.patch or arguments.input)
    elif action == "create":
        yield edits.written(place, arguments.path, arguments.file_text)
    elif action != "view":
        if "\n@@" in diff:
            yield edits.unified_diff(place, arguments.path, diff)
        else:
            yield edits.replaced(place, arguments.path, arguments.old_str, arguments.new_str or "")
