"""The tool `review_finish`."""

from functools import partial
from typing import Any

from suspect_commits.config import CONFIG_FILE, load_config
from suspect_commits.errors import SuspectError, UsageError
from suspect_commits.git.checkout import uninterrupted
from suspect_commits.git.refs import Move, is_ancestor, list_refs, merge_base, move_refs
from suspect_commits.git.repo import Repo
from suspect_commits.git.user_programs import Unsealed
from suspect_commits.review import merging, removal
from suspect_commits.review.history import current_head, movable_branch
from suspect_commits.review.scope import Trunk, find_trunk
from suspect_commits.review.validate import validate_checkout
from suspect_commits.testrun import DEFAULT_TIMEOUT
from suspect_commits.text import one_line


def review_finish(
    repo: str,
    base: str | None = None,
    merge: str | None = None,
    tag: str | None = None,
    delete_branch: bool = False,
    remove_worktree: bool = False,
    allow_published: bool = False,
    test_cmd: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    style: str | None = None,
) -> dict[str, Any]:
    checkout = Repo(repo)
    branch, head = movable_branch(checkout), current_head(checkout)
    trunk = find_trunk(checkout, load_config(checkout.root))
    if tag is not None:
        _require_new_tag(checkout, tag)
    name, tip = _target(checkout, branch, trunk) if merge or delete_branch else ("", head)
    is_merged = is_ancestor(checkout, head, tip)
    has_diverged = not (is_merged or is_ancestor(checkout, tip, head))
    if not is_merged:
        _require_mergeable(checkout, name, merge, has_diverged)
    if delete_branch:
        removal.require_removable(checkout, name, remove_worktree)

    validate = partial(validate_checkout, checkout, test_cmd=test_cmd, timeout=timeout, style=style)
    # All that trunk lacks, even if the branch's upstream has it; but not what a stale trunk has yet to pull.
    tips = trunk.tips if trunk and not is_merged else []
    validation = validate(base or (merge_base(checkout, head, *tips) if tips else None))
    notes = []
    if validation["passed"] and has_diverged:
        if merge == "rebase":
            notes += merging.rebase_onto(checkout, branch, head, tip, allow_published)
        else:
            merging.merge_onto(checkout, branch, head, tip)
        validation = validate(merge_base(checkout, current_head(checkout), *tips))
        if not validation["passed"]:
            notes.append("the branch now holds trunk's commits too; `suspect review undo` takes it back")
    result = {
        "schema_version": 1, "outcome": "validation_failed", "branch": one_line(branch),
        "trunk": trunk and one_line(trunk.name), "head": validation["head"], "merged": None, "tag": None,
        "branch_deleted": False, "worktree_removed": None, "validation": validation, "notes": notes,
    }  # fmt: skip
    if not validation["passed"]:
        return result
    _publish(checkout, validation["head"], tag, None if is_merged else (name, tip))
    result |= {"outcome": "finished", "tag": tag, "merged": None if is_merged else merge if has_diverged else "ff"}
    if not all(is_ancestor(checkout, one, validation["head"]) for one in tips):
        notes.append(f"a remote's {one_line(name)} has commits that the local one lacks; pull before you push")
    if merge and is_merged:
        notes.append(f"{one_line(name)} already holds this branch")
    return _without_branch(checkout, branch, name, result) if delete_branch else result


def _require_new_tag(repo: Repo, tag: str) -> None:
    if tag.startswith("-") or repo.optional("check-ref-format", f"refs/tags/{tag}") is None:
        raise UsageError(f"'{one_line(tag, 100)}' is not a valid tag name; choose another.")
    if list_refs(repo, f"refs/tags/{tag}"):
        raise UsageError(f"The tag {one_line(tag, 100)} exists, and is never overwritten; choose another name.")


def _target(repo: Repo, branch: str, trunk: Trunk | None) -> tuple[str, str]:
    if not trunk:
        raise UsageError(f"There is no main, master or remote default branch; set review.trunk in {CONFIG_FILE}.")
    if trunk.name == branch:
        raise UsageError(
            f"{one_line(branch)} is trunk, so there is nothing to merge or delete; leave those options out."
        )
    if not trunk.local:
        raise SuspectError(f"There is no local branch {one_line(trunk.name)}; create it from the remote's first.")
    return trunk.name, trunk.local


def _require_mergeable(repo: Repo, trunk: str, merge: str | None, has_diverged: bool) -> None:
    if not merge:
        raise SuspectError(f"The branch is not merged into {one_line(trunk)}, so it is kept; add --merge.")
    if has_diverged and merge == "ff":
        raise SuspectError(
            f"{one_line(trunk)} has moved, so it cannot be fast-forwarded; use --merge rebase (recommended) or "
            "--merge commit, or stop here."
        )
    merging.trunk_checkout(repo, trunk)


def _publish(repo: Repo, head: str, tag: str | None, trunk: tuple[str, str] | None) -> None:
    """Both or neither. The tag goes first, as signing it can fail and removing it is safe."""
    if tag:
        Unsealed(repo.root).run("tag", "--annotate", f"--message={tag}", "--", tag, head)
    with uninterrupted():
        try:
            if trunk:
                merging.fast_forward(repo, *trunk, head)
        except SuspectError:
            made = list_refs(repo, f"refs/tags/{tag}") if tag else {}
            move_refs(repo, [Move(ref, sha, None) for ref, sha in made.items()], merging.REASON)
            raise


def _without_branch(repo: Repo, branch: str, trunk: str, result: dict[str, Any]) -> dict[str, Any]:
    try:
        folder, result["worktree_removed"] = removal.leave_branch(repo, trunk, result["head"])
        removal.delete_branch(folder, branch, trunk)
    except SuspectError as error:
        return result | {"outcome": "branch_kept", "notes": [*result["notes"], error.sentence()]}
    return result | {"branch_deleted": True}
