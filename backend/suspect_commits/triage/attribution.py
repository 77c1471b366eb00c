"""Names the sessions that wrote a commit: by its lines, else by who made it, else by its paths."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

from suspect_commits.git.history import Commit
from suspect_commits.index.queries import CommitRow, Family, Sessions
from suspect_commits.text import one_line
from suspect_commits.triage.content import File
from suspect_commits.triage.folders import Folders, is_within
from suspect_commits.triage.line_owners import Candidate, EditFinder, Ownership, own_lines
from suspect_commits.triage.path_matches import PathMatcher
from suspect_commits.triage.spent_lines import SpentLines

AUTHOR_SHARE = 0.15
LARGE_LINES, LARGE_SHARE = 20, 0.05
AWAY_LINES = 3  # distinctive lines that tie a folder which is gone, or is another clone, to this repository
EXPLAINED_SHARE = 0.5
CLOCK_SLACK = 1  # git's times are whole seconds


class Author(NamedTuple):
    family: Family
    match: Literal["lines", "commit", "path"]
    edits: list[Candidate]  # those that went into the commit, oldest first
    code_edits: list[Candidate]
    lines: int
    deletions: Sequence[Candidate] = ()  # its edits of the commit's files that only removed lines
    adds_code: bool = True  # it wrote a distinctive line of code that the commit adds, or the commit only removes


class Attribution(NamedTuple):
    authors: list[Author]  # largest share first
    makers: dict[Family, CommitRow]  # the families that ran its `git commit`
    is_explained: bool  # the authors wrote half of its distinctive code, or one of them made it


class Attributor:
    def __init__(self, sessions: Sessions, folders: Folders, commits: list[Commit], paths: PathMatcher) -> None:
        self.sessions, self.folders, self.paths = sessions, folders, paths
        start = min(commit.author_time for commit in commits) - CLOCK_SLACK
        end = max(max(commit.committer_time, commit.author_time) for commit in commits) + CLOCK_SLACK
        self.finder = EditFinder(sessions, folders, end)
        self._spent = SpentLines(commits)
        self._commit_rows: dict[str, list[CommitRow]] = {}
        for row in sessions.commits_between(start, end):
            for name in {row.sha[:7], row.subject} - {""}:
                self._commit_rows.setdefault(name, []).append(row)

    def attribute(self, commit: Commit, files: list[File]) -> Attribution:
        makers = {self.sessions.family(row.session): row for row in self._making(commit)}
        # An amend keeps the author time, so its edits come later than that.
        amended = max([commit.author_time + CLOCK_SLACK, *(row.at for row in makers.values())])
        owned = own_lines(
            files,
            self.finder,
            partial(self._spent.before, commit),
            amended,
            max(amended, commit.committer_time + CLOCK_SLACK),
        )
        shares = self._by_family(commit, owned, makers)
        authors = [
            self._author(family, "lines", share, files, commit, amended)
            for family, share in shares.items()
            if _is_enough(share, owned, files)
        ]
        if files and any(file.changes_code for file in files) and not any(author.code_edits for author in authors):
            authors = [author for author in authors if author.family not in makers]
            authors += self._makers(makers, shares, files, commit, amended)
        authors = authors or self._makers(makers, shares, files, commit, amended) or self._by_path(commit, files)
        for ownership in (ownership for author in authors for ownership in shares.get(author.family, ())):
            self._spent.spend(commit, ownership.edit.identity(), ownership.keys)
        for family, row in makers.items():
            self._spent.spend_files(commit, family, (name for file in files for name in file.names), row.at)
        is_explained = any(author.family in makers or author.match != "lines" for author in authors) or (
            bool(authors) and _code_share(authors, shares, files) >= EXPLAINED_SHARE
        )
        return Attribution(sorted(authors, key=lambda a: (-a.lines, min(a.family))), makers, is_explained)

    def _making(self, commit: Commit) -> Iterator[CommitRow]:
        """The logged commits that are this one, or that it was amended or rebased from."""
        for row in self._commit_rows.get(one_line(commit.subject), ()):
            if row.at - CLOCK_SLACK <= commit.author_time <= row.ended and not self._is_elsewhere(row.cwd):
                yield row
        yield from (row for row in self._commit_rows.get(commit.sha[:7], ()) if commit.sha.startswith(row.sha or "-"))

    def _is_elsewhere(self, cwd: str) -> bool:
        top = self.folders.checkout_of(self.folders.real(cwd))
        return bool(top) and self.folders.standing(top) == "foreign"

    def _by_family(
        self, commit: Commit, owned: list[Ownership], makers: dict[Family, CommitRow]
    ) -> dict[Family, list[Ownership]]:
        is_revert = commit.subject.startswith('Revert "')  # git wrote its lines, whoever typed them before
        by_folder: dict[tuple[Family, str], list[Ownership]] = {}
        for ownership in owned:
            edit = ownership.edit
            family = self.sessions.family(edit.row.session)
            is_old_work = is_revert or self._spent.was_committed(commit, family, edit.name, edit.row.at)
            if family in makers or not is_old_work:
                by_folder.setdefault((family, edit.root), []).append(ownership)
        shares: dict[Family, list[Ownership]] = {}
        for (family, root), share in by_folder.items():
            if root in self.folders.own or family in makers or sum(o.distinctive for o in share) >= AWAY_LINES:
                shares.setdefault(family, []).extend(share)
        return shares

    def _makers(
        self, makers: dict[Family, CommitRow], shares: dict[Family, list[Ownership]], files: list[File],
        commit: Commit, until: float,
    ) -> list[Author]:  # fmt: skip
        return [self._author(family, "commit", shares.get(family, []), files, commit, until) for family in makers]

    def _author(
        self, family: Family, match: Literal["lines", "commit"], share: list[Ownership], files: list[File],
        commit: Commit, until: float,
    ) -> Author:  # fmt: skip
        roots = {ownership.edit.root for ownership in share} or self.folders.own
        loose = [
            (file, edit)
            for file, edit in self.paths.loose_edits(commit, files, self.finder, until)
            if edit.row.session in family and edit.root in roots
        ]
        edits = {id(edit): edit for edit in [*(o.edit for o in share), *(edit for _, edit in loose)]}
        code_edits = [o.edit for o in share if o.is_code and o.edit.row.changes_code]
        code_edits += [edit for file, edit in loose if file.changes_code and edit.row.changes_code]
        if not code_edits:  # the line's last touch was to its comment, so an earlier edit wrote its code
            code_edits = [o.edit for o in share if o.is_code and o.file.changes_code]
        of_files = (edit for file in {o.file for o in share} for edit in self.finder.edits_of(file))
        deletions = [e for e in of_files if e.row.session in family and e.row.removed and not e.row.added]
        lines = sum(o.lines for o in share)
        adds_code = any(o.is_code and not o.keys.isdisjoint(o.file.added.distinctive - o.file.moved) for o in share)
        if code_edits and not any(_adds_code(file) for file in files):  # taking code away is all its work
            adds_code = True
        return Author(family, match, _in_order(edits.values()), _in_order(code_edits), lines, deletions, adds_code)

    def _by_path(self, commit: Commit, files: list[File]) -> list[Author]:
        found: dict[Family, list[tuple[File, Candidate]]] = {}
        for file, edit in self.paths.loose_edits(commit, files, self.finder, commit.author_time + CLOCK_SLACK):
            family = self.sessions.family(edit.row.session)
            if edit.root in self.folders.own and not self.paths.was_discarded(edit, self.sessions.timeline(family)):
                found.setdefault(family, []).append((file, edit))
        total = sum(file.size or 1 for file in files if not file.is_lock)
        return [
            Author(
                family,
                "path",
                _in_order(e for _, e in pairs),
                _in_order(e for f, e in pairs if f.changes_code),
                0,
            )
            for family, pairs in found.items()
            if sum(file.size or 1 for file in {file for file, _ in pairs}) >= EXPLAINED_SHARE * total
        ]


def _adds_code(file: File) -> bool:
    return file.changes_code and bool(file.added.distinctive - file.moved - file.added.comments)


def _in_order(edits: Iterable[Candidate]) -> list[Candidate]:
    return sorted(edits, key=lambda edit: edit.row.at)


def _is_enough(share: list[Ownership], owned: list[Ownership], files: list[File]) -> bool:
    """Whether the share is more than a sliver. Lock files count only in a commit that has nothing else."""
    counted = [file for file in files if not file.is_lock] or files
    total = sum(len((file.added.distinctive | file.removed.distinctive) - file.moved) for file in counted)
    total += sum(ownership.moved for ownership in owned)
    own = sum(ownership.distinctive for ownership in share if len(counted) == len(files) or not ownership.file.is_lock)
    if not total:
        total = sum(len(file.added.all | file.removed.all) for file in counted)
        own = sum(len(ownership.keys) for ownership in share)
    return own > 0 and (own >= AUTHOR_SHARE * total or (own >= LARGE_LINES and own >= LARGE_SHARE * total))


def _code_share(authors: list[Author], shares: dict[Family, list[Ownership]], files: list[File]) -> float:
    """Of the commit's distinctive code lines; of its prose when it has no code."""
    has_code = any(file.changes_code for file in files)
    keys: dict[File, set[int]] = {}
    for ownership in (ownership for author in authors for ownership in shares[author.family]):
        keys.setdefault(ownership.file, set()).update(ownership.keys)
    matched = {id(ownership.edit) for author in authors for ownership in shares[author.family]}
    opaque = {edit.name for author in authors for edit in author.edits if id(edit) not in matched}
    if not (opaque or any(author.adds_code for author in authors)) and any(map(_adds_code, files)):
        return 0.0  # they only took the old lines away, and someone else wrote what stands in their place
    own = total = 0
    for file in (file for file in files if (file.changes_code if has_code else not file.is_lock)):
        lines = (file.added.distinctive | file.removed.distinctive) - file.moved
        if has_code:
            lines -= file.added.comments | file.removed.comments
        total += len(lines)
        is_opaque = any(is_within(name, edited) for name in file.names for edited in opaque)
        own += len(lines) if is_opaque else len(lines & keys.get(file, set()))
    return own / total if total else float(not has_code or any(author.code_edits for author in authors))
