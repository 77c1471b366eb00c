"""`suspect pre-push`: the check behind the hook. It exits 0, within its time budget, whatever happens."""

import argparse
import os
import sys
import threading
import time

from suspect_commits.cli.output import print_lines
from suspect_commits.cli.report import render_quiet
from suspect_commits.errors import as_failure

BUDGET_SECONDS = 5.0
NEEDED_LOGS_SHARE = 0.75  # of the budget, for logs that could matter; the rest is for judging
OTHER_LOGS_SHARE = 0.15
UNFINISHED = "suspect: the check is unfinished, and the push goes on; the next run continues from here.\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("remote", nargs="?", default="", metavar="REMOTE", help="the remote's name")
    parser.add_argument("url", nargs="?", metavar="URL", help="the remote's URL")
    parser.epilog = "It reads git's ref lines on stdin, or the range that pre-commit puts in its variables."


def run(args: argparse.Namespace) -> int:
    started, seconds = time.monotonic(), _budget_seconds()
    watchdog = threading.Timer(seconds, _give_up)
    watchdog.daemon = True
    watchdog.start()
    try:
        _check(args.remote, started, seconds)
    except Exception as error:
        print(f"suspect: this push was not checked. {as_failure(error).sentence()}", file=sys.stderr)
    finally:
        watchdog.cancel()
    return 0


def _check(remote: str, started: float, seconds: float) -> None:
    from suspect_commits.git.repo import Repo
    from suspect_commits.index.refresh import Budget
    from suspect_commits.triage import pushes
    from suspect_commits.triage.report import report_on

    repo = Repo(".")
    if not remote and "PRE_COMMIT_REMOTE_NAME" in os.environ:
        remote, updates = (
            os.environ["PRE_COMMIT_REMOTE_NAME"],
            pushes.updates_from_pre_commit(repo, os.environ),
        )
    else:
        updates = pushes.updates_from_git(sys.stdin.buffer.read().decode("utf-8", "replace").split("\n"))
    scope = pushes.outgoing(repo, remote, updates)
    if scope and scope.commits:
        budget = Budget(started + seconds * NEEDED_LOGS_SHARE, started + seconds * OTHER_LOGS_SHARE)
        print_lines(render_quiet(report_on(repo, scope, budget=budget)))


def _budget_seconds() -> float:
    text = os.environ.get("SUSPECT_HOOK_SECONDS", "")
    return min(float(text), 3600) if text.replace(".", "", 1).isdecimal() else BUDGET_SECONDS


def _give_up() -> None:
    """Leaves at once. Each log was saved as it was read, and SQLite drops a half-made change."""
    try:
        os.write(2, UNFINISHED.encode())
    finally:
        os._exit(0)
