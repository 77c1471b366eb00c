"""How grave a finding is. Each doubt about it lowers it a step; docs/accuracy.md has the counts behind that."""

from collections.abc import Iterable
from typing import NamedTuple

from suspect_commits.evidence.facts import Run
from suspect_commits.triage.rules.case import Finding

SEVERITIES = ("high", "medium", "low")
SEVERITY = {
    "tests_failing": "high",
    "demoted_claim": "high",
    "loop": "high",
    "tests_weakened": "high",
    "hooks_bypassed": "medium",
    "stale_proof": "medium",
    "no_test_run": "medium",
    "no_outcome_detected": "low",
}


class Authorship(NamedTuple):
    is_its_work: bool  # the session is known to have written something of this commit
    is_answerable: bool  # the commit is known to hold the code that the session last saw
    is_superseded: bool = False  # another author went on with the code, and passed a check


def finding_severity(finding: Finding, authorship: Authorship) -> str:
    reason, fact = finding.reason, finding.fact
    doubts = int(finding.may_be_outdated or (authorship.is_superseded and reason in ("tests_failing", "loop")))
    if reason == "tests_failing" and isinstance(fact, Run):
        doubts += (not (is_red_suite(fact) and authorship.is_answerable)) + (not authorship.is_its_work)
    elif reason == "loop" and isinstance(fact, Run):
        doubts = max(doubts + (not authorship.is_answerable), not is_red_suite(fact))
    elif reason == "demoted_claim":
        doubts += not authorship.is_answerable
    elif reason in ("stale_proof", "no_test_run"):
        doubts += not authorship.is_its_work
    return SEVERITIES[min(SEVERITIES.index(SEVERITY[reason]) + doubts, len(SEVERITIES) - 1)]


def is_red_suite(run: Run) -> bool:
    return run.kind == "test" and not run.failed_early


def severity_of(severities: Iterable[str], has_code: bool) -> str:
    """A commit's, from those of its reasons. Little is at stake in prose."""
    return min(severities, key=SEVERITIES.index) if has_code else "low"
