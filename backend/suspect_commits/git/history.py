"""Lists commits."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from suspect_commits.git.repo import Repo, decode


class Commit(NamedTuple):
    sha: str
    tree: str
    parents: list[str]
    author_time: int
    committer_time: int
    subject: str
    body: str


def list_commits(repo: Repo, revisions: Sequence[str], *options: str) -> list[Commit]:
    """Newest first. `revisions` are full ids, with `^` before those to leave out."""
    output = repo.run(
        "rev-list", "--no-commit-header", "--format=%x00%H %T %at %ct %P%n%s%n%b", "--encoding=UTF-8", "--date-order",
        *options, "--stdin", stdin="".join(f"{revision}\n" for revision in revisions).encode() or b"\n",
    )  # fmt: skip
    return [_commit(entry) for entry in decode(output).split("\0")[1:]]


def shallow_commits(repo: Repo) -> set[str]:
    """The commits whose parents a shallow clone lacks."""
    if not repo.is_shallow:
        return set()
    with open(os.path.join(repo.common_dir, "shallow"), encoding="ascii") as file:
        return set(file.read().split())


def _commit(entry: str) -> Commit:
    header, subject, body = (entry + "\n").split("\n", 2)
    sha, tree, authored, committed, *parents = header.split(" ")
    parents = [parent for parent in parents if parent]
    return Commit(sha, tree, parents, int(authored or 0), int(committed or 0), subject, body.strip())


def file_times(repo: Repo, tips: Iterable[str], since: float) -> dict[str, list[int]]:
    """For each path, the author times of the commits since then, behind `tips`, that changed it."""
    commits = list_commits(repo, list(tips), f"--max-age={max(since, 0):.0f}", "--no-merges")
    authored = {commit.sha: commit.author_time for commit in commits}
    request = "".join(f"{sha}\n" for sha in authored).encode()
    times: dict[str, list[int]] = {}
    time = 0
    listing = repo.attempt("diff-tree", "--stdin", "--root", "-r", "-z", "--name-only", stdin=request).stdout
    for field in decode(listing).split("\0"):
        if field in authored:
            time = authored[field]
        else:
            times.setdefault(field, []).append(time)
    return times
