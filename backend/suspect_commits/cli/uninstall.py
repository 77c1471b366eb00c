"""`suspect uninstall`."""

import argparse

from suspect_commits.cli.install import add_shared_arguments, render, shared_arguments
from suspect_commits.cli.output import run_tool
from suspect_commits.tools.install import UNINSTALL


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared_arguments(parser, "every agent")


def run(args: argparse.Namespace) -> int:
    run_tool(UNINSTALL, shared_arguments(args), args.json, render)
    return 0
