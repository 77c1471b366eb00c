"""Builds the commits that a plan describes, in the scratch store. Nothing here moves a ref or touches a file."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from suspect_commits.config import Config
from suspect_commits.errors import SuspectError
from suspect_commits.git.hunks import changed_paths
from suspect_commits.git.objects import RawCommit
from suspect_commits.git.trees import Conflict
from suspect_commits.review.history import History
from suspect_commits.review.messages import carry_trailers, message_of, parse, reworded
from suspect_commits.review.plan import Step
from suspect_commits.text import one_line


class Built(NamedTuple):
    step: Step
    commit: RawCommit  # until it is written, with the id and parents of the commit that it is modelled on
    removed_trailers: list[str]


class ReplayConflict(SuspectError):
    def __init__(self, history: History, sha: str, paths: Sequence[str]) -> None:
        self.files = one_line(", ".join(paths), 300)
        super().__init__(
            f"{history.label(sha)} conflicts in {self.files} when it is replayed there, so nothing was changed; "
            "revise the plan, or rebase by hand and then run `suspect review apply PLAN --resume`."
        )


def replay_trees(history: History, steps: Sequence[Step], tree: str) -> Iterator[str]:
    """The tree of each step's commit, starting from `tree`."""
    split_so_far: dict[str, str] = {}
    for step in steps:
        for sha in step.sources:
            before, after = history.tree(history.parent(sha)), history.tree(sha)
            if step.paths:
                before = split_so_far.get(sha, before)
                after = split_so_far[sha] = history.trees.with_paths(before, after, step.paths)
            try:
                tree = history.trees.apply(before, after, tree)
            except Conflict as conflict:
                raise ReplayConflict(history, sha, conflict.paths) from None
        yield tree


def require_same_tree(history: History, final: str, drops: Sequence[str]) -> None:
    """The expected tree is reached the other way, by reverting the drops from the old tip."""
    expected = history.tree(history.head)
    try:
        for sha in reversed(drops):
            expected = history.trees.apply(history.tree(sha), history.tree(history.parent(sha)), expected)
    except Conflict as conflict:
        differing = conflict.paths
    else:
        if final == expected:
            return
        listing = history.objects.attempt("diff-tree", "-r", "-z", "--name-only", expected, final).stdout
        differing = listing.decode("utf-8", "replace").split("\0")[:-1]
    raise SuspectError(
        f"The plan would end with other content in {one_line(', '.join(differing), 300)}, so nothing was changed; "
        "keep the commits that change those files in their order."
    )


def with_message(history: History, config: Config, step: Step, model: RawCommit) -> Built:
    """`model` with the step's message and its sources' trailers. A message that needs no change keeps its bytes."""
    if not (step.message or step.drop_trailers or len(step.sources) > 1):
        return Built(step, model, [])
    written = step.message and "\n".join(line.rstrip() for line in step.message.strip().splitlines())
    start = parse(written) if written else message_of(model)
    sources = [message_of(history.objects.commit(sha)) for sha in step.sources]
    message, removed = carry_trailers(start, sources, step.drop_trailers, config if written else None)
    if message == message_of(model):
        return Built(step, model, removed)
    commit = reworded(model, message.text(), is_new=bool(written))
    return Built(step, _past_hook(history, commit) if written else commit, removed)


def write_commits(history: History, built: Sequence[Built], parent: str, sign: bool) -> list[Built]:
    """Chains the commits onto `parent`. Those that are as they were keep their ids."""
    written = []
    for one in built:
        commit = one.commit._replace(parents=[parent])
        if commit != history.objects.commit(commit.sha):
            commit = history.objects.commit(
                history.objects.add_commit(commit._replace(is_signed=sign), history.settings.committer)
            )
        written.append(one._replace(commit=commit))
        parent = commit.sha
    return written


def paths_of(history: History, sha: str) -> set[bytes]:
    return {path for change in changed_paths(history.repo, history.parent(sha), sha) for path in change}


def _past_hook(history: History, commit: RawCommit) -> RawCommit:
    """As in git, the commit-msg hook may refuse a message or edit it."""
    if not (hook := history.settings.hook("commit-msg")):
        return commit
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "COMMIT_EDITMSG")
        with open(path, "wb") as file:
            file.write(commit.message)
        if refusal := history.settings.run_hook(hook, path):
            raise SuspectError(
                f'The commit-msg hook refused "{one_line(message_of(commit).subject, 72)}" ({one_line(refusal, 600)}), '
                "so nothing was changed; correct that message, or keep the original."
            )
        with open(path, "rb") as edited:
            return commit._replace(message=edited.read())
