"""A timeline as bytes: compressed JSON rows of `[type, place, field, …]`."""

import json
import zlib
from collections.abc import Iterable

from suspect_commits.evidence.facts import FACT_TYPES, Edit, Fact
from suspect_commits.logs.events import Place

_NUMBERS = {kind: number for number, kind in enumerate(FACT_TYPES)}
_EDIT_FIELDS = Edit._fields.index("added")  # the hashes go into their own table


def encode(facts: Iterable[Fact]) -> bytes:
    import msgspec

    rows = [(_NUMBERS[type(fact)], *(fact[:_EDIT_FIELDS] if isinstance(fact, Edit) else fact)) for fact in facts]
    return zlib.compress(msgspec.json.encode(rows), 1)


def decode(data: bytes) -> list[Fact]:
    return [FACT_TYPES[row[0]](Place(*row[1]), *row[2:]) for row in json.loads(zlib.decompress(data))]
