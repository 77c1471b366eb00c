"""Fits a result into an MCP reply, and says what was left out."""

import copy
import json
from collections.abc import Iterator
from typing import Any

from suspect_commits.tools import Result

NOTE_ROOM = 300
# Verdicts, reasons and gaps are never cut, nor the candidates of a hunt.
TRIMMABLE = ("evidence", "pull_requests", "issues", "members", "decisions", "outcomes", "changes", "rules", "clusters")


def shorten(result: Result, limit: int) -> Result:
    """Takes entries off the end of whichever list is longest."""
    if len(json.dumps(result)) <= limit:
        return result
    short = copy.deepcopy(result)
    cut: set[str] = set()
    while (excess := len(json.dumps(short)) + NOTE_ROOM - limit) > 0 and (lists := list(_lists(short))):
        name, longest = max(lists, key=lambda pair: len(json.dumps(pair[1])))
        share = excess / len(json.dumps(longest)) / len(lists)
        del longest[-max(int(len(longest) * min(share, 0.5)), 1) :]
        cut.add(name)
    short["not_checked"].append(f"to fit the reply, these lists were cut: {', '.join(sorted(cut))}; the CLI prints all")
    return short


def _lists(value: Any) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(value, dict):
        for name, item in value.items():
            if name in TRIMMABLE and isinstance(item, list) and item:
                yield name, item
            else:
                yield from _lists(item)
    elif isinstance(value, list):
        for item in value:
            yield from _lists(item)
