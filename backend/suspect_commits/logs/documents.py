"""Logs that are one JSON document, which the agent writes anew on each change."""

import codecs
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from msgspec import Raw

from suspect_commits.logs import jsonl
from suspect_commits.logs.events import Reading

Shape = TypeVar("Shape")
NOTHING = Raw(b"null")
HEAD_BYTES = 1 << 16
# An escaped backslash or a whole surrogate pair, both kept; or half a pair, as JavaScript leaves when it cuts a text.
_SURROGATES = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)


class BadDocument(ValueError):
    """Says why a whole document is out of reach."""

    def as_reading(self) -> Reading:
        """What earlier passes gave stays, since the agent may be halfway through writing the file."""
        return Reading({}, from_start=False, problem=str(self))


def load(path: str) -> bytes:
    _check_size(os.path.getsize(path))
    with open(path, "rb") as file:
        return file.read().removeprefix(codecs.BOM_UTF8)


def parse(data: bytes, decode: Callable[[bytes], Shape]) -> Shape:
    _check_size(len(data))
    try:
        return decode(_cleaned(data))
    except jsonl.BAD_RECORD as error:
        raise BadDocument("it is cut short, or is not a session's JSON") from error


def first_line(data: bytes, decode: Callable[[bytes], Shape]) -> Shape | None:
    try:
        return parse(data[:HEAD_BYTES].partition(b"\n")[0], decode)
    except BadDocument:
        return None


def numbered(data: bytes, records: Iterable[Raw]) -> Iterator[tuple[Raw, int]]:
    """Each of a document's records, with the line on which it starts."""
    data, start, end, line = _cleaned(data), 0, 0, 1
    for record in records:
        previous, start = start, data.index(bytes(record), end)
        end, line = start + len(record), line + data.count(b"\n", previous, start)
        yield record, line


def _cleaned(data: bytes) -> bytes:
    return _SURROGATES.sub(lambda match: match[1] or b"?", data.removeprefix(codecs.BOM_UTF8))


def _check_size(size: int) -> None:
    if size > jsonl.LINE_LIMIT:
        raise BadDocument(f"it is one JSON document of more than {jsonl.LINE_LIMIT >> 20} MB")
