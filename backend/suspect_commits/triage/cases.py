"""Builds the case that the rules judge, from an attribution and the timelines of its families."""

import math
import os
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from suspect_commits.config import Check
from suspect_commits.evidence.code import is_code_path
from suspect_commits.evidence.facts import PROOF_KINDS, Edit, Fact, GitStep, Run
from suspect_commits.git.history import Commit
from suspect_commits.git.repo import Repo
from suspect_commits.index.queries import Family, Sessions, Timeline
from suspect_commits.triage.attribution import CLOCK_SLACK, Attribution, Author
from suspect_commits.triage.folders import Folders, is_within
from suspect_commits.triage.later_commits import LaterCommits
from suspect_commits.triage.rules.case import Case
from suspect_commits.triage.rules.experiments import without_experiments
from suspect_commits.triage.rules.holding import Holding, with_borrowed_scripts_unseen
from suspect_commits.triage.rules.languages import language_of, with_other_languages_marked


class Attributed(NamedTuple):
    """What is kept of a commit once its lines have been matched."""

    commit: Commit
    attribution: Attribution
    lines_changed: int
    has_code: bool
    only_drops_tests: bool
    code_files: list[str]


class CaseBuilder:
    def __init__(
        self, repo: Repo, sessions: Sessions, folders: Folders, checks: tuple[Check, ...], commits: list[Attributed]
    ) -> None:
        self.repo, self.sessions, self.folders, self.checks = repo, sessions, folders, checks
        authors = [author for item in commits for author in item.attribution.authors]
        self.committed_edits = {edit.identity() for author in authors for edit in author.edits}
        self._later = LaterCommits((item.commit, item.attribution, item.has_code) for item in commits)
        self._newest = commits[-1].commit.sha if commits else ""
        roots = folders.own | {edit.root for author in authors for edit in author.edits}
        self.roots = {root for root in roots if root in folders.own or not self._is_subfolder(root, roots)}
        self._nearest: dict[str, str] = {}
        self._facts: tuple[Timeline | None, list[Fact]] = None, []  # neighbouring commits share their family

    def facts_of(self, family: Family) -> list[Fact]:
        timeline = self.sessions.timeline(family)
        if self._facts[0] is not timeline:
            self._facts = timeline, without_experiments(with_configured_checks(timeline.facts, self.checks))
        return self._facts[1]

    def build(self, item: Attributed, author: Author) -> Case:
        facts, logged = self.facts_of(author.family), self.sessions.timeline(author.family).facts
        row = item.attribution.makers.get(author.family)
        made = next((f for f in facts if row and f.place.key == row.key and isinstance(f, GitStep)), None)
        went_in = {edit.identity() for edit in author.edits}
        own_edits = [fact for fact in logged if isinstance(fact, Edit) and (fact.place.key, fact.path) in went_in]
        last = next(reversed(author.code_edits or author.edits), None)
        matched = next((edit for edit in own_edits if last and (edit.place.key, edit.path) == last.identity()), None)
        root = last.root if last else self._root_of_commit(made)
        if last and root not in self.roots:  # a package's folder, which was taken for a checkout
            root = self._nearest_root(root) or root
        checkout_of = self._checkout_finder(root)
        committed_at = _commit_time(item.commit, matched, made)
        start: Fact | None = matched
        if matched and author.code_edits:
            start = self._last_code_edit(facts, matched, author, item.code_files, root, committed_at)
        elif made and author.match == "commit":
            start = _last_write([f for f in facts if f.place.at < made.place.at and checkout_of(f)]) or matched
        start = start or logged[0]
        split = bisect_right(facts, start.place.at, key=lambda fact: fact.place.at)
        later = sorted([*facts[split:], *self._others(item, author, start, committed_at)], key=lambda f: f.place.at)
        held = Holding(root, checkout_of, committed_at, made.target if made else "").relevant(later)
        after = list(with_borrowed_scripts_unseen(held, self._own_checkout_around))
        after = with_other_languages_marked(after, [os.path.join(root, name) for name in item.code_files], self._uses)
        before = [fact for fact in facts[:split] if not isinstance(fact, Run) or checkout_of(fact)]
        # The search can walk the whole range, and only a later failure needs its answer.
        fails_later = any(isinstance(f, Run) and f.status == "failed" and f.place.at > committed_at for f in after)
        built_on_at = self._later.first_unseen(item.commit, author.family) if fails_later else math.inf
        return Case(
            start, made, committed_at, before, after, own_edits, self.committed_edits, item.only_drops_tests, root,
            built_on_at,
        )  # fmt: skip

    def _uses(self, language: str) -> bool:
        return language in self._languages

    @cached_property
    def _languages(self) -> set[str | None]:
        return set(map(language_of, self._tracked.split("\0")))

    @cached_property
    def _tracked(self) -> str:
        return "\0" + (self.repo.optional("ls-tree", "-r", "-z", "--name-only", self._newest) or "")

    def _is_subfolder(self, folder: str, roots: Iterable[str]) -> bool:
        """A package's folder can pass for a checkout that is gone, when it has a file like one at the root."""
        inside = (folder[len(root) + 1 :] for root in roots if root != folder and is_within(folder, root))
        return any(f"\0{name}/" in self._tracked for name in inside)

    def _last_code_edit(
        self, facts: list[Fact], matched: Edit, author: Author, names: list[str], root: str, until: float
    ) -> Edit:
        """An edit of the family's own earlier lines can be in no diff, yet it changed this code.

        After a pass only a deletion counts. Any other such edit was thrown away, or took an experiment back.
        """
        went_in, deletions = ({edit.identity() for edit in edits} for edits in (author.edits, author.deletions))
        files, last, has_passed = set(names), matched, False
        for fact in facts:
            is_later = fact.place.at > matched.place.at
            if fact.place.at >= until or (is_later and isinstance(fact, GitStep) and _ends_the_work(fact)):
                break
            if isinstance(fact, Run) and fact.kind in PROOF_KINDS:
                has_passed = is_later and fact.status == "passed"
            elif isinstance(fact, Edit) and fact.changes_code:
                identity = fact.place.key, fact.path
                if has_passed and identity not in deletions:
                    continue
                is_other_work = identity in self.committed_edits and identity not in went_in
                if not is_other_work and self.folders.real(fact.path).removeprefix(root + os.sep) in files:
                    last = fact
        return last

    def _others(self, item: Attributed, author: Author, start: Fact, committed_at: float) -> list[Fact]:
        """What the commit's other authors, and whoever made it, ran between this edit and the commit or its amend."""
        makers = item.attribution.makers
        families = {other.family for other in item.attribution.authors} | makers.keys()
        until = max([committed_at, *(row.at for row in makers.values())])
        return [
            fact
            for family in sorted(families - {author.family}, key=min)
            for fact in self.facts_of(family)
            if isinstance(fact, Run | GitStep) and start.place.at < fact.place.at < until
        ]

    def _root_of_commit(self, made: GitStep | None) -> str:
        cwd = self.folders.real(made.place.cwd) if made else ""
        return self._nearest_root(cwd) or cwd

    def _nearest_root(self, folder: str) -> str:
        """The innermost checkout, of any repository, present or known from the logs, that holds `folder`."""
        if folder not in self._nearest:
            parent = os.path.dirname(folder)
            if folder in self.roots or self.folders.checkout_of(folder) == folder or _is_worktree_folder(parent):
                self._nearest[folder] = folder
            else:
                self._nearest[folder] = "" if parent == folder else self._nearest_root(parent)
        return self._nearest[folder]

    def _own_checkout_around(self, path: str) -> str:
        nearest = self._nearest_root(self.folders.real(path))
        return nearest if nearest in self.roots or _is_worktree_folder(os.path.dirname(nearest)) else ""

    def _checkout_finder(self, root: str) -> Callable[[Fact], str | None]:
        real = self.folders.real

        def locate(folder: str) -> str | None:
            nearest = self._nearest_root(folder)
            if nearest == root or (is_within(folder, root) and len(nearest) < len(root)):
                return root
            is_gone = not self.folders.checkout_of(folder) and not os.path.exists(folder)
            return nearest if nearest in self.roots else (nearest or folder) if is_gone else None

        def checkout_of(fact: Fact) -> str | None:
            if isinstance(fact, Edit):
                path = real(fact.path)
                checkout = locate(os.path.dirname(path))
                is_settings = checkout and fact.changes_code and not is_code_path(path[len(checkout) + 1 :])
                return None if is_settings else checkout
            if not (cwd := _as_meant(fact.place.cwd, root)):
                return root
            cwd = real(cwd)
            if cwd != root and is_within(root, cwd) and cwd not in self.roots:  # from a parent folder
                paths = [real(path) for path in getattr(fact, "paths", ())]
                return root if not paths or any(is_within(path, root) for path in paths) else None
            if isinstance(fact, Run) and any(locate(real(path)) == root for path in fact.paths):
                return root
            return locate(cwd)

        return checkout_of


def with_configured_checks(facts: list[Fact], checks: tuple[Check, ...]) -> list[Fact]:
    """Applied on each query, so that a changed config reaches sessions whose logs are gone."""
    if not checks:
        return facts
    return [fact._replace(kind=_configured_kind(fact, checks)) if isinstance(fact, Run) else fact for fact in facts]


def _configured_kind(run: Run, checks: tuple[Check, ...]) -> str:
    commands = [text.removeprefix("./").replace(" ./", " ") for text in (run.words, run.command)]
    for check in checks:
        pattern = " ".join(word.removeprefix("./") for word in check.command.replace("[", "[[]").split())
        if any(
            fnmatchcase(f" {text} ", f"{start} {pattern} *") for text in commands for start in ("", " *sh", " python*")
        ):
            return check.kind
    return run.kind


def _ends_the_work(step: GitStep) -> bool:
    return step.verb in ("commit", "stash") and step.status != "failed"


def _as_meant(folder: str, root: str) -> str:
    """In a log from another machine, `cd ~/shop` was read with this user's home. Empty when `root` shows no other."""
    home = os.path.expanduser("~")
    if not is_within(folder, home) or is_within(root, home) or os.path.exists(folder):
        return folder
    theirs = re.match(r"/(?:Users|home)/[^/]+", root)
    return theirs[0] + folder[len(home) :] if theirs else ""


def _is_worktree_folder(folder: str) -> bool:
    return os.path.basename(folder) in ("worktrees", ".worktrees")


def _last_write(facts: list[Fact]) -> Fact | None:
    """The last step that could have written files."""
    for fact in reversed(facts):
        if isinstance(fact, Edit) or (isinstance(fact, Run) and fact.kind in ("", "lint")):
            return fact
        if isinstance(fact, GitStep) and fact.verb in ("write", "merge", "discard"):
            return fact
    return None


def _commit_time(commit: Commit, last_edit: Edit | None, made: GitStep | None) -> float:
    edited = last_edit.place.at if last_edit else 0
    if made and made.place.at >= edited:
        return made.place.at
    authored = commit.author_time + CLOCK_SLACK
    return authored if edited < authored else commit.committer_time + CLOCK_SLACK
