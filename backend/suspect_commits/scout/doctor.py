"""Says whether scout can work here, and what to do where it cannot."""

import os
import platform
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from importlib import metadata
from typing import NamedTuple

from msgspec import Struct

from suspect_commits import __version__, storage
from suspect_commits.errors import SuspectError
from suspect_commits.folders import records_path
from suspect_commits.git.repo import Git
from suspect_commits.publishing import without_paths
from suspect_commits.scout import cache, ledger, outcomes
from suspect_commits.scout.github import GitHub, together
from suspect_commits.scout.limits import Unavailable
from suspect_commits.scout.models import User
from suspect_commits.scout.runs import online
from suspect_commits.scout.targets import Target, parse_issue
from suspect_commits.text import counted, one_line
from suspect_commits.times import HOUR, format_time
from suspect_commits.tools import Result

LOW_QUOTA = 100
LOCK_MILLISECONDS = 2000


class Finding(NamedTuple):
    name: str
    status: str
    detail: str
    remedy: str | None = None


class _Quota(Struct):
    limit: int
    remaining: int
    reset: int


class _Quotas(Struct):
    core: _Quota
    search: _Quota


class _RateLimit(Struct):
    resources: _Quotas


def scout_doctor(target: str | None = None) -> Result:
    probe = parse_issue(target) if target else None

    async def work(github: GitHub) -> Result:
        remote = await together(_authentication(github), _quota(github), _timeline(github, probe))
        findings = [*_programs(), _token(github), *remote, *_files()]
        unsettled = [one for one in findings if one.status in ("skipped", "inconclusive")]
        return {
            "ok": all(finding.status != "fail" for finding in findings),
            "checks": [one._replace(detail=one_line(without_paths(one.detail), 400))._asdict() for one in findings],
            "checked": [one.name for one in findings if one not in unsettled],
            "not_checked": [one.name for one in unsettled],
        }

    return online(work, cap=8, fresh=True)


def _programs() -> Iterator[Finding]:
    yield Finding("runtime", "pass", f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}")
    try:
        yield Finding("git", "pass", Git(os.sep).text("version"))
    except (SuspectError, OSError):
        yield Finding("git", "warn", "git cannot be started", "Put git on PATH: working on an issue needs it.")
    try:
        installed = metadata.version("suspect-commits")
    except metadata.PackageNotFoundError:
        yield Finding("version", "inconclusive", f"{__version__} runs without being installed", "Install it with pip.")
        return
    if installed == __version__:
        yield Finding("version", "pass", f"suspect {installed}")
    else:
        yield Finding("version", "warn", f"{__version__} runs, but {installed} is installed", "Reinstall, and restart.")


def _token(github: GitHub) -> Finding:
    if variable := github.client.settings.token_variable:
        return Finding("token", "pass", f"taken from {variable}")
    return Finding("token", "warn", "none: 60 requests an hour, and no manual links", "Set GITHUB_TOKEN or GH_TOKEN.")


async def _authentication(github: GitHub) -> Finding:
    if not github.has_token:
        return Finding("authentication", "skipped", "there is no token")
    try:
        user = await github.read(github.url("user"), User)
    except Unavailable as error:
        if error.status == 403:
            return Finding("authentication", "inconclusive", "the token belongs to no user, as an app's does not")
        return _failed("authentication", error, "fail" if error.status == 401 else "inconclusive")
    return Finding("authentication", "pass", f"signed in as {user.login}")


async def _quota(github: GitHub) -> Finding:
    try:
        quotas = (await github.read(github.url("rate_limit"), _RateLimit)).resources
    except Unavailable as error:
        if error.status == 404:
            return Finding("quota", "skipped", "this server has rate limits switched off")
        return _failed("quota", error, "fail")
    core, search = quotas.core, quotas.search
    detail = f"{core.remaining} of {core.limit} requests and {search.remaining} of {search.limit} searches are left"
    if core.remaining >= LOW_QUOTA:
        return Finding("quota", "pass", detail)
    remedy = f"Wait until {format_time(core.reset)}." if github.has_token else "Set GITHUB_TOKEN."
    return Finding("quota", "warn" if core.remaining else "fail", detail, remedy)


async def _timeline(github: GitHub, probe: Target | None) -> Finding:
    remedy = "Name an issue that a pull request is known to mention."
    if not probe:
        return Finding("timeline", "skipped", "no issue was named", remedy)
    try:
        events = (await github.timeline(probe)).items
    except Unavailable as error:
        return _failed("timeline", error, "fail")
    if count := sum(event.event == "cross-referenced" for event in events):
        return Finding("timeline", "pass", f"{probe} shows {counted(count, 'cross-reference')}")
    return Finding(
        "timeline", "inconclusive", f"{probe} shows no cross-reference", f"{remedy} If so, try another token."
    )


def _failed(name: str, error: Unavailable, status: str) -> Finding:
    return Finding(name, status, error.cause, f"{error.cure[0].upper()}{error.cure[1:]}.")


def _files() -> Iterator[Finding]:
    yield _writable("cache", cache.cache_path(), cache.LAYOUT, "warn")
    yield (store := _writable("store", records_path(), ledger.LAYOUT, "fail"))
    if store.status != "pass":
        yield from (Finding(name, "skipped", "the store cannot be used") for name in ("locks", "unreconciled"))
        return
    with ledger.open_ledger() as db:
        query = "SELECT id FROM scout_hunts WHERE NOT finished AND updated_at < ? ORDER BY updated_at DESC"
        left = [row["id"] for row in db.execute(query, (time.time() - HOUR,))]
        pending = len(outcomes.unreconciled(db))
    # The system frees SQLite's locks with their process, so all that a dead one leaves is its hunt.
    if left:
        detail = f"no lock is held, but {counted(len(left), 'hunt')} stopped over an hour ago"
        yield Finding("locks", "warn", detail, f"Run `suspect scout hunt --resume {left[0]}`.")
    else:
        yield Finding("locks", "pass", "no lock is held, and no hunt was left behind")
    detail = f"{counted(pending, 'pull request')} without a final outcome"
    remedy = "Run `suspect scout outcome reconcile --write`." if pending else None
    yield Finding("unreconciled", "warn" if pending else "pass", detail, remedy)


def _writable(name: str, path: str, layout: storage.Layout, status: str) -> Finding:
    try:
        with closing(storage.connect(path, layout)) as db:
            db.execute(f"PRAGMA busy_timeout = {LOCK_MILLISECONDS}")
            with storage.transaction(db):
                db.execute("UPDATE versions SET version = version")
    except (sqlite3.Error, OSError, SuspectError) as error:
        locked = "locked" in str(error)
        remedy = (
            "End the process that holds it." if locked else "Check the disk, or point SUSPECT_DB at another folder."
        )
        return Finding(name, status, f"{os.path.basename(path)} cannot be written: {error}", remedy)
    return Finding(name, "pass", f"{os.path.basename(path)} can be written")
