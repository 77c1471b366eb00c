"""Puts the rules together for one commit and one author."""

from suspect_commits.evidence.facts import Run
from suspect_commits.triage.rules.bypass import hooks_bypassed
from suspect_commits.triage.rules.case import Case, Finding, Outcome
from suspect_commits.triage.rules.claim import demoted_claim
from suspect_commits.triage.rules.loop import loop
from suspect_commits.triage.rules.proof import find_proof
from suspect_commits.triage.rules.weakened import tests_weakened


def judge(case: Case, has_code: bool, wrote_it: bool) -> Outcome:
    """`wrote_it` is False for a family that only made the commit."""
    findings, proof = find_proof(case)
    added: list[Finding | None] = []
    if findings and findings[0].reason != "no_outcome_detected":
        failure = findings[0].fact if findings[0].reason == "tests_failing" else None
        if has_code and (wrote_it or failure):
            added.append(demoted_claim(case))
        if isinstance(failure, Run):
            added.append(loop(case, failure))
        added = [finding and finding._replace(may_be_outdated=findings[0].may_be_outdated) for finding in added]
    added += [tests_weakened(case), hooks_bypassed(case)]
    return Outcome([*findings, *(finding for finding in added if finding)], proof)
