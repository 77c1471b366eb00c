"""`suspect demo`."""

import argparse

from suspect_commits.cli.output import add_json_option, print_lines, run_tool
from suspect_commits.cli.report import render
from suspect_commits.demo import demo_repository
from suspect_commits.tools.triage import SUSPECT_COMMITS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    if not args.json:
        print_lines([("The report on six recorded Claude Code sessions, in a temporary repository:", "dim"), ""])
    with demo_repository() as repo:
        run_tool(SUSPECT_COMMITS, {"repo": repo}, args.json, render)
    return 0
