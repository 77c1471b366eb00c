"""`suspect calibrate`."""

import argparse
import textwrap
from collections.abc import Iterator

from suspect_commits.cli.output import Line, add_json_option, add_repo_option, run_tool
from suspect_commits.text import counted
from suspect_commits.tools import Result
from suspect_commits.tools.calibrate import CALIBRATE

WIDTH = 100
CONCLUSIONS = {"more_often": "more often", "less_often": "less often", "no_difference": "no difference"}
LEFT_OUT = {
    "before_logs": "older than every log",
    "unknown": "unknown",
    "no_code": "without code",
    "copies": "copied from another",
    "unreadable": "not fully readable",
    "too_recent": "followed by under {days} of history",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_repo_option(parser)
    parser.add_argument("--branch", metavar="REF", help="the tip of the history to study (default: HEAD)")
    parser.add_argument("--base", metavar="REF", help="leave out what this has (default: nothing)")
    parser.add_argument("--since", metavar="TIME", help="only commits since a date, a timestamp or an age like 90d")
    parser.add_argument("--days", type=int, metavar="N", help="how long after a commit a fix counts (default: 14)")
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    arguments = {name: getattr(args, name) for name in ("repo", "branch", "base", "since", "days")}
    run_tool(CALIBRATE, arguments, args.json, render)
    return 0


def render(result: Result) -> Iterator[Line]:
    yield from ((line, "bold") for line in textwrap.wrap(result["summary"], WIDTH))
    if result["commits_compared"]:
        yield from ("", *_table(result))
    yield ""
    for note in _notes(result):
        yield from ((line, "dim") for line in textwrap.wrap(note, WIDTH, break_long_words=False))
    if result["checked"]:
        yield f"Checked: {'; '.join(result['checked'])}", "dim"
    yield from ((f"Not checked: {note}", "dim") for note in result["not_checked"])


def _table(result: Result) -> Iterator[Line]:
    severities = result["by_severity"]
    rows = [
        ("flagged", result["flagged"]),
        *((f"  {name}", severities[name]) for name in ("high", "medium")),
        *((f"  {reason}", row) for reason, row in result["by_reason"].items()),
        ("low", severities["low"]),
        *((f"  {reason}", row) for reason, row in result["low_by_reason"].items()),
    ]
    yield _row("", "commits", "reverted", "fixed", "rate (95%)", "points over proven (95%)"), "bold"
    yield _row("proven", *_cells(result["proven"]), "")
    for name, row in rows:
        if row["tally"]["commits"]:
            yield _row(name, *_cells(row["tally"]), _finding(row))


def _row(*cells: str) -> str:
    return "{:<22}{:>7}{:>10}{:>7}  {:<17}{}".format(*cells).rstrip()


def _cells(tally: Result) -> list[str]:
    rate = "{estimate:.0%} ({low:.0%}-{high:.0%})".format(**tally["rate"]) if tally["rate"] else ""
    return [*(str(tally[name]) for name in ("commits", "reverted", "fixed")), rate]


def _finding(row: Result) -> str:
    if not row["difference"]:
        return "too little data"
    points = {name: 100 * value for name, value in row["difference"].items()}
    return "{estimate:+.0f} ({low:+.0f} to {high:+.0f}) ".format(**points) + CONCLUSIONS[row["conclusion"]]


def _notes(result: Result) -> Iterator[str]:
    days = counted(result["days"], "day")
    if result["commits_compared"]:
        yield (
            f"Flagged means high or medium. Fixed means that a fix changed its lines within {days}. "
            "Differences are among commits of like size; one row in twenty shows one by chance."
        )
    flagged, proven = result["flagged"]["tally"]["mended_at_once"], result["proven"]["mended_at_once"]
    if flagged or proven:
        yield f"Not counted: {flagged} flagged and {proven} proven, mended by their own session within an hour."
    if left_out := [f"{count} {LEFT_OUT[why]}" for why, count in result["left_out"].items() if count]:
        yield f"Commits left out: {'; '.join(left_out).format(days=days)}."
