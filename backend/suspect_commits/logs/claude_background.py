"""Claude Code's background commands, whose status and output arrive in later records, or never."""

import re

from suspect_commits.logs.background import Background
from suspect_commits.logs.claude_records import Arguments

STOP_TOOLS = ("KillShell", "KillBash", "TaskStop")
TASK_ID = re.compile(r"<task-id>(\w+)</task-id>")
NOTIFIED_EXIT = re.compile(r"exit code (\d+)\)?</summary>")
REPORTED_EXIT = re.compile(r"<exit_code>(\d+)</exit_code>|\[exited with code (\d+)\]")
STOPPED = re.compile(r"<status>(?:killed|stopped)</status>")
LINE_NUMBERS = re.compile(r"^ *\d+[\t→]", re.MULTILINE)


class BackgroundRuns(Background):
    def notify(self, text: str, at: float, line: int) -> None:
        for notice in text.split("<task-notification>")[1:]:
            task, status = TASK_ID.search(notice), NOTIFIED_EXIT.search(notice)
            if task and (status or STOPPED.search(notice)):
                self.end(task[1], at, int(status[1]) if status else None, [line])

    def inspect(self, tool: str, arguments: Arguments, text: str, at: float, lines: list[int]) -> None:
        """Takes in the result of a call that may have read a task's output, or stopped it."""
        named = arguments.task_id or arguments.bash_id or arguments.shell_id
        for task in list(self.runs):
            if task != named and f"{task}.output" not in (arguments.file_path or arguments.command):
                continue
            if tool in STOP_TOOLS:
                self.end(task, at, None, lines)
                continue
            self.add_output(task, LINE_NUMBERS.sub("", text) if tool == "Read" else text, lines)
            if status := REPORTED_EXIT.search(text):
                self.end(task, at, int(status[1] or status[2]), lines)
