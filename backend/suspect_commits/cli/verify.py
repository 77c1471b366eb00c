"""`suspect verify`."""

import argparse
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from suspect_commits.cli.output import Line, add_json_option, add_repo_option, print_json, print_lines
from suspect_commits.testrun import DEFAULT_TIMEOUT
from suspect_commits.tools import Result
from suspect_commits.triage.verify import verify_now


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_repo_option(parser)
    parser.add_argument(
        "--test-cmd", metavar="COMMAND", help="the command to run (default: `test` in .suspect.yaml, else detected)"
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=DEFAULT_TIMEOUT,
        metavar="SECONDS",
        help=f"stop the tests after this long (default: {DEFAULT_TIMEOUT:.0f})",
    )
    add_json_option(parser)
    parser.epilog = "It exits with 0 only when a pass was stored."


def run(args: argparse.Namespace) -> int:
    with _signals_as_interrupts():
        result = verify_now(args.repo, args.test_cmd, args.timeout, _announce)
    if args.json:
        from suspect_commits.contracts import check_output

        check_output("verify.output", result)
        print_json(result)
    else:
        print_lines(render(result))
    return 0 if result["stored"] else 1


def render(result: Result) -> Iterator[Line]:
    tail = result["output_tail"][-1:] if result["status"] == "passed" else result["output_tail"]
    yield from ((f"  {line}", "dim") for line in tail)
    ending = "was stopped" if result["exit_code"] is None else f"exited with {result['exit_code']}"
    yield f"`{result['command']}` {ending} after {result['seconds']:.1f} s."
    yield result["message"], "green" if result["stored"] else "red"


def _announce(command: str) -> None:
    print(f"Running: {command}", file=sys.stderr, flush=True)


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """The tests have a process group of their own, so they would outlive a suspect that was simply killed."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
