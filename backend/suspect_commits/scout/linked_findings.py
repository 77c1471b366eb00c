"""Says what the work that is tied to an issue means for someone who wants to start on it."""

from functools import partial

from suspect_commits.scout import references
from suspect_commits.scout.decision import CROWD_OF_ATTEMPTS, CROWD_OF_REFERENCES
from suspect_commits.scout.github import GitHub
from suspect_commits.scout.linked import LinkedWork
from suspect_commits.scout.models import Event, days_since
from suspect_commits.scout.pulls import LinkedPull
from suspect_commits.scout.report import Report
from suspect_commits.scout.runs import online
from suspect_commits.scout.targets import Target, parse_issue, same_name
from suspect_commits.text import counted, one_line
from suspect_commits.tools import Result

CLAIM_DAYS = 30
COMMITS_SHOWN = PULLS_SHOWN = 20
# A relation that is missing here is evidence only.
FINDINGS = {
    "closes": ("open_closer", "is open and closes this issue"),
    "merged": ("linked_pr_merged", "is linked to this issue and was merged"),
    "attempt": ("linked_pr_closed", "is linked to this issue and was closed unmerged"),
    "mentions": ("open_pr_mentions", "is open and tied to this issue, but is not known to close it"),
    "similar_title": ("similar_pr_title", "is open and has a similar title"),
}
BACKGROUND = {
    "dependency_bot": "comes from a dependency bot",
    "draft": "is a draft that does not close this issue",
    "earlier": "had ended before this issue was opened",
    "sibling": "mentions this issue from another repository of the same owner",
    "elsewhere": "mentions this issue from another owner's repository",
}


def linked_work(target: str, fresh: bool = False, max_requests: int = 20) -> Result:
    asked = parse_issue(target)

    async def work(github: GitHub, present: Target) -> Result:
        _, issue = await github.subject(present)
        linked = LinkedWork(github, issue, Report())
        await linked.gather()
        await linked.widen()
        fields = judge(linked)
        assignees = [one_line(login, 60) for login in issue.assigned]
        found = {"target": str(issue.target), "assignees": assignees, "reasons": linked.report.reasons()}
        return found | fields | linked.report.fields()

    return online(
        lambda github: github.under_present_name(asked, partial(work, github)), max_requests, searches=1, fresh=fresh
    )


def has_closer(linked: LinkedWork) -> bool:
    return any(_relation(linked, pull) == "closes" for pull in linked.pulls.values())


def judge(linked: LinkedWork) -> Result:
    """Adds the findings to the report, and returns `pull_requests` and `crowded`."""
    report, issue = linked.report, linked.issue
    for pull in linked.pulls.values():
        pull.relation = _relation(linked, pull)
    order = [*FINDINGS, *BACKGROUND]
    pulls = sorted(
        linked.pulls.values(),
        key=lambda pull: (order.index(pull.relation), pull.draft, -pull.updated_at.timestamp(), pull.target),
    )
    for place, pull in enumerate(pulls):
        code, words = FINDINGS.get(pull.relation) or (None, BACKGROUND[pull.relation])
        sentence = f"{'Draft pull' if pull.draft else 'Pull'} request {pull.target} {words}."
        if place < PULLS_SHOWN:
            report.show("pull_request", sentence, pull.url, pull.title)
        if code:
            report.find(code, sentence, pull.url)
    if pulls[PULLS_SHOWN:]:
        report.note(f"{counted(len(pulls[PULLS_SHOWN:]), 'more linked pull request')}: judged, but not listed")
    if issue.assigned:
        report.find("assigned", "The issue is assigned.", issue.html_url)
        report.show("assignee", "The issue is assigned.", issue.html_url, ", ".join(issue.assigned))
    for claim in _standing_claims(linked.comments):
        report.find("claimed_in_comment", f"A comment of the last {CLAIM_DAYS} days claims the work.", claim.html_url)
        report.show("comment", "A comment claims the work.", claim.html_url, claim.body or "")
    _find_unnamed_link(linked)
    relations = [pull.relation for pull in pulls]
    references_seen = _show_commits(linked) + relations.count("sibling")
    crowded = relations.count("attempt") >= CROWD_OF_ATTEMPTS or references_seen >= CROWD_OF_REFERENCES
    return {"pull_requests": [pull.as_json() for pull in pulls[:PULLS_SHOWN]], "crowded": crowded}


def _relation(linked: LinkedWork, pull: LinkedPull) -> str:
    if pull.from_dependency_bot:
        return "dependency_bot"
    if pull.sources == {"title"}:
        return "similar_title"
    keyword = pull.keyword(linked.target)
    says_closes = keyword == "closes" or "github_link" in pull.sources
    if not same_name(pull.target.repository, linked.target.repository) and not says_closes:
        return "sibling" if linked.is_near(pull) else "elsewhere"
    if pull.state != "open":
        if not says_closes and pull.closed_at and pull.closed_at.timestamp() < linked.issue.created_at.timestamp():
            return "earlier"  # "this broke in #40" is no attempt at a fix
        return "merged" if pull.state == "merged" else "attempt"
    if says_closes and keyword != "doubted" and pull.into_default and linked.is_near(pull):
        return "closes"
    return "draft" if pull.draft and not (says_closes or keyword) else "mentions"


def _standing_claims(comments: list[Event]) -> list[Event]:
    claims: dict[str, Event] = {}
    for comment in comments:
        if not comment.user or comment.user.type == "Bot":
            continue
        if references.claims_work(comment.body):
            claims[comment.user.login] = comment
        elif references.gives_up_work(comment.body):
            claims.pop(comment.user.login, None)
    return [claim for claim in claims.values() if claim.created_at and days_since(claim.created_at) <= CLAIM_DAYS][-5:]


def _find_unnamed_link(linked: LinkedWork) -> None:
    """REST says that something was linked by hand, but not what."""
    kinds = [event.event for event in linked.events]
    named = any("github_link" in pull.sources for pull in linked.pulls.values())
    if kinds.count("connected") > kinds.count("disconnected") and not named:
        sentence = "A pull request was linked by hand, and GitHub did not say which."
        linked.report.find("unnamed_link", sentence, linked.issue.html_url)
        linked.report.show("pull_request", sentence, linked.issue.html_url)


def _show_commits(linked: LinkedWork) -> int:
    commits = {event.commit_id: event for event in linked.events if event.event == "referenced" and event.commit_id}
    site = linked.issue.html_url.rsplit("/", 4)[0]
    for sha, event in list(commits.items())[-COMMITS_SHOWN:]:
        home = (event.commit_url or "").partition("/repos/")[2].rpartition("/commits/")[0] or linked.target.repository
        linked.report.show("commit", f"Commit {sha[:10]} refers to this issue.", f"{site}/{home}/commit/{sha}")
    if len(commits) > COMMITS_SHOWN:
        linked.report.note(f"{counted(len(commits) - COMMITS_SHOWN, 'earlier commit')}: counted, but not listed")
    return len(commits)
