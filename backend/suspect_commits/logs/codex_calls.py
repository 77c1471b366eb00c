"""Follows Codex's tool calls to their results, through polls of long commands and waits on long scripts."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from typing import NamedTuple

from suspect_commits.logs import edits
from suspect_commits.logs.codex_records import Payload, decode_arguments, parts_of, text_of
from suspect_commits.logs.codex_script import (
    Request,
    Response,
    direct_response,
    merged,
    requests_in,
    responses_in,
)
from suspect_commits.logs.events import Command, Event, Place
from suspect_commits.logs.jsonl import OPEN_CALL_LIMIT

SHELL_TOOLS = frozenset({"shell", "shell_command", "exec_command", "local_shell", "container.exec"})
SCRIPT_HEADER = re.compile(r"Script (\w+)(?: with cell ID (\w+))?\nWall time[^\n]*\nOutput:\n?")
OUTPUT_LIMIT = 400_000


class Call(NamedTuple):
    place: Place
    lines: list[int]
    requests: list[Request]
    patch: str = ""
    printed: list[str] | None = None  # what a script has printed so far; None for a direct call


class Process(NamedTuple):
    command: Command
    lines: list[int]


def command_text(command: list[str] | str | None) -> str:
    if isinstance(command, list):
        return command[2] if len(command) == 3 and command[1] in ("-c", "-lc") else shlex.join(command)
    return command or ""


class Calls:
    def __init__(self, emit: Callable[[Event], None]) -> None:
        self.emit = emit
        self.open: dict[str, Call] = {}  # by call id, or by "cell N" while a script runs on
        self.processes: dict[str, Process] = {}

    def held_lines(self) -> Iterator[int]:
        for waiting in (self.open, self.processes):
            yield from (line for held in waiting.values() for line in held.lines)

    def unfinished(self) -> Iterator[Command]:
        yield from (process.command for process in self.processes.values())
        for call in self.open.values():
            for index, request in enumerate(call.requests):
                if request.command:
                    yield _started(call.place, index, request)

    def start(self, place: Place, lines: list[int], payload: Payload) -> None:
        call = self._understand(place, lines, payload)
        if call and (call.requests or call.patch):
            self.open[place.key] = call
            if len(self.open) > OPEN_CALL_LIMIT:
                del self.open[next(iter(self.open))]

    def settle(self, call_id: str, command: str, line: int) -> None:
        """Forgets a command or patch whose end an event reported, so that it does not count twice."""
        self.open.pop(call_id, None)
        for session, process in self.processes.items():
            if process.command.text == command:
                del self.processes[session]
                return
        for key, call in self.open.items():
            for index, request in enumerate(call.requests):
                if command and request.command == command:
                    requests = [*call.requests[:index], Request(), *call.requests[index + 1 :]]
                    self.open[key] = call._replace(requests=requests, lines=[*call.lines, line])
                    return

    def finish(self, payload: Payload, at: float, line: int) -> None:
        call = self.open.pop(payload.call_id or "", None)
        if not call:
            return
        call = call._replace(lines=[*call.lines, line])
        if call.printed is not None:
            self._finish_script(call, parts_of(payload.output), at)
        elif not (response := direct_response(text_of(payload.output))):
            return
        elif not call.patch:
            self._respond(call, 0, response, at)
        elif response.exit_code == 0:
            for edit in edits.applied_patch(call.place, call.patch):
                self.emit(edit)

    def _understand(self, place: Place, lines: list[int], payload: Payload) -> Call | None:
        name = payload.name
        if payload.type == "custom_tool_call":
            if name == "exec":
                return Call(place, lines, requests_in(text_of(payload.input)), printed=[])
            return Call(place, lines, [], text_of(payload.input)) if name == "apply_patch" else None
        if payload.type == "local_shell_call":
            name, arguments = "local_shell", decode_arguments(payload.action)
        elif name in SHELL_TOOLS or name in ("write_stdin", "wait", "apply_patch"):
            arguments = decode_arguments(text_of(payload.arguments))
        else:
            return None
        if name == "wait":
            script = self.open.pop(f"cell {arguments.cell_id}", None)
            return script and script._replace(lines=script.lines + lines)
        if name == "apply_patch":
            return Call(place, lines, [], arguments.input)
        request = Request(
            arguments.cmd or command_text(arguments.command),
            arguments.workdir or arguments.working_directory or "",
            str(arguments.session_id),
            "\x03" in arguments.chars,
        )
        return Call(place, lines, [request])

    def _finish_script(self, call: Call, parts: list[str], at: float) -> None:
        header = SCRIPT_HEADER.match(parts[0]) if parts else None
        if not header:
            return  # aborted or refused
        printed = [part for part in (*(call.printed or ()), parts[0][header.end() :], *parts[1:]) if part]
        if header[1] == "running":
            self.open[f"cell {header[2]}"] = call._replace(printed=printed)
            return
        if header[1] != "completed":
            printed = [part for part in printed if not part.startswith("Script error:")]
            if not printed:
                return
        responses = responses_in(printed, len(call.requests))
        if responses is None:
            commands = [request for request in call.requests if request.command]
            script = "\n".join(request.command for request in commands)
            call = call._replace(requests=[commands[0]._replace(command=script) if commands else call.requests[-1]])
            responses = [merged(printed)._replace(exit_code=None)]
        for index, response in enumerate(responses):
            self._respond(call, index, response, at)

    def _respond(self, call: Call, index: int, response: Response, at: float) -> None:
        request = call.requests[index]
        if request.command:
            session, (command, lines) = response.session, Process(_started(call.place, index, request), [])
        elif request.session in self.processes:
            session, (command, lines) = request.session, self.processes[request.session]
        else:
            return
        output = (command.output + response.output)[-OUTPUT_LIMIT:]
        command = command._replace(output=output, exit_code=response.exit_code, ended=at)
        if session and response.exit_code is None and not request.interrupts:
            self.processes[session] = Process(command, lines + call.lines)
            if len(self.processes) > OPEN_CALL_LIMIT:
                self.emit(self.processes.pop(next(iter(self.processes))).command)
        else:
            self.processes.pop(session, None)
            stopped = request.interrupts and response.exit_code != 0
            self.emit(command._replace(state="interrupted" if stopped else "ended"))


def _started(place: Place, index: int, request: Request) -> Command:
    place = place._replace(
        at=place.at + index / 1000,
        key=f"{place.key}/{index}" if index else place.key,
        cwd=os.path.join(place.cwd, request.workdir) if request.workdir else place.cwd,
    )
    return Command(place, request.command, "", None, place.at, "running")
