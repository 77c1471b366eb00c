"""Chooses and describes the events of a session's timeline."""

from typing import Any

from suspect_commits.evidence.facts import PROOF_KINDS, Claim, Edit, Fact, GitStep, Run
from suspect_commits.folders import with_tilde
from suspect_commits.git.history import Commit
from suspect_commits.logs.events import Place
from suspect_commits.text import one_line
from suspect_commits.times import format_time
from suspect_commits.triage.verdicts import Session

LEAD_IN = 6  # events shown before the last edit


def is_worth_showing(fact: Fact) -> bool:
    return not (isinstance(fact, GitStep) and fact.verb == "write")


def describe(fact: Fact, root: str, is_deciding: bool) -> dict[str, Any]:
    event: dict[str, Any] = {"at": format_time(fact.place.at), "log_line": fact.place.line}
    if isinstance(fact, Edit):
        event.update(kind="edit", text=one_line(with_tilde(fact.path.removeprefix(f"{root}/") if root else fact.path)))
    elif isinstance(fact, Run):
        event.update(kind="check" if fact.kind in PROOF_KINDS else "command", text=fact.command, status=fact.status)
        event.update({"summary": fact.summary} if fact.summary else {})
    elif isinstance(fact, Claim):
        event.update(kind="claim", text=fact.sentence)
    elif isinstance(fact, GitStep) and fact.verb == "commit":
        text = " ".join(filter(None, (fact.sha[:8], fact.subject, "(hooks off)" if fact.skips_hooks else "")))
        event.update(kind="commit", text=text or fact.command, status=fact.status)
        event.update({"summary": fact.hook_refusal} if fact.hook_refusal else {})
    elif isinstance(fact, GitStep):
        event.update(kind="git", text=fact.command)
    else:
        event.update(kind="user", text="a message from the user")
    event.update({"subagent": one_line(fact.place.agent, 80)} if fact.place.agent else {})
    return event | ({"deciding": True} if is_deciding else {})


def stretch(facts: list[Fact], commit: Commit, sessions: list[Session]) -> tuple[list[Fact], list[Place]]:
    """The events from just before the last edit to the last one that decided the verdict; and the deciding ones."""
    facts = list(filter(is_worth_showing, facts))
    marks = {
        (mark["at"], mark.get("log_line"))
        for session in sessions
        for mark in (*session["evidence"], *filter(None, [session.get("proof")]))
    }
    edits = {(session["occurred_at"], session["evidence_path"]) for session in sessions}
    deciding = [
        position
        for position, fact in enumerate(facts)
        if (format_time(fact.place.at), fact.place.line) in marks
        or (isinstance(fact, Edit) and (format_time(fact.place.at), fact.path) in edits)
        or (isinstance(fact, GitStep) and _made(fact, commit))
    ]
    committed = sum(fact.place.at < commit.author_time + 1 for fact in facts)
    first = min(deciding, default=committed)
    if any("stale_proof" in session["reasons"] for session in sessions):
        deciding += [position for position, fact in enumerate(facts[:first]) if _is_pass(fact)][-1:]
    start = max(0, min([first - LEAD_IN, *deciding]))
    end = max([*(position + 1 for position in deciding), min(committed, first + 40)])
    return facts[start:end], [facts[position].place for position in deciding]


def most_telling(facts: list[Fact], deciding: set[Place], count: int) -> list[Fact]:
    """The deciding events and their nearest neighbours, checks first, in their order."""
    anchors = [position for position, fact in enumerate(facts) if fact.place in deciding] or [len(facts)]

    def rank(position: int) -> tuple[bool, float]:
        distance = min(abs(position - anchor) for anchor in anchors)
        is_check = getattr(facts[position], "kind", "") in PROOF_KINDS
        return distance > 0, distance / (3 if is_check else 1)

    return [facts[position] for position in sorted(sorted(range(len(facts)), key=rank)[:count])]


def _made(step: GitStep, commit: Commit) -> bool:
    spans = step.verb == "commit" and step.place.at - 1 <= commit.author_time <= step.ended
    return bool(step.sha and commit.sha.startswith(step.sha)) or (spans and step.subject == one_line(commit.subject))


def _is_pass(fact: Fact) -> bool:
    return isinstance(fact, Run) and fact.kind in PROOF_KINDS and fact.status == "passed"
