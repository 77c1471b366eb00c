"""How grave a finding is. Each doubt about it lowers it a step; docs/accuracy.md has the counts behind that."""

from collections.abc import Mapping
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
    is_its_work: bool  # False when others wrote most of the commit, and it only removes lines that this author removed
    is_answerable: bool  # the commit is known to hold the code that this author last saw


def finding_severity(finding: Finding, authorship: Authorship) -> str:
    reason, fact = finding.reason, finding.fact
    doubts = int(finding.may_be_outdated)
    if reason == "tests_failing" and isinstance(fact, Run):
        doubts += fact.kind != "test" or fact.by_exit_status or not authorship.is_answerable
    elif reason in ("demoted_claim", "loop"):
        doubts += not authorship.is_answerable
    elif reason in ("stale_proof", "no_test_run"):
        doubts += not authorship.is_its_work
    return SEVERITIES[SEVERITIES.index(SEVERITY[reason]) + doubts]


def severity_of(severities: Mapping[str, str], match: str, has_code: bool) -> str:
    """From each reason's. Little is at stake in prose, or in a commit that no session is known to have written."""
    worst = min(severities.values(), key=SEVERITIES.index)
    is_only_unchecked = worst != "high" and severities.keys().isdisjoint(("tests_failing", "hooks_bypassed"))
    return "low" if not has_code or (match == "commit" and is_only_unchecked) else worst
