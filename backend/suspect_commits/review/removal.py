"""Deletes a merged branch, after the worktree that holds it. Nothing here is forced."""

from suspect_commits.errors import SuspectError
from suspect_commits.git.checkout import holders, untracked_files
from suspect_commits.git.refs import is_ancestor
from suspect_commits.git.repo import Repo
from suspect_commits.git.user_programs import Unsealed
from suspect_commits.text import one_line


def require_removable(repo: Repo, trunk: str, remove_worktree: bool) -> None:
    """Asked before anything is merged or tagged."""
    if not _is_linked(repo):
        if root := holders(repo).get(trunk):
            raise SuspectError(
                f"This checkout cannot leave the branch, as {root} has trunk; leave out --delete-branch."
            )
    elif untracked := untracked_files(repo):
        raise SuspectError(
            f"The worktree has untracked files ({one_line(', '.join(untracked), 600)}); move them first."
        )
    elif not remove_worktree:
        ignored = one_line(", ".join(untracked_files(repo, ignored=True)), 1200) or "none"
        raise SuspectError(
            f"Deleting the branch removes its worktree {repo.root} with its ignored files ({ignored}); "
            "pass --remove-worktree to agree."
        )


def leave_branch(repo: Repo, trunk: str, head: str) -> tuple[str, str | None]:
    """Frees the branch. Returns a checkout to go on from, and the worktree removed."""
    if (upstream := repo.resolve("@{upstream}")) and not is_ancestor(repo, head, upstream):
        raise SuspectError("git deletes no branch that is ahead of its upstream; push first, or unset the upstream.")
    if not _is_linked(repo):
        Unsealed(repo.root).run("switch", "--quiet", "--no-overwrite-ignore", "--no-guess", trunk)
        return repo.root, None
    Unsealed(repo.common_dir).run("worktree", "remove", "--", repo.root)
    return repo.common_dir, repo.root


def delete_branch(folder: str, branch: str, trunk: str) -> None:
    # `branch -d` compares with the upstream, else with HEAD, which need not be trunk here.
    as_upstream = ("-c", f"branch.{branch}.remote=.", "-c", f"branch.{branch}.merge=refs/heads/{trunk}")
    git = Unsealed(folder)
    has_upstream = git.optional("rev-parse", "--verify", "--quiet", f"{branch}@{{upstream}}")
    git.run(*(() if has_upstream else as_upstream), "branch", "-d", "--", branch)


def _is_linked(repo: Repo) -> bool:
    return repo.git_dir != repo.common_dir
