"""From a list of commits to their verdicts, with an account of what was and was not checked."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from suspect_commits.config import load_config
from suspect_commits.git.history import Commit
from suspect_commits.git.repo import Repo
from suspect_commits.index.coverage import Coverage, coverage
from suspect_commits.index.database import Index, with_index
from suspect_commits.index.queries import Sessions
from suspect_commits.index.refresh import Budget, Progress, refresh
from suspect_commits.logs.agents import LogFile
from suspect_commits.times import DAY, HOUR
from suspect_commits.triage.agent_hints import with_agent_hints
from suspect_commits.triage.carried import with_carried_logs
from suspect_commits.triage.context import Context
from suspect_commits.triage.folds import with_folds
from suspect_commits.triage.judging import Judge
from suspect_commits.triage.receipts import with_receipts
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
        refreshed = refresh(index, progress, budget, _urgency(repo, oldest))
        covered = coverage(index, refreshed, lambda log: log.modified >= oldest)
        scanner = Scanner(repo, config)
        with index.snapshot():
            verdicts = Judge(repo, Sessions(index.db), config, window).verdicts(commits, scanner.changes(commits))
        covered.not_checked.extend(scanner.notes())
        context = Context(repo, index, config, window, commits, budget, covered.checked, covered.not_checked)
        for amend in (with_carried_logs, with_folds, with_receipts, with_agent_hints):
            verdicts = amend(context, verdicts)
        ordered = [verdicts[commit.sha] for commit in commits if commit.sha in verdicts]
        return Triaged(ordered, covered, scanner.config_commits, index.path)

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
