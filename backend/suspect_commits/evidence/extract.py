"""Turns the common events into the facts that the index keeps."""

import os
from collections.abc import Callable, Iterable
from typing import Any

from suspect_commits.evidence import code, lines, weakening
from suspect_commits.evidence.claims import claims_in, prompt_from
from suspect_commits.evidence.commands import command_facts
from suspect_commits.evidence.facts import Edit, Fact
from suspect_commits.evidence.writes import Write
from suspect_commits.logs.events import Command, Event, FileEdit, Kin, Speech, UserMessage
from suspect_commits.logs.jsonl import BAD_RECORD
from suspect_commits.text import remembered

PATH_LIMIT = 4096
BATCH_BYTES = 2 << 20
OBJECT_BYTES = 60  # what an event or a line takes beside its text


class Extractor:
    """Collects the facts of the events that it is given, and lets go of their text.

    Events are analysed in batches, one kind at a time, so that the code at work stays in the CPU's caches.
    """

    def __init__(self) -> None:
        self.kin: list[Kin] = []
        self.dropped_paths = 0
        self.actions = 0  # edits and commands; none, among many tool calls, means a changed format
        self.unusable = 0  # events that could not be analysed
        self._facts: list[Fact] = []
        self._waiting: list[Event] = []
        self._waiting_bytes = 0

    def take(self, event: Event) -> None:
        if isinstance(event, Kin):
            self.kin.append(event)
            return
        self._waiting.append(event)
        self._waiting_bytes += _size(event)
        if self._waiting_bytes > BATCH_BYTES:
            self._analyse()

    def facts(self) -> list[Fact]:
        """In the order of their events. The counts are complete only after this."""
        self._analyse()
        return self._facts

    def _analyse(self) -> None:
        events, self._waiting, self._waiting_bytes = self._waiting, [], 0
        analysers: dict[type, Callable[[Any], Iterable[Fact]]] = {
            Speech: claims_in,
            UserMessage: lambda message: [prompt_from(message)],
            Command: self._command,
            FileEdit: self._file_edit,
        }
        found: dict[int, list[Fact]] = {}
        for kind, analyse in analysers.items():
            for position in [position for position, event in enumerate(events) if type(event) is kind]:
                try:
                    found[position] = list(analyse(events[position]))
                except BAD_RECORD:
                    self.unusable += 1
        for position in sorted(found):
            self._facts += found[position]

    def _command(self, command: Command) -> list[Fact]:
        self.actions += 1
        facts: list[Fact] = []
        for fact in command_facts(command):
            if isinstance(fact, Write):
                path = fact.edit.path
                facts += self._edit(fact, os.path.expanduser(path) if path.startswith("~/") else path)
            else:
                facts.append(fact)
        return facts

    def _file_edit(self, edit: FileEdit) -> list[Edit]:
        self.actions += 1
        return self._edit(Write(edit), edit.path)

    def _edit(self, write: Write, named: str) -> list[Edit]:
        path = _absolute(named, write.edit.place.cwd)
        self.dropped_paths += not path
        return [_edit_fact(write, path)] if named and 0 < len(path) < PATH_LIMIT and "\0" not in path else []


def _size(event: FileEdit | Command | Speech | UserMessage) -> int:
    if isinstance(event, FileEdit):
        sides = event.context or event.added, event.removed
        return sum(sum(map(len, side)) + OBJECT_BYTES * (len(side) + 1) for side in sides)
    return OBJECT_BYTES + len(event.text) + (len(event.output) if isinstance(event, Command) else 0)


@remembered
def _absolute(path: str, cwd: str) -> str:
    """Empty for a relative path from an unknown folder."""
    path = os.path.normpath(os.path.join(cwd, path))
    return path if os.path.isabs(path) else ""


def _edit_fact(write: Write, path: str) -> Edit:
    edit = write.edit
    (added, added_sum), (removed, removed_sum) = lines.hashed(edit.added), lines.hashed(edit.removed)
    delta = added_sum - removed_sum
    if write.script_strings:  # a script that undoes another has the same strings, swapped
        sums = [lines.hashed([text])[1] for text in dict.fromkeys(write.script_strings)]
        changes_code, delta = code.changes_code(path, edit.added, ()), sum(sums[1::2]) - sum(sums[::2])
    elif edit.added or edit.removed:
        is_moved = edit.added == edit.removed and not edit.loose
        changes_code = code.changes_code(path, edit.added, () if is_moved else edit.removed)
    else:
        changes_code = code.is_code_file(path)
    in_tests = changes_code and weakening.is_test_file(path)
    return Edit(
        edit.place,
        path,
        changes_code,
        edit.loose,
        weakening.skipped_tests(edit) if in_tests else (),
        weakening.removed_tests(edit) if in_tests else (),
        delta,
        write.is_copy,
        added,
        removed,
    )
