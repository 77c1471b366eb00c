"""Fits a result into an MCP reply, keeping its counts true and saying what was left out."""

import json
from typing import Any

from suspect_commits.triage.prompt import prompt_lines

Result = dict[str, Any]
NOTE_ROOM = 300
PROMPT_COMMITS = 10


def shorten_report(report: Result, limit: int) -> Result:
    """Drops proven commits first, then unknown ones, then the least severe suspects."""
    if _size(report) < limit:
        return report
    short = report | {"config_changed_in": report["config_changed_in"][-20:]}
    short["prompt"] = "\n".join(text for text, _ in prompt_lines(report, PROMPT_COMMITS))
    cuts = []
    for name in ("proven", "unknown", "suspect"):
        short[name] = _trimmed(report[name], _size(short) + NOTE_ROOM - limit)
        if len(short[name]) < len(report[name]):
            cuts.append(f"{len(short[name])} of {len(report[name])} {name}")
    note = f"to fit the reply, this lists only {', '.join(cuts)} commits; narrow the range, or run `suspect --json`"
    return short | {"not_checked": [*report["not_checked"], *([note] if cuts else [])]}


def shorten_timeline(result: Result, limit: int) -> Result:
    events = _trimmed(result["events"], _size(result) + NOTE_ROOM - limit)
    if len(events) == len(result["events"]):
        return result
    note = "this page was cut to fit the reply; go on from next_offset"
    cut = {"events": events, "next_offset": result["offset"] + len(events)}
    return result | cut | {"not_checked": [*result["not_checked"], note]}


def _trimmed(entries: list[Any], excess: int) -> list[Any]:
    kept = list(entries)
    while kept and excess > 0:
        excess -= _size(kept.pop())
    return kept


def _size(value: object) -> int:
    return len(json.dumps(value))
