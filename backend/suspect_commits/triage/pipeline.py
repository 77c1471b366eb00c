"""From a list of commits to their verdicts, with an account of what was and was not checked."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from importlib import import_module
from typing import NamedTuple

from suspect_commits.config import load_config
from suspect_commits.git.diffs import Changes
from suspect_commits.git.history import Commit
from suspect_commits.git.repo import WORKTREES_QUERY, Repo
from suspect_commits.index.coverage import Coverage, coverage
from suspect_commits.index.database import Index, with_index
from suspect_commits.index.refresh import Budget, Progress, refresh
from suspect_commits.logs.agents import LogFile
from suspect_commits.times import DAY, HOUR
from suspect_commits.triage.context import Context
from suspect_commits.triage.scanning import Scanner
from suspect_commits.triage.verdicts import Verdict

DEFAULT_WINDOW_HOURS = 24.0
LOOK_BACK = 7 * DAY  # how long an edit is taken to wait for its commit, when time is too short to read every log
HEAD_BYTES = 4096


class Triaged(NamedTuple):
    verdicts: list[Verdict]  # in the order of the commits, without merges and ignored ones
    coverage: Coverage
    config_commits: list[str]
    db_path: str


def triage(
    repo: Repo,
    commits: list[Commit],
    window_hours: float = DEFAULT_WINDOW_HOURS,
    progress: Progress | None = None,
    budget: Budget | None = None,
) -> Triaged:
    """`commits` are a range, newest first, as `list_commits` gives them."""
    config = load_config(repo.root)
    window = window_hours * HOUR
    oldest = min((commit.author_time for commit in commits), default=0) - max(window, LOOK_BACK)

    def work(index: Index) -> Triaged:
        scanner = Scanner(repo, config)
        with ExitStack() as stack:
            diffs: list[Iterable[Changes]] = []

            def read_commits() -> None:
                diffs.append(scanner.changes(commits))
                stack.enter_context(repo.ahead(WORKTREES_QUERY))
                import_module("suspect_commits.triage.stages")  # while git, and any log reader, is at work

            refreshed = refresh(index, progress, budget, _urgency(repo, oldest), read_commits)
            covered = coverage(index, refreshed, lambda log: log.modified >= oldest)
            context = Context(repo, index, config, window, commits, budget, covered.checked, covered.not_checked)
            from suspect_commits.triage.stages import all_verdicts

            verdicts = all_verdicts(context, scanner, diffs[0])
        return Triaged(verdicts, covered, scanner.config_commits, index.path)

    return with_index(work)


def _urgency(repo: Repo, oldest: float) -> Callable[[LogFile], int]:
    """0 for a log too old to matter, 2 for one that starts in this repository, else 1."""

    def urgency(log: LogFile) -> int:
        if log.modified < oldest:
            return 0
        if any(re.sub(r"[^A-Za-z0-9]", "-", root) in log.path for root in repo.worktrees):
            return 2
        try:
            with open(log.path, "rb") as file:
                head = file.read(HEAD_BYTES)
        except OSError:
            return 1
        return 2 if any(os.fsencode(root) in head for root in repo.worktrees) else 1

    return urgency
