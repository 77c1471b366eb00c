"""What a clean-up stores, so that rewriting a commit cannot improve its verdict."""

import json
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from suspect_commits.folders import records_path
from suspect_commits.git.diffs import read_changes
from suspect_commits.git.history import Commit
from suspect_commits.git.repo import Repo
from suspect_commits.storage import Layout, open_records, transaction
from suspect_commits.times import DAY
from suspect_commits.triage.content import File
from suspect_commits.triage.verdicts import Session, Verdict

FOLDS = Layout(
    "folds",
    [
        [
            """CREATE TABLE cleanups (
                name TEXT PRIMARY KEY,  -- the tips before and after
                repo BLOB NOT NULL,     -- its git folder
                since INTEGER NOT NULL, -- the earliest and latest author time of a commit that can hold its code
                until INTEGER NOT NULL,
                originals TEXT NOT NULL, -- JSON: the ids before
                traces TEXT NOT NULL     -- JSON: see Trace
            )""",
            "CREATE INDEX cleanups_by_time ON cleanups (until)",
        ]
    ],
)
REGROUP_TIME = 7 * DAY  # how long after a clean-up its code is looked for in commits with a new author date
MARKS_PER_FILE = 200

Files = dict[str, File]


class Origin(NamedTuple):
    """A commit as its session made it, in the range that it was judged in."""

    sha: str
    base: str
    head: str
    standing: str | None  # None when it was not judged at the time
    sessions: list[Session]


class Trace(NamedTuple):
    """How to know a commit that holds an origin's change, whatever its id has become."""

    origin: Origin
    result: str
    author_time: int
    marks: dict[str, list[int]]  # by path, hashes of the origin's lines that the result kept
    is_distinctive: bool


class Cleanup(NamedTuple):
    repo: bytes
    since: int
    until: int
    originals: frozenset[str]
    traces: list[Trace]


class Rewritten(NamedTuple):
    result: str
    sources: Sequence[str]


def record_cleanup(
    repo: Repo,
    name: str,
    commits: list[Commit],
    rewritten: Sequence[Rewritten],
    verdicts: Mapping[str, Verdict] | None,
    regrouped: bool = False,
) -> None:
    """`commits` are the range before, newest first. Without `verdicts`, each report judges the originals."""
    by_sha = {commit.sha: commit for commit in commits}
    wanted = [
        (item, source)
        for item in rewritten
        for source in item.sources
        if verdicts is None or _can_be_lost(verdicts.get(source), regrouped or len(item.sources) > 1)
    ]
    if not wanted:
        return
    earlier = held_traces(repo, load_cleanups(commits), [by_sha[sha] for sha in {source for _, source in wanted}])
    files = files_of(repo, {sha for item, source in wanted for sha in (item.result, source)})
    traces = []
    for item, source in wanted:
        result, verdict = files[item.result], (verdicts or {}).get(source)
        judged = (verdict.standing, verdict.sessions) if verdict else (None, [])
        origin = Origin(source, commits[-1].parents[0], commits[0].sha, *judged)
        author_time = 0 if regrouped else by_sha[item.sources[0]].author_time
        traces.append(Trace(origin, item.result, author_time, *_marks(files[source], result)))
        is_split = sum(source in other.sources for other in rewritten) > 1
        for old in earlier.get(source, ()):
            if not (is_split and old.marks.keys() & files[source].keys()) or old.marks.keys() & result.keys():
                kept = {path: file for path, file in files[source].items() if path in old.marks}
                traces.append(Trace(old.origin, item.result, author_time, *_marks(kept, result, old.marks)))
    times = [commit.author_time for commit in commits]
    until = int(max(time.time(), *times)) + REGROUP_TIME
    row = (name, os.fsencode(repo.common_dir), min(times), until, json.dumps(list(by_sha)), json.dumps(traces))
    with open_records(FOLDS) as db, transaction(db):
        db.execute("REPLACE INTO cleanups VALUES (?, ?, ?, ?, ?, ?)", row)


def require_usable_records() -> None:
    """Lets a clean-up stop before it has written anything."""
    if os.path.exists(records_path()):
        with open_records(FOLDS):
            pass


def forget_cleanup(name: str) -> None:
    if os.path.exists(records_path()):
        with open_records(FOLDS) as db, transaction(db):
            db.execute("DELETE FROM cleanups WHERE name = ?", (name,))


def load_cleanups(commits: Sequence[Commit]) -> list[Cleanup]:
    """Those whose code these commits could hold."""
    if not (commits and os.path.exists(records_path())):
        return []
    times = [commit.author_time for commit in commits]
    with open_records(FOLDS) as db:
        query = "SELECT repo, since, until, originals, traces FROM cleanups WHERE until >= ? AND since <= ?"
        rows = db.execute(query, (min(times), max(times))).fetchall()
    return [
        Cleanup(repo, since, until, frozenset(json.loads(originals)), [_trace(*row) for row in json.loads(traces)])
        for repo, since, until, originals, traces in rows
    ]


def held_traces(repo: Repo, cleanups: Sequence[Cleanup], commits: Iterable[Commit]) -> dict[str, list[Trace]]:
    """For each commit, a trace of each origin whose change it holds."""
    here = os.fsencode(repo.common_dir)
    possible = {commit.sha: (commit, list(_possible(cleanups, commit, here))) for commit in commits}
    unsure = [sha for sha, (_, traces) in possible.items() if any(trace.result != sha for trace in traces)]
    files = files_of(repo, unsure)
    held = {
        sha: {(t.origin.sha, t.origin.standing): t for t in traces if t.result == sha or _holds(commit, files[sha], t)}
        for sha, (commit, traces) in possible.items()
    }
    return {sha: list(traces.values()) for sha, traces in held.items() if traces}


def files_of(repo: Repo, shas: Iterable[str]) -> dict[str, Files]:
    changes = read_changes(repo, list(shas))
    return {one.sha: {change.path: File(change) for change in one.files} for one in changes}


def _can_be_lost(verdict: Verdict | None, is_fold: bool) -> bool:
    return verdict is not None and (verdict.standing == "suspect" or (is_fold and verdict.standing == "unknown"))


def _possible(cleanups: Sequence[Cleanup], commit: Commit, here: bytes) -> Iterable[Trace]:
    for cleanup in cleanups:
        if commit.sha in cleanup.originals or not cleanup.since <= commit.author_time <= cleanup.until:
            continue
        if exact := [trace for trace in cleanup.traces if trace.result == commit.sha]:
            yield from exact
        else:
            is_here = cleanup.repo == here
            yield from (
                t for t in cleanup.traces if t.author_time == commit.author_time or (is_here and t.is_distinctive)
            )


def _holds(commit: Commit, files: Files, trace: Trace) -> bool:
    """A rebase, reword or split keeps the author time, so one line will do; a new commit needs half of a file's."""
    if commit.author_time == trace.author_time:
        lines = {key for file in files.values() for key in _lines(file)}
        return any(lines.intersection(marks) if marks else path in files for path, marks in trace.marks.items())
    shared = (
        (len(_lines(files[path]).intersection(marks)), len(marks))
        for path, marks in trace.marks.items()
        if path in files
    )
    return any(found and 2 * found >= total for found, total in shared)


def _marks(
    origin: Files, result: Files, among: Mapping[str, list[int]] | None = None
) -> tuple[dict[str, list[int]], bool]:
    """A file with no line to know it by, such as an image, is known by its path alone."""
    marks, is_distinctive = {}, False
    for path in origin.keys() & result.keys():
        kept = _lines(origin[path]) & _lines(result[path])
        if among:
            kept.intersection_update(among[path])
        distinctive = kept & _lines(origin[path], distinctive=True)
        is_distinctive |= bool(distinctive)
        marks[path] = sorted(distinctive or kept)[:MARKS_PER_FILE]
    return marks or {path: [] for path in result}, is_distinctive


def _lines(file: File, distinctive: bool = False) -> set[int]:
    """A removed line's hash is negated, so that a revert is not taken for the change."""
    added, removed = (side.distinctive if distinctive else side.all for side in (file.added, file.removed))
    return added | {-key for key in removed}


def _trace(origin: list[Any], *rest: Any) -> Trace:
    return Trace(Origin(*origin), *rest)
