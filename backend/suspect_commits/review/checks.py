"""The checks of a validation, one function each."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from suspect_commits.config import CONFIG_FILE, Config
from suspect_commits.errors import UsageError
from suspect_commits.git.checkout import changed_files, untracked_files
from suspect_commits.git.history import Commit
from suspect_commits.git.hunks import read_hunks
from suspect_commits.git.repo import Repo
from suspect_commits.review.messages import AUTOSQUASH, Message, is_ai_coauthor
from suspect_commits.review.styles import style_problems
from suspect_commits.testrun import DEFAULT_TIMEOUT, output_tail, project_command, run_tests
from suspect_commits.text import counted, one_line

Check = dict[str, Any]
Messages = Mapping[str, Message]
LISTED = 50
_TEST_RESULTS = {
    "passed": ("passed", "passed"),
    "failed": ("failed", "failed"),
    "timed_out": ("failed", "timed out; give it longer with --timeout"),
    "unrunnable": ("failed", "could not be run; name another command with --test-cmd"),
    "no_tests": ("skipped", "found no tests"),
}


class TestRun(NamedTuple):
    status: str
    command: str | None
    check: Check


def run_project_tests(root: str, override: str | None, timeout: float = DEFAULT_TIMEOUT) -> TestRun:
    if not timeout > 0:
        raise UsageError("The timeout must be over 0 seconds; pass such a number.")
    if not (command := project_command(root, override)):
        summary = f"no test command was found; set `test` in {CONFIG_FILE}, or pass --test-cmd"
        return TestRun("no_command", None, check("tests", "skipped", summary))
    outcome, shown = run_tests(root, command.text, timeout), one_line(command.text)
    status, words = _TEST_RESULTS[outcome.status]
    tail = output_tail(outcome.output) if status == "failed" else []
    return TestRun(outcome.status, shown, check("tests", status, f"`{shown}` {words}", tail))


def check(name: str, status: str, summary: str, details: Sequence[str] = ()) -> Check:
    more = [f"and {len(details) - LISTED} more"] if len(details) > LISTED else []
    return {"name": name, "status": status, "summary": summary, "details": [*map(one_line, details[:LISTED]), *more]}


def clean_worktree(repo: Repo) -> Check:
    if changed := changed_files(repo):
        return check("clean_worktree", "failed", f"{counted(len(changed), 'file')} changed; commit or stash", changed)
    return _tally("clean_worktree", "warning", "untracked path", untracked_files(repo))


def ai_coauthors(messages: Messages, config: Config) -> Check:
    if config.review.get("ai_coauthors") == []:
        return check("ai_coauthors", "skipped", f"turned off in {CONFIG_FILE}")
    found = (_label(sha, message) for sha, message in messages.items() if credits_ai(message, config))
    return _tally("ai_coauthors", "failed", "commit with an AI co-author", found, "commits with an AI co-author")


def credits_ai(message: Message, config: Config) -> bool:
    return any(is_ai_coauthor(line, config) for line in message.text().split("\n"))


def conflict_markers(repo: Repo, commits: Sequence[Commit], base: str) -> Check:
    """In each commit, since a later one can hide them. What a merge brought in shows in the whole range's diff."""
    requests = [commit.sha for commit in reversed(commits) if len(commit.parents) < 2]
    requests += [f"{commits[0].sha} {base}"] if len(requests) < len(commits) else []
    places, read = [], 0
    # --text, since lock files, where conflicts are common, are often marked `-diff`.
    for sha, files in read_hunks(repo, requests, "--text", "-G^(<<<<<<< |>>>>>>>)"):
        read += 1
        places += [
            f"{sha[:8]} {file.path}:{number}"
            for file in files
            for hunk in file.hunks
            for number, line in enumerate(hunk.added, hunk.new_start)
            if line.startswith((b"<<<<<<< ", b">>>>>>>"))
        ]
    if read < len(requests):
        return check("conflict_markers", "failed", "some content is not in this clone; fetch it", places)
    return _tally("conflict_markers", "failed", "conflict marker", dict.fromkeys(places))


def autosquash_subjects(messages: Messages) -> Check:
    found = (_label(sha, message) for sha, message in messages.items() if AUTOSQUASH.match(message.subject))
    return _tally("autosquash_subjects", "failed", "commit still to fold", found, "commits still to fold")


def style(messages: Messages, name: str) -> Check:
    found = (f"{sha[:8]} {problem}" for sha, message in messages.items() for problem in style_problems(message, name))
    return _tally("style", "warning", f"departure from the {name} style", found, f"departures from the {name} style")


def tracker_ids(messages: Messages, config: Config) -> Check:
    """Only by the project's own patterns: a general one would take UTF-8 and dry-run for ids."""
    if not (patterns := list(_tracker_patterns(config))):
        return check("tracker_ids", "skipped", f"no review.tracker_patterns in {CONFIG_FILE}")
    found = (
        f"{sha[:8]} {match[0]}"
        for sha, message in messages.items()
        for pattern in patterns
        for match in pattern.finditer(message.text())
        if match[0]
    )
    return _tally("tracker_ids", "warning", "tracker id", dict.fromkeys(found))


def _tracker_patterns(config: Config) -> Iterator[re.Pattern[str]]:
    for pattern in config.review.get("tracker_patterns", ()):
        try:
            yield re.compile(pattern)
        except re.error as error:
            raise UsageError(
                f"The tracker pattern '{one_line(pattern, 60)}' is invalid ({error}); correct it in {CONFIG_FILE}."
            ) from error


def _tally(name: str, status: str, noun: str, found: Iterable[str], plural: str = "") -> Check:
    details = list(found)
    return check(name, status if details else "passed", counted(len(details), noun, plural), details)


def _label(sha: str, message: Message) -> str:
    return f"{sha[:8]} {message.subject}"
