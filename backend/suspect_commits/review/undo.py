"""The tool `review_undo`."""

from typing import Any

from suspect_commits.errors import SuspectError
from suspect_commits.git.checkout import files_match, holders, move_with_files, move_with_index
from suspect_commits.git.refs import Move, is_ancestor, list_refs
from suspect_commits.git.repo import Repo
from suspect_commits.review.backups import HEADS, Backup, list_backups
from suspect_commits.review.history import current_head, movable_branch
from suspect_commits.text import one_line
from suspect_commits.triage.fold_records import forget_cleanup

REASON = "suspect review undo"


def review_undo(repo: str) -> dict[str, Any]:
    checkout = Repo(repo)
    branch, head = movable_branch(checkout, needs_clean=False), current_head(checkout)
    if not (backups := list_backups(checkout, branch)):
        raise SuspectError(f"{one_line(branch)} has no clean-up to undo; `git reflog` lists its earlier tips.")
    backup = backups[-1]
    if head != backup.new and not _is_only_regrouped(checkout, backup, head):
        raise SuspectError(
            f"{one_line(branch)} has moved since the clean-up, and undoing it would lose that work; "
            f"the old commits are at {backup.prefix}/old."
        )
    others, notes = _other_branches(checkout, backup)
    moves = [Move(HEADS + branch, head, backup.old), *others, *(move.reversed() for move in backup.creation())]
    if backup.is_reset:
        move_with_index(checkout, moves, REASON)
    else:
        move_with_files(checkout, moves, head, backup.old, REASON)
    try:
        forget_cleanup(backup.name)
    except SuspectError as error:
        notes.append(f"the clean-up's fold records remain: {error.sentence()}")
    restored = {"old_head": head, "new_head": backup.old, "backups_left": len(backups) - 1, "notes": notes}
    return {"schema_version": 1, "branch": one_line(branch), **restored}


def _is_only_regrouped(repo: Repo, backup: Backup, head: str) -> bool:
    """The commits made since a reset hold nothing that the backup lacks."""
    if not (backup.is_reset and is_ancestor(repo, backup.base, head) and files_match(repo, backup.old)):
        return False
    return set(_only_in(repo, head, backup.old)) <= set(_only_in(repo, backup.base, backup.old))


def _only_in(repo: Repo, commit: str, other: str) -> list[bytes]:
    return repo.run("diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", other, commit).split(b"\0")


def _other_branches(repo: Repo, backup: Backup) -> tuple[list[Move], list[str]]:
    if not (moved := backup.other_moves()):
        return [], []
    tips, held = list_refs(repo, HEADS), holders(repo)
    free = [move for move in moved if tips.get(move.ref) == move.new and move.ref.removeprefix(HEADS) not in held]
    left = [one_line(move.ref.removeprefix(HEADS)) for move in moved if move not in free]
    return [move.reversed() for move in free], [f"{name} has moved or is checked out, so it stays" for name in left]
