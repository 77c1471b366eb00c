"""Picks the way to contribute to an issue or a pull request, and scores it. Verdicts stay as they are."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from suspect_commits.scout.ranking import clamp
from suspect_commits.tools import Result

STALE_DAYS = 14
SUBSTANTIAL_LINES = 20
BENEFITS = {"impact": 0.30, "fit": 0.20, "provability": 0.20, "availability": 0.15, "domain_value": 0.15}
EFFORTS = {"DOC": 0.72, "REVIEW": 0.92, "REPRODUCE": 0.92, "SALVAGE": 1.16, "EVAL": 1.32}
WEIGHTS = {"DOC": 0.7, "WATCH": 0.5, "PASS": 0}
CAPACITY = {"BUILD": 2, "SALVAGE": 1}
SALVAGE_ADVICE = "coordinate with its author, and credit them"


class Health(NamedTuple):
    """What reading a pull request in detail showed."""

    draft: bool
    stale: bool
    troubled: bool  # it has conflicts, or changes were requested
    maintainer_interest: bool
    lines: int

    @property
    def healthy(self) -> bool:
        return not (self.draft or self.stale or self.troubled)

    @property
    def salvageable(self) -> bool:
        """Age alone is not abandonment."""
        return self.stale and self.maintainer_interest


def issue_mode(row: Result, check: Result, details: Mapping[str, Health]) -> tuple[str, str]:
    """The mode, and why. The first rule that matches wins."""
    codes = {reason["code"] for reason in check["reasons"]}

    def related(relation: str) -> list[Health | None]:
        return [
            details.get(pull["pull_request"].lower()) for pull in check["pull_requests"] if pull["relation"] == relation
        ]

    if closers := related("closes"):
        if len(closers) == 1 and closers[0] and closers[0].healthy:
            return "WATCH", "One healthy pull request closes it."
        return "REVIEW", "An open pull request closes it, and may need a review or a test."
    if codes & {"fix_released", "no_pull_requests", "issue_closed", "repository_archived"}:
        return "PASS", "It is settled, or no pull request can be opened."
    if row["bug"] and row["reproduction"] != "clear":
        return "REPRODUCE", "The bug has no clear reproduction."
    if codes & {"assigned", "claim_required"}:
        return "WATCH", "It is assigned, or must be claimed first."
    if any(one and one.lines >= SUBSTANTIAL_LINES for one in related("attempt")):
        return "SALVAGE", f"A substantial attempt was closed; {SALVAGE_ADVICE}."
    if any(one and one.salvageable for one in related("mentions")):
        return "SALVAGE", f"A stale pull request had a maintainer's interest; {SALVAGE_ADVICE}."
    if codes & {"linked_pr_closed", "linked_pr_merged"}:
        return "REVIEW", "An earlier attempt should be read first."
    if (check["verdict"], check["disposition"]) == ("ACT", "greenfield"):
        return _mode_by_label(row["labels"]), "Nothing was found in the way."
    if codes & {"matching_branch", "check_failed", "linkage_truncated"}:
        return "WATCH", "A branch matches, or the check was incomplete."
    return "REVIEW", "The check left a question open."


def pull_mode(health: Health) -> tuple[str, str]:
    if health.salvageable:
        return "SALVAGE", f"It is stale, and had a maintainer's interest; {SALVAGE_ADVICE}."
    if health.draft or (health.healthy and health.maintainer_interest):
        return "WATCH", "Its author or a maintainer is still at work on it."
    return "REVIEW", "It may need a review or a test."


def score(mode: str, benefits: Mapping[str, float]) -> float:
    benefit = sum(weight * clamp(benefits[name]) for name, weight in BENEFITS.items())
    return round(benefit / EFFORTS.get(mode, 1) * WEIGHTS.get(mode, 1), 4)


def mixed(items: list[Result], limit: int) -> list[Result]:
    """The best items. One mode fills at most half while another, other than PASS, has items left."""
    ranked = sorted(items, key=lambda item: (-item["score"], item["target"]))
    chosen: list[Result] = []
    for item in ranked:
        if item["mode"] != "PASS" and sum(other["mode"] == item["mode"] for other in chosen) < max(limit // 2, 1):
            chosen.append(item)
    chosen = (chosen + [item for item in ranked if item not in chosen])[:limit]
    return [item for item in ranked if item in chosen]


def dispatch(items: list[Result], under_way: Mapping[str, str]) -> None:
    """Sets each item's `dispatch_state`. `under_way` has the mode of each issue with an unfinished outcome."""
    free = {mode: slots - list(under_way.values()).count(mode) for mode, slots in CAPACITY.items()}
    for item in items:
        mode = item["mode"]
        state = {"PASS": "blocked_by_constraint", "WATCH": "watching"}.get(mode, "ready")
        if mode in free and under_way.get(item["target"].lower()) != mode:
            free[mode] -= 1
            state = "ready" if free[mode] >= 0 else "queued_by_capacity"
        item["dispatch_state"] = state


def _mode_by_label(labels: list[str]) -> str:
    text = " ".join(labels).lower()
    if re.search(r"\b(?:docs?|documentation)\b", text):
        return "DOC"
    return "EVAL" if re.search(r"\b(?:evals?|evaluation|benchmarks?)\b", text) else "BUILD"
