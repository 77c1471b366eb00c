"""Runs every examination. None of them stops the others, whatever it finds."""

import os
import re
import sqlite3
from typing import Any

from suspect_commits import __version__
from suspect_commits.config import CONFIG_FILE, load_config
from suspect_commits.doctor import Problem
from suspect_commits.doctor.hook import examine_hook
from suspect_commits.doctor.logs import examine_logs
from suspect_commits.errors import SuspectError, UsageError
from suspect_commits.folders import records_path, with_tilde
from suspect_commits.git.repo import Git, Repo
from suspect_commits.index.refresh import Progress
from suspect_commits.storage import open_records
from suspect_commits.text import one_line, printable
from suspect_commits.triage.receipt_store import RECEIPTS

OLDEST_GIT = (2, 39)
TEXT_LIMIT = 600


def doctor(repo: str | None = None, progress: Progress | None = None) -> dict[str, Any]:
    problems: list[Problem] = []
    git_version = _git_version(problems)
    checkout = _checkout(repo) if git_version else None
    agents, index = examine_logs(problems, progress)
    records = _records(problems)
    if checkout:
        _check_config(checkout, problems)
    hook = examine_hook(checkout, problems) if checkout else None
    return {
        "schema_version": 1,
        "version": __version__,
        "agents": agents,
        "index": index,
        "records": records,
        "git_version": git_version,
        "hook": hook,
        "problems": [{key: one_line(text, TEXT_LIMIT) for key, text in one._asdict().items()} for one in problems],
    }


def _git_version(problems: list[Problem]) -> str | None:
    oldest = ".".join(map(str, OLDEST_GIT))
    try:
        version = one_line(Git(os.sep).text("version").removeprefix("git version "), 80)
    except (SuspectError, OSError) as error:
        problems.append(
            Problem("git", f"git cannot be started: {error}", f"Put a working git {oldest} or newer on PATH.")
        )
        return None
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        problems.append(Problem("git", f"git {version} is too old.", f"Install git {oldest} or newer."))
    return version


def _checkout(folder: str | None) -> Repo | None:
    """Being in no repository is a mistake only when one was named."""
    try:
        return Repo(folder or ".")
    except (UsageError, FileNotFoundError):
        if folder:
            raise
        return None


def _records(problems: list[Problem]) -> dict[str, str]:
    path, state = records_path(), "absent"
    if os.path.lexists(path):
        try:
            with open_records(RECEIPTS) as db:
                if (finding := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                    raise sqlite3.DatabaseError(finding)
                if not os.access(path, os.W_OK):
                    raise PermissionError("it is read-only")
            state = "ok"
        except SuspectError as error:
            state = "unusable"
            problems.append(
                Problem("records", "Passes of `suspect verify` and other records cannot be kept.", str(error))
            )
    return {"path": printable(with_tilde(path)), "state": state}


def _check_config(repo: Repo, problems: list[Problem]) -> None:
    try:
        load_config(repo.root)
    except UsageError as error:
        problems.append(Problem("config", str(error), f"Correct {CONFIG_FILE}; until then no push is checked."))
