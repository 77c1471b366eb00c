"""Turns the common events into the facts that the index keeps."""

import os

from suspect_commits.evidence import code, lines, weakening
from suspect_commits.evidence.claims import claims_in, prompt_from
from suspect_commits.evidence.commands import command_facts
from suspect_commits.evidence.facts import Edit, Fact
from suspect_commits.evidence.writes import Write
from suspect_commits.logs.events import Command, Event, FileEdit, Kin, Speech, UserMessage

PATH_LIMIT = 4096


class Extractor:
    """Collects the facts of the events that it is given, and lets go of their text."""

    def __init__(self) -> None:
        self.facts: list[Fact] = []
        self.kin: list[Kin] = []
        self.dropped_paths = 0
        self.actions = 0  # edits and commands; none, among many tool calls, means a changed format

    def take(self, event: Event) -> None:
        if isinstance(event, Speech):
            self.facts += claims_in(event)
        elif isinstance(event, Command):
            self.actions += 1
            for fact in command_facts(event):
                if isinstance(fact, Write):
                    self._edit(fact, from_shell=True)
                else:
                    self.facts.append(fact)
        elif isinstance(event, FileEdit):
            self.actions += 1
            self._edit(Write(event), from_shell=False)
        elif isinstance(event, UserMessage):
            self.facts.append(prompt_from(event))
        else:
            self.kin.append(event)

    def _edit(self, write: Write, from_shell: bool) -> None:
        edit = write.edit
        path = os.path.expanduser(edit.path) if from_shell and edit.path.startswith("~/") else edit.path
        path = os.path.normpath(os.path.join(edit.place.cwd, path))
        if not os.path.isabs(path):
            self.dropped_paths += 1
        elif edit.path and len(path) < PATH_LIMIT and "\0" not in path:
            self.facts.append(_edit_fact(write, path))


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
