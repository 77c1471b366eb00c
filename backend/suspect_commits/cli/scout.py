"""`suspect scout`. Each command's options are its tool's input schema, so the CLI and MCP cannot drift apart."""

import argparse
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from suspect_commits.cli import scout_text as text
from suspect_commits.cli.output import Line, add_json_option, print_json, print_lines
from suspect_commits.contracts import load_schema
from suspect_commits.errors import UsageError
from suspect_commits.text import one_line
from suspect_commits.tools import Result, Tool, scout

EXIT_STATUS = {"ACT": 0, "VERIFY": 10, "SKIP": 20}
PROFILE_BYTES = 100_000
# A list's option is given once for each entry, so it is named in the singular.
SINGULAR = {"labels": "label", "keywords": "keyword", "globs": "glob", "presets": "preset"}


class Command(NamedTuple):
    tool: Tool
    positionals: tuple[str, ...]
    render: Callable[[Result], Iterable[Line]]
    summary: str


COMMANDS = {
    "hunt": Command(scout.HUNT, ("scope",), text.hunt, "find issues to work on, and check the best"),
    "check": Command(scout.WORTH_CHECK, ("target",), text.check, "judge one issue: exit 0 ACT, 10 VERIFY, 20 SKIP"),
    "scan": Command(scout.ISSUE_SCAN, ("repository",), text.scan, "rank a repository's open issues"),
    "org-scan": Command(scout.ORG_SCAN, ("owner",), text.scan, "rank the open issues of an owner's repositories"),
    "linked-work": Command(scout.LINKED_WORK, ("target",), text.linked_work, "list the work tied to an issue"),
    "policy": Command(scout.CONTRIB_POLICY, ("repository",), text.policy, "read a repository's rules for contributors"),
    "related": Command(scout.RELATED_CLUSTER, ("target",), text.related, "group issues that may have one cause"),
    "release-gap": Command(scout.RELEASE_GAP, ("target",), text.release_gap, "see whether a fix is published"),
    "portfolio": Command(scout.PORTFOLIO, ("scope",), text.portfolio, "rank issues and pull requests by way to help"),
    "ledger record": Command(scout.LEDGER_RECORD, ("target", "verdict"), text.history, "store your own verdict"),
    "ledger lookup": Command(scout.LEDGER_LOOKUP, ("target",), text.history, "show one issue's history"),
    "ledger list": Command(scout.LEDGER_LIST, ("scope",), text.ledger, "list the latest decisions"),
    "outcome record": Command(scout.OUTCOME_RECORD, ("target", "event"), text.outcome, "store a step of the work"),
    "outcome reconcile": Command(scout.OUTCOME_RECONCILE, (), text.reconcile, "see what became of pull requests"),
    "doctor": Command(scout.SCOUT_DOCTOR, ("target",), text.doctor, "examine the token, the quota and the ledger"),
}
GROUPS = {"ledger": "record, look up and list decisions", "outcome": "record and reconcile what came of them"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    levels = {"": parser.add_subparsers(required=True, metavar="COMMAND")}
    for name, command in COMMANDS.items():
        group, _, word = name.rpartition(" ")
        if group not in levels:
            holder = levels[""].add_parser(group, help=GROUPS[group], description=GROUPS[group])
            levels[group] = holder.add_subparsers(required=True, metavar="COMMAND")
        child = levels[group].add_parser(word, help=command.summary, description=command.summary, allow_abbrev=False)
        _add_options(child, command)
        add_json_option(child)
        child.set_defaults(command=command)


def run(args: argparse.Namespace) -> int:
    command: Command = args.command
    fields = load_schema(f"{command.tool.name}.input")["properties"]
    arguments = {name: value for name in fields if (value := getattr(args, name)) is not None}
    if "profile" in arguments:
        arguments["profile"] = _profile_text(arguments["profile"])
    result = command.tool.call(arguments)
    if args.json:
        print_json(result)
    else:
        print_lines(command.render(result))
    return EXIT_STATUS[result["verdict"]] if command.tool is scout.WORTH_CHECK else 0


def _add_options(parser: argparse.ArgumentParser, command: Command) -> None:
    schema = load_schema(f"{command.tool.name}.input")
    for name, field in schema["properties"].items():
        required, repeated = name in schema["required"], field["type"] == "array"
        choices = field.get("items", field).get("enum")
        notes = [field["description"]]
        notes += [f"One of: {', '.join(choices)}."] if choices else []
        notes += ["Repeatable."] if repeated else ["Or a file that holds it."] if name == "profile" else []
        notes += [f"Default: {field['default']}."] if field.get("default") else []
        options: dict[str, Any] = {"help": " ".join(notes).replace("%", "%%")}
        flag = SINGULAR.get(name, name).replace("_", "-")
        if field["type"] == "boolean":
            parser.add_argument(f"--{flag}", dest=name, action="store_true", default=None, **options)
            continue
        numeric = field["type"] == "integer"
        options |= {"metavar": "N" if numeric else flag.upper(), "type": int if numeric else _spelled_as(choices)}
        if name in command.positionals:
            parser.add_argument(name, nargs=None if required else "?", **options)
        else:
            parser.add_argument(
                f"--{flag}", dest=name, required=required, action="append" if repeated else "store", **options
            )


def _spelled_as(choices: list[str] | None) -> Callable[[str], str]:
    """`skip` is SKIP, and `pr-opened` is pr_opened."""
    known = {choice.lower(): choice for choice in choices or ()}
    return lambda word: known.get(word.strip().lower().replace("-", "_"), word)


def _profile_text(given: str) -> str:
    """Only the command line reads a file: a remote MCP client must not name one."""
    if not os.path.isfile(given) and ("=" in given or "{" in given):
        return given
    try:
        if os.path.getsize(given) > PROFILE_BYTES:
            raise UsageError(f"{one_line(given)} is over {PROFILE_BYTES} bytes; a profile is a few lists of words.")
        return Path(given).read_text(encoding="utf-8-sig")
    except UnicodeError as error:
        raise UsageError(f"{one_line(given)} is not UTF-8; save it as that.") from error
    except OSError as error:
        cure = "name a file, or write languages=ts,go;topics=mcp"
        raise UsageError(f"The profile '{one_line(given)}' cannot be read ({error.strerror}); {cure}.") from error
