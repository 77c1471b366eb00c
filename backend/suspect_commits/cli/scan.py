"""`suspect scan`."""

import argparse
from collections.abc import Iterator

from suspect_commits.cli.output import Line, add_json_option, run_tool
from suspect_commits.text import counted
from suspect_commits.tools import Result
from suspect_commits.tools.triage import SCAN


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    run_tool(SCAN, {}, args.json, render)
    return 0


def render(result: Result) -> Iterator[Line]:
    read = f"{counted(result['logs_read'], 'new or changed log')} ({result['bytes_read'] / 1e6:.1f} MB)"
    yield f"Read {read} into {result['db_path']}.", "bold"
    yield from (f"  {line}" for line in result["checked"])
    yield from ((f"Not checked: {note}", "dim") for note in result["not_checked"])
