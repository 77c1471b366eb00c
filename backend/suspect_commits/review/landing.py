"""Moves a branch to its new commits: objects first, then fold records, then every ref in one transaction."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from suspect_commits.errors import SuspectError
from suspect_commits.git.checkout import holders, move_with_files
from suspect_commits.git.refs import Move, list_refs, move_refs
from suspect_commits.review.backups import HEADS, Backup, next_backup
from suspect_commits.review.history import History
from suspect_commits.review.replay import Built
from suspect_commits.text import one_line
from suspect_commits.triage.fold_records import Rewritten, forget_cleanup, record_cleanup, require_usable_records
from suspect_commits.triage.verdicts import Verdict

DROPPED = "suspect-dropped/"


class Dependent(NamedTuple):
    name: str
    move: Move | None
    note: str


class Landing(NamedTuple):
    history: History  # the original commits
    branch: str
    old_tip: str
    base: str  # of the new commits
    built: Sequence[Built]
    verdicts: Mapping[str, Verdict] | None = None
    drops: Sequence[str] = ()
    others: Sequence[Move] = ()

    @property
    def tip(self) -> str:
        return self.built[-1].commit.sha if self.built else self.base


def side_branch(sha: str) -> str:
    return DROPPED + sha[:12]


def land(landing: Landing, reason: str) -> tuple[Backup, list[str]]:
    """The backup, and warnings about what failed after the branch had moved."""
    history, repo, old, new = landing.history, landing.history.repo, landing.old_tip, landing.tip
    require_usable_records()
    history.objects.publish(new, landing.base)
    backup = next_backup(repo, landing.branch, {"old": old, "new": new, "base": landing.base}, list(landing.others))
    kept = list_refs(repo, HEADS + DROPPED) if landing.drops else {}
    moves = [*backup.creation(), Move(HEADS + landing.branch, old, new), *landing.others]
    moves += [
        Move(HEADS + side_branch(sha), None, sha) for sha in landing.drops if kept.get(HEADS + side_branch(sha)) != sha
    ]
    changed = [
        Rewritten(one.commit.sha, one.step.sources) for one in landing.built if one.commit.sha not in history.subjects
    ]
    record_cleanup(repo, backup.name, history.newest_first, changed, landing.verdicts)
    try:
        if history.tree(old) == history.tree(new):
            move_refs(repo, moves, reason)
        else:
            move_with_files(repo, moves, old, new, reason)
    except SuspectError:
        if repo.resolve(HEADS + landing.branch) != new:  # else another run made this very clean-up
            forget_cleanup(backup.name)
        raise
    return backup, list(_announce(history, changed))


def dependents(
    history: History, branch: str, built: Sequence[Built], rewritten: Sequence[str], move: bool
) -> list[Dependent]:
    if not rewritten:
        return []
    tips = list_refs(history.repo, f"--contains={rewritten[0]}", HEADS)
    others = {
        name: tip
        for ref, tip in tips.items()
        if (name := ref.removeprefix(HEADS)) != branch and not name.startswith(DROPPED)
    }
    held = holders(history.repo) if others else {}
    found = []
    for name, tip in others.items():
        if tip not in rewritten:
            found.append(Dependent(name, None, "it has commits of its own; move them with `git rebase --onto`"))
        elif name in held:
            found.append(Dependent(name, None, f"it is checked out in {one_line(held[name])}, so it stays"))
        elif not move:
            found.append(Dependent(name, None, "it keeps the old commits; --update-branches moves it"))
        else:
            found.append(Dependent(name, Move(HEADS + name, tip, _new_place(history, built, tip)), ""))
    return found


def _new_place(history: History, built: Sequence[Built], tip: str) -> str:
    """The last new commit that stands for one which the branch had."""
    had = set(history.shas[: history.shas.index(tip) + 1])
    return next((one.commit.sha for one in reversed(built) if one.step.sources[0] in had), history.base)


def _announce(history: History, changed: Sequence[Rewritten]) -> Iterator[str]:
    """As `git rebase` does: copies notes where git is configured to, and calls the post-rewrite hook."""
    pairs = "".join(f"{source} {one.result}\n" for one in changed for source in one.sources).encode()
    if not pairs:
        return
    if history.repo.attempt("notes", "copy", "--for-rewrite=rebase", stdin=pairs).returncode:
        yield "git could not copy the notes of the old commits"
    if (hook := history.settings.hook("post-rewrite")) and (
        failure := history.settings.run_hook(hook, "rebase", pairs)
    ):
        yield f"the post-rewrite hook failed: {one_line(failure)}"
