"""What the commands share: common options, calling a tool, and colour and progress on a terminal."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from suspect_commits.tools import Progress, Result, Tool

Line = str | tuple[str, str]  # text, or (text, a rich style such as "bold red")


def add_repo_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repo", default=".", metavar="PATH", help="the repository (default: this folder)")


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON that follows the published schema")


def run_tool(
    tool: Tool, arguments: Mapping[str, Any], as_json: bool, render: Callable[[Result], Iterable[Line]]
) -> Result:
    """Calls `tool` with the arguments that are not None, and prints its result."""
    given = {name: value for name, value in arguments.items() if value is not None}
    with progress_bar() as progress:
        result = tool.call(given, progress) if as_json else tool.run(given, progress)
    if as_json:
        print_json(result)
    else:
        print_lines(render(result))
    return result


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_lines(lines: Iterable[Line]) -> None:
    styled = [(line, "") if isinstance(line, str) else line for line in lines]
    if not (sys.stdout.isatty() and any(style for _, style in styled)):
        sys.stdout.write("".join(f"{text}\n" for text, _ in styled))
        return
    from rich.console import Console

    console = Console(highlight=False)
    for text, style in styled:
        console.out(text, style=style or None)


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """A bar on a terminal's stderr, drawn from the first report of progress and removed at the end."""
    if not sys.stderr.isatty():
        yield None
        return
    with ExitStack() as stack:
        bars: list[tuple[Any, Any]] = []

        def show(done: int, total: int) -> None:
            from rich import console, progress

            if not bars:
                bar = progress.Progress(console=console.Console(stderr=True), transient=True, auto_refresh=False)
                bars.append((stack.enter_context(bar), bar.add_task("Reading agent logs")))
            bar, task = bars[0]
            bar.update(task, completed=done, total=total, refresh=True)

        yield show
