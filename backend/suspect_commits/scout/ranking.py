"""Orders issues and repositories by promise. The weights are defaults that no data has calibrated."""

import math
from collections.abc import Iterable

from suspect_commits.scout import issue_text
from suspect_commits.scout.models import Issue, Repository, days_since
from suspect_commits.scout.profile import Part, Profile, describe
from suspect_commits.scout.report import link
from suspect_commits.scout.words import visible
from suspect_commits.text import one_line
from suspect_commits.times import format_time
from suspect_commits.tools import Result

FORMULA_VERSION = 1  # raise it with any change to a weight
IDLE_DAYS = 365
LABELS_SHOWN = 10


def clamp(value: float, top: float = 1) -> float:
    return round(min(max(value, 0), top), 4)


def rank_issue(issue: Issue, repository: Repository, taken: bool, profile: Profile | None, explain: bool) -> Result:
    parts = {
        "quality": _quality(issue),
        "fit": profile.fit(" ".join([visible(issue.text), *issue.labels, describe(repository)])) if profile else [],
        "availability": _holding(
            ("assigned", -0.45, bool(issue.assigned)),
            ("probably taken", -0.35, taken),
            ("wishlist", -0.15, issue_text.is_wishlist(issue)),
        ),
    }
    quality = clamp(50 + _total(parts["quality"]), 100)
    availability = clamp(1 + _total(parts["availability"]))
    fit = clamp(0.5 + _total(parts["fit"])) if profile else None
    merit = 0.80 * quality / 100 if fit is None else 0.55 * quality / 100 + 0.25 * fit
    explanation = [f"{name} {points:+g}: {reason}" for name, found in parts.items() for reason, points in found]
    return {
        "target": str(issue.target),
        "url": link(issue.html_url),
        "title": one_line(issue.title),
        "labels": [one_line(label, 50) for label in issue.labels[:LABELS_SHOWN]],
        "comments": issue.comments,
        "updated_at": format_time(issue.updated_at.timestamp()),
        "rank": clamp(merit + 0.20 * availability),
        "quality": quality,
        "fit": fit,
        "availability": availability,
        "assigned": bool(issue.assigned),
        "probably_taken": taken or bool(issue.assigned),
        "wishlist": issue_text.is_wishlist(issue),
        "bug": issue_text.is_bug(issue),
        "reproduction": issue_text.reproduction(issue),
        **({"explanation": explanation} if explain else {}),
    }


def best_first(rows: Iterable[Result]) -> list[Result]:
    """Ties go to the newer update, then the lower number."""
    by_number = sorted(rows, key=lambda row: (int(row["target"].partition("#")[2]), row["target"]))
    return sorted(by_number, key=lambda row: (row["rank"], row["updated_at"]), reverse=True)


def text_fit(text: str, repository: Repository, profile: Profile | None) -> float:
    return clamp(0.5 + (_total(profile.fit(f"{visible(text)} {describe(repository)}")) if profile else 0))


def idle_days(repository: Repository) -> float:
    return days_since(repository.pushed_at) if repository.pushed_at else math.inf


def popularity(repository: Repository) -> float:
    """1 from ten thousand stars."""
    return clamp(math.log10(1 + repository.stargazers_count) / 4)


def rank_repository(repository: Repository, profile: Profile | None) -> float:
    return clamp(
        0.45 * text_fit("", repository, profile)
        + 0.35 * clamp(1 - idle_days(repository) / IDLE_DAYS)
        + 0.15 * popularity(repository)
        + 0.05 * clamp(repository.open_issues_count / 50)
    )


def _quality(issue: Issue) -> list[Part]:
    bug, steps = issue_text.is_bug(issue), issue_text.reproduction(issue)
    idle, age, length = days_since(issue.updated_at), days_since(issue.created_at), len(visible(issue.body).strip())
    return _holding(
        ("newcomer label", 12, issue_text.is_for_newcomers(issue)),
        ("bug", 8, bug),
        ("clear reproduction", 15, steps == "clear"),
        ("partial reproduction", 5, steps == "partial"),
        ("bug without reproduction", -18, bug and steps == "none"),
        ("wishlist", -20, issue_text.is_wishlist(issue)),
        ("bot or dependency noise", -30, issue_text.is_noise(issue)),
        ("assigned", -25, bool(issue.assigned)),
        ("updated within 14 days", 10, idle <= 14),
        ("updated within 60 days", 4, 14 < idle <= 60),
        ("idle for 180 days", -12, idle >= 180),
        ("400 days old and idle for 90", -8, age >= 400 and idle >= 90),
        ("1 to 12 comments", 4, 1 <= issue.comments <= 12),
        ("over 40 comments", -6, issue.comments > 40),
        ("a body of 200 characters or more", 3, length >= 200),
        ("a body under 40 characters", -8, not bug and length < 40),
    )


def _holding(*rules: tuple[str, float, bool]) -> list[Part]:
    return [(reason, points) for reason, points, holds in rules if holds]


def _total(parts: list[Part]) -> float:
    return sum(points for _, points in parts)
