"""`suspect mcp`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The server on stdio takes no options."""


def run(args: argparse.Namespace) -> int:
    from suspect_commits.server.app import serve_stdio
    from suspect_commits.tools import triage

    serve_stdio(triage.TOOLS)
    return 0
