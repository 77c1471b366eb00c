"""Ranks a hunt's issues and the open pull requests by the way in which one could help."""

from itertools import chain, zip_longest
from typing import Any

from suspect_commits.errors import SuspectError
from suspect_commits.scout import modes, outcomes, ranking
from suspect_commits.scout.github import GitHub, together
from suspect_commits.scout.hunt import Started
from suspect_commits.scout.ledger import open_ledger
from suspect_commits.scout.models import MAINTAINERS, Repository, days_since
from suspect_commits.scout.modes import Health
from suspect_commits.scout.profile import Profile
from suspect_commits.scout.pulls import LinkedPull
from suspect_commits.scout.references import closed_by
from suspect_commits.scout.report import Report, link
from suspect_commits.scout.runs import online
from suspect_commits.scout.targets import parse_pull, parse_scope
from suspect_commits.text import counted, one_line
from suspect_commits.tools import Result

PULLS_LISTED, PULLS_DETAILED, REPOSITORIES = 25, 5, 5
NO_WAY_IN = "No pull request can be opened there."
PROVABILITY = {"clear": 1.0, "partial": 0.6, "none": 0.3}


def portfolio(
    scope: str,
    limit: int = 10,
    max_repositories: int = REPOSITORIES,
    fresh: bool = False,
    max_requests: int | None = None,
    **options: Any,
) -> Result:
    run = Started(parse_scope(scope), max_repositories=max_repositories, **options)

    async def work(github: GitHub) -> Result:
        hunted, report = await run.go(github), Report()
        github.budget.cap += 0 if max_requests else 2 * PULLS_DETAILED  # only now, or the hunt would spend it
        repositories = run.scan.repositories if run.scan else {}
        listed = await _open_pulls(github, list(repositories), report)
        details = await _details(github, hunted["candidates"], listed, report)
        skills = run.wanted.skills
        items = [_issue_item(row, "PASS", NO_WAY_IN, repositories, skills) for row in run.refused]
        for candidate in hunted["candidates"]:
            row, check = candidate["issue"], candidate["worth_check"]
            mode, why = modes.issue_mode(row, check, details)
            items.append(_issue_item(row, mode, why, repositories, skills) | {"worth_check": check})
        covered = {name for candidate in hunted["candidates"] for name in _bearing(candidate)}
        for pull in listed:
            if pull.target.key in details.keys() - covered:
                repository = repositories[pull.target.repository]
                refused = run.refusing.get(repository.full_name, False)
                items.append(_pull_item(pull, details[pull.target.key], repository, skills, refused))
        chosen = modes.mixed(items, limit)
        if len(items) > limit:
            report.note(f"{counted(len(items) - limit, 'lower-ranked item')}: not listed; raise --limit")
        under_way = _under_way(report)
        modes.dispatch(chosen, under_way)
        capacity = [
            {"mode": mode, "slots": slots, "in_use": list(under_way.values()).count(mode)}
            for mode, slots in modes.CAPACITY.items()
        ]
        own = report.fields()
        kept = {name: hunted[name] for name in ("scope", "run_id", "formula_version")}
        return kept | {"items": chosen, "capacity": capacity} | {name: hunted[name] + own[name] for name in own}

    return online(work, max_requests or run.requests, run.searches, fresh)


async def _open_pulls(github: GitHub, names: list[str], report: Report) -> list[LinkedPull]:
    """The scan has read these lists already. Repositories take turns."""
    lists = []
    for name in sorted(names):
        with report.attempt(f"the open pull requests of {name}"):
            pulls = map(LinkedPull.of, (await github.open_pulls(name)).items)
            lists.append([pull for pull in pulls if not pull.from_dependency_bot and pull.target.repository == name])
    every = [pull for pull in chain.from_iterable(zip_longest(*lists)) if pull]
    if every[PULLS_LISTED:]:
        report.note(f"{counted(len(every) - PULLS_LISTED, 'open pull request')}: past the {PULLS_LISTED} considered")
    return every[:PULLS_LISTED]


def _bearing(candidate: Result) -> list[str]:
    """The pull requests on which a candidate's mode depends."""
    pulls = candidate["worth_check"]["pull_requests"]
    return [pull["pull_request"].lower() for pull in pulls if pull["relation"] in ("closes", "attempt", "mentions")]


async def _details(
    github: GitHub, candidates: list[Result], listed: list[LinkedPull], report: Report
) -> dict[str, Health]:
    def promise(pull: LinkedPull) -> tuple[bool, bool, bool]:
        stale = days_since(pull.updated_at) > modes.STALE_DAYS
        return not pull.draft, bool(closed_by(pull.body, pull.target.repository)), stale

    others = [pull.target.key for pull in sorted(listed, key=promise, reverse=True)]
    keys = list(dict.fromkeys([*chain.from_iterable(map(_bearing, candidates)), *others]))
    if keys[PULLS_DETAILED:]:
        report.note(f"{counted(len(keys) - PULLS_DETAILED, 'pull request')}: not read in detail, and so not ranked")
    found = await together(*(_health(github, key, report) for key in keys[:PULLS_DETAILED]))
    return {key: health for key, health in zip(keys, found, strict=False) if health}


async def _health(github: GitHub, key: str, report: Report) -> Health | None:
    target = parse_pull(key)
    with report.attempt(f"pull request {target}"):
        pull, (events, cut) = await together(github.pull(target), github.timeline(target, pages=1))
        others = [event for event in events if event.user and event.user.login != pull.author]
        reviews = {
            event.user.login: event.state.lower() for event in others if event.event == "reviewed" and event.state
        }
        report.checked(f"pull request {target}, with its reviews and comments")
        report.show("pull_request", f"Pull request {target} was read in detail.", pull.html_url, pull.title)
        if cut:
            report.note(f"the timeline of {target} after its first {len(events)} events")
        return Health(
            draft=pull.draft,
            stale=days_since(pull.updated_at) > modes.STALE_DAYS,
            troubled=pull.mergeable is False or "changes_requested" in reviews.values(),
            maintainer_interest=any(event.author_association in MAINTAINERS for event in others),
            lines=pull.additions + pull.deletions,
        )
    return None


def _issue_item(
    row: Result, mode: str, why: str, repositories: dict[str, Repository], skills: Profile | None
) -> Result:
    benefits = {
        "impact": row["quality"] / 100,
        "fit": 0.5 if row["fit"] is None else row["fit"],
        "provability": PROVABILITY[row["reproduction"]],
        "availability": row["availability"],
        "domain_value": _domain_value(repositories[row["target"].partition("#")[0]], skills),
    }
    names = {"kind": "issue", **{name: row[name] for name in ("target", "url", "title")}}
    return names | _scored(mode, why, benefits)


def _pull_item(
    pull: LinkedPull, health: Health, repository: Repository, skills: Profile | None, refused: bool
) -> Result:
    mode, why = modes.pull_mode(health)
    if repository.archived or (refused and mode == "SALVAGE"):
        mode, why = "PASS", NO_WAY_IN
    closes = bool(closed_by(pull.body, repository.full_name))
    benefits = {
        "impact": 0.4 + 0.2 * closes + 0.2 * health.maintainer_interest,
        "fit": ranking.text_fit(f"{pull.title} {pull.body}", repository, skills),
        "provability": 0.5 if health.troubled else 0.8,
        "availability": 0.8 if health.stale else 0.5,
        "domain_value": _domain_value(repository, skills),
    }
    names = {"kind": "pull_request", "target": str(pull.target), "url": link(pull.url), "title": one_line(pull.title)}
    return names | _scored(mode, why, benefits)


def _scored(mode: str, why: str, benefits: dict[str, float]) -> Result:
    rounded = {name: ranking.clamp(value) for name, value in benefits.items()}
    return {"mode": mode, "why": why, "score": modes.score(mode, rounded), "benefits": rounded}


def _domain_value(repository: Repository, skills: Profile | None) -> float:
    return (ranking.text_fit("", repository, skills) + ranking.popularity(repository)) / 2


def _under_way(report: Report) -> dict[str, str]:
    try:
        with open_ledger() as db:
            return {effort.target: effort.mode for effort in outcomes.efforts(db) if effort.under_way}
    except SuspectError as error:
        report.note(f"work that is under way: {error.sentence()}")
        return {}
