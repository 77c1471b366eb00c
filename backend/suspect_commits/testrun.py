"""Finds a project's test command and runs it, only ever on request."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from typing import Literal, NamedTuple

from suspect_commits.config import CONFIG_FILE, load_config
from suspect_commits.git.repo import outside_git
from suspect_commits.text import mask_secrets, one_line, without_escapes

DEFAULT_TIMEOUT = 600.0
KEPT_OUTPUT = 1 << 20
TAIL_LINES = 30
DETECTED = {
    "go.mod": "go test ./...",
    "package.json": "npm test",
    "Cargo.toml": "cargo test",
    "pyproject.toml": "pytest",
}
# This exits with 0 and looks like a pass: a placeholder in package.json.
_RAN_NOTHING = r"(?m)^> (?:\S+ )?test\b.*\n> (?:true|exit 0|echo [^&|;\n]*(?:(?:&&|;) *exit 0)?)$"

Status = Literal["passed", "failed", "timed_out", "no_tests", "unrunnable"]


class ProjectCommand(NamedTuple):
    text: str
    origin: str  # "option", the config file, or the file that it was detected from


class Outcome(NamedTuple):
    status: Status
    exit_code: int | None
    seconds: float
    output: str  # the end of it, raw: clean it before showing it


def project_command(root: str, override: str | None = None) -> ProjectCommand | None:
    if override:
        return ProjectCommand(override, "option")
    if configured := load_config(root).test:
        return ProjectCommand(configured, CONFIG_FILE)
    found = (name for name in DETECTED if os.path.isfile(os.path.join(root, name)))
    return next((ProjectCommand(DETECTED[name], name) for name in found), None)


def run_tests(root: str, command: str, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
    """Runs `command` in a shell, and judges it by its output as well as its exit status."""
    from suspect_commits.evidence.commands import judge_own_run

    started = time.monotonic()
    with tempfile.TemporaryFile() as capture:
        process = subprocess.Popen(
            command, shell=True, cwd=root, env=outside_git(), start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=capture, stderr=subprocess.STDOUT,
        )  # fmt: skip
        try:
            exit_code = process.wait(timeout)
        except subprocess.TimeoutExpired:
            exit_code = None
        finally:
            _stop(process)
        capture.seek(max(0, capture.seek(0, os.SEEK_END) - KEPT_OUTPUT))
        output = capture.read().decode("utf-8", "replace")
    seconds = time.monotonic() - started
    if exit_code is None:
        return Outcome("timed_out", None, seconds, output)
    status = judge_own_run(command, output, exit_code)
    if status == "passed" and re.search(_RAN_NOTHING, without_escapes(output)):
        status = "no_tests"
    return Outcome(status, exit_code, seconds, output)


def output_tail(output: str) -> list[str]:
    """The last lines of a run's output, safe to show."""
    # Masked as a whole first, since a private key spans lines.
    lines = mask_secrets(without_escapes(output[-50_000:])).splitlines()
    return [one_line(line) for line in lines if line.strip()][-TAIL_LINES:]


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Ends the shell and whatever it left running."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
