"""`suspect review`."""

import argparse
import json
import os
from typing import Any

from suspect_commits.cli import review_text
from suspect_commits.cli.output import add_json_option, add_repo_option, print_json, run_tool
from suspect_commits.errors import UsageError
from suspect_commits.tools import review as tools

# The digest binds an agent to what it showed. A person who types the command has given the approval.
APPLY = tools.APPLY._replace(function="review.apply:apply_plan")
DEFAULT_TIMEOUT = 600.0
_OPTIONS: dict[str, dict[str, Any]] = {
    "--base": {"metavar": "REF", "help": "where the range starts"},
    "--style": {"choices": ("classic", "conventional"), "help": "the message style"},
    "--plan": {"metavar": "FILE", "help": "write the plan to this new file"},
    "--accept": {"metavar": "IDS", "help": "build the plan from these findings and clusters, such as f1,c2, or none"},
    "--graph-indexed-at": {"metavar": "TIME", "help": "say whether a code graph indexed then, or never, is stale"},
    "--full": {"action": "store_true", "help": "show whole messages"},
    "--dry-run": {"action": "store_true", "help": "show the result and its digest; change nothing"},
    "--digest": {"help": "refuse unless the plan and the branch are as in that dry run"},
    "--allow-published": {"action": "store_true", "help": "also rewrite pushed or tagged commits, or those of others"},
    "--update-branches": {"action": "store_true", "help": "also move branches that point at a rewritten commit"},
    "--resume": {"action": "store_true", "help": "check a rebase by hand against the plan, and restore its messages"},
    "--unattended": {"action": "store_true", "help": "apply PLAN or the autosquash markers, validate, and print JSON"},
    "--result": {"metavar": "FILE", "help": "with --unattended, also write the JSON here"},
    "--test-cmd": {"metavar": "COMMAND", "help": "the command that runs the tests"},
    "--timeout": {"type": float, "metavar": "SECONDS", "help": "how long the tests may take (default: 600)"},
    "--merge": {"choices": ("ff", "rebase", "commit"), "help": "merge into trunk; says what to do if it has moved"},
    "--tag": {"metavar": "NAME", "help": "tag the result"},
    "--delete-branch": {"action": "store_true", "help": "delete the branch once it is merged"},
    "--remove-worktree": {"action": "store_true", "help": "agree to remove its worktree, with ignored files"},
}
STEPS = {
    "analyze": (
        "find what to fold, split or collapse, and draft a plan",
        "--base --style --plan --accept --graph-indexed-at --full",
    ),
    "apply": (
        "rewrite the branch by a plan, with a backup",
        "--dry-run --digest --allow-published --update-branches --resume --full --unattended --base --result "
        "--test-cmd --timeout",
    ),
    "reset": ("turn the commits back into changes, and propose groups", "--base --allow-published"),
    "undo": ("restore the branch from its last backup", ""),
    "validate": ("run the tests and check the commits", "--base --style --test-cmd --timeout --plan"),
    "finish": (
        "validate, then merge, tag or delete the branch",
        "--base --merge --tag --delete-branch --remove-worktree --allow-published --style --test-cmd --timeout",
    ),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_subparsers(dest="step", required=True, metavar="STEP")
    for name, (summary, options) in STEPS.items():
        step = steps.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name == "apply":
            step.add_argument("plan", nargs="?", metavar="PLAN", help="the plan's YAML file")
        for option in options.split():
            step.add_argument(option, **_OPTIONS[option])
        add_repo_option(step)
        add_json_option(step)


def run(args: argparse.Namespace) -> int:
    steps = {
        "analyze": _analyze,
        "apply": _apply,
        "reset": _reset,
        "undo": _undo,
        "validate": _validate,
        "finish": _finish,
    }
    return steps[args.step](args)


def _analyze(args: argparse.Namespace) -> int:
    arguments = _given(args, "base style graph_indexed_at")
    if args.accept is not None:
        arguments["accept"] = [name for name in args.accept.lower().replace(",", " ").split() if name != "none"]
    _require_new(args.plan)
    result = run_tool(
        tools.ANALYZE, arguments, args.json, lambda found: review_text.analysis(found, args.full, args.plan)
    )
    _write_plan(args.plan, result["plan"], {commit["sha"]: commit["subject"] for commit in result["commits"]})
    return 0


def _apply(args: argparse.Namespace) -> int:
    if args.unattended:
        return _apply_unattended(args)
    _refuse_options(args, "base result test_cmd timeout", "goes only with --unattended")
    if not args.plan:
        raise UsageError("A plan is needed; write one with `suspect review analyze --plan FILE`.")
    arguments = _given(args, "dry_run digest allow_published update_branches resume") | {"plan": _read_plan(args.plan)}
    run_tool(APPLY, arguments, args.json, lambda result: review_text.preview(result, args.full))
    return 0


def _apply_unattended(args: argparse.Namespace) -> int:
    from suspect_commits.contracts import check_output
    from suspect_commits.review.unattended import apply_unattended, unfinished_result

    def read_plan() -> Any:
        _refuse_options(args, "dry_run digest update_branches resume", "does not go with --unattended")
        return args.plan and _read_plan(args.plan)

    if args.result and args.plan and os.path.realpath(args.result) == os.path.realpath(args.plan):
        raise UsageError("--result would overwrite the plan; name another file.")
    if args.result:  # finds an unwritable file before the branch moves, and is what a killed run leaves
        _save(args.result, json.dumps(unfinished_result(), indent=2) + "\n")
    timeout = DEFAULT_TIMEOUT if args.timeout is None else args.timeout
    result = apply_unattended(args.repo, args.base, read_plan, args.test_cmd, timeout, args.allow_published)
    check_output("review_unattended.output", result)
    if args.result:
        _save(args.result, json.dumps(result, indent=2) + "\n")
    print_json(result)
    return int(result["outcome"] == "failed")


def _reset(args: argparse.Namespace) -> int:
    run_tool(tools.RESET, _given(args, "base allow_published"), args.json, review_text.groups)
    return 0


def _undo(args: argparse.Namespace) -> int:
    run_tool(tools.UNDO, _given(args, ""), args.json, review_text.undone)
    return 0


def _validate(args: argparse.Namespace) -> int:
    _require_new(args.plan)
    result = run_tool(tools.VALIDATE, _given(args, "base style test_cmd timeout"), args.json, review_text.validation)
    _write_plan(args.plan, result["fix_plan"], {})
    return int(not result["passed"])


def _finish(args: argparse.Namespace) -> int:
    arguments = _given(args, "base merge tag delete_branch remove_worktree allow_published style test_cmd timeout")
    return int(run_tool(tools.FINISH, arguments, args.json, review_text.finished)["outcome"] != "finished")


def _given(args: argparse.Namespace, names: str) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("repo", *names.split())}


def _refuse_options(args: argparse.Namespace, names: str, why: str) -> None:
    for name in names.split():
        if getattr(args, name):
            raise UsageError(f"--{name.replace('_', '-')} {why}; see `suspect review apply --help`.")


def _read_plan(path: str) -> Any:
    from suspect_commits.review.plan_file import read_plan

    return read_plan(path)


def _require_new(path: str | None) -> None:
    if path and os.path.lexists(path):
        raise UsageError(f"{path} exists and may hold your edits; delete it, or name another file.")
    if path and not os.path.isdir(os.path.dirname(path) or "."):
        raise UsageError(f"The folder of {path} does not exist; create it, or name another file.")


def _write_plan(path: str | None, plan: dict[str, Any] | None, subjects: dict[str, str]) -> None:
    if path and plan:
        from suspect_commits.review.plan_file import plan_text

        _save(path, plan_text(plan, subjects))


def _save(path: str, text: str) -> None:
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)
