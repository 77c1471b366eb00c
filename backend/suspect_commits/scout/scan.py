"""Ranks the open issues of a repository, or of an owner's most promising repositories. It gives no verdicts."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from suspect_commits.errors import SuspectError
from suspect_commits.scout import ranking
from suspect_commits.scout.github import PAGE, GitHub, together
from suspect_commits.scout.limits import Unavailable
from suspect_commits.scout.linked import titles_match
from suspect_commits.scout.models import Issue, Repository, days_since
from suspect_commits.scout.profile import parse_profile
from suspect_commits.scout.pulls import LinkedPull
from suspect_commits.scout.references import closed_by, mentions
from suspect_commits.scout.report import Report, link
from suspect_commits.scout.runs import online
from suspect_commits.scout.targets import parse_owner, parse_repository
from suspect_commits.scout.words import has_word
from suspect_commits.text import counted
from suspect_commits.tools import Result

FEW_CANDIDATES = 5
OWNER_PAGES, AT_ONCE = 2, 2


@dataclass
class Wanted:
    """The options that scans, hunts and the portfolio share."""

    labels: Sequence[str] = ()
    keywords: Sequence[str] = ()
    max_age_days: int | None = None
    profile: str | Mapping[str, Any] | None = None
    pages: int = 1
    explain: bool = False
    max_repositories: int = 8
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.skills = parse_profile(self.profile)
        self.labels, self.keywords = _split(self.labels), _split(self.keywords)
        self.include, self.exclude = _split(self.include), _split(self.exclude)

    def admits(self, issue: Issue) -> bool:
        if self.max_age_days is not None and days_since(issue.created_at) > self.max_age_days:
            return False
        return not self.keywords or any(has_word(issue.text, keyword) for keyword in self.keywords)

    def requests(self, scope: str) -> int:
        """At most: finding the repositories, and for each its issues and two lists of what is open."""
        each = self.pages + 2
        return 2 + each if "/" in scope else 2 + OWNER_PAGES + each * self.max_repositories


def issue_scan(
    repository: str, limit: int = 25, fresh: bool = False, max_requests: int | None = None, **options: Any
) -> Result:
    name, wanted = parse_repository(repository), Wanted(**options)

    async def work(github: GitHub) -> Result:
        scan = await Scan(github, wanted, Report()).of(name)
        return {"repository": scan.scope, **scan.as_json(limit)}

    return online(work, max_requests or wanted.requests(name), fresh=fresh)


def org_scan(
    owner: str, limit: int = 25, fresh: bool = False, max_requests: int | None = None, **options: Any
) -> Result:
    name, wanted = parse_owner(owner), Wanted(**options)

    async def work(github: GitHub) -> Result:
        scan = await Scan(github, wanted, Report()).of(name)
        repositories = [
            {
                "repository": one.full_name,
                "url": link(one.html_url),
                "score": ranking.rank_repository(one, wanted.skills),
                "scanned": one.full_name in scan.repositories,
            }
            for one in scan.chosen
        ]
        return {"owner": name, "repositories": repositories, **scan.as_json(limit)}

    return online(work, max_requests or wanted.requests(name), fresh=fresh)


class Scan:
    def __init__(self, github: GitHub, wanted: Wanted, report: Report) -> None:
        self._github, self._wanted, self.report = github, wanted, report
        self.scope = ""
        self.chosen: list[Repository] = []
        self.repositories: dict[str, Repository] = {}  # those that could be scanned
        self.rows: list[Result] = []
        self.found: dict[str, tuple[Repository, Issue]] = {}

    async def of(self, scope: str) -> "Scan":
        if "/" in scope:
            self.chosen = [await self._github.repository(scope)]
            self.scope = self.chosen[0].full_name
            await self._scan(self.chosen[0])
        else:
            self.scope, self.chosen = scope, await self._choose(scope)
            slots = asyncio.Semaphore(AT_ONCE)

            async def in_turn(repository: Repository) -> None:
                async with slots:
                    with self.report.attempt(f"the issues of {repository.full_name}"):
                        await self._scan(repository)

            await together(*map(in_turn, self.chosen))
        self.rows = ranking.best_first(self.rows)
        return self

    def suggestions(self) -> list[str]:
        if not self._wanted.labels:
            return []
        if self.rows and all(row["assigned"] for row in self.rows):
            return ["Every issue with that label is assigned; scan again without the label."]
        if len(self.rows) < FEW_CANDIDATES:
            return [f"That label yields {counted(len(self.rows), 'candidate')}; scan again without it."]
        return []

    def as_json(self, limit: int) -> Result:
        self.report.note("whether any of these is worth starting: a scan only ranks, so check before working")
        if self.rows[limit:]:
            self.report.note(f"{counted(len(self.rows) - limit, 'lower-ranked issue')}: not listed; raise --limit")
        return {
            "formula_version": ranking.FORMULA_VERSION,
            "total": len(self.rows),
            "issues": self.rows[:limit],
            "suggestions": self.suggestions(),
            **self.report.fields(),
        }

    async def _scan(self, repository: Repository) -> None:
        name, wanted = repository.full_name, self._wanted
        listing, pulls = await together(
            self._github.open_items(name, ",".join(wanted.labels) or None, wanted.pages), self._human_pulls(name)
        )
        self.repositories[name] = repository
        issues: dict[int, Issue] = {item.number: item for item in listing.items if not item.pull_request}
        self.report.checked(f"{counted(len(issues), 'open issue')} of {name}")
        self.report.show(
            "repository", f"{name} is {'archived' if repository.archived else 'open'}.", repository.html_url
        )
        if listing.cut:
            self.report.note(f"open issues of {name} beyond the {len(issues)} latest updated; raise --pages")
        named = {key for pull in pulls for text in (pull.title, pull.body) for key in mentions(text, name)}
        for issue in filter(wanted.admits, issues.values()):
            taken = issue.target.key in named or any(titles_match(issue.title, pull.title) for pull in pulls)
            self.rows.append(ranking.rank_issue(issue, repository, taken, wanted.skills, wanted.explain))
            self.found[str(issue.target)] = repository, issue

    async def _human_pulls(self, name: str) -> list[LinkedPull]:
        with self.report.attempt(f"which issues of {name} have an open pull request"):
            items, cut = await self._github.open_pulls(name)
            self.report.checked(f"{counted(len(items), 'open pull request')} of {name}")
            if cut:
                self.report.note(f"open pull requests of {name} beyond the {len(items)} latest updated")
            return [
                pull
                for pull in map(LinkedPull.of, items)
                if not pull.from_dependency_bot and (not pull.draft or closed_by(pull.body, name))
            ]
        return []

    async def _choose(self, owner: str) -> list[Repository]:
        listed, wanted = await self._list(owner), self._wanted
        reasons = {repository.full_name: self._why_not(repository) for repository in listed}
        kept = [repository for repository in listed if not reasons[repository.full_name]]
        kept.sort(key=lambda one: (-ranking.rank_repository(one, wanted.skills), one.full_name))
        self.report.checked(f"{counted(len(listed), 'public repository', 'public repositories')} of {owner}")
        for reason, count in Counter(filter(None, reasons.values())).items():
            self.report.note(f"{counted(count, 'repository', 'repositories')}: {reason}")
        if rest := kept[wanted.max_repositories :]:
            self.report.note(
                f"{counted(len(rest), 'repository', 'repositories')}: ranked too low for --max-repositories"
            )
        return kept[: wanted.max_repositories]

    async def _list(self, owner: str) -> list[Repository]:
        for path, kind in (("orgs", "public"), ("users", "owner")):
            url = self._github.url(f"{path}/{owner}/repos", type=kind, sort="pushed", per_page=PAGE)
            try:
                listed, cut = await self._github.pages(url, list[Repository], OWNER_PAGES)
            except Unavailable as error:
                if error.status == 404:
                    continue
                raise
            if cut:
                self.report.note(f"repositories of {owner} beyond the {len(listed)} latest pushed to")
            return list({repository.full_name: repository for repository in listed}.values())
        raise SuspectError(f"GitHub shows no user or organisation {owner}; check the name.")

    def _why_not(self, repository: Repository) -> str | None:
        def among(patterns: Sequence[str]) -> bool:
            names = (repository.full_name.lower(), repository.full_name.lower().partition("/")[2])
            return any(fnmatchcase(name, pattern.lower()) for name in names for pattern in patterns)

        reasons = {
            "excluded": among(self._wanted.exclude) or (self._wanted.include and not among(self._wanted.include)),
            "a fork": repository.fork,
            "archived": repository.archived,
            f"idle for over {ranking.IDLE_DAYS} days": ranking.idle_days(repository) > ranking.IDLE_DAYS,
            "no open issues": not repository.has_issues or not repository.open_issues_count,
        }
        return next((reason for reason, holds in reasons.items() if holds), None)


def _split(values: Sequence[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]
