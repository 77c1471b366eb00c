"""Three-way merges and partial copies of trees, with no index and no worktree."""

import re
from collections.abc import Sequence

from suspect_commits.git.objects import Objects, RawCommit
from suspect_commits.git.repo import GitError, complaint, decode

Entry = tuple[bytes, bytes]  # mode, binary id
FOLDER = b"40000"
_NOBODY = b"suspect <suspect@localhost> 0 +0000"


class Conflict(Exception):
    def __init__(self, paths: list[str]) -> None:
        self.paths = paths


class _BothChanged(Exception):
    """Both sides changed one file, so comparing ids cannot decide the merge."""


class Trees:
    def __init__(self, objects: Objects) -> None:
        self.objects = objects
        self._entry = re.compile(rb"0*([0-7]+) ([^\0]+)\0(.{%d})" % objects.id_bytes, re.DOTALL)
        self._listings: dict[bytes, dict[bytes, Entry]] = {}
        self._merges: dict[tuple[str, str, str], str] = {}

    def apply(self, before: str, after: str, onto: str) -> str:
        """`onto` with the change from `before` to `after`. Raises Conflict."""
        key = before, after, onto
        if key not in self._merges:
            try:
                self._merges[key] = self._root(self._merge(_folder(before), _folder(onto), _folder(after)))
            except _BothChanged:
                base = self._throwaway(before)
                self._merges[key] = self.merge_commits(self._throwaway(onto, base), self._throwaway(after, base))
        return self._merges[key]

    def merge_commits(self, ours: str, theirs: str) -> str:
        """git's own merge, which follows renames and merges lines. Raises Conflict."""
        merged = self.objects.attempt("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
        if merged.returncode not in (0, 1) or not merged.stdout:
            raise GitError(f"git merge-tree failed ({complaint(merged.stderr)}); it needs git 2.39 and a full clone.")
        tree, *paths = filter(None, decode(merged.stdout).split("\0"))
        if merged.returncode:
            raise Conflict(paths)
        return tree

    def with_paths(self, tree: str, source: str, paths: Sequence[bytes]) -> str:
        """`tree` with these files as `source` has them, or lacks them."""
        return self._root(self._copy(_folder(tree), _folder(source), [path.split(b"/") for path in paths]))

    def _merge(self, base: Entry | None, ours: Entry | None, theirs: Entry | None) -> Entry | None:
        if base == ours:
            return theirs
        if base == theirs:
            return ours
        # What is gone from one side, or from both, may have been renamed.
        if (base and not (ours and theirs)) or any(entry and entry[0] != FOLDER for entry in (base, ours, theirs)):
            raise _BothChanged
        old, merged, new = self._list(base), dict(self._list(ours)), self._list(theirs)
        for name in {name for name, _ in old.items() ^ new.items()}:
            _put(merged, name, self._merge(old.get(name), merged.get(name), new.get(name)))
        return self._store(merged)

    def _copy(self, target: Entry | None, source: Entry | None, paths: list[list[bytes]]) -> Entry | None:
        if [] in paths:
            return source
        below: dict[bytes, list[list[bytes]]] = {}
        for name, *rest in paths:
            below.setdefault(name, []).append(rest)
        entries, given = dict(self._list(target)), self._list(source)
        for name, rests in below.items():
            _put(entries, name, self._copy(entries.get(name), given.get(name), rests))
        return self._store(entries)

    def _list(self, entry: Entry | None) -> dict[bytes, Entry]:
        if not entry or entry[0] != FOLDER:
            return {}
        if entry[1] not in self._listings:
            rows = self._entry.findall(self.objects.read(entry[1].hex()))
            self._listings[entry[1]] = {name: (mode, binary) for mode, name, binary in rows}
        return self._listings[entry[1]]

    def _store(self, entries: dict[bytes, Entry]) -> Entry | None:
        if not entries:
            return None
        # git sorts a folder as if its name ended in a slash.
        rows = sorted((name + b"/" * (mode == FOLDER), mode, name, binary) for name, (mode, binary) in entries.items())
        entry = _folder(self.objects.add(b"tree", b"".join([b"%s %s\0%s" % row[1:] for row in rows])))
        self._listings[entry[1]] = entries
        return entry

    def _root(self, entry: Entry | None) -> str:
        return entry[1].hex() if entry else self.objects.add(b"tree", b"")

    def _throwaway(self, tree: str, *parents: str) -> str:
        """merge-tree takes only commits before git 2.45."""
        return self.objects.add_commit(RawCommit("", tree, list(parents), _NOBODY, b""), _NOBODY)


def _folder(tree: str) -> Entry:
    return FOLDER, bytes.fromhex(tree)


def _put(entries: dict[bytes, Entry], name: bytes, entry: Entry | None) -> None:
    if entry:
        entries[name] = entry
    else:
        entries.pop(name, None)
