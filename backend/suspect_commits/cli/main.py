"""Picks the command, runs it, and turns every failure into one sentence and an exit status."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from suspect_commits.errors import UsageError, as_failure

# Each command is the module of that name in this package, with `add_arguments(parser)` and `run(args)`.
# Only the one that is called is imported.
COMMANDS = {
    "session": "show one session's edits, check runs, claims and commits",
    "scan": "bring the index of agent logs up to date",
    "verify": "run the project's tests, and store a pass as proof",
    "doctor": "show where logs were looked for, and what is wrong",
    "calibrate": "measure whether flags predicted later fixes and reverts",
    "install": "set up the skill, the MCP server and the hook",
    "uninstall": "undo an install",
    "schema": "print a JSON Schema",
    "review": "clean up a branch's commits",
    "scout": "judge whether a GitHub issue is worth starting",
    "demo": "run the report on a bundled recording",
    "mcp": "start the MCP server",
    "pre-push": "what the pre-push hook calls",
}
INTERRUPTED = 130


class Parser(argparse.ArgumentParser):
    def _get_formatter(self) -> argparse.HelpFormatter:
        """With a fixed width, since asking the terminal imports shutil for every option that is added."""
        return self.formatter_class(prog=self.prog, width=100)  # type: ignore[call-arg]

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}; see `{self.prog} --help`.")


def build_parser(command: str | None) -> Parser:
    """The parser of one command, or of the report when `command` is None."""
    if command:
        parser = Parser(f"suspect {command}", description=COMMANDS[command], allow_abbrev=False)
    else:
        parser = Parser(
            "suspect",
            description="Say which commits came from an agent session that never proved them.",
            epilog="commands:\n" + "\n".join(f"  {name:<11}{summary}" for name, summary in COMMANDS.items()),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
    module = import_module(f"suspect_commits.cli.{(command or 'report').replace('-', '_')}")
    module.add_arguments(parser)
    parser.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    command = words.pop(0) if words and words[0] in COMMANDS else None
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        args = build_parser(command).parse_args(words)
        status: int = args.run(args)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again at exit
        return 0
    except Exception as error:
        if os.environ.get("SUSPECT_DEBUG"):
            raise
        return _report_failure(error, as_json="--json" in words)


def start() -> NoReturn:
    """The console script. A run is short, so collecting garbage during it and after it is wasted time."""
    gc.set_threshold(200_000)
    status = main()
    gc.freeze()
    sys.exit(status)


def _report_failure(error: Exception, as_json: bool) -> int:
    failure = as_failure(error)
    if as_json:
        from suspect_commits.cli.output import print_json

        print_json(failure.as_json())
    print(f"suspect: {failure.sentence()}", file=sys.stderr)
    return failure.exit_status
