"""What can keep husky, lefthook or pre-commit from running the suspect in its config."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from suspect_commits.doctor.scripts import Fault, lookup_faults, script_faults, text_of
from suspect_commits.folders import with_tilde
from suspect_commits.install import files
from suspect_commits.install.hook_text import hook_script, runs_suspect
from suspect_commits.install.managers import LEFTHOOK_FILES, Manager, find_manager

_SETUP = {"husky": "npx husky", "lefthook": "lefthook install", "pre-commit": "pre-commit install --hook-type pre-push"}
_MARKS = {"husky": r'/h"|husky', "lefthook": "call_lefthook", "pre-commit": "hook-impl"}  # in its own hook


def calling_manager(root: str, hook: str) -> Manager | None:
    """The manager whose config calls suspect; of several, the one that git starts."""
    configs = [("husky", ".husky/pre-push"), ("pre-commit", ".pre-commit-config.yaml")]
    configs += [("lefthook", name) for name in LEFTHOOK_FILES]
    managers = [Manager(name, os.path.join(root, config), "", "") for name, config in configs]
    with suppress(OSError, files.ByHand):
        managers += filter(None, [find_manager(root, os.path.dirname(hook))])
    calling = [manager for manager in managers if text_of(manager.config) and manager.has_suspect()]
    return max(calling, key=lambda manager: is_started_by(manager, hook), default=None)


def is_started_by(manager: Manager, hook: str) -> bool:
    return bool(re.search(_MARKS[manager.name], text_of(hook)))


def manager_faults(manager: Manager, hook: str, root: str) -> Iterator[Fault]:
    name, config, text = manager.name, with_tilde(manager.config), text_of(manager.config)
    if is_started_by(manager, hook):
        yield from script_faults(hook)
    else:
        yield (
            f"{config} calls suspect, but {name}'s pre-push hook is not at {with_tilde(hook)}, where git looks.",
            f"Run `{_SETUP[name]}` in this checkout.",
        )
    if name != "pre-commit" and os.environ.get(name.upper()) == "0":
        yield f"{name.upper()}=0 turns {name}'s hooks off.", "Unset that variable."
    if name == "husky":
        yield from script_faults(manager.config)
    elif name == "pre-commit":
        yield from _pre_commit_faults(config, text)
    elif "use_stdin" not in text:
        yield f"{config} does not pass git's ref lines on to suspect.", "Add `use_stdin: true` to that command."
    # The hook that pre-commit takes from suspect's own repository is the shipped script.
    yield from lookup_faults(text if runs_suspect(text) else hook_script(is_shared=True), root)


def _pre_commit_faults(config: str, text: str) -> Iterator[Fault]:
    try:
        hook = _pre_commit_hook(yaml.safe_load(text))
        is_on_push = {"pre-push", "push"} & set(hook["stages"])
    except (yaml.YAMLError, ValueError, RecursionError, LookupError, TypeError, AttributeError):
        yield f"{config} is not a config that pre-commit can use.", "Run `pre-commit validate-config`."
        return
    if not is_on_push:
        yield f"{config} does not run suspect on a push.", "Give that hook `stages: [pre-push]`."
    if not hook.get("verbose"):
        yield (
            "pre-commit hides the output of a hook that passes, as suspect's always does.",
            f"Give it `verbose: true` in {config}.",
        )


def _pre_commit_hook(config: Any) -> dict[str, Any]:
    """With the defaults that apply to it. Raises IndexError when there is none."""
    local = {"stages": config.get("default_stages", ["pre-push"])}
    published = {"stages": ["pre-push"], "verbose": True}
    hooks: list[dict[str, Any]] = [
        (local if repo["repo"] == "local" else published) | hook
        for repo in config["repos"]
        for hook in repo["hooks"]
        if hook["id"] == "suspect" or runs_suspect(hook.get("entry", ""))
    ]
    return hooks[0]
