"""Lines of edits that a commit took, which its descendants therefore cannot take again. Its copies can."""

from collections.abc import Iterable

from suspect_commits.git.history import Commit
from suspect_commits.index.queries import Family

Identity = tuple[str, str]


class SpentLines:
    def __init__(self, commits: list[Commit]) -> None:
        """`commits` come newest first, and no parent before its child."""
        self._number = {commit.sha: number for number, commit in enumerate(commits)}
        self._parents = {commit.sha: commit.parents for commit in commits}
        self._taken: dict[Identity, list[tuple[str, set[int]]]] = {}
        self._committed: dict[tuple[Family, str], list[tuple[str, float]]] = {}

    def spend_files(self, commit: Commit, family: Family, names: Iterable[str], at: float) -> None:
        """A family that commits a file takes all its edits so far, also those that a later one overwrote."""
        for name in names:
            self._committed.setdefault((family, name), []).append((commit.sha, at))

    def was_committed(self, commit: Commit, family: Family, name: str, edited_at: float) -> bool:
        earlier = self._committed.get((family, name), ())
        return any(edited_at < at and self._descends(commit.sha, sha) for sha, at in earlier)

    def spend(self, commit: Commit, edit: Identity, keys: set[int]) -> None:
        self._taken.setdefault(edit, []).append((commit.sha, keys))

    def before(self, commit: Commit, edit: Identity) -> set[int]:
        return {key for sha, keys in self._taken.get(edit, ()) if self._descends(commit.sha, sha) for key in keys}

    def _descends(self, sha: str, ancestor: str) -> bool:
        limit, waiting, seen = self._number[ancestor], [sha], {sha}
        while waiting and ancestor not in seen:
            parents = [
                p for p in self._parents[waiting.pop()] if p not in seen and self._number.get(p, limit + 1) <= limit
            ]
            seen.update(parents)
            waiting += parents
        return ancestor in seen
