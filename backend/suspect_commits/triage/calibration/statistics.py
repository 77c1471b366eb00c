"""Rates, and the difference between two rates among commits of like size."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import sqrt
from typing import NamedTuple

Z_95 = 1.959964
MIN_ROOM = 5  # Mantel and Fleiss's threshold for trusting the normal approximation
MIN_SESSIONS = 5


class Observation(NamedTuple):
    stratum: int
    session: str
    mended: bool  # reverted or fixed


class Stratum(NamedTuple):
    flagged: list[Observation]
    proven: list[Observation]

    @property
    def size(self) -> int:
        return len(self.flagged) + len(self.proven)

    @property
    def weight(self) -> float:
        return len(self.flagged) * len(self.proven) / self.size


class Difference(NamedTuple):
    estimate: float
    low: float
    high: float


def wilson(events: int, total: int) -> tuple[float, float]:
    """The 95% score interval of a rate, which holds at no events and in small samples."""
    centre = events + Z_95**2 / 2
    margin = Z_95 * sqrt(events * (total - events) / total + Z_95**2 / 4)
    return max(0.0, (centre - margin) / (total + Z_95**2)), min(1.0, (centre + margin) / (total + Z_95**2))


def shared_strata(flagged: Sequence[Observation], proven: Sequence[Observation]) -> list[Stratum]:
    """Only a stratum with commits of both kinds says anything about their difference."""
    shared = sorted({one.stratum for one in flagged} & {one.stratum for one in proven})
    return [Stratum(*([one for one in side if one.stratum == key] for side in (flagged, proven))) for key in shared]


def shortage(strata: Sequence[Stratum]) -> str | None:
    """What there is too little of for an interval to be trusted, if anything."""
    if not strata:
        return "commits"
    if _room(strata) < MIN_ROOM:
        return "outcomes"
    sessions = min(len({one.session for group in side for one in group}) for side in zip(*strata, strict=True))
    return "sessions" if sessions < MIN_SESSIONS else None


def risk_difference(strata: Sequence[Stratum]) -> Difference:
    """Mantel and Haenszel's: the flagged rate less the proven rate, averaged over the strata."""
    weight = sum(stratum.weight for stratum in strata)
    estimate = sum(s.weight * (_rate(s.flagged) - _rate(s.proven)) for s in strata) / weight
    # With few sessions the variance by session can come out too small by chance, so it only ever widens.
    margin = Z_95 * sqrt(max(sato_variance(strata, estimate), _session_variance(strata))) / weight
    return Difference(estimate, max(-1.0, estimate - margin), min(1.0, estimate + margin))


def _events(group: Iterable[Observation]) -> int:
    return sum(one.mended for one in group)


def _rate(group: Sequence[Observation]) -> float:
    return _events(group) / len(group)


def _room(strata: Sequence[Stratum]) -> float:
    """How far the flagged commits' expected events lie from the fewest and the most that the totals allow."""
    expected, fewest, most = 0.0, 0, 0
    for stratum in strata:
        events = _events(stratum.flagged) + _events(stratum.proven)
        expected += events * len(stratum.flagged) / stratum.size
        fewest += max(0, events - len(stratum.proven))
        most += min(events, len(stratum.flagged))
    return min(expected - fewest, most - expected)


def sato_variance(strata: Sequence[Stratum], estimate: float) -> float:
    """Of the weighted sum, if commits were independent (Sato, Biometrics 45, 1989)."""
    variance = 0.0
    for stratum in strata:
        a, n, b, m = _events(stratum.flagged), len(stratum.flagged), _events(stratum.proven), len(stratum.proven)
        variance += estimate * (n * n * b - m * m * a + n * m * (m - n) / 2) / stratum.size**2
        variance += (a * (m - b) + b * (n - a)) / (2 * stratum.size)
    return variance


def _session_variance(strata: Sequence[Stratum]) -> float:
    """Of the weighted sum, taking sessions as the independent units: one session's commits share their fate.

    Deviations are from the stratum's common rate. A side's own rate follows its few sessions so closely
    that up to one history in five would show a difference that is not there.
    """
    pulls: dict[str, float] = defaultdict(float)
    for stratum in strata:
        rate = _rate(stratum.flagged + stratum.proven)
        for sign, group in ((1, stratum.flagged), (-1, stratum.proven)):
            for one in group:
                pulls[one.session] += sign * stratum.weight * (one.mended - rate) / len(group)
    return sum(pull * pull for pull in pulls.values()) * len(pulls) / max(len(pulls) - 1, 1)
