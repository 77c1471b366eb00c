"""Edits whose content cannot be compared, and which a commit may therefore hold by path alone."""

from collections.abc import Iterator
from functools import cached_property

from suspect_commits.evidence.facts import GitStep
from suspect_commits.git.history import Commit, file_times
from suspect_commits.git.repo import Repo
from suspect_commits.index.queries import Timeline
from suspect_commits.triage.content import File
from suspect_commits.triage.folders import is_within
from suspect_commits.triage.line_owners import Candidate, EditFinder


class PathMatcher:
    """Commits must be given to `record` oldest first, each after it has been attributed."""

    def __init__(self, repo: Repo, commits: list[Commit], window: float) -> None:
        self._repo, self._commits, self._window = repo, commits, window
        self._in_range: dict[str, list[int]] = {}

    def record(self, commit: Commit, files: list[File]) -> None:
        for name in (name for file in files for name in file.names):
            self._in_range.setdefault(name, []).append(commit.author_time)

    def loose_edits(
        self, commit: Commit, files: list[File], finder: EditFinder, until: float
    ) -> Iterator[tuple[File, Candidate]]:
        """Those within the window that no earlier commit took."""
        for file in files:
            for edit in reversed(finder.edits_of(file)):
                if edit.row.at < commit.author_time - self._window:
                    break
                is_uncomparable = edit.row.loose or not (file.size or file.change.path != file.change.old_path)
                if is_uncomparable and edit.row.at < until and not self._was_taken(edit, file, commit):
                    yield file, edit

    @staticmethod
    def was_discarded(edit: Candidate, timeline: Timeline) -> bool:
        later = (fact for fact in timeline.facts if fact.place.at > edit.row.at and isinstance(fact, GitStep))
        for step in later:
            if step.verb == "commit":
                break
            if step.verb == "discard" and is_within(edit.row.path, step.target):
                return True
        return False

    def _was_taken(self, edit: Candidate, file: File, commit: Commit) -> bool:
        def took(times: dict[str, list[int]]) -> bool:
            return any(
                int(edit.row.at) <= time <= commit.author_time for name in file.names for time in times.get(name, ())
            )

        return took(self._in_range) or took(self._before_range)

    @cached_property
    def _before_range(self) -> dict[str, list[int]]:
        shas = {commit.sha for commit in self._commits}
        boundary = {parent for commit in self._commits for parent in commit.parents} - shas
        oldest = min(commit.author_time for commit in self._commits)
        return file_times(self._repo, boundary, oldest - self._window)
