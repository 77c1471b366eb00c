"""The lines that commits add and remove, streamed from one git process in bounded memory."""

import codecs
import os
import re
import subprocess
from collections.abc import Generator, Iterator, Sequence
from itertools import islice
from typing import IO, NamedTuple

from suspect_commits.git.repo import Repo, decode

FILE_BYTES = 4 << 20  # git treats a larger file as binary, and does not diff it
COMMIT_BYTES = 16 << 20  # of a commit's diff; a file that would pass this counts as changed, with unknown content
COMMIT_LINES = 200_000
PIECE = 1 << 18
# Plumbing ignores the user's diff settings, bar these.
_DIFF = (
    "-c", f"core.bigFileThreshold={FILE_BYTES}", "-c", "core.attributesFile=", "-c", "core.deltaBaseCacheLimit=32m",
    "diff-tree", "--stdin", "--always", "--root", "-r", "--full-index", "--no-ext-diff", "--no-textconv",
)  # fmt: skip


class FileChange(NamedTuple):
    path: str
    old_path: str  # differs after a rename
    added: list[bytes]
    removed: list[bytes]
    unread_blobs: Sequence[str] = ()  # set when git did not compare the content


class Changes(NamedTuple):
    sha: str
    files: list[FileChange]
    gap: str = ""  # "capped" or "missing", when some files' lines are out of reach


_STARTED = Changes("", [])


def read_changes(repo: Repo, shas: Sequence[str]) -> Generator[Changes, None, None]:
    """Each commit's changes, in the order given unless some objects are missing. git starts on them at once."""
    changes = _read(repo, shas)
    next(changes)
    return changes


def _read(repo: Repo, shas: Sequence[str]) -> Generator[Changes, None, None]:
    done: set[str] = set()
    for changes in _stream(repo, shas):
        done.add(changes.sha)
        yield changes
    if rest := [sha for sha in shas if sha not in done]:
        yield from _read_around_missing(repo, rest)


def _stream(repo: Repo, shas: Sequence[str], *pathspec: str) -> Iterator[Changes]:
    """Gives `_STARTED` first. Ends early, before the commit concerned, when git stops at a missing object."""
    if not shas:
        yield _STARTED
        return
    with _started(repo, shas, "-p", "-U0", "-M", "-l1000", "--", *pathspec) as process:
        assert process.stdout
        try:
            yield _STARTED
            current, size, lines = None, 0, 0
            for section in _sections(process.stdout, len(shas[0])):
                if not section.startswith(b"diff --git "):
                    if current:
                        yield current
                    current, size, lines = Changes(section.strip().decode(), []), 0, 0
                elif current:
                    if size + len(section) > COMMIT_BYTES or lines + section.count(b"\n") > COMMIT_LINES:
                        current, section = current._replace(gap="capped"), section.partition(b"\n@@")[0]
                    size, lines = size + len(section), lines + section.count(b"\n")
                    current.files.append(_file_change(section))
            if current and process.wait() == 0:
                yield current
        finally:
            process.kill()


def _started(repo: Repo, shas: Sequence[str], *options: str) -> subprocess.Popen[bytes]:
    request = "".join(f"{sha}\n" for sha in shas).encode()
    process = repo.start(*_DIFF, *options, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, pipesize=PIECE)
    stdin, process.stdin = process.stdin, None
    assert stdin
    if len(request) <= 4096:  # fits any pipe's buffer
        _feed(stdin, request)
    else:
        import threading

        threading.Thread(target=_feed, args=(stdin, request), daemon=True).start()
    return process


def _feed(stdin: IO[bytes], request: bytes) -> None:
    try:
        with stdin:
            stdin.write(request)
    except OSError:
        return  # git has stopped, which the reader sees


def _sections(stream: IO[bytes], sha_length: int) -> Iterator[bytes]:
    """Each commit's id and each file's diff. No line of a diff is a bare id, or starts like a file's header."""
    boundary = re.compile(rb"\n(?=diff --git |[0-9a-f]{%d}\n)" % sha_length)
    parts: list[bytes] = []
    tail = b""
    while piece := os.read(stream.fileno(), PIECE):
        *complete, rest = boundary.split(tail + piece)
        for section in complete:
            yield b"".join([*parts, section])
            parts = []
        parts.append(rest[:-100])
        tail = rest[-100:]
    if tail:
        yield b"".join([*parts, tail])


def _file_change(section: bytes) -> FileChange:
    header, _, hunks = section.partition(b"\n@@")
    first, *fields = header.split(b"\n")
    names = first[len(b"diff --git ") :]
    path = old_path = _path(names[: len(names) // 2])[2:]
    blobs: list[str] = []
    for field in fields:
        if field.startswith(b"rename from "):
            old_path = _path(field[12:])
        elif field.startswith(b"rename to "):
            path = _path(field[10:])
        elif field.startswith(b"index ") and not hunks:
            blobs = [blob for blob in field.split()[1].decode().split("..") if blob.strip("0")]
    lines = hunks.replace(codecs.BOM_UTF8, b"").split(b"\n")
    added = [line[1:] for line in lines if line[:1] == b"+"]
    return FileChange(path, old_path, added, [line[1:] for line in lines if line[:1] == b"-"], blobs)


def _path(name: bytes) -> str:
    if name.startswith(b'"'):
        name = name[1:-1].decode("unicode_escape", "replace").encode("latin-1", "replace")
    return decode(name)


def _read_around_missing(repo: Repo, shas: list[str]) -> Iterator[Changes]:
    """Finds the files whose content is not here, as in a partial clone, and diffs the others."""
    with _started(repo, shas, "--raw", "-z", "--no-renames") as process:
        fields = iter(decode(process.communicate()[0]).split("\0"))
    touched: dict[str, dict[str, list[str]]] = {}
    for field in fields:
        if not field.startswith(":"):
            files = touched.setdefault(field, {})
        elif "160000" not in field[:14]:
            files[next(fields)] = [blob for blob in field.split()[2:4] if blob.strip("0")]
        else:
            files[next(fields)] = []
    here = repo.object_sizes(blob for files in touched.values() for blobs in files.values() for blob in blobs)
    lacking = {
        sha: [path for path, blobs in touched[sha].items() if any(blob not in here for blob in blobs)]
        for sha in shas
        if sha in touched
    }
    whole = [sha for sha, paths in lacking.items() if not paths]
    partial = [sha for sha, paths in lacking.items() if 0 < len(paths) < len(touched[sha])]
    excluded = {f":(exclude,literal){path}" for sha in partial for path in lacking[sha]}
    done = set()
    for changes in islice(_stream(repo, whole), 1, None):
        done.add(changes.sha)
        yield changes
    for changes in islice(_stream(repo, partial if len(excluded) <= 500 else [], *excluded), 1, None):
        done.add(changes.sha)
        unread = touched[changes.sha].keys() - {name for file in changes.files for name in (file.path, file.old_path)}
        yield Changes(
            changes.sha,
            changes.files + [FileChange(path, path, [], []) for path in sorted(unread)],
            "missing",
        )
    for sha in shas:
        if sha not in done:
            yield Changes(sha, [FileChange(path, path, [], []) for path in touched.get(sha, ())], "missing")
