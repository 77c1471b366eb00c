"""`suspect verify`: runs the project's tests on HEAD, and stores a pass."""

import os
import re
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from suspect_commits.config import CONFIG_FILE, load_config
from suspect_commits.errors import SuspectError, UsageError
from suspect_commits.folders import records_path
from suspect_commits.git.history import Commit, list_commits
from suspect_commits.git.repo import Repo
from suspect_commits.git.worktree import uncommitted_paths
from suspect_commits.testrun import DEFAULT_TIMEOUT, DETECTED, ProjectCommand, output_tail, project_command, run_tests
from suspect_commits.text import mask_secrets, one_line
from suspect_commits.triage.own_run import Judgement, judge_run
from suspect_commits.triage.receipt_store import Receipt, store_receipt, withdraw_receipts

MAX_TIMEOUT = 86400
COMMAND_LIMIT = 4000
NAMED_PATHS = 3
_SHELL_SYNTAX = re.compile(r"[$`|;&<>()\n]")


class Plan(NamedTuple):
    repo: Repo
    head: Commit
    command: ProjectCommand
    timeout: float


def verify(repo: str, command: str | None = None, timeout_seconds: float = DEFAULT_TIMEOUT) -> dict[str, Any]:
    """The MCP tool. `command` chooses nothing: it puts the project's own command into the permission prompt."""
    plan = _plan(repo, None, timeout_seconds)
    if command is None:
        return _result(plan, "not_run", "Nothing ran. To run it, call verify again with this text as `command`.")
    if command.strip() not in (_shown(plan.command.text), plan.command.text.strip()):
        raise UsageError(
            "Nothing ran, since that is not the project's test command; "
            "call verify without `command`, and pass back the text that it returns."
        )
    return _run(plan)


def verify_now(repo: str, test_cmd: str | None, timeout: float, announce: Callable[[str], None]) -> dict[str, Any]:
    """The command line, where whoever calls may choose the command."""
    plan = _plan(repo, test_cmd, timeout)
    announce(_shown(plan.command.text))
    return _run(plan)


def _plan(folder: str, test_cmd: str | None, timeout: float) -> Plan:
    if not 0 < timeout <= MAX_TIMEOUT:
        raise UsageError(f"The timeout must be over 0 and at most {MAX_TIMEOUT} seconds; pass such a number.")
    if test_cmd is not None and not test_cmd.strip():
        raise UsageError("The test command is empty; give one, or leave out --test-cmd.")
    repo = Repo(folder)
    if not (head := repo.resolve("HEAD")):
        raise UsageError(f"{repo.root} has no commits on this branch yet; commit something first.")
    if paths := uncommitted_paths(repo):
        raise UsageError(
            f"The worktree differs from HEAD ({_named(paths)}), so a pass would prove no commit; "
            "commit, stash or ignore those changes."
        )
    if not (command := project_command(repo.root, test_cmd)):
        raise UsageError(
            f"No test command was found, as the root has none of {', '.join(DETECTED)}; "
            f"set `test` in {CONFIG_FILE}, or run `suspect verify --test-cmd COMMAND`."
        )
    if len(command.text) > COMMAND_LIMIT:
        raise UsageError(f"The test command is over {COMMAND_LIMIT} characters; move it into a script.")
    return Plan(repo, list_commits(repo, [head], "--max-count=1")[0], command, timeout)


def _run(plan: Plan) -> dict[str, Any]:
    root, started = plan.repo.root, time.time()
    config = load_config(root)
    outcome = run_tests(root, plan.command.text, plan.timeout)
    judgement = judge_run(root, plan.command.text, outcome, config)
    try:
        stored, consequence = _record(plan, judgement, started)
    except SuspectError as error:
        stored, consequence = False, f"The result could not be recorded: {error.sentence()}"
    return _result(plan, judgement.status, f"{judgement.sentence} {consequence}") | {
        "stored": stored,
        "exit_code": outcome.exit_code,
        "seconds": round(outcome.seconds, 2),
        "output_tail": output_tail(outcome.output),
    }


def _record(plan: Plan, judgement: Judgement, started: float) -> tuple[bool, str]:
    """Whether a pass was stored, and what follows from this run."""
    repo, head = plan.repo, plan.head
    if not judgement.counts:
        return False, "Nothing was stored."
    if repo.resolve("HEAD") != head.sha:
        return False, "HEAD moved meanwhile, so nothing was stored; run it again."
    if judgement.status == "failed":
        # The newest word on a tree counts. A failing run may well leave files behind.
        withdrew = os.path.exists(records_path()) and withdraw_receipts(repo, head.tree)
        return False, "The earlier pass on this code no longer counts." if withdrew else "Nothing was stored."
    if paths := uncommitted_paths(repo):
        return False, (
            f"The worktree changed meanwhile ({_named(paths)}), so nothing was stored; "
            "commit or ignore what the tests write, and run it again."
        )
    store_receipt(repo, Receipt(head.sha, head.tree, head.author_time, one_line(plan.command.text), started))
    return True, f"That is stored as proof of {head.sha[:8]} and its ancestors."


def _result(plan: Plan, status: str, message: str) -> dict[str, Any]:
    return {
        "schema_version": 1,
        "status": status,
        "stored": False,
        "message": message,
        "command": _shown(plan.command.text),
        "command_source": plan.command.origin,
        "head": plan.head.sha,
        "tree": plan.head.tree,
        "timeout_seconds": plan.timeout,
        "exit_code": None,
        "seconds": None,
        "output_tail": [],
    }


def _shown(command: str) -> str:
    """The whole command, for a person to approve. A mask must not hide code, as it would in `KEY=$(…)`."""
    text = "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in command.strip())
    masked = mask_secrets(text)
    return masked if _SHELL_SYNTAX.findall(masked) == _SHELL_SYNTAX.findall(text) else text


def _named(paths: list[str]) -> str:
    more = f" and {len(paths) - NAMED_PATHS} more" if len(paths) > NAMED_PATHS else ""
    return ", ".join(one_line(path, 80) for path in paths[:NAMED_PATHS]) + more
