"""The main comparison in plain words."""

from typing import Any

from suspect_commits.text import counted
from suspect_commits.triage.calibration.statistics import MIN_SESSIONS

_FINDINGS = {
    "more_often": "Flags predicted trouble here: flagged commits were reverted or fixed more often than",
    "less_often": "Flags pointed the wrong way here: flagged commits were reverted or fixed less often than",
    "no_difference": "No difference was found in how often flagged commits were reverted or fixed, against",
}
_SHORTAGES = {
    "commits": "with no size class in common",
    "outcomes": "too few for how often they were reverted or fixed",
    "sessions": f"but one side comes from fewer than {MIN_SESSIONS} sessions",
}


def summary(comparison: dict[str, Any], proven: int, too_recent: int, days: int) -> str:
    if difference := comparison["difference"]:
        estimate, low, high = (f"{100 * difference[key]:+.1f}" for key in ("estimate", "low", "high"))
        return (
            f"{_FINDINGS[comparison['conclusion']]} proven ones of like size "
            f"({estimate} percentage points, 95% interval {low} to {high})."
        )
    flagged = comparison["tally"]["commits"]
    cause = f", {_SHORTAGES[comparison['too_few']]}" if flagged and proven else ""
    waiting = f" Another {too_recent} had under {counted(days, 'day')} of later history." if too_recent else ""
    return (
        f"Too little data to say whether flags predict fixes: {flagged} flagged and "
        f"{counted(proven, 'proven commit')} could be compared{cause}.{waiting}"
    )
