"""Decides which commits a report is about."""

import os
import re
import time
from typing import NamedTuple

from suspect_commits.errors import UsageError
from suspect_commits.git.history import Commit, list_commits
from suspect_commits.git.repo import Repo, commit_query
from suspect_commits.text import one_line
from suspect_commits.times import DAY, HOUR, parse_time

FALLBACK_COMMITS = 200
REMOTE_QUERY = ("config", "--get", "remote.origin.url")
_UNITS = {"m": 60, "h": HOUR, "d": DAY, "w": 7 * DAY}


class Range(NamedTuple):
    branch: str
    base: str | None
    commits: list[Commit]  # newest first, with merges
    notes: list[str]


def resolve_range(repo: Repo, branch: str | None, base: str | None, since: str | None) -> Range:
    with repo.ahead(*(commit_query(revision) for revision in (branch or "HEAD", base) if revision)):
        return _resolve(repo, branch, base, _parse_since(since) if since else None)


def _resolve(repo: Repo, branch: str | None, base: str | None, oldest: float | None) -> Range:
    tip = _tip(repo, branch)
    name = branch if branch and branch != "HEAD" else repo.current_branch() or "HEAD"
    if not base and oldest is None:
        base = _default_base(repo, name)
        if not base:
            return last_commits(repo, name, [tip], "no upstream, default branch, main or master to compare with")
    revisions = [tip, f"^{_commit(repo, base, 'base')}"] if base else [tip]
    options = [] if oldest is None else [f"--since-as-filter=@{max(oldest, 1):.0f} +0000"]
    return Range(name, base, list_commits(repo, revisions, *options), [])


def last_commits(repo: Repo, name: str, tips: list[str], why: str) -> Range:
    commits = list_commits(repo, tips, f"--max-count={FALLBACK_COMMITS}")
    return Range(name, None, commits, [f"{why}, so at most the last {FALLBACK_COMMITS} commits were scanned"])


def repository_name(repo: Repo) -> str:
    """`owner/name` from the remote's URL, without any host or credentials; else the folder's name."""
    url = repo.optional(*REMOTE_QUERY) or ""
    hosted = re.fullmatch(r"(?:\w+://[^/]+/|[^/]+:)(?:.*/)?([^/]+/[^/]+?)(?:\.git)?/?", url)
    return one_line(hosted[1] if hosted else os.path.basename(repo.root))


def _tip(repo: Repo, branch: str | None) -> str:
    if branch:
        return _commit(repo, branch, "branch")
    if not (head := repo.resolve("HEAD")):
        raise UsageError(f"{repo.root} has no commits on this branch yet; commit something first.")
    return head


def _commit(repo: Repo, revision: str, role: str) -> str:
    if not (sha := repo.resolve(revision)):
        cure = "fetch it or deepen this shallow clone" if repo.is_shallow else "check its spelling, or fetch it"
        raise UsageError(f"The {role} '{one_line(revision, 100)}' is not a commit in {repo.root}; {cure}.")
    return sha


def _default_base(repo: Repo, branch: str) -> str | None:
    listing = repo.text(
        "for-each-ref", "--format=%(refname) %(upstream:short) %(upstream:track,nobracket)%(symref:short)",
        f"refs/heads/{branch}", "refs/heads/main", "refs/heads/master", "refs/remotes/*/HEAD",
        "refs/remotes/origin/main", "refs/remotes/origin/master",
    )  # fmt: skip
    refs = {name: (upstream, rest) for name, upstream, rest in (line.split(" ", 2) for line in listing.splitlines())}
    upstream, state = refs.get(f"refs/heads/{branch}", ("", ""))
    defaults = [
        refs[name][1] for name in sorted(refs, key=lambda name: "/origin/" not in name) if name.endswith("/HEAD")
    ]
    remote = [f"origin/{name}" for name in ("main", "master") if f"refs/remotes/origin/{name}" in refs]
    local = [name for name in ("main", "master") if f"refs/heads/{name}" in refs]
    candidates = [upstream if state != "gone" else "", *defaults, *remote, *local]
    return next((name for name in candidates if name and name != branch), None)


def _parse_since(text: str) -> float:
    if age := re.fullmatch(r"(\d{1,6}) ?(m|h|d|w)(?:in(?:ute)?s?|ours?|ays?|eeks?)?(?: ago)?", text.strip().lower()):
        return time.time() - int(age[1]) * _UNITS[age[2]]
    try:
        return float(text.lstrip("@")) if re.fullmatch(r"@?\d{9,10}", text) else parse_time(text.strip())
    except (ValueError, OverflowError) as error:
        raise UsageError(
            f"'{one_line(text, 60)}' is not a time; give a date (2026-09-01), a timestamp "
            "(2026-09-01T14:00:00Z) or an age (3d, 12h, 2w)."
        ) from error
