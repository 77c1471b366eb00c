"""Turns Gemini CLI's finished tool calls into edits and commands."""

import os
import re

from suspect_commits.logs import edits
from suspect_commits.logs.background import Background
from suspect_commits.logs.events import Command, Emit, FileEdit, Place
from suspect_commits.logs.gemini_records import Display, ToolCall, decode_arguments, display_of, result_of

SHELL = "run_shell_command"
FINISHED = ("success", "error", "cancelled")
PASSIVE_TOOLS = tuple(
    "read_ list_ glob grep_ search_ google_ web_ write_todos save_memory get_ activate_ ask_ enter_ exit_ update_topic "
    "tracker_ invoke_agent delegate_ complete_task codebase_investigator cli_help generalist mcp_".split()
)
TRAILER_LENGTH = 600
HEADER = re.compile(r"(?:Command: .*?\nDirectory: [^\n]*\n)?Output: ", re.DOTALL)
TRAILER = re.compile(
    r"(?:\nError: \(none\))?(?:\nExit Code: (?P<code>-?\d{1,10}|\(none\)))?(?:\nSignal: (?P<signal>.+))?"
    r"(?:\nBackground PIDs: .+)?(?P<group>\nProcess Group PGID: .+)?\Z"
)
LAUNCHED = re.compile(
    r"Command (?:moved to|is running in) background\W+PID: (\d+)(?:\. Initial output:\n(.*))?", re.DOTALL
)
STOPPED = re.compile(
    r"Command was (?:automatically cancelled|cancelled by user before it could complete)"
    r"|\[Operation Cancelled\] (?:Reason: )?User cancelled tool execution"
)
REFUSED = ("Command injection detected", "Command was cancelled", "Command rejected", "Sandbox expansion required")
LISTED_EXIT = re.compile(
    r"^- \[PID (\d+)\] EXITED: (?:(?!^- \[PID).)*` \((?:Exit Code: (-?\d{1,10})|Signal)", re.M | re.S
)


class Calls:
    def __init__(self, emit: Emit) -> None:
        self.emit = emit
        self.background = Background(emit)

    def finish(self, call: ToolCall, place: Place, ended: float) -> None:
        if call.name == SHELL:
            self._shell(call, place, ended)
        elif call.status != "success":
            return
        elif call.name in ("write_file", "replace"):
            self.emit(_edit(call, place))
        elif call.name == "read_background_output":
            self.background.add_output(str(decode_arguments(call.args).pid), _unwrapped(call), [place.line])
        elif call.name == "list_background_processes":
            for pid, code in LISTED_EXIT.findall(_unwrapped(call)):
                self.background.end(pid, ended, int(code) if code else None, [place.line])

    def _shell(self, call: ToolCall, place: Place, ended: float) -> None:
        text = _unwrapped(call)
        if launched := LAUNCHED.match(text):
            command = started(call, place)._replace(output=launched[2] or "", ended=ended)
            self.background.launch(launched[1], command, [place.line])
        elif outcome := _outcome(call, text):
            output, exit_code, was_stopped = outcome
            command = started(call, place)._replace(output=output, exit_code=exit_code, ended=ended)
            self.emit(command._replace(state="interrupted" if was_stopped else "ended"))


def started(call: ToolCall, place: Place) -> Command:
    arguments = decode_arguments(call.args)
    folder = os.path.normpath(os.path.join(place.cwd, arguments.dir_path or arguments.directory or ""))
    place = place._replace(cwd=folder if os.path.isabs(folder) else "")
    return Command(place, arguments.command, "", None, place.at, "running")


def _unwrapped(call: ToolCall) -> str:
    return result_of(call).removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")


def _outcome(call: ToolCall, text: str) -> tuple[str, int | None, bool] | None:
    """The output, the exit code and whether it was stopped; None for a command that never started."""
    shown = display_of(call)
    shown = shown if isinstance(shown, str) else ""
    if STOPPED.match(text):
        return text.partition("\n")[2] or shown, None, True
    if call.status == "cancelled":
        return (shown, None, True) if shown and "User denied" not in text else None
    header, trailer = HEADER.match(text), TRAILER.search(text[-TRAILER_LENGTH:])
    if trailer and (header or trailer["group"]):
        output = text.removesuffix(trailer[0])[header.end() if header else 0 :]
        if trailer["code"] == "(none)" or trailer["signal"] not in (None, "0", "(none)"):
            return output, None, True
        # The status is "success" whatever the command returned, and an exit code of 0 is left out.
        exit_code = int(trailer["code"]) if trailer["code"] else 0 if call.status == "success" else None
        return "" if output == "(empty)" else output, exit_code, False
    if call.status == "success" and not text.startswith(REFUSED):
        return shown, None, False  # the model was given only a summary
    return None


def _edit(call: ToolCall, place: Place) -> FileEdit:
    arguments, shown = decode_arguments(call.args), display_of(call)
    shown = shown if isinstance(shown, Display) else Display()
    path = shown.file_path or arguments.file_path
    if "\n@@" in shown.file_diff:  # it has what the user changed before approving, too
        return edits.unified_diff(place, path, shown.file_diff)
    if call.name == "write_file":
        return edits.written(place, path, arguments.content)
    return edits.replaced(place, path, arguments.old_string, arguments.new_string)
