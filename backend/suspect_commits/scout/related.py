"""Groups open issues that may have one cause. Advisory only: no verdict rests on it."""

from itertools import combinations

from suspect_commits.scout import issue_text
from suspect_commits.scout.github import GitHub
from suspect_commits.scout.models import Issue
from suspect_commits.scout.overlaps import SHOWN_FROM
from suspect_commits.scout.report import Report, link
from suspect_commits.scout.runs import online
from suspect_commits.scout.targets import parse_issue_or_repository
from suspect_commits.scout.words import overlap
from suspect_commits.text import counted, one_line
from suspect_commits.tools import Result

MEMBERS_SHOWN, PHRASES_SHOWN, PAGES = 15, 3, 3


def related_cluster(target: str, limit: int = 40, fresh: bool = False, max_requests: int = 8) -> Result:
    asked = parse_issue_or_repository(target)

    async def work(github: GitHub) -> Result:
        repository, chosen = await github.repository_or_subject(asked)
        for pages in range(1, PAGES + 1):  # pull requests take up room in the list
            items, cut = await github.open_items(repository.full_name, pages=pages)
            listed = [item for item in items if not item.pull_request]
            if len(listed) >= limit or not cut:
                break
        issues = {issue.number: issue for issue in [*listed[:limit], *filter(None, [chosen])]}
        groups = _groups(issues)
        report = Report()
        report.checked(f"{counted(len(issues), 'issue')}, for shared words and error messages")
        report.show("repository", "The repository whose issues were compared.", repository.html_url)
        report.note("whether the issues of a group have one cause: they were only compared as text")
        if cut or listed[limit:]:
            report.note(f"open issues beyond the {len(listed[:limit])} latest updated")
        siblings = None
        if chosen:
            group = next((group for group in groups if chosen in group), [])
            siblings = [_member(issue) for issue in group if issue is not chosen][:MEMBERS_SHOWN]
        clusters = [_cluster(group) for group in groups]
        return {"repository": repository.full_name, "clusters": clusters, "siblings": siblings, **report.fields()}

    return online(work, max_requests, fresh=fresh)


def _groups(issues: dict[int, Issue]) -> list[list[Issue]]:
    """Connected groups, the largest first."""
    words = {number: issue_text.opening_terms(issue) for number, issue in issues.items()}
    phrases = {number: issue_text.error_phrases(issue) for number, issue in issues.items()}
    group_of = {number: frozenset([number]) for number in issues}
    for one, other in combinations(issues, 2):
        if overlap(words[one], words[other]) >= SHOWN_FROM or phrases[one] & phrases[other]:
            joined = group_of[one] | group_of[other]
            group_of.update(dict.fromkeys(joined, joined))
    groups = sorted((sorted(group) for group in set(group_of.values()) if len(group) > 1), key=lambda g: (-len(g), g))
    return [[issues[number] for number in group] for group in groups]


def _cluster(group: list[Issue]) -> Result:
    pairs = combinations([issue_text.error_phrases(issue) for issue in group], 2)
    shared = sorted({phrase for one, other in pairs for phrase in one & other})
    return {
        "size": len(group),
        "members": [_member(issue) for issue in group[:MEMBERS_SHOWN]],
        "shared_errors": [one_line(phrase) for phrase in shared[:PHRASES_SHOWN]],
    }


def _member(issue: Issue) -> Result:
    return {"target": str(issue.target), "url": link(issue.html_url), "title": one_line(issue.title)}
