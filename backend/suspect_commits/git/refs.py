"""Lists refs, and moves several at once."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from suspect_commits.errors import SuspectError
from suspect_commits.git.repo import Git, complaint
from suspect_commits.git.user_programs import Unsealed


class Move(NamedTuple):
    ref: str
    old: str | None  # None: it must not exist yet
    new: str | None  # None: delete it

    def reversed(self) -> "Move":
        return Move(self.ref, self.new, self.old)


def list_refs(git: Git, *patterns: str) -> dict[str, str]:
    listing = os.fsdecode(git.run("for-each-ref", "--format=%(refname) %(objectname)", *patterns))
    return {ref: sha for ref, _, sha in (line.rpartition(" ") for line in listing.split("\n") if line)}


def merge_base(git: Git, *commits: str) -> str | None:
    return git.optional("merge-base", "--end-of-options", *commits)


def is_ancestor(git: Git, older: str, newer: str) -> bool:
    return git.optional("merge-base", "--is-ancestor", older, newer) is not None


def unpublished(git: Git, base: str, head: str) -> set[str]:
    """The commits of base..head that no remote-tracking ref or tag reaches."""
    return set(git.text("rev-list", head, "--not", base, "--remotes", "--tags", "--").split())


def move_refs(git: Git, moves: Iterable[Move], reason: str) -> None:
    """All or none, each only from its old value. Input that a kill cuts short lacks `commit`, so git aborts."""
    request = os.fsencode("\n".join(["start", *map(_command, moves), "prepare", "commit", ""]))
    moved = Unsealed(git.folder).attempt("update-ref", "-m", reason, "--stdin", stdin=request)
    if moved.returncode:
        raise SuspectError(f"No ref was moved ({complaint(moved.stderr)}); fix that and try again.")


def _command(move: Move) -> str:
    if not move.old:
        return f"create {move.ref} {move.new}"
    return f"update {move.ref} {move.new} {move.old}" if move.new else f"delete {move.ref} {move.old}"
