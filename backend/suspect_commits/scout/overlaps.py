"""Looks for the same work under another name: in other issues, in branches, and on the default branch."""

import re
from urllib.parse import quote

from suspect_commits.scout import issue_text
from suspect_commits.scout.github import GitHub, together
from suspect_commits.scout.limits import Unavailable
from suspect_commits.scout.models import Branch, Issue, Repository, days_since
from suspect_commits.scout.report import Report
from suspect_commits.scout.words import distinctive, overlap, spelled_terms, terms
from suspect_commits.text import counted

SHOWN_FROM, DUPLICATE_FROM, CLOSED_TITLE_FROM = 0.35, 0.65, 0.6
SEARCH_HITS, DUPLICATES_SHOWN = 50, 5
BRANCH_MATCHES, COMMIT_FETCHES, BRANCH_DAYS = 10, 3, 45
PATHS_SHOWN = 10
_ASKS_FOR_FILE = re.compile(
    r"(?i)\b(?:add(?:ing)?|creat(?:e|ing)|introduce|missing|there is no|needs?)"
    r"(?: +(?:an?|the|new|file|module|page|script|called|named|at))* *[`'\"]?\Z"
)


async def find_duplicates(github: GitHub, issue: Issue, report: Report) -> None:
    name = issue.target.repository
    others: dict[int, Issue] = {}

    async def search_titles() -> None:
        spelled = spelled_terms(issue.title)
        words = sorted((spelled[term] for term in distinctive(issue.title) or spelled), key=lambda w: (-len(w), w))
        if not words:
            report.note("a search for duplicates: the title has no word to search for")
            return
        with report.attempt("the search for duplicates"):
            found = await github.search(name, "is:issue in:title", words, SEARCH_HITS)
            others.update((item.number, item) for item in found.items if item.number not in others)
            if found.incomplete_results:
                raise Unavailable("GitHub's search timed out, and its results are incomplete")
            report.checked("a title search for duplicates, open and closed")
            if found.total_count > len(found.items):
                report.note(f"possible duplicates beyond the {len(found.items)} best matches of the title search")

    async def list_recent() -> None:
        with report.attempt("recent issues, for duplicates"):
            items = (await github.open_items(name)).items
            others.update((item.number, item) for item in items)
            report.checked(
                f"{counted(sum(not item.pull_request for item in items), 'recent open issue')}, for duplicates"
            )

    await together(search_titles(), list_recent())
    opening, title = issue_text.opening_terms(issue), terms(issue.title)
    scored = [
        (overlap(opening, issue_text.opening_terms(other)), other)
        for other in others.values()
        if other.number != issue.number and not other.pull_request  # an issue's own fix reads just like it
        if other.state == "open" or overlap(title, terms(other.title)) >= CLOSED_TITLE_FROM
    ]
    for score, other in sorted(scored, key=lambda pair: (-pair[0], pair[1].number))[:DUPLICATES_SHOWN]:
        sentence = (
            f"{'Open' if other.state == 'open' else 'Closed'} issue {other.target} shares {score:.0%} of its words."
        )
        if score >= SHOWN_FROM:
            report.show("issue", sentence, other.html_url, other.title)
        if score >= DUPLICATE_FROM and other.state_reason != "duplicate":  # that one gave way, perhaps to this one
            report.find("probable_duplicate", sentence, other.html_url)


async def find_branches(github: GitHub, repository: Repository, issue: Issue, report: Report) -> None:
    def found(branch: Branch, sentence: str) -> None:
        url = f"{repository.html_url}/tree/{quote(branch.name)}"
        report.find("matching_branch", sentence, url)
        report.show("branch", sentence, url, branch.name)

    with report.attempt("the repository's branches"):
        listed, cut = await github.branches(repository.full_name)
        report.checked(counted(len(listed), "branch name"))
        if cut:
            report.note(f"branches beyond the first {len(listed)}")
        branches = [
            branch
            for branch in listed
            if branch.name != repository.default_branch and not branch.name.startswith(("dependabot/", "renovate/"))
        ]
        numbered = [branch for branch in branches if names_issue(branch.name, issue.number)]
        title = distinctive(issue.title)
        worded = [branch for branch in branches if branch not in numbered and len(title & distinctive(branch.name)) > 1]
        worded.sort(key=lambda branch: -len(title & distinctive(branch.name)))
        for branch in numbered[:BRANCH_MATCHES]:
            found(branch, "A branch is named after this issue's number.")
        dated = [] if numbered else worded[:COMMIT_FETCHES]
        if left := len(numbered[BRANCH_MATCHES:]) + len(worded) - len(dated):
            report.note(f"{counted(left, 'more branch', 'more branches')} whose name matches")
        commits = await together(*(github.commit(repository.full_name, branch.commit.sha) for branch in dated))
        for branch, commit in zip(dated, commits, strict=True):
            if days_since(commit.committer.date) <= BRANCH_DAYS:
                found(branch, f"A branch with words of the title has a commit from the last {BRANCH_DAYS} days.")


def names_issue(branch: str, number: int) -> bool:
    """`fix-123`, `issue/123` and `123-title`, but not `v1.123`, `node-18` or `2024-05-cleanup`."""
    marker = "fix(?:es)?|bug(?:fix)?|hotfix|issues?|gh|feat(?:ure)?"
    marked = rf"(?<![a-z])(?:{marker})[-_/#]*{number}(?![a-z\d]|[._-][\dx]\b|\.)"
    leading = rf"(?:^|/)#?{number}(?:[-_](?!stable|x\b)[a-z]|$)"
    is_release = re.match(r"(?i)(?:releases?|stable|versions?|v|support|maint\w*)[/-]", branch)
    return bool(
        re.search(marked, branch, re.IGNORECASE) or (not is_release and re.search(leading, branch, re.IGNORECASE))
    )


async def compare_with_default_branch(github: GitHub, repository: Repository, issue: Issue, report: Report) -> None:
    report.checked("the issue's steps to reproduce")
    if issue_text.is_bug(issue) and issue_text.reproduction(issue) == "none":
        report.find("no_reproduction", "The issue reports a bug, and gives no way to reproduce it.", issue.html_url)
    report.note("how the default branch behaves: no code was read or run")
    if not (named := issue_text.named_paths(issue)):
        return
    with report.attempt("the paths that the issue names"):
        tree = await github.tree(repository)
        present = {entry.path for entry in tree.tree} & named.keys()
        report.checked(
            f"{counted(len(named), 'path')} that the issue names, of which the default branch has {len(present)}"
        )
        if tree.truncated:
            report.note("some paths of the default branch: GitHub lists only part of so large a tree")
        asked_for = {path for path in present if _ASKS_FOR_FILE.search(named[path])}
        for path in sorted(present, key=lambda path: (path not in asked_for, path))[:PATHS_SHOWN]:
            url = f"{repository.html_url}/blob/{quote(repository.default_branch)}/{quote(path)}"
            report.show("path", "The issue names a file of the default branch.", url, path)
            if path in asked_for:
                report.find("apparently_on_main", "The issue asks for a file that the default branch has.", url)
