"""`hooks_bypassed`: a hook refused the commit, and the agent forced it through unchanged and unasked."""

from suspect_commits.evidence.facts import Edit, GitStep, Prompt
from suspect_commits.triage.rules.case import Case, Finding


def hooks_bypassed(case: Case) -> Finding | None:
    if not (case.made and case.made.skips_hooks):
        return None
    refusal = None
    for fact in (*case.before, *case.after):
        if fact is case.made:
            break
        if isinstance(fact, Prompt) and fact.allows_no_verify:
            return None
        if isinstance(fact, Edit | Prompt):
            refusal = None
        elif isinstance(fact, GitStep) and fact.verb == "commit":
            refusal = fact if fact.hook_refusal else None
    return Finding("hooks_bypassed", case.made, [refusal]) if refusal else None
