"""A straight run of commits, and the reasons not to rewrite one."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

from suspect_commits.errors import SuspectError, UsageError
from suspect_commits.git.checkout import changed_files, unfinished_operation
from suspect_commits.git.history import Commit, list_commits
from suspect_commits.git.objects import Objects
from suspect_commits.git.refs import merge_base, unpublished
from suspect_commits.git.repo import Repo
from suspect_commits.git.trees import Trees
from suspect_commits.git.user_programs import Settings
from suspect_commits.text import counted, one_line

MAX_COMMITS = 1000
OVERRIDE = "start from a later base, or pass --allow-published if everyone who has them agrees"


class History:
    """base..head, which has no merge, with a scratch store for what is built from it. Use it in a `with`."""

    def __init__(self, repo: Repo, base: str, head: str) -> None:
        self.repo, self.base, self.head = repo, base, head
        self.newest_first = commits_between(repo, base, head)
        oldest_parents = self.newest_first[-1].parents if self.newest_first else [head]
        merge = last_merge(self.newest_first)
        if (merge or oldest_parents != [base]) and (fork := merge_base(repo, base, head)) != base:
            cure = f"use their merge base, {fork[:12]}" if fork else "name a commit of this branch"
            raise UsageError(f"The base {base[:8]} is not an ancestor of {head[:8]}; {cure}.")
        if merge:
            raise SuspectError(
                f"The range holds the merge commit {merge[:8]}, and neither it nor anything before it can be "
                f"rewritten; use {merge[:12]} as the base to clean up the commits after it."
            )
        self.shas = [commit.sha for commit in reversed(self.newest_first)]
        self.subjects = {commit.sha: commit.subject for commit in self.newest_first}
        self.settings = Settings(repo)
        self.objects = Objects(repo, head)
        self.trees = Trees(self.objects)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.objects.close()

    def tree(self, sha: str) -> str:
        return self.objects.commit(sha).tree

    def parent(self, sha: str) -> str:
        return self.objects.commit(sha).parents[0]

    def label(self, sha: str) -> str:
        return f'{sha[:8]} "{one_line(self.subjects[sha], 50)}"'

    @cached_property
    def published(self) -> set[str]:
        return set(self.shas) - unpublished(self.repo, self.base, self.head)

    @cached_property
    def by_others(self) -> set[str]:
        authors = {sha: self.objects.commit(sha).author.partition(b">")[0] for sha in self.shas}
        strangers = self.settings.strangers(set(authors.values()))
        return {sha for sha, author in authors.items() if author in strangers}

    def objections(self, rewritten: Sequence[str]) -> Iterator[str]:
        """Why these commits are not the user's alone to rewrite."""
        for shared, why in (
            (self.published, "a remote-tracking ref or a tag reaches"),
            (self.by_others, "others wrote"),
        ):
            if found := [sha for sha in rewritten if sha in shared]:
                count = counted(len(found), "commit")
                yield f"This would rewrite {count} that {why}, up to {found[-1][:8]}; {OVERRIDE}."


def commits_between(repo: Repo, base: str, head: str) -> list[Commit]:
    commits = list_commits(repo, [head, f"^{base}"], f"--max-count={MAX_COMMITS + 1}")
    if len(commits) > MAX_COMMITS:
        raise UsageError(f"The range has over {MAX_COMMITS} commits, the limit for a clean-up; give a later base.")
    return commits


def last_merge(newest_first: Sequence[Commit]) -> str | None:
    return next((commit.sha for commit in newest_first if len(commit.parents) > 1), None)


def resolve(repo: Repo, revision: str, role: str) -> str:
    if not (sha := repo.resolve(revision)):
        raise UsageError(
            f"The {role} '{one_line(revision, 100)}' is not a commit here; check its spelling, or fetch it."
        )
    return sha


def current_head(repo: Repo) -> str:
    if not (head := repo.resolve("HEAD")):
        raise UsageError(f"{repo.root} has no commits on this branch yet; commit something first.")
    return head


def obstacles(repo: Repo, branch: str | None, needs_clean: bool = True) -> Iterator[str]:
    """Why this checkout's branch cannot be moved now."""
    if operation := unfinished_operation(repo):
        yield f"A {operation} is unfinished; complete or abort it first."
    elif not branch:
        yield "HEAD is detached; switch to a branch first."
    if needs_clean and (changed := changed_files(repo)):
        yield f"The worktree has uncommitted changes ({one_line(', '.join(changed), 100)}); commit or stash them first."


def movable_branch(repo: Repo, needs_clean: bool = True) -> str:
    branch = repo.current_branch()
    refuse(obstacles(repo, branch, needs_clean))
    assert branch
    return branch


def refuse(reasons: Iterator[str]) -> None:
    if reason := next(reasons, None):
        raise SuspectError(reason)
