"""Keeps a remote caller inside the repositories that the server was told to serve."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from suspect_commits.contracts import load_schema
from suspect_commits.errors import UsageError
from suspect_commits.git.repo import Repo
from suspect_commits.publishing import PATH, note_without_paths
from suspect_commits.text import one_line
from suspect_commits.tools import Progress, Result, Tool
from suspect_commits.triage.folders import is_within

# Notes name the logs of every project, and a log's folder is named after where its session began.
NOTES = (".checked", ".not_checked", ".problems.problem", ".problems.cure")
LOGS = (".evidence.log", ".logs.path")
OTHER_PATHS = (".db_path", ".folders.path", ".index.path", ".records.path")


class Confinement:
    def __init__(self, folders: Sequence[str]) -> None:
        """Raises UsageError for a folder that is not in a checkout."""
        self._roots = list(dict.fromkeys(Repo(folder).root for folder in folders))

    def run(self, tool: Tool, arguments: Mapping[str, Any], progress: Progress | None) -> Result:
        """The arguments have passed the tool's schema, so the caller cannot have set `within`."""
        checkouts = self._checkouts()
        confined = dict(arguments)
        if tool.name == "session_get":
            confined["within"] = list(checkouts)
        if "repo" in arguments or (tool.name != "session_get" and _takes_repo(tool)):
            confined["repo"] = self._checkout(arguments.get("repo", "."), checkouts)
        result: Result = _scrubbed(tool.run(confined, progress))
        return result

    def _checkouts(self) -> dict[str, str]:
        """Each root with its repository's git folder. Agents add linked worktrees while the server runs."""
        repos = [Repo(root) for root in self._roots if os.path.exists(os.path.join(root, ".git"))]
        return {os.path.realpath(root): repo.common_dir for repo in repos for root in repo.worktrees}

    def _checkout(self, given: str, checkouts: dict[str, str]) -> str:
        """The answer is the same for a path that is not served and for one that does not exist."""
        named = [root for root in self._roots if given == os.path.basename(root) or given == "."]
        folder = named[0] if len(named) == 1 else given
        if os.path.isabs(folder) and "\0" not in folder:
            folder = os.path.realpath(folder)
            if any(is_within(folder, root) for root in checkouts) and os.path.isdir(folder):
                repo = Repo(folder)  # another one, if a repository is nested there
                if checkouts.get(repo.root) == repo.common_dir:
                    return repo.root
        served = ", ".join(self._roots)
        raise UsageError(f"'{one_line(given)}' does not name a served repository; set `repo` to one of: {served}.")


def _takes_repo(tool: Tool) -> bool:
    return "repo" in load_schema(f"{tool.name}.input").get("properties", ())


def _scrubbed(value: Any, field: str = "") -> Any:
    """`field` is the way to `value`, such as `.logs.path`."""
    if isinstance(value, dict):
        return {name: _scrubbed(item, f"{field}.{name}") for name, item in value.items()}
    if isinstance(value, list):
        return [_scrubbed(item, field) for item in value]
    if not isinstance(value, str):
        return value
    if field.endswith(NOTES):
        return note_without_paths(value)
    return os.path.basename(value) if field.endswith(LOGS) else PATH if field.endswith(OTHER_PATHS) else value
