"""Which commits a push really sends."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from suspect_commits.git.history import list_commits
from suspect_commits.git.repo import Repo
from suspect_commits.triage.ranges import Range, last_commits

# Notes and the Entire CLI's checkpoints are data about commits, not work to be judged.
DATA_REFS = ("refs/notes/", "refs/heads/entire/", "refs/entire/")


class Update(NamedTuple):
    local_sha: str
    remote_ref: str
    remote_sha: str


def updates_from_git(lines: Iterable[str]) -> list[Update]:
    """From the hook's stdin. The local ref comes first and can hold spaces, as in `HEAD@{1 day ago}`."""
    return [Update(*fields[1:]) for line in lines if len(fields := line.strip().rsplit(" ", 3)) == 4]


def updates_from_pre_commit(repo: Repo, environment: Mapping[str, str]) -> list[Update]:
    """pre-commit passes no stdin, and leaves out both ends of a push that includes the root commit."""
    local = environment.get("PRE_COMMIT_TO_REF") or environment.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    remote = repo.resolve(start) if (start := environment.get("PRE_COMMIT_FROM_REF")) else None
    return [Update(repo.resolve(local) or "", environment.get("PRE_COMMIT_REMOTE_BRANCH") or local, remote or "")]


def outgoing(repo: Repo, remote: str, updates: list[Update]) -> Range | None:
    """None when the push sends no commits."""
    updates = [update for update in updates if not update.remote_ref.startswith(DATA_REFS)]
    sent = [update for update in updates if _is_object(update.local_sha)]
    if not sent:
        return None
    names = list(dict.fromkeys(update.remote_ref.split("/", 2)[-1] for update in sent))
    name = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
    tips = [update.local_sha for update in sent]  # rev-list peels an annotated tag
    known = [*_tracking_tips(repo, remote), *(u.remote_sha for u in updates if _is_object(u.remote_sha))]
    # The remote's tip is missing here when it has moved and was not fetched.
    present = repo.object_sizes(known).keys() & known
    if not present:
        return last_commits(repo, name, tips, "nothing of this remote is known here")
    return Range(name, remote, list_commits(repo, [*tips, *(f"^{sha}" for sha in sorted(present))]), [])


def _is_object(sha: str) -> bool:
    return sha.isalnum() and bool(sha.strip("0"))


def _tracking_tips(repo: Repo, remote: str) -> list[str]:
    """The remote's branches as last fetched; for a URL or a new remote, every remote's."""
    refs = [
        line.split(" ", 1)
        for line in repo.text("for-each-ref", "--format=%(objectname) %(refname)", "refs/remotes").splitlines()
    ]
    return [sha for sha, ref in refs if ref.startswith(f"refs/remotes/{remote}/")] or [sha for sha, _ in refs]
