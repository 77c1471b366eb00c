"""Finds when a commit was built on by work that a family's logs do not show."""

import math
from collections.abc import Iterable

from suspect_commits.git.history import Commit
from suspect_commits.index.queries import Family
from suspect_commits.triage.attribution import Attribution


class LaterCommits:
    def __init__(self, commits: Iterable[tuple[Commit, Attribution, bool]]) -> None:
        """Each commit comes with its attribution, and with whether it changes code."""
        self._children: dict[str, list[tuple[Commit, Attribution, bool]]] = {}
        for entry in commits:
            for parent in entry[0].parents:
                self._children.setdefault(parent, []).append(entry)

    def first_unseen(self, commit: Commit, family: Family) -> float:
        """When the first descendant with code was made without `family`; infinite if there is none."""
        first, pending = math.inf, [commit.sha]
        while pending:  # merges are not scanned, so no commit is reached twice
            for child, attribution, has_code in self._children.get(pending.pop(), ()):
                is_seen = family in (*attribution.makers, *(author.family for author in attribution.authors))
                if has_code and not is_seen and child.author_time > commit.author_time:
                    first = min(first, child.author_time)
                else:
                    pending.append(child.sha)
        return first
