"""Gives each changed line of a commit to the one edit that made it."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from suspect_commits.evidence.lines import unpack
from suspect_commits.index.queries import EditRow, Sessions
from suspect_commits.triage.content import File
from suspect_commits.triage.folders import Folders

CACHED_FILES = 2000
Spent = Callable[[tuple[str, str]], set[int]]  # the lines of an edit that earlier commits took


class Candidate(NamedTuple):
    """An edit of a file that has the same path, below `root`, as a file of the repository."""

    row: EditRow
    root: str
    name: str  # the path in the repository

    def identity(self) -> tuple[str, str]:
        return self.row.key, self.row.path


class Ownership(NamedTuple):
    edit: Candidate
    file: File
    keys: set[int]  # the hashes of its lines
    distinctive: int
    moved: int  # distinctive lines that it only moved or re-indented
    lines: int
    is_code: bool


class EditFinder:
    def __init__(self, sessions: Sessions, folders: Folders, until: float) -> None:
        self._sessions, self._folders, self._until = sessions, folders, until
        self._found: dict[str, list[Candidate]] = {}

    def edits_of(self, file: File) -> list[Candidate]:
        """Oldest first."""
        names = set(file.names)
        if len(names) > 1 or not file.change.added:  # a whole folder may have been moved or deleted
            names.update(name[:end] for name in file.names for end, char in enumerate(name) if char == "/")
        found = [edits for name in sorted(names) if (edits := self._of_path(name))]
        return found[0] if len(found) == 1 else sorted(chain(*found), key=lambda edit: edit.row.at)

    def _of_path(self, name: str) -> list[Candidate]:
        if name not in self._found:
            if len(self._found) > CACHED_FILES:
                self._found.clear()
            folders = self._folders
            files = {
                path: (file_id, root)
                for file_id, path in self._sessions.files_named(name.rpartition("/")[2])
                if (root := folders.root_of(path, name)) is not None and folders.standing(root) != "foreign"
            }
            rows = self._sessions.edits_of((file_id for file_id, _ in files.values()), self._until) if files else []
            self._found[name] = [Candidate(row, files[row.path][1], name) for row in rows]
        return self._found[name]


def own_lines(
    files: list[File], finder: EditFinder, spent: Spent, authored: float, committed: float
) -> list[Ownership]:
    """A line belongs to its last edit before `authored`, else to its last one before `committed`."""
    owned = [
        ownership for file in files for ownership in _own_file(file, finder.edits_of(file), spent, authored, committed)
    ]
    # After the author time, a `}` in later work must not pass for part of a commit that was only rebased.
    until = max([authored, *(ownership.edit.row.at for ownership in owned if ownership.distinctive)])
    return [ownership for ownership in owned if ownership.edit.row.at <= until]


def _own_file(
    file: File, edits: list[Candidate], spent: Spent, authored: float, committed: float
) -> Iterator[Ownership]:
    split, end = (bisect_left(edits, time, key=lambda edit: edit.row.at) for time in (authored, committed))
    if not end:
        return
    ordered = edits[:split][::-1] + edits[split:end][::-1]
    added, removed = file.added.all - file.moved, set(file.removed.all)
    for edit in ordered:
        if not (added or removed):
            return
        wrote, deleted = (
            added.intersection(unpack(edit.row.added)),
            removed.intersection(unpack(edit.row.removed)),
        )
        if (wrote or deleted) and (gone := spent(edit.identity())):
            wrote, deleted = wrote - gone, deleted - gone
        if (wrote or deleted) and not _is_being_undone(edit, file, len(wrote) + len(deleted - file.moved)):
            added -= wrote
            removed -= deleted
            yield _ownership(edit, file, wrote, deleted)
    if len(added) > 1 and (joined := file.added.rewrapped(added)):
        for edit in ordered[:20]:
            wrote = added.intersection(key for run in joined.keys() & unpack(edit.row.added) for key in joined[run])
            if wrote:
                added -= wrote
                yield _ownership(edit, file, wrote, set())


def _is_being_undone(edit: Candidate, file: File, agreeing: int) -> bool:
    """Whether the commit takes back more of this edit than it holds, as a revert of earlier work does."""
    taken_back = (file.removed.distinctive - file.added.all).intersection(unpack(edit.row.added))
    return len(taken_back) > agreeing and len(taken_back.difference(unpack(edit.row.removed))) > agreeing


def _ownership(edit: Candidate, file: File, wrote: set[int], deleted: set[int]) -> Ownership:
    distinctive = (wrote & file.added.distinctive) | (deleted & file.removed.distinctive)
    moved = deleted & file.moved
    is_code = file.is_code and bool(wrote - file.added.comments or deleted - file.removed.comments)
    lines = file.added.count(wrote | moved) + file.removed.count(deleted)
    return Ownership(edit, file, wrote | deleted, len(distinctive), len(distinctive & moved), lines, is_code)
