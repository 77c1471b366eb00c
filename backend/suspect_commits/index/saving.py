"""Writes one digest into the index, inside the caller's transaction."""

import json
import os
import sqlite3
from functools import cache
from zlib import crc32

from suspect_commits.folders import shipped
from suspect_commits.index.digest import Chunk, Digest, Task


@cache
def reader_fingerprint() -> int:
    """Changes with the code that turns logs into facts, so that a better reader reads the logs again."""
    checksum = 0
    for package in ("logs", "evidence"):
        for name in sorted(os.listdir(shipped(package))):
            if name.endswith((".py", ".yaml")):
                with open(shipped(package, name), "rb", buffering=0) as file:
                    checksum = crc32(file.read(), checksum)
    return checksum


def stored_task(db: sqlite3.Connection, task: Task) -> Task:
    """`task`, going on from where the index now stands in its log."""
    query = "SELECT cursor, streaks FROM logs WHERE name = ? AND reader = ?"
    cursor, streaks = db.execute(query, (task.log.name, reader_fingerprint())).fetchone() or ("", "{}")
    return task._replace(cursor=cursor, streaks=streaks)


def save(db: sqlite3.Connection, task: Task, digest: Digest) -> bool:
    """False, with nothing written, when another run has moved on in this log meanwhile."""
    if stored_task(db, task).cursor != task.cursor:
        return False
    log, reading = task.log, digest.reading
    (log_id,) = db.execute(
        "INSERT INTO logs (name, path, adapter, source, reader) VALUES (?, ?, ?, ?, 0)"
        " ON CONFLICT (name) DO UPDATE SET path = excluded.path RETURNING id",
        (log.name, log.path, log.adapter, task.source),
    ).fetchone()
    sessions = _forget_replaced(db, log_id, task, digest) | {chunk.session for chunk in digest.chunks}
    db.execute(
        "UPDATE logs SET stamp = ?, reader = ?, cursor = ?, streaks = ?, problem = ?, skipped = skipped + ?,"
        " dropped_paths = dropped_paths + ?, calls = calls + ?, actions = actions + ? WHERE id = ?",
        (
            "" if reading.has_more else log.stamp, reader_fingerprint(), json.dumps(reading.cursor), digest.streaks,
            reading.problem, reading.skipped, digest.dropped_paths, reading.calls, digest.actions, log_id,
        ),
    )  # fmt: skip
    db.executemany("INSERT OR IGNORE INTO kin VALUES (?, ?, ?)", [(*kin, log_id) for kin in digest.kin])
    for chunk in digest.chunks:
        _insert_chunk(db, log_id, chunk)
    _total_risks(db, sessions)
    return True


def _forget_replaced(db: sqlite3.Connection, log_id: int, task: Task, digest: Digest) -> set[str]:
    """Deletes what this digest replaces, and returns the sessions concerned."""
    reading = digest.reading
    if reading.from_start:
        db.execute("DELETE FROM kin WHERE log = ?", (log_id,))
    if reading.from_start or not task.cursor:
        db.execute("UPDATE logs SET skipped = 0, dropped_paths = 0, calls = 0, actions = 0 WHERE id = ?", (log_id,))
    deleted = db.execute(
        "DELETE FROM chunks WHERE log = ? AND (? OR provisional OR session IN (SELECT value FROM json_each(?)))"
        " RETURNING session",
        (log_id, reading.from_start, json.dumps(list(reading.replaced_sessions))),
    )
    return {session for (session,) in deleted}


def _insert_chunk(db: sqlite3.Connection, log_id: int, chunk: Chunk) -> None:
    risks = chunk.risks["demoted_claims"], chunk.risks["loop_alerts"], chunk.risks["recoveries"]
    row = (log_id, chunk.session, chunk.provisional, chunk.ended, *risks, chunk.facts)
    chunk_id = db.execute("INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
    files = {path: _file_id(db, path) for path in {edit[0] for edit in chunk.edits}}
    edits = [(files[edit[0]], chunk_id, *edit[1:]) for edit in chunk.edits]
    db.executemany("INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?, ?, ?)", edits)
    db.executemany("INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?)", [(chunk_id, *row) for row in chunk.commits])


def _file_id(db: sqlite3.Connection, path: str) -> int | None:
    names = (os.path.basename(path), path)
    row = db.execute("SELECT id FROM files WHERE name = ? AND path = ?", names).fetchone()
    return row[0] if row else db.execute("INSERT INTO files VALUES (NULL, ?, ?)", names).lastrowid


def _total_risks(db: sqlite3.Connection, sessions: set[str]) -> None:
    rows = [(session,) for session in sessions]
    db.executemany("DELETE FROM session_risk WHERE session_id = ?", rows)
    # A session's own log outranks a repository's copies of it, of which the fullest counts.
    db.executemany(
        """INSERT INTO session_risk
        SELECT session, sum(demoted_claims), sum(loop_alerts), sum(loop_alerts - recoveries), sum(recoveries)
        FROM chunks JOIN logs ON logs.id = log WHERE session = ?
        GROUP BY iif(source = 'local', 0, log) ORDER BY source = 'local' DESC, max(ended) DESC LIMIT 1""",
        rows,
    )
