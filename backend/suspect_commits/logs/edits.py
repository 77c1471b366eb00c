"""Builds edits from the forms in which agents log them: replacements, hunks and patches."""

from collections import Counter
from collections.abc import Iterable, Iterator

from suspect_commits.logs.events import FileEdit, Place


def written(place: Place, path: str, content: str) -> FileEdit:
    lines = content.split("\n")
    return FileEdit(place, path, added=lines, context=lines)


def replaced(place: Place, path: str, old: str, new: str) -> FileEdit:
    before, after = old.split("\n"), new.split("\n")
    added, removed = _surplus(after, before), _surplus(before, after)
    # Without the file, nothing shows whether the first and last lines are whole.
    only_ends = not (set(added) & set(after[1:-1]) or set(removed) & set(before[1:-1]))
    return FileEdit(place, path, added, removed, after, loose=only_ends)


def patched(place: Place, path: str, hunk_lines: Iterable[str]) -> FileEdit:
    """From the lines of a unified diff's hunks, without the file headers."""
    added, removed, context = [], [], []
    for line in hunk_lines:
        sign, text = line[:1], line[1:]
        if sign == "-":
            removed.append(text)
        elif sign == "+":
            added.append(text)
            context.append(text)
        elif sign == " ":
            context.append(text)
    return FileEdit(place, path, added, removed, context)


def unified_diff(place: Place, path: str, diff: str) -> FileEdit:
    """From one file's unified diff, with or without its headers."""
    start = 0 if diff.startswith("@@") else diff.find("\n@@") + 1
    return patched(place, path, diff[start:].split("\n"))


def touched(place: Place, path: str) -> FileEdit:
    """A file changed, moved or deleted in a way that the log does not spell out."""
    return FileEdit(place, path, loose=True)


def applied_patch(place: Place, patch: str) -> Iterator[FileEdit]:
    """From the `*** Begin Patch` format of OpenAI's models."""
    for section in ("\n" + patch).split("\n*** ")[1:]:
        header, *lines = section.split("\n")
        action, _, path = header.strip().partition(": ")
        if action in ("Add File", "Update File", "Move to") and any(lines):
            yield patched(place, path, lines)
        if action in ("Delete File", "Move to") or (action.endswith(" File") and path and not any(lines)):
            yield touched(place, path)


def _surplus(lines: list[str], others: list[str]) -> list[str]:
    spare = Counter(others)
    surplus = []
    for line in lines:
        if spare.get(line):
            spare[line] -= 1
        else:
            surplus.append(line)
    return surplus
