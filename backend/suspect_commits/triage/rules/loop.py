"""`loop`: one agent saw the same check fail three times running, and it never passed."""

from suspect_commits.evidence.facts import Run
from suspect_commits.evidence.risk import LOOP_LENGTH, same_check
from suspect_commits.triage.rules.case import Case, Finding


def loop(case: Case, failure: Run) -> Finding | None:
    streak: list[Run] = []
    for fact in (*case.before, *case.after):
        if isinstance(fact, Run) and same_check(fact) == same_check(failure):
            streak = [*streak, fact] if fact.status == "failed" else []
        if fact is failure:
            break
    return Finding("loop", failure, streak) if len(streak) >= LOOP_LENGTH else None
