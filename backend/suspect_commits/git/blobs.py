"""Lists folders of a tree and reads blobs, in bounded memory, from a branch that anyone may have written."""

import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from suspect_commits.git.repo import GitError, Repo, decode

PIECE = 1 << 20
NAMED_FOLDERS = 500  # more would risk the limit on a command line's length
LISTING_BYTES = 16 << 20  # a few kilobytes of nested trees can name billions of paths


def list_files(repo: Repo, commit: str, folders: Sequence[str]) -> tuple[dict[str, str], bool]:
    """The blob at each path below `folders`, and whether git could list them all."""
    options = ("-r", "-t", "-z", "--full-tree")  # with -t, endless trees that hold no file also reach the limit
    with repo.start("ls-tree", *options, commit, "--", *folders, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        listing = process.stdout.read(LISTING_BYTES)
        is_whole = len(listing) < LISTING_BYTES and process.wait() == 0
        process.kill()
    entries = (entry.partition("\t") for entry in decode(listing).split("\0")[:-1])
    return {path: fields.split()[2] for fields, _, path in entries if fields.startswith("100")}, is_whole


def list_trees(repo: Repo, trees: dict[str, str], depth: int) -> tuple[dict[str, str], bool]:
    """The same for many trees, each given by the prefix of its paths, in calls that do not grow with their number."""
    files: dict[str, str] = {}
    room, is_whole = LISTING_BYTES, True
    with open_blobs(repo) as objects:
        for _ in range(depth):
            sizes, level, trees = repo.object_sizes(trees.values()), trees, {}
            for prefix, tree in level.items():
                if sizes.get(tree, room) >= room:
                    is_whole = False
                    continue
                room -= sizes[tree]
                for entry in re.finditer(rb"(?s)([0-7]+) ([^\0]+)\0(.{%d})" % (len(tree) // 2), objects.read(tree)):
                    if (room := room - len(prefix)) < 0:
                        return files, False
                    if entry[1] == b"40000":
                        trees[f"{prefix}{decode(entry[2])}/"] = entry[3].hex()
                    elif entry[1].startswith(b"100"):
                        files[prefix + decode(entry[2])] = entry[3].hex()
    return files, is_whole


class Blobs:
    """Ask only for blobs that `Repo.object_sizes` has found: in a partial clone git stops at a missing one."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self._requests, self._answers = process.stdin, process.stdout

    def read(self, blob: str) -> bytes:
        return b"".join(self.pieces(blob))

    def pieces(self, blob: str) -> Iterator[bytes]:
        """Take them all before asking for another blob."""
        self._requests.write(f"{blob}\n".encode())
        self._requests.flush()
        size = self._answers.readline().rstrip().rpartition(b" ")[2]
        left = int(size) if size.isdigit() else -1
        while left > 0 and (piece := self._answers.read(min(left, PIECE))):
            left -= len(piece)
            yield piece
        if left:
            raise GitError(f"git could not read the object {blob}; run `git fsck`.")
        self._answers.read(1)


@contextmanager
def open_blobs(repo: Repo) -> Iterator[Blobs]:
    """One git process, however many blobs are read."""
    limits = ("-c", "core.bigFileThreshold=16m", "-c", "core.deltaBaseCacheLimit=32m")
    with repo.start(*limits, "cat-file", "--batch", stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield Blobs(process)
        finally:
            process.kill()
            with suppress(OSError):
                assert process.stdin
                process.stdin.close()
