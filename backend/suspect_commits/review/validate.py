"""The tool `review_validate`."""

from contextlib import closing
from typing import Any

from suspect_commits.config import Config, load_config
from suspect_commits.git.history import Commit
from suspect_commits.git.hunks import changed_paths
from suspect_commits.git.objects import Objects
from suspect_commits.git.refs import is_ancestor, merge_base
from suspect_commits.git.repo import Repo, decode
from suspect_commits.review import checks
from suspect_commits.review.backups import Backup, list_backups
from suspect_commits.review.drafting import HASH_LENGTH, plain_text
from suspect_commits.review.history import commits_between, current_head, last_merge
from suspect_commits.review.messages import Message, is_ai_coauthor, message_of
from suspect_commits.review.plan import Plan
from suspect_commits.review.scope import find_scope, find_trunk
from suspect_commits.review.styles import choose_style
from suspect_commits.testrun import DEFAULT_TIMEOUT


def review_validate(
    repo: str, base: str | None = None, test_cmd: str | None = None, timeout: float = DEFAULT_TIMEOUT,
    style: str | None = None,
) -> dict[str, Any]:  # fmt: skip
    return {"schema_version": 1, **validate_checkout(Repo(repo), base, test_cmd, timeout, style)}


def validate_checkout(
    repo: Repo, base: str | None, test_cmd: str | None, timeout: float, style: str | None
) -> dict[str, Any]:
    config, head = load_config(repo.root), current_head(repo)
    upstream = repo.resolve("@{upstream}")
    backup = _review_under_way(repo, config, head, upstream)
    start = (backup and backup.base) or (upstream and merge_base(repo, head, upstream))
    scope = find_scope(repo, config, base or start)
    clean = checks.clean_worktree(repo)  # before the tests, which may leave files behind
    first = [clean, *([_same_tree(repo, backup, head)] if backup and backup.is_reset else [])]
    validation = validate_commits(repo, scope.base, head, style, first)
    validation["notes"] += scope.notes
    return with_tests(validation, checks.run_project_tests(repo.root, test_cmd, timeout))


def validate_commits(repo: Repo, base: str, head: str, style: str | None, first: list[checks.Check]) -> dict[str, Any]:
    """All but the tests; `with_tests` completes it."""
    config, commits = load_config(repo.root), commits_between(repo, base, head)
    with closing(Objects(repo, head)) as objects:
        messages = {commit.sha: message_of(objects.commit(commit.sha)) for commit in reversed(commits)}
    found = [
        *first,
        checks.ai_coauthors(messages, config),
        checks.conflict_markers(repo, commits, base),
        checks.autosquash_subjects(messages),
        checks.style(messages, choose_style(repo, config, style, head).name),
        checks.tracker_ids(messages, config),
    ]
    return {"base": base, "head": head, "checks": found, "fix_plan": _fix_plan(commits, messages, config), "notes": []}


def with_tests(validation: dict[str, Any], tests: checks.TestRun) -> dict[str, Any]:
    found = [validation["checks"][0], tests.check, *validation["checks"][1:]]
    passed = all(one["status"] != "failed" for one in found)
    return {
        "passed": passed,
        **validation,
        "checks": found,
        "tests": {"status": tests.status, "command": tests.command},
    }


def _review_under_way(repo: Repo, config: Config, head: str, upstream: str | None) -> Backup | None:
    """The last clean-up, while the branch builds on it and its result is neither pushed nor merged."""
    branch = repo.current_branch()
    backups = list_backups(repo, branch) if branch else []
    if not (backups and is_ancestor(repo, backups[-1].new, head)):
        return None
    backup, trunk = backups[-1], find_trunk(repo, config)
    published = [*([upstream] if upstream else []), *(trunk.tips if trunk and trunk.name != branch else [])]
    first = backup.new
    if backup.is_reset:
        line = repo.text("rev-list", "--first-parent", "--no-commit-header", "--format=%H %T", head, f"^{backup.base}")
        regrouped = [row.split() for row in line.splitlines()]
        old_tree = repo.text("rev-parse", f"{backup.old}^{{tree}}")
        if not regrouped:
            return backup
        if any(tree == old_tree for _, tree in regrouped[1:]):  # the old content was reached, and this is new work
            return None
        first = regrouped[-1][0]
    return None if any(is_ancestor(repo, first, tip) for tip in published) else backup


def _same_tree(repo: Repo, backup: Backup, head: str) -> checks.Check:
    if differing := [decode(change[-1]) for change in changed_paths(repo, backup.old, head)]:
        summary = (
            "the commits lack or alter content from before the reset; commit that content first, or accept the "
            f"difference by deleting its backup: `git update-ref -d {backup.prefix}/old`"
        )
        return checks.check("same_tree", "failed", summary, differing)
    return checks.check("same_tree", "passed", "the content is as it was before the reset")


def _fix_plan(commits: list[Commit], messages: checks.Messages, config: Config) -> Plan | None:
    """A new message carries forward every trailer but an AI's."""
    merge = last_merge(commits)
    straight = commits[: [commit.sha for commit in commits].index(merge)] if merge else commits
    actions = []
    for commit in reversed(straight):
        action, message = {"hash": commit.sha[:HASH_LENGTH], "action": "pick"}, messages[commit.sha]
        if checks.credits_ai(message, config):
            prose = "\n".join(line for line in message.prose.split("\n") if not is_ai_coauthor(line, config))
            action |= {"action": "reword", "new_message": plain_text(Message(prose, []))}
        actions.append(action)
    if all(action["action"] == "pick" for action in actions):
        return None
    return {"base": straight[-1].parents[0], "head": straight[0].sha, "actions": actions}
