"""`suspect session`."""

import argparse
from collections.abc import Iterator

from suspect_commits.cli.output import Line, add_json_option, run_tool
from suspect_commits.folders import with_tilde
from suspect_commits.text import one_line
from suspect_commits.tools import Result
from suspect_commits.tools.triage import SESSION_GET

STYLES = {"passed": "green", "failed": "red", "unknown": "yellow"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("session_id", metavar="ID", help="a session's id, or any unique prefix")
    parser.add_argument("--commit", metavar="SHA", help="show the stretch that decided this commit's verdict")
    parser.add_argument("--repo", metavar="PATH", help="the commit's repository (default: where the session worked)")
    parser.add_argument("--offset", type=int, metavar="N", help="events to skip")
    parser.add_argument("--limit", type=int, metavar="N", help="the most events to show")
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    names = ("session_id", "commit", "repo", "offset", "limit")
    run_tool(SESSION_GET, {name: getattr(args, name) for name in names}, args.json, render)
    return 0


def render(result: Result) -> Iterator[Line]:
    source = ["source: repository"] if result["source"] == "repository" else []
    yield (
        " · ".join([f"session {result['session_id']}", result["adapter"], *result["models"], *source]),
        "bold",
    )
    if commit := result.get("commit"):
        verdict = commit["verdict"].replace("not_author", "not written by this session")
        yield f"commit {commit['sha'][:8]} {one_line(commit['subject'], 60)}: {verdict}", "bold"
        yield from (f"  {finding}" for finding in commit["findings"])
    several = len(result["logs"]) > 1
    for number, log in enumerate(result["logs"], 1):
        yield (
            f"log{f' {number}' if several else ''}: {with_tilde(log['path'])}{'' if log['exists'] else ' (deleted)'}",
            "dim",
        )
    day = ""
    for event in result["events"]:
        if event["at"][:10] != day:
            day = event["at"][:10]
            yield f"{day} (UTC)", "dim"
        yield _event(event, several)
    if result["next_offset"] is not None:
        yield (
            f"… {result['total'] - result['next_offset']} more; go on with --offset {result['next_offset']}",
            "dim",
        )
    yield from ((f"Not checked: {note}", "dim") for note in result["not_checked"])


def _event(event: Result, several_logs: bool) -> Line:
    line = f"{event['log'] + 1}:{event['log_line']}" if several_logs else str(event["log_line"])
    text = f'"{event["text"]}"' if event["kind"] == "claim" else one_line(event["text"], 90)
    status = "" if event["kind"] == "commit" and event.get("status") == "passed" else event.get("status", "")
    if status:
        text += f" → {status}" + (f": {event['summary']}" if "summary" in event else "")
    if "subagent" in event:
        text += f" (subagent {event['subagent'][:8]})"
    mark = "▶" if event.get("deciding") else " "
    style = STYLES.get(status, "") if event["kind"] in ("check", "commit") else ""
    return f"{mark} {event['at'][11:19]} line {line:<7} {event['kind']:<7} {text}", style
