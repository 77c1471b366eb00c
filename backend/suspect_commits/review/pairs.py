"""Finds commits that correct an earlier commit of the range, and ranks the evidence."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from suspect_commits.git.hunks import FileDiff
from suspect_commits.review.areas import is_test, tested_name
from suspect_commits.review.messages import AUTOSQUASH
from suspect_commits.text import counted

NEARBY = 3  # how far back a subject alone can point
_FIX_PREFIX = re.compile(r"(?:fix ?up|fix|correct|update)\b(?:\([^()]*\))?", re.IGNORECASE)
_FILLER = {"the", "for", "and"}


class Finding(NamedTuple):
    kind: str
    commits: list[str]  # oldest first
    action: str
    confidence: str
    evidence: str
    selected: bool = False
    parts: Sequence[Sequence[str]] = ()


class Ownership(NamedTuple):
    """Whose lines a commit changes or deletes."""

    lines: dict[str, int]  # by commit of the range
    older: int  # lines from before the range


class Blame:
    """What `git blame` would say of each commit's parent, from one pass over the diffs."""

    def __init__(self) -> None:
        self._owners: dict[str, list[str | None]] = {}  # by path, a commit for each line; None if older

    def take(self, sha: str, files: Sequence[FileDiff]) -> Ownership:
        """Call it for each commit in turn."""
        replaced: list[str | None] = []
        before = {file.old_path: self._owners.pop(file.old_path, []) for file in files}
        for file in files:
            owners = self._owners[file.path] = [] if file.is_new else before[file.old_path]
            for hunk in reversed(file.hunks):
                start = hunk.old_start - bool(hunk.removed)
                owners += [None] * (start + hunk.removed - len(owners))
                replaced += owners[start : start + hunk.removed]
                owners[start : start + hunk.removed] = [sha] * len(hunk.added)
        return Ownership({owner: replaced.count(owner) for owner in set(replaced) if owner}, replaced.count(None))


def paths_in(files: Sequence[FileDiff]) -> set[str]:
    return {path for file in files for path in (file.path, file.old_path)}


def find_pairs(subjects: Mapping[str, str], diffs: Mapping[str, Sequence[FileDiff]]) -> Iterator[Finding]:
    """At most one for each later commit. `subjects` are oldest first; `diffs` lacks commits that cannot be read."""
    blame = Blame()
    earlier: list[str] = []
    for sha in subjects:
        if sha in diffs:
            owned = blame.take(sha, diffs[sha])
            found = marked_pair(sha, earlier, subjects) or _by_ownership(sha, owned, earlier, subjects, diffs)
            if found := found or _by_subject(sha, earlier, subjects, diffs) or _late_tests(sha, earlier, diffs):
                yield found
            earlier.append(sha)


def marked_pair(sha: str, earlier: Sequence[str], subjects: Mapping[str, str]) -> Finding | None:
    """Like git's autosquash, by subject, then id, then the start of a subject; but only if one commit fits."""
    if not (marker := AUTOSQUASH.match(subjects[sha])):
        return None
    name = re.sub(rf"^(?:{AUTOSQUASH.pattern})+", "", subjects[sha]).strip()
    targets = name and (
        [other for other in earlier if subjects[other] == name]
        or [other for other in earlier if len(name) >= 4 and other.startswith(name)]
        or [other for other in earlier if subjects[other].startswith(name)]
    )
    if not targets:
        return None
    if len(targets) > 1:
        return Finding("pair", [*targets, sha], "pick", "low", f"its {marker[1]}! fits {len(targets)} commits")
    action = "fixup" if marker[1] == "fixup" else "squash"
    return Finding("pair", [targets[0], sha], action, "high", f"its {marker[1]}! names {targets[0][:8]}", True)


def _by_ownership(
    sha: str, owned: Ownership, earlier: Sequence[str], subjects: Mapping[str, str],
    diffs: Mapping[str, Sequence[FileDiff]],
) -> Finding | None:  # fmt: skip
    owners = [other for other in earlier if other in owned.lines]
    if not owners:
        return None
    shares = ", ".join(f"{counted(owned.lines[owner], 'line')} of {owner[:8]}" for owner in owners[:8])
    evidence = f"it changes {shares}" + (f" and {counted(owned.older, 'older line')}" if owned.older else "")
    if len(owners) > 1:
        return Finding("pair", [*owners, sha], "pick", "low", f"{evidence}, so no one commit is its target")
    if _FIX_PREFIX.match(subjects[sha]) and not owned.older:
        return Finding("pair", [*owners, sha], "fixup", "high", f"{evidence}, and its subject says it is a fix", True)
    return Finding("pair", [*owners, sha], "fixup", "low" if owned.older else "medium", evidence)


def _by_subject(
    sha: str, earlier: Sequence[str], subjects: Mapping[str, str], diffs: Mapping[str, Sequence[FileDiff]]
) -> Finding | None:
    if not (prefix := _FIX_PREFIX.match(subjects[sha])):
        return None
    words = _words(subjects[sha][prefix.end() :])
    for other in reversed(earlier[-NEARBY:]):
        if words & _words(subjects[other]) and paths_in(diffs[sha]) & paths_in(diffs[other]):
            evidence = f"its subject says it is a fix, and it shares a word and a file with {other[:8]}"
            return Finding("pair", [other, sha], "fixup", "low", evidence)
    return None


def _late_tests(sha: str, earlier: Sequence[str], diffs: Mapping[str, Sequence[FileDiff]]) -> Finding | None:
    paths = paths_in(diffs[sha])
    if not (paths and all(map(is_test, paths))):
        return None
    names = set(map(tested_name, paths))
    for only_new in (True, False):  # the commit that added the file, else the last to add code to it
        for other in reversed(earlier):
            written = (file for file in diffs[other] if (file.is_new if only_new else any(h.added for h in file.hunks)))
            if any(not is_test(file.path) and tested_name(file.path) in names for file in written):
                return Finding("pair", [other, sha], "fixup", "medium", f"it only tests code from {other[:8]}")
    return None


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", text.lower())) - _FILLER
