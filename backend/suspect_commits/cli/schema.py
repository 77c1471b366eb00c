"""`suspect schema`."""

import argparse
import difflib

from suspect_commits.cli.output import print_json, print_lines
from suspect_commits.contracts import SUFFIX, load_schema, schema_names
from suspect_commits.errors import UsageError
from suspect_commits.text import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name",
        nargs="?",
        metavar="NAME",
        help="such as config or suspect_commits.input; a tool's name alone is its output (default: list the names)",
    )


def run(args: argparse.Namespace) -> int:
    if args.name is None:
        print_lines(schema_names())
    else:
        print_json(load_schema(_full_name(args.name.removesuffix(SUFFIX))))
    return 0


def _full_name(name: str) -> str:
    names = schema_names()
    if found := next((full for full in (name, f"{name}.output") if full in names), None):
        return found
    close = "".join(f"did you mean {other}? " for other in difflib.get_close_matches(name, names, n=1))
    raise UsageError(f"There is no schema '{one_line(name, 60)}'; {close}`suspect schema` lists them.")
