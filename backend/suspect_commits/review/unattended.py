"""`apply --unattended`: only what was explicitly asked for, and validated before the branch moves."""

from collections.abc import Callable
from typing import Any

from suspect_commits.errors import SuspectError, UsageError, as_failure
from suspect_commits.git.repo import Repo
from suspect_commits.review import checks
from suspect_commits.review.apply import plan_range
from suspect_commits.review.drafting import draft_plan
from suspect_commits.review.history import History, current_head, movable_branch, refuse, resolve
from suspect_commits.review.pairs import marked_pair
from suspect_commits.review.plan import Plan
from suspect_commits.review.rewrite import Rewrite
from suspect_commits.review.validate import validate_commits, with_tests
from suspect_commits.text import counted


def unfinished_result() -> dict[str, Any]:
    reason = "The run did not finish; `git reflog` shows whether it had moved the branch."
    unknown = dict.fromkeys(("base", "old_head", "new_head", "plan", "validation"))
    return {"schema_version": 1, "outcome": "failed", "reason": reason, "decisions": [], **unknown}


def apply_unattended(
    repo: str, base: str | None, read_plan: Callable[[], Plan | None], test_cmd: str | None, timeout: float,
    allow_published: bool,
) -> dict[str, Any]:  # fmt: skip
    """Never raises: a failure is a result too."""
    result = unfinished_result()
    try:
        if not base:
            raise UsageError("--unattended needs --base; name the last commit to leave as it is.")
        checkout = Repo(repo)
        result["old_head"] = result["new_head"] = current_head(checkout)
        result["base"] = resolve(checkout, base, "base")
        branch = movable_branch(checkout)
        with History(checkout, result["base"], result["old_head"]) as history:
            result["plan"] = read_plan() or _from_markers(history)
            rewrite = _prepare(result["plan"], branch, history, allow_published)
            result["decisions"] = _decisions(rewrite.preview())
            result["validation"] = _validate(rewrite, test_cmd, timeout)
            if failed := [one["name"] for one in result["validation"]["checks"] if one["status"] == "failed"]:
                raise SuspectError(f"Validation failed ({', '.join(failed)}), so the branch was left as it was.")
            done = rewrite.carry_out()
        counts = f"{counted(len(done['before']), 'commit')} became {len(done['after'])}."
        reason = counts if done["outcome"] == "applied" else "There was nothing to change."
        return result | {
            "outcome": done["outcome"],
            "reason": reason,
            "new_head": done["new_head"],
            "decisions": _decisions(done),
        }
    except Exception as error:
        return result | {"reason": as_failure(error).sentence()}


def _from_markers(history: History) -> Plan:
    pairs = (marked_pair(sha, history.shas[:number], history.subjects) for number, sha in enumerate(history.shas))
    return draft_plan(history, [pair for pair in pairs if pair and pair.selected], [])


def _prepare(plan: Plan, branch: str, history: History, allow_published: bool) -> Rewrite:
    if plan_range(history.repo, plan, history.head)[0] != history.base:
        raise UsageError("The plan's base is not the one given with --base; make them agree.")
    if any(action["action"] == "drop" for action in plan["actions"]):
        raise UsageError("An unattended run never drops a commit; take `drop` out of the plan, or apply it yourself.")
    rewrite = Rewrite(plan, branch, history, history)
    if not allow_published:
        refuse(history.objections(rewrite.rewritten))
    return rewrite


def _validate(rewrite: Rewrite, test_cmd: str | None, timeout: float) -> dict[str, Any]:
    """Without drops the new tip has the files that are checked out, so the tests can run before it is."""
    history, repo = rewrite.history, rewrite.history.repo
    clean = checks.clean_worktree(repo)
    tests = checks.run_project_tests(repo.root, test_cmd, timeout)
    rewrite.seal()
    history.objects.publish(rewrite.tip, history.base)
    return with_tests(validate_commits(repo, history.base, rewrite.tip, rewrite.style, [clean]), tests)


def _decisions(preview: dict[str, Any]) -> list[str]:
    changed = (one for one in preview["after"] if one["change"] != "kept")
    made = [f"{one['change']} {' + '.join(sha[:8] for sha in one['sources'])}: {one['subject']}" for one in changed]
    return made + list(preview["warnings"])
