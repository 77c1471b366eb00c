"""The index's tables. It outlives the logs, so a change here is a new migration, never an edit."""

from suspect_commits.storage import Layout

_VERSION_1 = (
    """CREATE TABLE logs (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,       -- survives archiving and compression
        path TEXT NOT NULL,
        adapter TEXT NOT NULL,
        source TEXT NOT NULL,            -- 'local' or 'repository'
        stamp TEXT NOT NULL DEFAULT '',  -- of the file when it was read to its end
        reader INTEGER NOT NULL,         -- fingerprint of the code that read it
        cursor TEXT NOT NULL DEFAULT '', -- JSON: where to go on
        streaks TEXT NOT NULL DEFAULT '{}',
        skipped INTEGER NOT NULL DEFAULT 0,
        dropped_paths INTEGER NOT NULL DEFAULT 0,
        calls INTEGER NOT NULL DEFAULT 0,
        actions INTEGER NOT NULL DEFAULT 0,
        problem TEXT NOT NULL DEFAULT ''
    )""",
    # One session's facts from one pass over one log.
    """CREATE TABLE chunks (
        id INTEGER PRIMARY KEY,
        log INTEGER NOT NULL REFERENCES logs ON DELETE CASCADE,
        session TEXT NOT NULL,
        provisional INTEGER NOT NULL,
        ended REAL NOT NULL,
        demoted_claims INTEGER NOT NULL,
        loop_alerts INTEGER NOT NULL,
        recoveries INTEGER NOT NULL,
        facts BLOB NOT NULL              -- zlib of JSON; see codec.py
    )""",
    "CREATE INDEX chunks_by_session ON chunks (session, log)",
    "CREATE INDEX chunks_by_log ON chunks (log, session, ended)",
    """CREATE TABLE kin (
        session TEXT NOT NULL,
        mark TEXT NOT NULL,
        log INTEGER NOT NULL REFERENCES logs ON DELETE CASCADE,
        PRIMARY KEY (session, mark, log)
    ) WITHOUT ROWID""",
    "CREATE INDEX kin_by_mark ON kin (mark)",
    "CREATE INDEX kin_by_log ON kin (log)",
    "CREATE TABLE files (id INTEGER PRIMARY KEY, name TEXT NOT NULL, path TEXT NOT NULL, UNIQUE (name, path))",
    """CREATE TABLE edits (
        file INTEGER NOT NULL REFERENCES files,
        chunk INTEGER NOT NULL REFERENCES chunks ON DELETE CASCADE,
        at REAL NOT NULL,
        key TEXT NOT NULL,
        changes_code INTEGER NOT NULL,
        loose INTEGER NOT NULL,
        added BLOB NOT NULL,
        removed BLOB NOT NULL
    )""",
    "CREATE INDEX edits_by_file ON edits (file, at)",
    "CREATE INDEX edits_by_chunk ON edits (chunk)",
    """CREATE TABLE commits (
        chunk INTEGER NOT NULL REFERENCES chunks ON DELETE CASCADE,
        at REAL NOT NULL,
        ended REAL NOT NULL,
        key TEXT NOT NULL,
        sha TEXT NOT NULL,
        subject TEXT NOT NULL,
        cwd TEXT NOT NULL
    )""",
    "CREATE INDEX commits_by_time ON commits (ended)",
    "CREATE INDEX commits_by_chunk ON commits (chunk)",
    """CREATE TABLE session_risk (
        session_id TEXT PRIMARY KEY,
        demoted_claims INTEGER NOT NULL,
        loop_alerts INTEGER NOT NULL,
        unresolved_loops INTEGER NOT NULL,
        recoveries INTEGER NOT NULL
    ) WITHOUT ROWID""",
)

INDEX = Layout("index", [_VERSION_1])
