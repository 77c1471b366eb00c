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


def pack(lines: Sequence[str]) -> bytes:
    text = "\n".join(lines).removeprefix("\ufeff").encode("utf-8", "replace")
    hashes = set(map(crc32, normalise(text).split(b"\n"))) - {0}
    return struct.pack(f"<{len(hashes)}I", *hashes)


def unpack(packed: bytes) -> Iterable[int]:
    return struct.unpack(f"<{len(packed) // 4}I", packed)
