"""What was decided about each issue, and what came of it. This is user data: rows are only ever added."""

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from suspect_commits.errors import UsageError
from suspect_commits.scout.decision import TABLE
from suspect_commits.scout.runs import new_id
from suspect_commits.scout.targets import Target, parse_issue, parse_scope
from suspect_commits.storage import Layout, open_records
from suspect_commits.text import one_line
from suspect_commits.times import DAY, format_time
from suspect_commits.tools import Result

SKIP_DAYS = 7  # the pull request that was in the way may be closed by then
NOTES_LIMIT = 1000
LAYOUT = Layout(
    "scout",
    [
        [
            "CREATE TABLE scout_decisions (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, target TEXT NOT NULL,"
            " asked_as TEXT NOT NULL, run_id TEXT, verdict TEXT NOT NULL, disposition TEXT NOT NULL,"
            " reasons TEXT NOT NULL, notes TEXT, decided_at REAL NOT NULL)",
            "CREATE INDEX scout_decisions_by_target ON scout_decisions (target)",
            "CREATE INDEX scout_decisions_by_alias ON scout_decisions (asked_as)",
            "CREATE TABLE scout_outcomes (position INTEGER PRIMARY KEY, target TEXT NOT NULL,"
            " decision_id TEXT NOT NULL REFERENCES scout_decisions (id), event TEXT NOT NULL, reason TEXT,"
            " pull_request TEXT, mode TEXT, notes TEXT, source TEXT NOT NULL, recorded_at REAL NOT NULL)",
            "CREATE INDEX scout_outcomes_by_target ON scout_outcomes (target)",
            "CREATE TABLE scout_hunts (id TEXT PRIMARY KEY, scope TEXT NOT NULL, finished INTEGER NOT NULL,"
            " state TEXT NOT NULL, updated_at REAL NOT NULL)",
        ]
    ],
)
_LATEST = "SELECT * FROM scout_decisions WHERE position IN (SELECT max(position) FROM scout_decisions GROUP BY target)"
_USUAL_DISPOSITIONS = {"ACT": "greenfield", "VERIFY": "review", "SKIP": "blocked"}


@contextmanager
def open_ledger() -> Iterator[sqlite3.Connection]:
    with open_records(LAYOUT) as db:
        db.row_factory = sqlite3.Row
        yield db


def record_decision(
    target: Target,
    verdict: str,
    disposition: str,
    *,
    asked_as: Target | None = None,
    run_id: str | None = None,
    reasons: Sequence[str] = (),
    notes: str | None = None,
) -> str:
    """`asked_as` is the name that was given, which a rename or a transfer has replaced."""
    decision_id = new_id("decision")
    names = (decision_id, target.key, (asked_as or target).key, run_id)
    row = (*names, verdict, disposition, json.dumps(reasons), clean_notes(notes), time.time())
    with open_ledger() as db:
        db.execute("INSERT INTO scout_decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    return decision_id


def clean_notes(notes: str | None) -> str | None:
    return one_line(notes or "", NOTES_LIMIT) or None


def stored_key(db: sqlite3.Connection, target: Target) -> str | None:
    """The key under which the issue was last decided, if it was."""
    query = "SELECT target FROM scout_decisions WHERE target = :key OR asked_as = :key ORDER BY position DESC"
    row = db.execute(query, {"key": target.key}).fetchone()
    return row["target"] if row else None


def standing_skips() -> set[str]:
    with open_ledger() as db:
        rows = db.execute(f"{_LATEST} AND verdict = 'SKIP'").fetchall()
    return {row["target"] for row in rows if not _decision(row)["expired"]}


def outcome_json(row: sqlite3.Row) -> Result:
    fields = ("target", "decision_id", "event", "reason", "pull_request", "mode", "notes", "source")
    return {name: row[name] for name in fields} | {"recorded_at": format_time(row["recorded_at"])}


def ledger_record(target: str, verdict: str, disposition: str | None = None, notes: str | None = None) -> Result:
    asked = parse_issue(target)
    disposition = disposition or _USUAL_DISPOSITIONS[verdict]
    fitting = {row.disposition for row in TABLE.values() if verdict in (row.verdict, "VERIFY")}
    fitting = (
        {"greenfield", "crowded"} if verdict == "ACT" else fitting | ({"crowded"} if verdict == "VERIFY" else set())
    )
    if disposition not in fitting:
        raise UsageError(f"{verdict} cannot be {disposition}; use {' or '.join(sorted(fitting))}.")
    with open_ledger() as db:
        known = stored_key(db, asked)
    record_decision(parse_issue(known) if known else asked, verdict, disposition, asked_as=asked, notes=notes)
    return ledger_lookup(target)


def ledger_lookup(target: str) -> Result:
    asked = parse_issue(target)
    with open_ledger() as db:
        key = stored_key(db, asked) or asked.key
        decisions = db.execute("SELECT * FROM scout_decisions WHERE target = ? ORDER BY position DESC", (key,))
        outcomes = db.execute("SELECT * FROM scout_outcomes WHERE target = ? ORDER BY position DESC", (key,))
        found = {"decisions": list(map(_decision, decisions)), "outcomes": list(map(outcome_json, outcomes))}
    return {"schema_version": 1, "target": key, **found, "not_checked": []}


def ledger_list(scope: str | None = None, verdict: str | None = None, expired: bool = False, limit: int = 50) -> Result:
    name = parse_scope(scope).lower() if scope else ""
    prefix = name and name + ("#" if "/" in name else "/")
    with open_ledger() as db:
        latest = map(_decision, db.execute(f"{_LATEST} ORDER BY position DESC").fetchall())
        hunts = db.execute("SELECT * FROM scout_hunts WHERE NOT finished ORDER BY updated_at DESC LIMIT 10").fetchall()
    decisions = [
        one
        for one in latest
        if one["target"].startswith(prefix) and verdict in (None, one["verdict"]) and (expired or not one["expired"])
    ]
    return {
        "schema_version": 1,
        "total": len(decisions),
        "decisions": decisions[:limit],
        "unfinished_hunts": [
            {"run_id": hunt["id"], "scope": hunt["scope"], "updated_at": format_time(hunt["updated_at"])}
            for hunt in hunts
        ],
        "not_checked": [f"{len(decisions) - limit} older entries; raise --limit"] if decisions[limit:] else [],
    }


def _decision(row: sqlite3.Row) -> Result:
    expires = row["decided_at"] + SKIP_DAYS * DAY if row["verdict"] == "SKIP" else None
    return {
        "decision_id": row["id"],
        **{name: row[name] for name in ("target", "run_id", "verdict", "disposition", "notes")},
        "reasons": json.loads(row["reasons"]),
        "decided_at": format_time(row["decided_at"]),
        "expires_at": expires and format_time(expires),
        "expired": expires is not None and expires < time.time(),
    }
