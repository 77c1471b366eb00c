"""Chooses the commits that can be compared, and joins each one's verdict to its fate."""

from bisect import bisect_right
from collections import Counter
from typing import NamedTuple

from suspect_commits.config import load_config
from suspect_commits.git.history import Commit
from suspect_commits.git.repo import Repo
from suspect_commits.index.coverage import Coverage
from suspect_commits.index.database import Index, with_index
from suspect_commits.index.refresh import Progress, refresh
from suspect_commits.times import HOUR
from suspect_commits.triage.calibration.fates import Fate, fates_of
from suspect_commits.triage.calibration.statistics import Observation
from suspect_commits.triage.carried import CARRIES_LOG
from suspect_commits.triage.pipeline import triage
from suspect_commits.triage.scanning import Scanner
from suspect_commits.triage.verdicts import Verdict

SIZE_CLASSES = (0, 1, 10, 30, 100, 300, 1000)  # each from this many lines of code added
SAME_SITTING = HOUR
LEFT_OUT = ("before_logs", "unknown", "no_code", "copies", "unreadable", "too_recent")


class Studied(NamedTuple):
    verdict: Verdict
    size: int
    revert: Commit | None
    fix: Commit | None
    mended_at_once: bool  # only by its own session, in the same sitting

    @property
    def observation(self) -> Observation:
        stratum = bisect_right(SIZE_CLASSES, self.size) - 1
        return Observation(stratum, self.verdict.sessions[0]["session_id"], bool(self.revert or self.fix))


class Sample(NamedTuple):
    studied: list[Studied]
    left_out: Counter[str]
    coverage: Coverage


def draw_sample(repo: Repo, commits: list[Commit], window: float, progress: Progress | None) -> Sample:
    start = with_index(lambda index: _first_event(index, progress))
    young = [commit for commit in commits if commit.committer_time >= start or CARRIES_LOG in commit.body]
    triaged = triage(repo, young)
    known = [verdict for verdict in map(_as_first_judged, triaged.verdicts) if verdict.standing != "unknown"]
    coded = [verdict for verdict in known if verdict.has_code]
    left_out = Counter(
        before_logs=sum(len(c.parents) < 2 for c in commits) - sum(len(c.parents) < 2 for c in young),
        unknown=len(triaged.verdicts) - len(known),
        no_code=len(known) - len(coded),
    )
    scanner = Scanner(repo, load_config(repo.root))
    fates = fates_of(repo, scanner, [verdict.commit for verdict in coded], window)
    triaged.coverage.not_checked.extend(f"in the search for fixes, {note}" for note in scanner.notes())
    sessions = {v.commit.sha: {session["session_id"] for session in v.sessions} for v in triaged.verdicts}
    studied = []
    for verdict in coded:
        fate = fates[verdict.commit.sha]
        if why := _exclusion(verdict, fate):
            left_out[why] += 1
        else:
            studied.append(_studied(verdict, fate, sessions))
    return Sample(studied, left_out, triaged.coverage)


def _first_event(index: Index, progress: Progress | None) -> float:
    """No log on this machine explains a commit from before this time."""
    refresh(index, progress)
    [(first,)] = index.db.execute("SELECT min(at) FROM (SELECT at FROM edits UNION ALL SELECT at FROM commits)")
    return float("inf") if first is None else int(first)


def _as_first_judged(verdict: Verdict) -> Verdict:
    """One pass of `suspect verify` clears every ancestor, those that needed a fix on the way included."""
    sessions = [one | {"reasons": [*one.get("cleared_reasons", ()), *one["reasons"]]} for one in verdict.sessions]
    return verdict._replace(sessions=sessions)


def _exclusion(verdict: Verdict, fate: Fate) -> str | None:
    """A recent commit is left out even if it was fixed: keeping only the fixed ones would raise the rates."""
    if fate.original != verdict.commit.sha:
        return "copies"
    if not fate.is_readable:
        return "unreadable"
    return None if fate.is_followed else "too_recent"


def _studied(verdict: Verdict, fate: Fate, sessions: dict[str, set[str]]) -> Studied:
    commit = verdict.commit
    # A copy of a follow-up may lie outside the range, with no verdict; it keeps the author time.
    at_once = {
        later.author_time
        for later in (*fate.reverts, *fate.fixes)
        if later.author_time - commit.author_time <= SAME_SITTING
        and sessions[commit.sha] & sessions.get(later.sha, set())
    }
    revert, fix = (
        next((later for later in followers if later.author_time not in at_once), None)
        for followers in (fate.reverts, fate.fixes)
    )
    return Studied(verdict, fate.size, revert, fix, bool(at_once) and not (revert or fix))
