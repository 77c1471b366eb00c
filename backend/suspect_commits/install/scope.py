"""Whom an install is for: one checkout, or the user."""

import os
import shutil
import sys

from suspect_commits.git.repo import Git, Repo
from suspect_commits.install.hook_text import installed_program

USER = "user"


class Scope:
    def __init__(self, folder: str, is_user: bool) -> None:
        self.repo = None if is_user else Repo(folder)
        self.root = self.repo.root if self.repo else None
        self.key = self.root or USER
        self.hook_key = self.repo.common_dir if self.repo else f"{USER} hook"  # linked worktrees share their hooks

    def server_command(self) -> list[str]:
        """A project's files get committed, so they name no path. Editors lack the shell's PATH, so the user's do."""
        if self.repo:
            return ["suspect", "mcp"]
        program, on_path = installed_program(), shutil.which("suspect")
        if not program:
            return [sys.executable, "-m", "suspect_commits", "mcp"]
        is_link_to_it = on_path and os.path.samefile(on_path, program)  # such a link outlasts upgrades
        return [os.path.abspath(on_path) if on_path and is_link_to_it else program, "mcp"]

    def hooks_folder(self) -> str | None:
        """Where git looks. For the user, only a global folder that is set already: a new one would silence
        every repository's own hooks."""
        if self.repo:
            folder = self.repo.run("rev-parse", "--path-format=absolute", "--git-path", "hooks")
            return os.path.realpath(os.fsdecode(folder).removesuffix("\n"))
        shared = Git(os.path.expanduser("~")).optional("config", "--global", "--includes", "--path", "core.hooksPath")
        return os.path.realpath(shared) if shared and os.path.isabs(shared) else None

    def is_in_git_dir(self, path: str) -> bool:
        return bool(self.repo and path.startswith(os.path.join(self.repo.common_dir, "")))

    def is_in_checkout(self, path: str) -> bool:
        return bool(self.root and path.startswith(os.path.join(self.root, ""))) and not self.is_in_git_dir(path)
