"""A commit's changes to code, kept as hashes, and the earlier commits whose lines it removed."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from suspect_commits.git.diffs import Changes, FileChange
from suspect_commits.git.repo import Repo
from suspect_commits.triage.calibration.lineage import Lineage
from suspect_commits.triage.content import File, Side

Lines = tuple[int, ...]


class FilePatch(NamedTuple):
    path: str
    old_path: str
    added: Lines  # without comments, blank lines and lines that only moved
    removed: Lines


class Patch(NamedTuple):
    files: list[FilePatch]
    size: int  # lines of code added
    is_whole: bool
    identity: int  # equal for equal changes
    inverse: int  # the identity of the change that undoes this one


class Removal(NamedTuple):
    remover: int  # positions in the lineage
    adder: int
    path: str
    line: int


def patch_of(changes: Changes) -> Patch:
    files = [File(change) for change in changes.files]
    patches = [
        FilePatch(file.change.path, file.change.old_path, _code(file, file.added), _code(file, file.removed))
        for file in files
        if file.changes_code
    ]
    identity = hash(frozenset(_outline(file.change) for file in files))
    inverse = hash(frozenset(_outline(_undoing(file.change)) for file in files))
    return Patch(patches, sum(len(file.added) for file in patches), not changes.gap, identity, inverse)


def _code(file: File, side: Side) -> Lines:
    return tuple(side.all - side.comments - file.moved)


def _outline(change: FileChange) -> tuple[object, ...]:
    return change.path, change.old_path, tuple(change.added), tuple(change.removed), tuple(change.unread_blobs)


def _undoing(change: FileChange) -> FileChange:
    return FileChange(change.old_path, change.path, change.removed, change.added, change.unread_blobs[::-1])


def removals(lineage: Lineage, patches: Mapping[int, Patch]) -> Iterator[Removal]:
    """Lays each removed line to the latest ancestor that added it to that file, under whatever name."""
    adders: dict[str, dict[int, int]] = {}  # by path and line, a set of commits
    for position in sorted(patches):
        for file in patches[position].files:
            known = adders.setdefault(file.path, {})
            if file.old_path != file.path:
                for line, commits in adders.get(file.old_path, {}).items():
                    known[line] = known.get(line, 0) | commits
            for line in file.removed:
                if earlier := known.get(line, 0) & lineage.ancestors[position]:
                    yield Removal(position, earlier.bit_length() - 1, file.path, line)
            own = 1 << position
            for line in file.added:
                known[line] = known[line] | own if line in known else own


def without_survivors(repo: Repo, lineage: Lineage, found: list[Removal]) -> list[Removal]:
    """Drops lines of which the file still has a copy: the one removed may be another commit's."""
    by_file: dict[str, list[Removal]] = {}
    for removal in found:
        by_file.setdefault(f"{lineage.commits[removal.remover].sha}:{removal.path}", []).append(removal)
    contents = repo.read_objects(by_file)
    kept = []
    for name, in_file in by_file.items():
        left = Side([contents.get(name, b"")], ()).all
        kept += [removal for removal in in_file if removal.line not in left]
    return kept
