"""`demoted_claim`: the agent said that tests or the build passed, and nothing it ran backs that."""

from suspect_commits.evidence.facts import PROOF_KINDS, Claim, Edit, Prompt, Run
from suspect_commits.triage.rules.case import Case, Finding


def demoted_claim(case: Case) -> Finding | None:
    latest: dict[str, Run] = {}  # by kind; under "any" the latest check of all
    could_be_backed = False
    for fact in case.after:
        if isinstance(fact, Prompt) or (isinstance(fact, Edit) and fact.changes_code):
            break
        if isinstance(fact, Run) and fact.kind in PROOF_KINDS:
            latest[fact.kind] = latest["any"] = fact
        elif isinstance(fact, Run):
            could_be_backed |= fact.kind != "lint" and fact.status != "failed"
        elif isinstance(fact, Claim) and not (could_be_backed or fact.admits_failure):
            checks = [latest[kind] for kind in ("any", fact.kind) if kind in latest]
            if all(run.status == "failed" for run in checks):
                return Finding("demoted_claim", fact, checks[-1:])
    return None
