"""What the steps that amend the verdicts of local logs have to work with."""

from typing import NamedTuple

from suspect_commits.config import Config
from suspect_commits.git.history import Commit
from suspect_commits.git.repo import Repo
from suspect_commits.index.database import Index
from suspect_commits.index.refresh import Budget


class Context(NamedTuple):
    repo: Repo
    store: Index
    config: Config
    window: float  # seconds
    commits: list[Commit]  # the whole range, newest first, with merges
    budget: Budget | None  # set in the hook
    checked: list[str]  # the report's lists, to append to
    not_checked: list[str]
