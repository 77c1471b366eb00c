"""The tool `review_apply`."""

from contextlib import ExitStack
from typing import Any

from suspect_commits.errors import UsageError
from suspect_commits.git.repo import Repo
from suspect_commits.review.history import History, current_head, movable_branch, refuse, resolve
from suspect_commits.review.plan import Plan
from suspect_commits.review.rewrite import Rewrite


def review_apply(
    repo: str, plan: Plan, dry_run: bool = False, digest: str | None = None, **options: bool
) -> dict[str, Any]:
    """An agent must have had the dry run's result in hand, to show it to the user."""
    if not (dry_run or digest):
        raise UsageError("A real run needs the digest of a dry run; call with dry_run, show the result, then pass it.")
    return apply_plan(repo, plan, dry_run, digest, **options)


def apply_plan(
    repo: str,
    plan: Plan,
    dry_run: bool = False,
    digest: str | None = None,
    allow_published: bool = False,
    update_branches: bool = False,
    resume: bool = False,
) -> dict[str, Any]:
    checkout = Repo(repo)
    branch, head = movable_branch(checkout), current_head(checkout)
    base, planned_head = plan_range(checkout, plan, None if resume else head)
    with ExitStack() as stack:
        history = stack.enter_context(History(checkout, base, planned_head))
        current = stack.enter_context(History(checkout, base, head)) if resume else history
        rewrite = Rewrite(plan, branch, history, current, update_branches)
        if digest and digest != rewrite.digest:
            raise UsageError("The plan or the branch has changed since that digest; show a new dry run for approval.")
        if not allow_published:
            refuse(current.objections(rewrite.rewritten))
        if dry_run:
            return rewrite.preview()
        rewrite.seal()
        return rewrite.carry_out()


def plan_range(repo: Repo, plan: Plan, head: str | None) -> tuple[str, str]:
    """The plan's base and head. It is stale unless its head is `head`."""
    planned = head if plan["head"] == head else resolve(repo, plan["head"], "plan's head")
    assert planned
    if head and planned != head:
        raise UsageError(f"The plan is stale: it is for {planned[:8]}, and the branch is at {head[:8]}; analyze again.")
    return resolve(repo, plan["base"], "plan's base"), planned
