"""`demoted_claim`: the agent said that tests or the build passed, and nothing it ran backs that."""

import re
from collections.abc import Iterable

from suspect_commits.evidence.facts import PROOF_KINDS, Claim, Edit, Prompt, Run
from suspect_commits.evidence.risk import same_check
from suspect_commits.triage.rules.case import Case, Finding


def demoted_claim(case: Case) -> Finding | None:
    latest: dict[str, Run] = {}  # by kind; under "any" the latest check of all
    by_check: dict[tuple[str, str, str], Run] = {}
    could_be_backed = False
    for fact in case.after:
        if isinstance(fact, Prompt) or (isinstance(fact, Edit) and fact.changes_code):
            break
        if isinstance(fact, Run) and fact.kind in PROOF_KINDS:
            latest[fact.kind] = latest["any"] = by_check[same_check(fact)] = fact
        elif isinstance(fact, Run):
            could_be_backed |= fact.kind != "lint" and fact.status != "failed"
        elif isinstance(fact, Claim) and not (could_be_backed or fact.admits_failure):
            checks = [latest[kind] for kind in ("any", fact.kind) if kind in latest]
            if all(run.status == "failed" for run in checks) and not _is_of_a_part(fact, by_check.values()):
                return Finding("demoted_claim", fact, checks[-1:])
    return None


def _is_of_a_part(claim: Claim, runs: Iterable[Run]) -> bool:
    """Words such as "the new tests pass" are true while those pass, whatever else has failed."""
    names_a_part = re.search(r"(?i)\b(?:focused|targeted|new|related|relevant|affected|updated)\b", claim.sentence)
    return bool(names_a_part) and any((run.kind, run.status) == (claim.kind, "passed") for run in runs)
