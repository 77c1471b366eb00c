"""Claude Code's background commands, whose status and output arrive in later records, or never."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from suspect_commits.logs.claude_records import Arguments
from suspect_commits.logs.events import Command

RUN_LIMIT = 16
TASK_ID = re.compile(r"<task-id>(\w+)</task-id>")
NOTIFIED_EXIT = re.compile(r"exit code (\d+)\)?</summary>")
REPORTED_EXIT = re.compile(r"<exit_code>(\d+)</exit_code>|\[exited with code (\d+)\]")
STOPPED = re.compile(r"<status>(?:killed|stopped)</status>")
LINE_NUMBERS = re.compile(r"^ *\d+[\t→]", re.MULTILINE)


class Run(NamedTuple):
    command: Command
    lines: list[int]


class BackgroundRuns:
    """A run is kept, and provisional, until newer ones push it out: its output can be read at any time."""

    def __init__(self, emit: Callable[[Command], None]) -> None:
        self.emit = emit
        self.runs: dict[str, Run] = {}

    def held_lines(self) -> Iterator[int]:
        return (line for run in self.runs.values() for line in run.lines)

    def unfinished(self) -> Iterator[Command]:
        return (run.command for run in self.runs.values())

    def launch(self, task: str, command: Command, lines: list[int]) -> None:
        self.runs[task] = Run(command, lines)
        if len(self.runs) > RUN_LIMIT:
            self.emit(self.runs.pop(next(iter(self.runs))).command)

    def notify(self, text: str, at: float, line: int) -> None:
        for notice in text.split("<task-notification>")[1:]:
            if (task := TASK_ID.search(notice)) and task[1] in self.runs:
                status = NOTIFIED_EXIT.search(notice)
                self._update(task[1], at, [line], status and status[1], bool(STOPPED.search(notice)))

    def inspect(self, tool: str, arguments: Arguments, text: str, at: float, lines: list[int]) -> None:
        """Takes in the result of a call that may have read a task's output, or stopped it."""
        named = arguments.task_id or arguments.bash_id or arguments.shell_id
        for task in self.runs:
            if task == named or f"{task}.output" in (arguments.file_path or arguments.command):
                if tool in ("KillShell", "KillBash", "TaskStop"):
                    self._update(task, at, lines, None, stopped=True)
                else:
                    status = REPORTED_EXIT.search(text)
                    output = LINE_NUMBERS.sub("", text) if tool == "Read" else text
                    self._update(task, at, lines, status and (status[1] or status[2]), False, output)

    def _update(
        self, task: str, at: float, lines: list[int], exit_code: str | None, stopped: bool, output: str = ""
    ) -> None:
        command, held = self.runs[task]
        if command.state == "running" and (exit_code or stopped):
            command = command._replace(
                exit_code=int(exit_code) if exit_code else None,
                ended=at,
                state="interrupted" if stopped else "ended",
            )
        if output:
            command = command._replace(output=f"{command.output}\n{output}"[-200_000:])
        self.runs[task] = Run(command, held + lines)
