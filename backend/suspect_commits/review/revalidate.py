"""Compares commits with the plan that they should follow."""

from collections.abc import Iterator, Sequence

from suspect_commits.errors import SuspectError
from suspect_commits.git.objects import RawCommit
from suspect_commits.review.history import History
from suspect_commits.review.messages import message_of
from suspect_commits.review.plan import Step
from suspect_commits.review.replay import Built, paths_of
from suspect_commits.text import counted, one_line


def require_as_planned(planned: Sequence[Built], written: Sequence[Built]) -> None:
    """Run before any ref moves, on the objects as git stored them: a signer's git can re-encode a message."""
    for wanted, found in zip(planned, written, strict=True):
        if (wanted.commit.tree, wanted.commit.message) != (found.commit.tree, found.commit.message):
            raise SuspectError(
                f"git did not store the message of {wanted.step.sources[0][:8]} as planned, so nothing was changed; "
                "give that commit a new_message."
            )


def counterparts(original: History, steps: Sequence[Step], by_hand: History) -> list[RawCommit]:
    """The commit of a rebase by hand that stands for each step. A difference is reported, never guessed at."""
    made = [by_hand.objects.commit(sha) for sha in by_hand.shas]
    paths = {commit.sha: paths_of(by_hand, commit.sha) for commit in made}
    for number, step in enumerate(steps):
        if number == len(made) or not _is_counterpart(original, step, made[number], paths[made[number].sha]):
            found = f"is {by_hand.label(made[number].sha)}" if number < len(made) else "is missing"
            raise _differs(steps, made, f"commit {number + 1} should be {_described(original, step)} but {found}")
    if len(made) > len(steps):
        raise _differs(steps, made, f"{by_hand.label(made[len(steps)].sha)} is not in it")
    return made


def drifts(original: History, steps: Sequence[Step], made: Sequence[RawCommit]) -> Iterator[str]:
    """Messages that changed in a rebase by hand, where the plan has none to restore."""
    for step, commit in zip(steps, made, strict=True):
        if not step.message and message_of(commit).prose != message_of(original.objects.commit(step.sources[0])).prose:
            yield f"the message of {original.label(step.sources[0])} changed, and the plan has none to restore"


def _is_counterpart(original: History, step: Step, commit: RawCommit, paths: set[bytes]) -> bool:
    """A rebase keeps the author line. A split by hand does not, so a part is known by its paths."""
    if step.paths:
        return paths == set(step.paths)
    expected = {path for sha in step.sources for path in paths_of(original, sha)}
    same_author = commit.author == original.objects.commit(step.sources[0]).author
    return paths == expected or (same_author and (bool(paths & expected) or not paths))


def _described(original: History, step: Step) -> str:
    part = f'the part "{one_line(step.message or "", 50)}" of ' if step.paths else ""
    return part + original.label(step.sources[0])


def _differs(steps: Sequence[Step], made: Sequence[RawCommit], detail: str) -> SuspectError:
    return SuspectError(
        f"The branch has {counted(len(made), 'commit')} and does not follow the plan, which has {len(steps)} "
        f"({detail}); finish the rebase by hand, or analyze again."
    )
