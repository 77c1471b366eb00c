"""Reads a JSON Lines log in pieces, with the same result as reading it whole.

A reader's state is never stored, since it holds source code and output. The cursor lists the few lines
that the state came from, and the next pass feeds them to a new reader again.
"""

import codecs
import io
import os
import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from itertools import accumulate
from typing import IO

import msgspec

from suspect_commits.logs.events import Cursor, Emit, Event, Reading

LINE_LIMIT = 64 << 20
USUAL_LINE = 1 << 20
LARGE_LINE = 8000
DEPTH_LIMIT = 500
PASS_BYTES = 24 << 20
PROBE_BYTES = 512
OPEN_CALL_LIMIT = 48  # a reader forgets older calls that never got a result
BAD_RECORD = (msgspec.MsgspecError, ValueError, RecursionError, OverflowError)
# Measuring every line's depth would double the time, so only lines with a long run of closing brackets are
# measured. Other shapes meet the decoder's own limit.
_SAMPLE_STEP = 80
_ONE_CLOSER = bytes.maketrans(b"}", b"]")


class LineReader(ABC):
    def __init__(self) -> None:
        self.emit: Emit = _ignore
        self.calls = 0
        self.problem = ""

    def needed_part(self, line: bytes) -> bytes:
        """A shortcut: a large line without what is known at a glance to give no event, which may be all of it."""
        return line

    @abstractmethod
    def read(self, line: bytes, number: int) -> None:
        """Emits the line's events. Raises one of BAD_RECORD for a line that it cannot use."""

    @abstractmethod
    def held_lines(self) -> Iterable[int]:
        """The lines which, read again in order, bring a new reader to this one's state."""

    @abstractmethod
    def unfinished(self) -> Iterable[Event]:
        """Commands that still wait for their result."""


def read_path(path: str, reader: LineReader, cursor: Cursor | None, emit: Emit) -> Reading:
    if cursor and path.endswith(".zst") and not cursor["has_more"]:
        cursor = None  # a compressed log is never appended to, so it was replaced
    if cursor and not _still_holds(path, cursor):
        cursor = None
    with _open(path) as file:
        reading = _read(file, reader, cursor, emit, PASS_BYTES)
    reading.cursor.update(probe=_probe(path, reading.cursor["offset"]), file=_identity(path))
    return reading


def read_bytes(data: bytes, reader: LineReader, emit: Emit) -> Reading:
    return _read(io.BytesIO(data), reader, None, emit, len(data) + 1)


def _read(file: IO[bytes], reader: LineReader, cursor: Cursor | None, emit: Emit, budget: int) -> Reading:
    start, number = (cursor["offset"], cursor["lines"]) if cursor else (0, 0)
    offsets: dict[int, int] = dict(cursor["held"]) if cursor else {}
    _restore(file, reader, offsets, start)
    reader.emit, reader.calls = emit, 0
    offset, skipped, last_line = start, 0, b""
    while offset - start < budget:
        line = file.readline(USUAL_LINE)
        size = len(line)
        if not line.endswith(b"\n"):
            line, size = _rest_of_line(file, line)
            if not line.endswith(b"\n"):
                last_line = line
                break
        number += 1
        offsets[number] = offset
        if not offset:
            line = line.removeprefix(codecs.BOM_UTF8)
        try:
            if size < LARGE_LINE or (line := reader.needed_part(line)):
                if len(line) > 2 * DEPTH_LIMIT and b"]]]]]]" in line[::_SAMPLE_STEP].translate(_ONE_CLOSER):
                    _check_depth(line)
                reader.read(line, number)
        except BAD_RECORD:
            skipped += not line.isspace()
        offset += size
    has_more = offset - start >= budget
    held = [(line_number, offsets[line_number]) for line_number in sorted(set(reader.held_lines()) - {0})]
    calls = reader.calls
    return Reading(
        {"offset": offset, "lines": number, "held": held, "has_more": has_more},
        from_start=cursor is None,
        unfinished=_provisional(reader, last_line, number + 1),
        bytes_read=offset - start,
        skipped=skipped,
        calls=calls,
        has_more=has_more,
        problem=reader.problem,
    )


def _restore(file: IO[bytes], reader: LineReader, held: dict[int, int], resume_at: int) -> None:
    position = 0
    for number, offset in held.items():
        _advance(file, position, offset)
        line = file.readline(LINE_LIMIT)
        position = offset + len(line)
        with suppress(*BAD_RECORD):
            reader.read(line.removeprefix(codecs.BOM_UTF8), number)
    _advance(file, position, resume_at)


def _provisional(reader: LineReader, last_line: bytes, number: int) -> list[Event]:
    """A last line without its newline may be whole or half-written, so it is read but not passed."""
    events: list[Event] = []
    reader.emit = events.append
    if last_line:
        with suppress(*BAD_RECORD):
            reader.read(last_line, number)
    return [*events, *reader.unfinished()]


def _rest_of_line(file: IO[bytes], start: bytes) -> tuple[bytes, int]:
    """The line and its size. Of one over the limit only an unusable end is kept."""
    line, size, piece = io.BytesIO(start), len(start), start
    line.seek(size)
    while piece and not piece.endswith(b"\n"):
        piece = file.readline(USUAL_LINE)
        size += len(piece)
        if size <= LINE_LIMIT:
            line.write(piece)
    return (line.getvalue() if size <= LINE_LIMIT else b"too long" + piece[-1:]), size


def _check_depth(line: bytes) -> None:
    brackets = re.sub(rb'"(?:[^"\\]++|\\.)*+"|[^][{}"]++', b"", line)
    if max(accumulate(1 if bracket in b"[{" else -1 for bracket in brackets), default=0) > DEPTH_LIMIT:
        raise RecursionError


def _advance(file: IO[bytes], position: int, target: int) -> None:
    if file.seekable():
        file.seek(target)
        return
    while position < target and (piece := file.read(min(1 << 20, target - position))):
        position += len(piece)


def _open(path: str) -> IO[bytes]:
    if not path.endswith(".zst"):
        return open(path, "rb", buffering=1 << 18)
    import zstandard

    return io.BufferedReader(zstandard.open(path, "rb"), 1 << 18)


def _still_holds(path: str, cursor: Cursor) -> bool:
    """Whether the log has only grown. Rewriting it gives it a new inode, or a new time at the same size."""
    (inode, size, modified), (old_inode, old_size, old_modified) = _identity(path), cursor["file"]
    is_rewritten = inode != old_inode or (size == old_size and modified != old_modified)
    return not is_rewritten and bool(_probe(path, cursor["offset"]) == cursor["probe"])


def _identity(path: str) -> tuple[int, int, int]:
    status = os.stat(path)
    return status.st_ino, status.st_size, status.st_mtime_ns


def _probe(path: str, offset: int) -> int:
    """A checksum of both ends of what was read, which changes when a log shrinks or is replaced."""
    size = min(offset, PROBE_BYTES)
    with open(path, "rb") as file:
        head = file.read(size)
        file.seek(offset - size)
        return zlib.crc32(head + file.read(size))


def _ignore(event: Event) -> None:
    """Lines that are read again have had their events emitted."""
