"""Turns pi's tool calls and their results into edits and commands."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Raw

from suspect_commits.logs import edits
from suspect_commits.logs.documents import NOTHING
from suspect_commits.logs.events import Command, Event, FileEdit, Place, UnknownRecord
from suspect_commits.logs.pi_records import Block, Message, NestedCall, decode_arguments, decode_details

SHELLS = ("bash", "powershell")
EDITORS = ("write", "edit")
CALL_SECONDS = 0.001  # keeps the calls of one message in order
NESTED_ERROR_LENGTH = 500
STATUS = re.compile(r"Command (?:exited with code (-?\d{1,10})|aborted|timed out after .*|terminated without .*)")
DIFF_LINE = re.compile(r"^([-+ ]) *\d+ (.*)", re.MULTILINE)


class Call(NamedTuple):
    place: Place
    block: Block


def nth(place: Place, index: int) -> Place:
    return place._replace(at=place.at + index * CALL_SECONDS, key=f"{place.key} {index}")


def events_of(call: Call, result: Message, ended: float) -> Iterator[Event]:
    place, block = call
    if block.name in SHELLS:
        yield from _command(place, block.arguments, result.text(), result.is_error, ended)
    elif block.name in EDITORS and not result.is_error:
        yield from _edits(place, block.name, block.arguments, result.details)
    elif result.nested_calls:
        yield from _script(place, result.nested_calls.calls, result.text(), ended)


def _script(place: Place, calls: list[NestedCall], printed: str, ended: float) -> Iterator[Event]:
    """In code mode a script makes the calls. The log has their status, and of their output only what it printed."""
    calls = [call for call in calls if call.name in SHELLS or (call.name in EDITORS and call.status == "ok")]
    known = [call for call in calls if call.arguments is not NOTHING]
    output = printed if sum(call.name in SHELLS for call in calls) == 1 else ""
    for index, call in enumerate(known):
        own = nth(place, index)
        if call.name in EDITORS:
            yield from _edits(own, call.name, call.arguments, NOTHING)
        elif call.status == "unfinished" or len(call.error) >= NESTED_ERROR_LENGTH:  # its exit code was cut off
            yield Command(own, decode_arguments(call.arguments).command, output or call.error, None, ended)
        else:
            yield from _command(own, call.arguments, call.error or output, call.status != "ok", ended)
    if len(known) < len(calls):
        raise UnknownRecord("a call without its arguments")


def _command(place: Place, arguments: Raw, text: str, is_error: bool, ended: float) -> Iterator[Command]:
    output, _, last_line = text.rpartition("\n")
    if not is_error:
        yield Command(place, decode_arguments(arguments).command, text, 0, ended)
    elif status := STATUS.fullmatch(last_line):  # any other error means that it was blocked or never started
        command = Command(place, decode_arguments(arguments).command, output, None, ended, "interrupted")
        yield command._replace(exit_code=int(status[1]), state="ended") if status[1] else command


def _edits(place: Place, tool: str, raw_arguments: Raw, raw_details: Raw) -> Iterator[FileEdit]:
    arguments, details = decode_arguments(raw_arguments), decode_details(raw_details)
    path = arguments.path.removeprefix("@")
    path = os.path.expanduser(path) if path.startswith("~/") else path
    if tool == "write":
        yield edits.written(place, path, arguments.content)
    elif details and details.diff:
        yield edits.patched(place, path, (line[1] + line[2] for line in DIFF_LINE.finditer(details.diff)))
    else:
        for index, change in enumerate(arguments.replacements()):
            yield edits.replaced(place._replace(key=f"{place.key} {index}"), path, change.old_text, change.new_text)
