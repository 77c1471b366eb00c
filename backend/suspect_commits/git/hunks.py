"""Where in their files commits make changes."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from suspect_commits.git.diffs import _file_change, _sections, _started
from suspect_commits.git.repo import Repo

_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@.*\n?", re.MULTILINE)


class Hunk(NamedTuple):
    old_start: int  # the first line removed; when none is, the line above the insertion
    removed: int
    new_start: int
    added: list[bytes]


class FileDiff(NamedTuple):
    path: str
    old_path: str
    is_new: bool
    hunks: list[Hunk]


def read_hunks(repo: Repo, commits: Sequence[str], *options: str) -> Iterator[tuple[str, list[FileDiff]]]:
    """Each commit's files; `"TIP BASE"` compares two commits. Ends early at an object that is not here."""
    if not commits:
        return
    with _started(repo, commits, "-p", "-U0", "-M", "-l1000", *options) as process:
        assert process.stdout
        sha = ""
        files: list[FileDiff] = []
        for section in _sections(process.stdout, len(commits[0].split()[0])):
            if section.startswith(b"diff --git "):
                files.append(_file_diff(section))
                continue
            if sha:
                yield sha, files
            sha, files = section.strip().decode(), []
        if sha and process.wait() == 0:
            yield sha, files


def changed_paths(repo: Repo, old: str, new: str) -> list[tuple[bytes, ...]]:
    """One path for each change between two commits or trees, and two for a rename."""
    fields = iter(repo.run("diff-tree", "-r", "-z", "-M", "-l1000", "--name-status", old, new).split(b"\0")[:-1])
    return [(next(fields), next(fields)) if status.startswith(b"R") else (next(fields),) for status in fields]


def _file_diff(section: bytes) -> FileDiff:
    header, *fields = _HUNK.split(section)
    hunks = [
        Hunk(int(old), int(removed or 1), int(new), [line[1:] for line in text.split(b"\n") if line[:1] == b"+"])
        for old, removed, new, _, text in zip(*[iter(fields)] * 5, strict=True)
    ]
    change = _file_change(header)
    return FileDiff(change.path, change.old_path, b"\nnew file mode" in header, hunks)
