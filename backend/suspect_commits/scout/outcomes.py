"""What came of a decision. Outcomes never change a verdict."""

import sqlite3
import time
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from suspect_commits.errors import UsageError
from suspect_commits.scout.ledger import clean_notes, open_ledger, outcome_json, stored_key
from suspect_commits.scout.targets import parse_issue, parse_pull
from suspect_commits.storage import transaction
from suspect_commits.text import one_line
from suspect_commits.tools import Result

TERMINAL = (
    "merged",
    "closed_unmerged",
    "rejected",
    "abandoned",
    "duplicate_confirmed",
    "already_fixed_confirmed",
    "maintainer_redirected",
)
NEEDS_ADJUDICATION = "needs_adjudication"


class Effort(NamedTuple):
    """The events of one issue up to a terminal one. A later event begins a new effort."""

    target: str
    events: list[sqlite3.Row]

    @property
    def last(self) -> str:
        return str(self.events[-1]["event"])

    @property
    def finished(self) -> bool:
        return self.last in TERMINAL

    def has(self, event: str, pull: str) -> bool:
        return any((row["event"], row["pull_request"]) == (event, pull) for row in self.events)

    @property
    def under_way(self) -> bool:
        begun = any(event["event"] != "shortlisted" for event in self.events)
        return begun and not self.finished and self.last != NEEDS_ADJUDICATION

    @property
    def mode(self) -> str:
        return next((event["mode"] for event in reversed(self.events) if event["mode"]), "BUILD")

    @property
    def opening(self) -> sqlite3.Row | None:
        """The first event that names the effort's latest pull request."""
        named = [event for event in self.events if event["pull_request"]]
        return next((event for event in named if event["pull_request"] == named[-1]["pull_request"]), None)


def outcome_record(
    target: str,
    event: str,
    reason: str | None = None,
    pull_request: str | None = None,
    mode: str | None = None,
    decision_id: str | None = None,
    notes: str | None = None,
) -> Result:
    asked, pull = parse_issue(target), parse_pull(pull_request).key if pull_request else None
    if (event == "closed_unmerged") != (reason is not None):
        raise UsageError("closed_unmerged, and no other event, takes --reason: superseded, stale or withdrawn.")
    if event == "pr_opened" and not pull:
        raise UsageError("pr_opened needs the pull request, to follow it later; add --pull-request with its URL.")
    with open_ledger() as db, transaction(db):
        if not (key := stored_key(db, asked)):
            raise UsageError(f"The ledger has no decision on {asked}; run `suspect scout check {asked}` first.")
        ids = [
            row["id"] for row in db.execute("SELECT id FROM scout_decisions WHERE target = ? ORDER BY position", (key,))
        ]
        if decision_id and decision_id not in ids:
            raise UsageError(f"'{one_line(decision_id, 40)}' is no decision on {asked}; the latest is {ids[-1]}.")
        row = append(db, key, decision_id or ids[-1], event, reason, pull, mode, clean_notes(notes))
    return {"schema_version": 1, "outcome": outcome_json(row), "terminal": event in TERMINAL}


def append(
    db: sqlite3.Connection,
    key: str,
    decision_id: str,
    event: str,
    reason: str | None,
    pull: str | None,
    mode: str | None = None,
    notes: str | None = None,
    source: str = "recorded",
) -> sqlite3.Row:
    values = (key, decision_id, event, reason, pull, mode, notes, source, time.time())
    position = db.execute("INSERT INTO scout_outcomes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid
    row: sqlite3.Row = db.execute("SELECT * FROM scout_outcomes WHERE position = ?", (position,)).fetchone()
    return row


def efforts(db: sqlite3.Connection) -> Iterator[Effort]:
    rows = db.execute(
        "SELECT o.*, d.verdict FROM scout_outcomes o JOIN scout_decisions d ON d.id = o.decision_id"
        " ORDER BY o.target, o.position"
    ).fetchall()
    for target, group in groupby(rows, key=lambda row: str(row["target"])):
        events: list[sqlite3.Row] = []
        for row in group:
            # Two terminal events in a row are a correction, not a new effort.
            if events and events[-1]["event"] in TERMINAL and row["event"] not in TERMINAL:
                yield Effort(target, events)
                events = []
            events.append(row)
        yield Effort(target, events)


def unreconciled(db: sqlite3.Connection) -> list[tuple[Effort, sqlite3.Row]]:
    return [(effort, effort.opening) for effort in efforts(db) if effort.opening and not effort.finished]


def act_precision(db: sqlite3.Connection) -> Result:
    """Only an ACT that led to a pull request can be shown right or wrong."""
    acted = [effort for effort in efforts(db) if effort.opening and effort.opening["verdict"] == "ACT"]
    ended = [effort.last for effort in acted if effort.finished]
    merged = ended.count("merged")
    precision = round(merged / len(ended), 4) if ended else None
    return {"with_pull_request": len(acted), "finished": len(ended), "merged": merged, "precision": precision}
