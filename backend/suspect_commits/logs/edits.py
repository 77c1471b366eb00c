"""Builds edits from the forms in which agents log them: replacements, hunks and patches."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from suspect_commits.logs.events import FileEdit, Place

# No more of a commit's file is compared, and millions of short lines would take 30 times their size in memory.
LINE_LIMIT, SIZE_LIMIT = 200_000, 4 << 20


def written(place: Place, path: str, content: str) -> FileEdit:
    if _is_too_long(content):
        return touched(place, path)
    lines = content.split("\n")
    return FileEdit(place, path, added=lines, context=lines)


def deleted(place: Place, path: str, content: str) -> FileEdit:
    return FileEdit(place, path, removed=() if _is_too_long(content) else content.split("\n"), loose=True)


def replaced(place: Place, path: str, old: str, new: str) -> FileEdit:
    if _is_too_long(old) or _is_too_long(new):
        return touched(place, path)
    before, after = old.split("\n"), new.split("\n")
    added, removed = _surplus(after, before), _surplus(before, after)
    # Without the file, nothing shows whether the first and last lines are whole.
    only_ends = not (set(added) & set(after[1:-1]) or set(removed) & set(before[1:-1]))
    return FileEdit(place, path, added, removed, after, loose=only_ends)


def patched(place: Place, path: str, hunk_lines: Iterable[str]) -> FileEdit:
    """From the lines of a unified diff's hunks, without the file headers."""
    added, removed, context = [], [], []
    lines = iter(hunk_lines)
    for line in islice(lines, LINE_LIMIT):
        sign, text = line[:1], line[1:]
        if sign == "-":
            removed.append(text)
        elif sign == "+":
            added.append(text)
            context.append(text)
        elif sign == " ":
            context.append(text)
    return FileEdit(place, path, added, removed, context) if next(lines, None) is None else touched(place, path)


def unified_diff(place: Place, path: str, diff: str) -> FileEdit:
    """From one file's unified diff, with or without its headers."""
    if _is_too_long(diff):
        return touched(place, path)
    start = 0 if diff.startswith("@@") else diff.find("\n@@") + 1
    return patched(place, path, diff[start:].split("\n"))


def touched(place: Place, path: str) -> FileEdit:
    """A file changed, moved or deleted in a way that the log does not spell out."""
    return FileEdit(place, path, loose=True)


def applied_patch(place: Place, patch: str) -> Iterator[FileEdit]:
    """From the `*** Begin Patch` format of OpenAI's models."""
    for section in ("\n" + patch).split("\n*** ")[1:]:
        header, *lines = [section[: section.find("\n")]] if _is_too_long(section) else section.split("\n")
        action, _, path = header.strip().partition(": ")
        if action in ("Add File", "Update File", "Move to") and any(lines):
            yield patched(place, path, lines)
        if action in ("Delete File", "Move to") or (action.endswith(" File") and path and not any(lines)):
            yield touched(place, path)


def _is_too_long(text: str) -> bool:
    return len(text) > LINE_LIMIT and (len(text) > SIZE_LIMIT or text.count("\n") > LINE_LIMIT)


def _surplus(lines: list[str], others: list[str]) -> list[str]:
    spare = Counter(others)
    surplus = []
    for line in lines:
        if spare.get(line):
            spare[line] -= 1
        else:
            surplus.append(line)
    return surplus
