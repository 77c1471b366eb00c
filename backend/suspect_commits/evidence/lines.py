"""Line hashes, which tie a commit to an edit without keeping any source code."""

import struct
from collections.abc import Iterable, Sequence
from zlib import crc32

DISTINCTIVE_LENGTH = 8
SLICE = 20_000  # lines hashed at a time, since each takes 200 bytes meanwhile
WHITESPACE = b" \t\r\f\v"
# Formatters also swap quotes and add or drop commas and semicolons. The index holds these hashes for
# sessions whose logs are gone, so how they are made must never change.
_QUOTES = bytes.maketrans(b"'", b'"')
_IGNORED = WHITESPACE + b",;"


def normalise(text: bytes) -> bytes:
    return text.translate(_QUOTES, _IGNORED)


def hashed(lines: Sequence[str]) -> tuple[bytes, int]:
    """The lines' hashes, packed and mostly without repeats; and the sum of them all."""
    packed, total = [], 0
    for start in range(0, len(lines), SLICE):
        text = "\n".join(lines[start : start + SLICE]).removeprefix("" if start else "\ufeff")
        hashes = list(map(crc32, normalise(text.encode("utf-8", "replace")).split(b"\n")))
        distinct = set(hashes)
        distinct.discard(0)
        packed.append(struct.pack(f"<{len(distinct)}I", *distinct))
        total += sum(hashes)
    return b"".join(packed), total


def unpack(packed: bytes) -> Iterable[int]:
    return struct.unpack(f"<{len(packed) // 4}I", packed)
