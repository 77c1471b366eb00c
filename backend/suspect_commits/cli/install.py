"""`suspect install`, and what `suspect uninstall` shares with it."""

import argparse
import os
from collections.abc import Iterator
from typing import Any

from suspect_commits.cli.output import Line, add_json_option, add_repo_option, run_tool
from suspect_commits.errors import UsageError
from suspect_commits.folders import with_tilde
from suspect_commits.install.agents import AGENTS
from suspect_commits.tools import Result
from suspect_commits.tools.install import INSTALL

WOULD = {"created": "would create", "updated": "would update", "restored": "would restore", "removed": "would remove"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared_arguments(parser, "the agents found on this machine")
    parser.add_argument("--hook-only", action="store_true", help="add the hook and nothing else")


def add_shared_arguments(parser: argparse.ArgumentParser, default_agents: str) -> None:
    parser.add_argument("--agent", action="append", choices=AGENTS, help=f"repeatable (default: {default_agents})")
    add_repo_option(parser)
    parser.add_argument("--user", action="store_true", help="in your home folder, for every project")
    parser.add_argument("--dry-run", action="store_true", help="print what would change, and change nothing")
    add_json_option(parser)


def shared_arguments(args: argparse.Namespace) -> dict[str, Any]:
    if args.user and args.repo != ".":
        raise UsageError("--user is for every project and --repo for one; pass only one of them.")
    return {"repo": args.repo, "agents": args.agent, "user": args.user, "dry_run": args.dry_run}


def run(args: argparse.Namespace) -> int:
    if args.hook_only and args.agent:
        raise UsageError("--hook-only sets up no agent; leave out --agent or --hook-only.")
    run_tool(INSTALL, shared_arguments(args) | {"hook_only": args.hook_only}, args.json, render)
    return 0


def render(result: Result) -> Iterator[Line]:
    changed = [file for file in result["files"] if file["action"] in WOULD]
    for file in changed:
        action = WOULD[file["action"]] if result["dry_run"] else file["action"]
        yield f"{action:<{13 if result['dry_run'] else 8}} {_shown(file['path'], result['repo'])}"
    if not changed:
        yield "Nothing changed."
    for file in (file for file in result["files"] if file["action"] == "by_hand"):
        yield ""
        yield f"Left {_shown(file['path'], result['repo'])} alone: {file['reason']}.", "yellow"
        if "lines" in file:  # not indented, so that they can be pasted
            yield from ("The lines to add by hand:", "", *file["lines"].splitlines())
    if result["notes"]:
        yield from ("", *result["notes"])


def _shown(path: str, root: str | None) -> str:
    return with_tilde(path.removeprefix(root + os.sep) if root else path)
