"""Follows a push from git to suspect, by reading the files on the way. It runs none of them."""

import os
from collections.abc import Iterator
from typing import Any

from suspect_commits.doctor import Problem
from suspect_commits.doctor.managers import calling_manager, is_started_by, manager_faults
from suspect_commits.doctor.scripts import Fault, lookup_faults, script_faults, text_of
from suspect_commits.folders import with_tilde
from suspect_commits.git.repo import Repo
from suspect_commits.install.hook_text import runs_suspect
from suspect_commits.text import printable

INSTALL = "Run `suspect install --hook-only`"


def examine_hook(repo: Repo, problems: list[Problem]) -> dict[str, Any]:
    # Not the hook's own path, which git would follow through a symlink.
    path = os.path.join(repo.text("rev-parse", "--path-format=absolute", "--git-path", "hooks"), "pre-push")
    script = _calling_script(path)
    manager = None if script else calling_manager(repo.root, path)
    if script:
        faults = [*_start_faults({path, script}), *script_faults(script), *lookup_faults(text_of(script), repo.root)]
    elif manager:
        faults = [
            *_start_faults({path} if is_started_by(manager, path) else set()),
            *manager_faults(manager, path, repo.root),
        ]
    else:
        faults = [_absence(repo, path)]
    problems += [Problem("hook", *fault) for fault in faults]
    return {"path": printable(with_tilde(path)), "manager": manager and manager.name, "will_run": not faults}


def _calling_script(path: str) -> str | None:
    """pre-commit renames the hook that it finds in its place, and goes on running it."""
    text = text_of(path)
    if runs_suspect(text):
        return path
    legacy = f"{path}.legacy"
    return legacy if "hook-impl" in text and runs_suspect(text_of(legacy)) else None


def _start_faults(paths: set[str]) -> Iterator[Fault]:
    for path in sorted(paths):
        if not os.access(path, os.X_OK):
            yield f"{with_tilde(path)} is not executable, so it is passed over.", "Run `chmod +x` on it."


def _absence(repo: Repo, path: str) -> Fault:
    shown = with_tilde(path)
    if chosen := repo.optional("config", "--get", "core.hooksPath"):
        usual = os.path.join(repo.common_dir, "hooks", "pre-push")
        if runs_suspect(text_of(usual)):
            return (
                f"core.hooksPath is {chosen}, so git passes over the hook in {with_tilde(usual)}.",
                f"{INSTALL} again, or unset core.hooksPath.",
            )
        if any(runs_suspect(text_of(os.path.join(root, chosen, "pre-push"))) for root in repo.worktrees):
            return (
                f"core.hooksPath ({chosen}) is relative, and only another worktree has the hook there.",
                f"Commit the hook, so that every worktree has it. Or: {INSTALL.lower()} here.",
            )
    if os.path.exists(path):
        return f"{shown} does not call `suspect pre-push`.", f"{INSTALL}, which keeps what the hook does now."
    return f"There is no hook at {shown}, so pushes are not checked.", f"{INSTALL}."
