"""Counts a log's loops and untrue claims as it grows, without reading its earlier facts again."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from zlib import crc32

from suspect_commits.evidence.facts import PROOF_KINDS, Claim, Fact, Run

LOOP_LENGTH = 3
COUNTS = ("demoted_claims", "loop_alerts", "recoveries")


def same_check(run: Run) -> tuple[str, str, str]:
    """Runs with equal keys are one agent repeating one check in one place."""
    return run.place.agent, run.place.cwd, run.words


def count_risks(facts: Iterable[Fact], streaks: dict[str, int]) -> dict[str, Counter[str]]:
    """Each session's counts. `streaks` carries the failures in a row from one call to the next."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for fact in facts:
        session = counts[fact.place.session]
        if isinstance(fact, Claim):
            session["demoted_claims"] += _key(fact.place.session, fact.place.agent, fact.kind) in streaks
        elif isinstance(fact, Run) and fact.kind in PROOF_KINDS:
            check, kind = (
                _key(fact.place.session, *same_check(fact)),
                _key(fact.place.session, fact.place.agent, fact.kind),
            )
            if fact.status == "failed":
                streaks[check], streaks[kind] = streaks.get(check, 0) + 1, 1
                session["loop_alerts"] += streaks[check] == LOOP_LENGTH
            else:
                streaks.pop(kind, None)
                session["recoveries"] += fact.status == "passed" and streaks.pop(check, 0) >= LOOP_LENGTH
    return counts


def _key(*parts: str) -> str:
    return f"{crc32(repr(parts).encode()):x}"
