"""The decision table: what each finding means, and which one wins."""

from collections.abc import Collection
from typing import NamedTuple


class Row(NamedTuple):
    strength: str
    verdict: str
    disposition: str
    action: str


def _review(strength: str, action: str) -> Row:
    return Row(strength, "VERIFY", "review", action)


# Only recorded fact may say SKIP. The order is the order in which reasons are shown.
TABLE = {
    "fix_released": Row("definitive", "SKIP", "blocked", "Try the published version, and tell the issue if it works."),
    "issue_closed": Row("definitive", "SKIP", "blocked", "Pick another issue."),
    "repository_archived": Row("definitive", "SKIP", "blocked", "Pick another repository."),
    "open_closer": Row("definitive", "SKIP", "land_only", "Review or test that pull request; do not write a second."),
    "assigned": Row("definitive", "VERIFY", "claim_first", "Ask whether the assignee is still on it."),
    "claim_required": Row("definitive", "VERIFY", "claim_first", "Claim the issue as the policy says, and wait."),
    "claimed_in_comment": Row("heuristic", "VERIFY", "claim_first", "Ask the commenter whether they are still on it."),
    "no_pull_requests": Row(
        "definitive", "VERIFY", "blocked", "Open no pull request; use the channel that is allowed."
    ),
    "ai_banned": _review("heuristic", "Read the project's rule on AI work, and stop if it covers yours."),
    "issue_locked": _review("heuristic", "Find out why the conversation was locked."),
    "wontfix": _review("heuristic", "Find out whether the maintainers want this at all."),
    "linked_pr_merged": _review("definitive", "See whether the default branch still has the problem."),
    "linked_pr_closed": _review("definitive", "Read why the earlier attempt was closed."),
    "open_pr_mentions": _review("corroborated", "Read that pull request to see whether it covers the issue."),
    "unnamed_link": _review("corroborated", "Look under Development on the issue's page, or set GITHUB_TOKEN."),
    "similar_pr_title": _review("heuristic", "Read that pull request to see whether it is the same work."),
    "probable_duplicate": _review("heuristic", "Compare the two issues."),
    "matching_branch": _review("heuristic", "See whether that branch holds work on this issue."),
    "apparently_on_main": _review("heuristic", "See whether the default branch already does what is asked."),
    "no_reproduction": _review("heuristic", "Reproduce the bug before writing a fix."),
    "check_failed": _review("definitive", "Check again, or look by hand at what `not_checked` names."),
    "linkage_truncated": _review("definitive", "Read the issue's page for linked work that was out of reach."),
}
ACT_ACTION = "Queue it. Before starting: record the choice, check again, follow the project's policy, and reproduce."
CROWD_OF_ATTEMPTS, CROWD_OF_REFERENCES = 2, 3


def decide(codes: Collection[str], crowded: bool) -> tuple[str, str]:
    """The verdict and the disposition."""
    rows = {(TABLE[code].verdict, TABLE[code].disposition) for code in codes}
    skip = any(verdict == "SKIP" for verdict, _ in rows) and "check_failed" not in codes
    verdict = "SKIP" if skip else "VERIFY" if rows else "ACT"
    for row in (("SKIP", "blocked"), ("SKIP", "land_only"), ("VERIFY", "claim_first"), ("VERIFY", "blocked")):
        if row in rows:
            return verdict, row[1]
    return verdict, "crowded" if crowded else "review" if rows else "greenfield"
