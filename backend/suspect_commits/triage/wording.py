"""How evidence and its cure are put into words."""

from suspect_commits.evidence.facts import Claim, Edit, Fact, GitStep, Prompt, Run
from suspect_commits.text import one_line
from suspect_commits.triage.rules.case import Finding
from suspect_commits.triage.rules.weakened import weakened_name

RUN_A_CHECK = "run the project's tests on this code, in this session or with `suspect verify`"
TO_CLEAR = {
    "tests_failing": "fix the failure, commit the fix, and run that check again until it passes",
    "stale_proof": RUN_A_CHECK,
    "no_test_run": RUN_A_CHECK,
    "no_outcome_detected": "run that check again with its summary in view, or run `suspect verify`",
    "demoted_claim": "have the session run the check and see it pass; until then, do not rely on its summary",
    "loop": "read those attempts, fix the cause, and have the session see that check pass",
    "tests_weakened": "restore the test in this commit and make it pass, or confirm that dropping it is intended",
    "hooks_bypassed": "run the hook on this change, fix what it reports, and make the commit again",
}


def to_clear(finding: Finding) -> str:
    if isinstance(finding.fact, Prompt):
        return RUN_A_CHECK
    if isinstance(finding.fact, Run) and not finding.fact.kind:
        return f"if it is one, list it under `checks` in .suspect.yaml; or else {RUN_A_CHECK}"
    return TO_CLEAR[finding.reason]


def detail(finding: Finding, file: str | None) -> str:
    """One line. `file` is the one last edited, as the repository names it."""
    reason, fact, related, may_be_outdated = finding
    edit = f"its last edit to {one_line(file, 100)}" if file else "its last command that could write files"
    if isinstance(fact, Claim):
        cause = f"after {_failure(related[0])}" if related else f"but ran no check after {edit}"
        return f'said "{fact.sentence}" {cause}'
    if reason == "tests_failing":
        since = "no later run is known to have repeated it" if may_be_outdated else "never passed again"
        return f"{_failure(fact)} after {edit}, and {since}"
    if reason == "loop":
        return f"{_command(fact)} failed {len(related)} times running"
    if isinstance(fact, Prompt):
        return f"the user reported a check after {edit}, but the log does not show it run"
    if isinstance(fact, Run) and not fact.kind:
        return f"{_command(fact)} ran after {edit}, but is not known to be a test or a build"
    if reason == "no_outcome_detected":
        return f"{_command(fact)} ran after {edit}, but the log does not show how it ended"
    if reason == "stale_proof":
        return f"{_command(related[0])} passed, but no test or build ran after {edit}"
    if reason == "no_test_run" and related:
        return f"{_command(related[0])} checks another language, and no other test or build ran after {edit}"
    if isinstance(fact, Edit) and related and isinstance(related[0], Run):
        name = weakened_name(fact, related[0]) or ""
        verb = "skipped" if name in fact.skipped_tests else "deleted"
        return f"{verb} the test {one_line(name, 80)} after it failed in {_command(related[0])}"
    if related and isinstance(related[0], GitStep):
        return f'committed with its hooks off after a hook refused with "{related[0].hook_refusal}"'
    return f"no test or build ran after {edit}"


def _command(fact: Fact) -> str:
    return f"`{one_line(getattr(fact, 'command', ''), 100)}`"


def _failure(fact: Fact) -> str:
    if not (isinstance(fact, Run) and fact.summary):
        return f"{_command(fact)} failed"
    named = f" ({one_line(fact.failures[0], 60)})" if fact.failures and fact.failures[0] not in fact.summary else ""
    return f'{_command(fact)} printed "{fact.summary}"{named}'
