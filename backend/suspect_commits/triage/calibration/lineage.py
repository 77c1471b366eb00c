"""Which commits came after which, on every branch."""

from collections.abc import Iterator, Sequence

from suspect_commits.git.history import Commit, list_commits
from suspect_commits.git.repo import Repo
from suspect_commits.times import DAY

CLOCK_SKEW = 7 * DAY  # git stops at the first commit that is too old, though its parent may be dated later


class Lineage:
    """The commits since the oldest of `studied`, parents first. A set of them is an int with a bit for each."""

    def __init__(self, repo: Repo, studied: Sequence[Commit]) -> None:
        oldest = min(min(commit.author_time, commit.committer_time) for commit in studied) - CLOCK_SKEW
        tips = [sha for sha in (repo.resolve("HEAD"), *(commit.sha for commit in studied)) if sha]
        self.commits = list_commits(repo, tips, f"--max-age={max(oldest, 0)}", "--branches", "--remotes")[::-1]
        self.position = {commit.sha: number for number, commit in enumerate(self.commits)}
        self._parents = [[self.position[sha] for sha in c.parents if sha in self.position] for c in self.commits]
        self.ancestors: list[int] = []
        for parents in self._parents:
            self.ancestors.append(self.reachable_from(parents))

    def reachable_from(self, positions: Sequence[int]) -> int:
        reached = 0
        for position in positions:
            reached |= self.ancestors[position] | 1 << position
        return reached

    def brought_in_by(self, position: int) -> int:
        """The commit itself and, for a merge, the commits that it added to its first parent."""
        first = [self.position[sha] for sha in self.commits[position].parents[:1] if sha in self.position]
        return self.reachable_from([position]) & ~self.reachable_from(first)

    def followed_until(self) -> list[int]:
        """For each commit, the author time of its latest descendant that could have been a fix."""
        latest = [0] * len(self.commits)
        for position in reversed(range(len(self.commits))):
            own = self.commits[position].author_time if self._changes_something(position) else 0
            for parent in self._parents[position]:
                latest[parent] = max(latest[parent], latest[position], own)
        return latest

    def _changes_something(self, position: int) -> bool:
        commit = self.commits[position]
        return len(commit.parents) == 1 and all(self.commits[p].tree != commit.tree for p in self._parents[position])


def members(commits: int) -> Iterator[int]:
    while commits:
        position = commits.bit_length() - 1
        commits ^= 1 << position
        yield position
