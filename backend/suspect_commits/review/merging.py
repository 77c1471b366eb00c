"""Brings a branch up to a trunk that has moved, and then trunk up to the branch."""

import os
from contextlib import closing

from suspect_commits.errors import SuspectError
from suspect_commits.git.checkout import holders, move_with_files
from suspect_commits.git.objects import Objects, RawCommit
from suspect_commits.git.refs import Move, merge_base, move_refs
from suspect_commits.git.repo import Repo
from suspect_commits.git.trees import Conflict, Trees
from suspect_commits.git.user_programs import Settings
from suspect_commits.review.backups import HEADS, next_backup
from suspect_commits.review.history import History, obstacles, refuse
from suspect_commits.review.landing import Landing, land
from suspect_commits.review.plan import Step
from suspect_commits.review.replay import Built, ReplayConflict, replay_trees, write_commits
from suspect_commits.text import one_line

REASON = "suspect review finish"


def rebase_onto(repo: Repo, branch: str, head: str, onto: str, allow_published: bool) -> list[str]:
    """Returns warnings."""
    with History(repo, merge_base(repo, head, onto) or onto, head) as history:
        if not allow_published:
            refuse(history.objections(history.shas))
        steps = [Step((sha,)) for sha in history.shas]
        try:
            trees = list(replay_trees(history, steps, history.tree(onto)))
        except ReplayConflict as conflict:
            raise _conflict(conflict.files) from None
        planned = [
            Built(step, history.objects.commit(step.sources[0])._replace(tree=tree), [])
            for step, tree in zip(steps, trees, strict=True)
        ]
        built = write_commits(history, planned, onto, history.settings.signs_commits)
        warnings = land(Landing(history, branch, head, onto, built), REASON)[1]
        lost = any(one.commit.is_signed for one in planned) and not history.settings.signs_commits
        emptied = [
            f"{history.label(one.step.sources[0])} was already in trunk, and is now empty"
            for one, before in zip(built, [history.tree(onto), *trees], strict=False)
            if one.commit.tree == before
            and history.tree(one.step.sources[0]) != history.tree(history.parent(one.step.sources[0]))
        ]
    return [*warnings, *emptied, *["the rebased commits lost their signatures; commit.gpgSign is not set"] * lost]


def merge_onto(repo: Repo, branch: str, head: str, onto: str) -> None:
    """The merge commit goes on the branch first, so that it is validated before trunk has it."""
    settings = Settings(repo)
    with closing(Objects(repo, head)) as objects:
        try:
            tree = Trees(objects).merge_commits(onto, head)
        except Conflict as conflict:
            raise _conflict(one_line(", ".join(conflict.paths), 300)) from None
        author, message = repo.run("var", "GIT_AUTHOR_IDENT").strip(), f"Merge branch '{branch}'\n".encode()
        commit = RawCommit("", tree, [onto, head], author, message, is_signed=settings.signs_commits)
        merge = objects.add_commit(commit, settings.committer)
        objects.publish(merge, head)
    backup = next_backup(repo, branch, {"old": head, "new": merge, "base": onto}, [])
    move_with_files(repo, [*backup.creation(), Move(HEADS + branch, head, merge)], head, merge, REASON)


def trunk_checkout(repo: Repo, trunk: str) -> Repo | None:
    """The worktree that has trunk checked out, which must be clean."""
    if not (root := holders(repo).get(trunk)):
        return None
    if not os.path.isdir(root):
        raise SuspectError(f"{one_line(trunk)} is checked out in {root}, which is gone; run `git worktree prune`.")
    checkout = Repo(root)
    refuse(
        f"{one_line(trunk)} is checked out in {root}. {why}" for why in obstacles(checkout, checkout.current_branch())
    )
    return checkout


def fast_forward(repo: Repo, trunk: str, old: str, new: str) -> None:
    moves = [Move(HEADS + trunk, old, new)]
    if checkout := trunk_checkout(repo, trunk):
        move_with_files(checkout, moves, old, new, REASON)
    else:
        move_refs(repo, moves, REASON)


def _conflict(files: str) -> SuspectError:
    return SuspectError(f"The branch conflicts with trunk in {files}, so nothing was changed; rebase it by hand first.")
