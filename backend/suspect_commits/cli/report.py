"""`suspect`, with no command: the report."""

import argparse
from collections.abc import Callable, Iterable, Iterator

from suspect_commits import __version__
from suspect_commits.cli.output import Line, add_json_option, add_repo_option, run_tool
from suspect_commits.errors import UsageError
from suspect_commits.text import one_line
from suspect_commits.tools import Result
from suspect_commits.tools.triage import SUSPECT_COMMITS
from suspect_commits.triage import prompt

STYLES = {
    "heading": "bold",
    "high": "red",
    "medium": "yellow",
    "low": "dim",
    "good": "green",
    "unknown": "cyan",
}
LISTED_UNKNOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_repo_option(parser)
    parser.add_argument("--branch", metavar="REF", help="the tip of the range (default: HEAD)")
    parser.add_argument("--base", metavar="REF", help="leave out what this has (default: upstream, else trunk)")
    parser.add_argument("--since", metavar="TIME", help="only commits since a date, a timestamp or an age like 3d")
    parser.add_argument(
        "--window-hours",
        type=float,
        metavar="N",
        help="how old an edit of unknown content may be (default: 24)",
    )
    add_json_option(parser)
    parser.add_argument("--format", choices=("text", "markdown"), help="markdown is for a pull request or a CI summary")
    parser.add_argument("--evidence", action="store_true", help="with markdown: add log excerpts, commands and paths")
    parser.add_argument("--quiet", action="store_true", help="print only what needs a look")
    parser.add_argument("--hook", action="store_true", help="print the pre-push script")
    parser.add_argument("--version", action="version", version=f"suspect {__version__}")


def run(args: argparse.Namespace) -> int:
    if args.hook:
        from suspect_commits.cli.hook_script import print_hook

        print_hook()
        return 0
    arguments = {name: getattr(args, name) for name in ("repo", "branch", "base", "since", "window_hours")}
    run_tool(SUSPECT_COMMITS, arguments, args.json, _renderer(args))
    return 0


def _renderer(args: argparse.Namespace) -> Callable[[Result], Iterable[Line]]:
    if args.format and args.json:
        raise UsageError("--json and --format each choose the output; pass only one of them.")
    if args.format != "markdown":
        if args.evidence:
            raise UsageError("--evidence only changes markdown; add --format markdown, or leave it out.")
        return render_quiet if args.quiet else render
    from suspect_commits.triage.markdown import markdown_lines

    return lambda report: [] if args.quiet and not prompt.quiet_lines(report) else markdown_lines(report, args.evidence)


def render(report: Result) -> Iterator[Line]:
    yield from _styled(prompt.prompt_lines(report, listed=len(report["suspect"])))
    if unknown := report["unknown"]:
        yield from ("", "Unknown:")
        for entry in unknown[:LISTED_UNKNOWN]:
            yield f"  ? {entry['sha'][:8]}  {one_line(entry['subject'], 72)}"
        if len(unknown) > LISTED_UNKNOWN:
            yield f"  … and {len(unknown) - LISTED_UNKNOWN} more; `suspect --json` lists them all."
    yield ""
    if report["checked"]:
        yield f"Checked: {'; '.join(report['checked'])}", "dim"
    for note in report["not_checked"]:
        yield f"Not checked: {note}", "dim"


def render_quiet(report: Result) -> Iterator[Line]:
    return _styled(prompt.quiet_lines(report))


def _styled(lines: Iterable[prompt.Line]) -> Iterator[Line]:
    return ((text, STYLES.get(role, "")) for text, role in lines)
