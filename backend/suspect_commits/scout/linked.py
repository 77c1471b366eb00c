"""Gathers the work that is already tied to an issue: pull requests, commits and comments."""

import time
from collections.abc import Sequence

from suspect_commits.scout import references
from suspect_commits.scout.github import SEARCH_OPERATORS, GitHub, together
from suspect_commits.scout.limits import Unavailable
from suspect_commits.scout.models import Event, Found, Issue
from suspect_commits.scout.pulls import LinkedPull
from suspect_commits.scout.report import Report
from suspect_commits.scout.targets import Target, owner_of, same_name
from suspect_commits.scout.words import distinctive, overlap, terms
from suspect_commits.text import counted
from suspect_commits.times import DAY

LOOKUPS = 3
SIMILAR, SIMILAR_WHEN_ANNOUNCED, SHARED_TERMS = 0.4, 0.32, 2


class LinkedWork:
    def __init__(self, github: GitHub, issue: Issue, report: Report, batch: Sequence[Issue] = ()) -> None:
        """The issues of `batch`, which a hunt is about to check, share one search."""
        self.issue, self.target, self.report = issue, issue.target, report
        self._github, self._batch = github, batch
        self.pulls: dict[str, LinkedPull] = {}
        self.events: list[Event] = []
        self.comments: list[Event] = []

    async def gather(self) -> None:
        """All that can show a pull request to close the issue."""
        await together(self._read_timeline(), self._search(), self._ask_for_closers())
        cited = self._cited(as_pull=True)
        if len(cited) > LOOKUPS:
            self.report.truncated(f"{counted(len(cited) - LOOKUPS, 'more pull request')} that comments name")
        await together(*map(self._look_up, cited[:LOOKUPS]))
        await self._confirm_closers()
        self.report.note("work in forks that has no pull request yet")

    async def widen(self) -> None:
        """The weaker signs: bare numbers in comments, and similar titles. These make do with what the cap leaves."""
        with self.report.attempt("the titles of open pull requests"):
            pulls, cut = await self._github.open_pulls(self.target.repository, frugal=True)
            listed = [LinkedPull.of(pull) for pull in pulls]
            cited = {target.key for target in self._cited(as_pull=False)}
            for pull in listed:
                if pull.refers_to(self.target):  # the search index lags behind a new pull request
                    self._add(pull, "open_list")
                elif pull.target.key in cited:
                    self._add(pull, "comment")
            self._compare_titles(listed)
            self.report.checked(f"the titles and descriptions of {counted(len(listed), 'open pull request')}")
            if cut:
                self.report.note(f"the titles of open pull requests beyond the {len(listed)} latest updated")
            await self._confirm_closers()
            known = {item.target.key for item in (await self._github.open_items(self.target.repository)).items}
            unknown = [target for target in self._cited(as_pull=False) if target.key not in known]
            affordable = min(LOOKUPS, self._github.budget.spare)
            await together(*map(self._look_up, unknown[:affordable]))
            if unknown[affordable:]:
                self.report.note(
                    f"whether {counted(len(unknown[affordable:]), 'number')} in comments name pull requests"
                )

    def is_near(self, pull: LinkedPull) -> bool:
        """A pull request in a stranger's repository, such as a fork's own, never lands here."""
        return owner_of(pull.target.repository) == owner_of(self.target.repository)

    def _add(self, pull: LinkedPull, source: str) -> None:
        """Keeps the best record: one read from the pull request itself, or else the later one."""
        known = self.pulls.get(pull.target.key, pull)
        best = max(known, pull, key=lambda one: (one.into_default is not None, one.updated_at))
        best.sources = known.sources | {source}
        self.pulls[pull.target.key] = best

    async def _read_timeline(self) -> None:
        with self.report.attempt("the issue's timeline"):
            self.events, cut = await self._github.timeline(self.target)
            self.report.checked(f"{counted(len(self.events), 'timeline event')}, with the comments and commits")
            if cut:
                self.report.truncated(f"the timeline after its first {len(self.events)} events")
            sources = [event.source.issue for event in self.events if event.source and event.source.issue]
            for source in sources:
                if source.pull_request:
                    self._add(LinkedPull.of(source), "timeline")
            if not sources:
                self.report.note("cross-references that GitHub hides from this caller: the timeline showed none")
            self.comments = [event for event in self.events if event.event == "commented"]
            if not cut and len(self.comments) < self.issue.comments:
                self.comments, cut = await self._github.comments(self.target)
                if cut:
                    self.report.truncated(f"the comments after the first {len(self.comments)}")

    async def _search(self) -> None:
        with self.report.attempt("the search for pull requests that name the issue"):
            found = await self._shared_search()
            found = found or await self._github.search(self.target.repository, *_query_for([self.issue]))
            for item in found.items:
                if item.pull_request and (pull := LinkedPull.of(item)).refers_to(self.target):
                    self._add(pull, "search")
            if found.incomplete_results:
                raise Unavailable("GitHub's search timed out, and its results are incomplete")
            self.report.checked("a search for pull requests that name the issue")
            if found.total_count > len(found.items):
                self.report.truncated(f"{found.total_count - len(found.items)} more search hits for the issue's number")

    async def _shared_search(self) -> Found | None:
        """None where this issue must be searched for alone."""
        batch = self._batch
        if len({one.target.repository for one in batch}) + len(batch) - 2 > SEARCH_OPERATORS:
            batch = [one for one in batch if one.target.repository == self.target.repository]
        if len(batch) < 2 or self.target not in (one.target for one in batch):
            return None
        try:
            found = await self._github.search_in(sorted({one.target.repository for one in batch}), *_query_for(batch))
        except Unavailable as error:
            if error.status == 422:
                return None
            raise
        return found if found.total_count <= len(found.items) else None

    async def _ask_for_closers(self) -> None:
        if not self._github.has_token:
            self.report.note("which pull requests were linked by hand: GitHub tells that only with a token")
            return
        with self.report.attempt("the pull requests that GitHub links to the issue"):
            closers = await self._github.closers(self.target)
            for node in filter(None, closers.nodes):
                self._add(LinkedPull.of_closer(node), "github_link")
            self.report.checked("the pull requests that GitHub links to the issue")
            if closers.page_info.has_next_page or None in closers.nodes:
                self.report.truncated("some of the pull requests that GitHub links to the issue")

    def _cited(self, as_pull: bool) -> list[Target]:
        """What comments name in this repository and is not yet known, the latest first."""
        home = self.target.repository
        cited = {
            target.key: target
            for comment in reversed(self.comments)
            for target, is_pull in references.cited(comment.body, home)
            if is_pull == as_pull and same_name(target.repository, home)
        }
        return [target for key, target in cited.items() if key != self.target.key and key not in self.pulls]

    async def _look_up(self, target: Target) -> None:
        try:
            if (item := await self._github.item(target)).pull_request:
                self._add(LinkedPull.of(item), "comment")
        except Unavailable as error:
            if error.status not in (404, 410):  # a number in a comment may name nothing
                self.report.fail(f"{target}, which a comment names", error)

    async def _confirm_closers(self) -> None:
        """A keyword works only against the default branch, and a search hit may have been closed since."""
        candidates = [
            pull
            for pull in self.pulls.values()
            if pull.state == "open" and pull.into_default is None and self.is_near(pull)
            if not pull.from_dependency_bot and pull.keyword(self.target) == "closes"
        ]
        candidates.sort(key=lambda pull: (not pull.draft, pull.updated_at), reverse=True)
        await together(*map(self._confirm, candidates[:LOOKUPS]))
        if candidates[LOOKUPS:]:
            self.report.truncated(f"the base branch of {counted(len(candidates[LOOKUPS:]), 'more pull request')}")

    async def _confirm(self, pull: LinkedPull) -> None:
        with self.report.attempt(f"the base branch of {pull.target}"):
            confirmed = LinkedPull.of(await self._github.pull(pull.target))
            confirmed.sources = pull.sources
            self.pulls[pull.target.key] = confirmed

    def _compare_titles(self, listed: list[LinkedPull]) -> None:
        announced = any(references.announces_pull(comment.body) for comment in self.comments)
        if not announced and any(self.is_near(pull) and not pull.from_dependency_bot for pull in self.pulls.values()):
            return
        for pull in listed:
            unlinked = pull.target.key not in self.pulls and not pull.from_dependency_bot
            if unlinked and titles_match(self.issue.title, pull.title, announced):
                self._add(pull, "title")


def _query_for(issues: Sequence[Issue]) -> tuple[str, list[str]]:
    # A small number is in countless old pull requests, but one that names an issue was updated after it.
    since = time.strftime("%Y-%m-%d", time.gmtime(min(issue.created_at.timestamp() for issue in issues) - DAY))
    return f"is:pull-request updated:>={since}", [str(issue.number) for issue in issues]


def titles_match(issue: str, pull: str, announced: bool = False) -> bool:
    enough = SIMILAR_WHEN_ANNOUNCED if announced else SIMILAR
    return len(distinctive(issue) & distinctive(pull)) >= SHARED_TERMS and overlap(terms(issue), terms(pull)) >= enough
