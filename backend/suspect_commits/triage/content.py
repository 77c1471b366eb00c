"""A commit's changed lines, hashed as the index hashes the lines of edits."""

from collections.abc import Iterable
from functools import cached_property
from itertools import repeat
from zlib import crc32

from suspect_commits.evidence import code, weakening
from suspect_commits.evidence.lines import DISTINCTIVE_LENGTH, WHITESPACE, normalise
from suspect_commits.git.diffs import FileChange

REWRAP_LINES = 12  # a formatter may have split one edited line into this many
REWRAP_FILE_LINES = 300


class Side:
    """The lines that one file gained, or those that it lost."""

    def __init__(self, lines: list[bytes], comment_marks: tuple[bytes, ...]) -> None:
        self._lines, self._comment_marks = lines, comment_marks
        self._text = b"\n".join(lines)
        self.hashes = list(map(crc32, normalise(self._text).split(b"\n"))) if lines else []
        self.all = set(self.hashes) - {0}

    @cached_property
    def distinctive(self) -> set[int]:
        lengths = map(len, self._text.translate(None, WHITESPACE).split(b"\n"))
        return {key for key, length in zip(self.hashes, lengths, strict=False) if length >= DISTINCTIVE_LENGTH} - {0}

    @cached_property
    def comments(self) -> set[int]:
        starts = map(bytes.startswith, map(bytes.lstrip, self._lines), repeat(self._comment_marks))
        return {key for key, is_comment in zip(self.hashes, starts, strict=True) if is_comment}

    def rewrapped(self, unowned: set[int]) -> dict[int, list[int]]:
        """For each run of these lines, the hash that it had as one line."""
        joined: dict[int, list[int]] = {}
        if len(self._lines) > REWRAP_FILE_LINES:
            return joined
        lines = normalise(self._text).split(b"\n")
        for start, key in enumerate(self.hashes):
            if key in unowned:
                for end in range(start + 1, min(start + REWRAP_LINES, len(lines))):
                    key = crc32(lines[end], key)
                    joined[key] = self.hashes[start : end + 1]
        return joined

    def count(self, keys: Iterable[int]) -> int:
        return sum(map(set(keys).__contains__, self.hashes))


class File:
    def __init__(self, change: FileChange) -> None:
        self.change = change
        self.names = {change.path, change.old_path}
        self.is_code = code.is_code_path(change.path)
        self.is_lock = code.is_lock_file(change.path)
        marks = tuple(mark.encode() for mark in code.comment_marks(change.path))
        self.added, self.removed = Side(change.added, marks), Side(change.removed, marks)
        self.size = len(change.added) + len(change.removed)

    @cached_property
    def moved(self) -> set[int]:
        """Lines that were only moved or re-indented. Whoever once added them did not make this change."""
        return self.added.all & self.removed.all

    @cached_property
    def changes_code(self) -> bool:
        if not (self.is_code and self.size):
            return self.is_code
        is_moved = self.change.added == self.change.removed
        sides = _text(self.change.added), _text([] if is_moved else self.change.removed)
        return self.change.path != self.change.old_path or code.changes_code(self.change.path, *sides)


def only_drops_tests(files: list[File]) -> bool:
    """Whether the commit leaves fewer tests, and removes no other code."""
    tests = [file.change for file in files if file.is_code and weakening.is_test_file(file.change.path)]
    if any(file.is_code and file.change.removed and not weakening.is_test_file(file.change.path) for file in files):
        return False
    removed = sum(weakening.count_tests(_text(change.removed)) for change in tests)
    return removed > 0 and removed > sum(weakening.count_tests(_text(change.added)) for change in tests)


def _text(lines: list[bytes]) -> Iterable[str]:
    return (line.decode("utf-8", "replace") for line in lines)
