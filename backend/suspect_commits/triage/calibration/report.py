"""The tool `calibrate`: sets each kind of flagged commit against the proven ones."""

from collections.abc import Sequence
from typing import Any

from suspect_commits.errors import UsageError
from suspect_commits.git.repo import Repo
from suspect_commits.index.refresh import Progress
from suspect_commits.text import one_line
from suspect_commits.times import DAY
from suspect_commits.triage.calibration import statistics
from suspect_commits.triage.calibration.sample import LEFT_OUT, SIZE_CLASSES, Studied, draw_sample
from suspect_commits.triage.calibration.summary import summary
from suspect_commits.triage.ranges import repository_name, resolve_range
from suspect_commits.triage.rules.severity import SEVERITIES

Json = dict[str, Any]
DEFAULT_DAYS = 14
MAX_DAYS = 3650
WHOLE_HISTORY = "1980-01-01"  # as `since`, which keeps the range from taking a default base


def calibrate(
    repo: str,
    branch: str | None = None,
    base: str | None = None,
    since: str | None = None,
    days: int = DEFAULT_DAYS,
    progress: Progress | None = None,
) -> Json:
    if not 1 <= days <= MAX_DAYS:
        raise UsageError(f"The follow-up must last from 1 to {MAX_DAYS} days; pass such a number to --days.")
    checkout = Repo(repo)
    scope = resolve_range(checkout, branch, base, since or WHOLE_HISTORY)
    studied, left_out, coverage = draw_sample(checkout, scope.commits, days * DAY, progress)
    proven = [one for one in studied if one.verdict.standing == "proven"]
    suspect = [one for one in studied if one.verdict.standing == "suspect"]
    by_severity = {name: [one for one in suspect if one.verdict.severity == name] for name in SEVERITIES}
    flagged = by_severity["high"] + by_severity["medium"]
    headline = _comparison(flagged, proven)
    return {
        "schema_version": 1,
        "repo": repository_name(checkout),
        "branch": one_line(scope.branch),
        "base": scope.base and one_line(scope.base),
        "days": days,
        "summary": summary(headline, len(proven), left_out["too_recent"], days),
        "commits_compared": len(studied),
        "left_out": {why: left_out[why] for why in LEFT_OUT},
        "proven": _tally(proven),
        "flagged": headline,
        "by_severity": {name: _comparison(group, proven) for name, group in by_severity.items()},
        "by_reason": _by_reason(flagged, proven),
        "low_by_reason": _by_reason(by_severity["low"], proven),
        "by_size": _by_size(flagged, proven),
        "commits": [_entry(one) for one in studied],
        "checked": coverage.checked,
        "not_checked": [*scope.notes, *coverage.not_checked],
    }


def _tally(group: Sequence[Studied]) -> Json:
    mended = sum(one.observation.mended for one in group)
    return {
        "commits": len(group),
        "sessions": len({one.observation.session for one in group}),
        "reverted": sum(bool(one.revert) for one in group),
        "fixed": sum(bool(one.fix and not one.revert) for one in group),
        "mended_at_once": sum(one.mended_at_once for one in group),
        "rate": _interval(mended / len(group), *statistics.wilson(mended, len(group))) if group else None,
    }


def _comparison(group: Sequence[Studied], proven: Sequence[Studied]) -> Json:
    strata = statistics.shared_strata([one.observation for one in group], [one.observation for one in proven])
    if lacking := statistics.shortage(strata):
        return {"tally": _tally(group), "conclusion": "too_little_data", "too_few": lacking, "difference": None}
    difference = statistics.risk_difference(strata)
    conclusion = "more_often" if difference.low > 0 else "less_often" if difference.high < 0 else "no_difference"
    return {"tally": _tally(group), "conclusion": conclusion, "too_few": None, "difference": _interval(*difference)}


def _interval(estimate: float, low: float, high: float) -> Json:
    return {"estimate": round(estimate, 4), "low": round(low, 4), "high": round(high, 4)}


def _reasons(one: Studied) -> list[str]:
    return sorted({reason for session in one.verdict.sessions for reason in session["reasons"]})


def _by_reason(group: Sequence[Studied], proven: Sequence[Studied]) -> Json:
    reasons = sorted({reason for one in group for reason in _reasons(one)})
    return {reason: _comparison([one for one in group if reason in _reasons(one)], proven) for reason in reasons}


def _by_size(flagged: Sequence[Studied], proven: Sequence[Studied]) -> list[Json]:
    ends = [*(start - 1 for start in SIZE_CLASSES[1:]), None]
    return [
        {
            "min_lines": SIZE_CLASSES[stratum],
            "max_lines": ends[stratum],
            "flagged": _tally([one for one in flagged if one.observation.stratum == stratum]),
            "proven": _tally([one for one in proven if one.observation.stratum == stratum]),
        }
        for stratum in sorted({one.observation.stratum for one in (*flagged, *proven)})
    ]


def _entry(one: Studied) -> Json:
    return {
        "sha": one.verdict.commit.sha,
        "severity": one.verdict.severity if one.verdict.standing == "suspect" else None,
        "reasons": _reasons(one),
        "lines_added": one.size,
        "reverted_by": one.revert and one.revert.sha,
        "fixed_by": one.fix and one.fix.sha,
    }
