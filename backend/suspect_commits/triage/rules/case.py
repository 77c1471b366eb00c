"""What the rules see of one commit and one of its authors, and what they answer with."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from suspect_commits.evidence.facts import Edit, Fact, GitStep, Run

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


class Case(NamedTuple):
    start: Fact  # the last edit of code that went into the commit
    made: GitStep | None  # the `git commit`, when this family ran it
    committed_at: float
    before: list[Fact]  # the family's facts up to and with `start`
    after: list[Fact]  # those after it that concern this code, with other authors' runs before the commit
    own_edits: list[Edit]  # all that went into the commit
    committed_edits: set[tuple[str, str]]  # (key, path) of the edits that went into any commit of the range
    only_drops_tests: bool  # the commit leaves fewer tests, and removes no other code
    root: str  # the checkout in which it was written


class Finding(NamedTuple):
    reason: str
    fact: Fact  # the one to look at
    related: Sequence[Fact] = ()


class Outcome(NamedTuple):
    findings: list[Finding]
    proof: Run | None


def finding_severity(finding: Finding, is_answerable: bool) -> str:
    """Of all failures, a red test run on the committed code is the one most often right; see docs/accuracy.md."""
    if finding.reason == "tests_failing" and isinstance(finding.fact, Run):
        return "high" if finding.fact.kind == "test" and is_answerable else "medium"
    return SEVERITY[finding.reason]


def severity_of(severities: Mapping[str, str], match: str, has_code: bool) -> str:
    """From each reason's. Little is at stake in prose, or in a commit that no session is known to have written."""
    worst = min(severities.values(), key=SEVERITIES.index)
    if "hooks_bypassed" in severities:
        return worst if has_code else severities["hooks_bypassed"]
    is_only_unchecked = worst == "medium" and "tests_failing" not in severities
    return "low" if not has_code or (match == "commit" and is_only_unchecked) else worst
