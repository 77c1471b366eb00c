"""Line hashes, which tie a commit to an edit without keeping any source code."""

import struct
from collections.abc import Iterable, Sequence
from zlib import crc32

DISTINCTIVE_LENGTH = 8
WHITESPACE = b" \t\r\f\v"
# Formatters also swap quotes and add or drop commas and semicolons. The index holds these hashes for
# sessions whose logs are gone, so how they are made must never change.
_QUOTES = bytes.maketrans(b"'", b'"')
_IGNORED = WHITESPACE + b",;"


def normalise(text: bytes) -> bytes:
    return text.translate(_QUOTES, _IGNORED)


def hashes(lines: Sequence[str]) -> list[int]:
    text = "\n".join(lines).removeprefix("\ufeff").encode("utf-8", "replace")
    return list(map(crc32, normalise(text).split(b"\n")))


def pack(line_hashes: Iterable[int]) -> bytes:
    distinct = set(line_hashes) - {0}
    return struct.pack(f"<{len(distinct)}I", *distinct)


def unpack(packed: bytes) -> Iterable[int]:
    return struct.unpack(f"<{len(packed) // 4}I", packed)
