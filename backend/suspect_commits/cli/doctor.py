"""`suspect doctor`."""

import argparse
from collections.abc import Iterator

from suspect_commits.cli.output import Line, add_json_option, run_tool
from suspect_commits.text import counted
from suspect_commits.tools import Result
from suspect_commits.tools.checkup import DOCTOR


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repo", metavar="PATH", help="the repository whose hook to examine (default: this folder's)")
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    run_tool(DOCTOR, {"repo": args.repo}, args.json, render)
    return 0


def render(result: Result) -> Iterator[Line]:
    index, records = result["index"], result["records"]
    yield f"suspect {result['version']}, git {result['git_version'] or 'not found'}", "bold"
    yield ""
    for agent in result["agents"]:
        yield _row(agent["adapter"], _found(agent))
        for folder in agent["folders"]:
            yield _row("", folder["path"] + ("" if folder["exists"] else " (not there)")), "dim"
    yield ""
    yield _row("index", f"{index['state']}: {index['path']} ({index['bytes'] / 1e6:.1f} MB)")
    yield _row("records", f"{records['state'].replace('absent', 'none yet')}: {records['path']}")
    yield _row("hook", _hook(result["hook"]))
    yield ""
    problems = result["problems"]
    yield (f"{counted(len(problems), 'problem')}:", "bold") if problems else ("No problems found.", "green")
    for problem in problems:
        yield f"  · {problem['problem']}", "yellow"
        yield f"    {problem['cure']}"


def _row(label: str, text: str) -> str:
    return f"{label:<13}{text}"


def _found(agent: Result) -> str:
    parts = [counted(agent["logs"], "log") if agent["logs"] else "no logs"]
    if agent["sessions"]:
        parts.append(f"{counted(agent['sessions'], 'session')}, the newest at {agent['newest_session_at']}")
    if agent["unreadable_logs"]:
        parts.append(f"{agent['unreadable_logs']} unreadable")
    if agent["skipped_lines"]:
        parts.append(f"{counted(agent['skipped_lines'], 'corrupt or unknown line')} skipped")
    return ", ".join(parts)


def _hook(hook: Result | None) -> str:
    if not hook:
        return "not examined; run this in a repository, or name one with --repo"
    through = f" through {hook['manager']}" if hook["manager"] else ""
    return f"{'will run' if hook['will_run'] else 'will not run'}{through}: {hook['path']}"
