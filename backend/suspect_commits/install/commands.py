"""`install` and `uninstall`."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from suspect_commits.folders import shipped, with_tilde
from suspect_commits.install import files
from suspect_commits.install.agents import AGENTS
from suspect_commits.install.changes import Changes
from suspect_commits.install.files import ByHand
from suspect_commits.install.managers import Manager, find_manager
from suspect_commits.install.parts import Hook, Part, Server, SkillFile
from suspect_commits.install.receipts import open_receipts
from suspect_commits.install.scope import Scope
from suspect_commits.text import printable

SKILL_NAME = "suspect-commits"  # the spec wants the folder named as the skill is
GIT = "git"  # claims the hook, as an agent claims its files
NO_AGENT = f"No agent was found on this machine; name one with --agent ({', '.join(AGENTS)})."
NO_USER_HOOK = "Hooks belong to a repository: run `suspect install --hook-only` in each."
NOT_ON_PATH = "`suspect` is not on PATH, where a project's agents and hook managers look for it; put it there."
NOT_RECORDED = "it has suspect, but no install on this machine recorded putting it there; remove that if you want"


def install(
    repo: str = ".", agents: Sequence[str] = (), user: bool = False, hook_only: bool = False, dry_run: bool = False
) -> dict[str, Any]:
    scope = Scope(repo, user)
    present = (name for name, agent in AGENTS.items() if agent.is_present())
    names = [] if hook_only else list(dict.fromkeys(agents or present))
    with open_receipts(dry_run) as receipts:
        changes = Changes(receipts, dry_run)
        for name in names:
            _set_up_agent(changes, scope, name)
        _add_hook(changes, scope)
    if not names and not hook_only:
        changes.notes.append(NO_AGENT)
    if scope.root and not shutil.which("suspect"):
        changes.notes.append(NOT_ON_PATH)
    return _result(scope, names, changes)


def uninstall(repo: str = ".", agents: Sequence[str] = (), user: bool = False, dry_run: bool = False) -> dict[str, Any]:
    """With `agents`, the hook goes only if no other agent is left."""
    scope = Scope(repo, user)
    with open_receipts(dry_run) as receipts:
        changes, claims = Changes(receipts, dry_run), receipts.claims(scope.key)
        leaving = [(name, path) for name, path in claims if not agents or name in agents]
        for name, path in leaving:
            changes.take_out(scope.key, name, path)
        takes_hook = not agents or bool(leaving and leaving == claims)
        for name, path in receipts.claims(scope.hook_key) if takes_hook else ():
            changes.take_out(scope.hook_key, name, path)
        _name_leftovers(changes, scope, agents or list(AGENTS), takes_hook)
    return _result(scope, sorted({name for name, _ in leaving}), changes)


def _set_up_agent(changes: Changes, scope: Scope, name: str) -> None:
    skill, server = _parts(scope, name)
    for part in (*skill, server):
        changes.put(part, scope.key, name)
    folder, current = os.path.commonpath([os.path.dirname(part.path) for part in skill]), {part.path for part in skill}
    for agent, path in changes.receipts.claims(scope.key):
        if agent == name and path.startswith(folder + os.sep) and path not in current | {server.path}:
            changes.take_out(scope.key, name, path)  # an earlier version's skill had this file
    if scope.root and AGENTS[name].note and changes.files[server.path]["action"] != "unchanged":
        changes.notes.append(AGENTS[name].note)


def _parts(scope: Scope, name: str) -> tuple[list[Part], Part]:
    skills, entry = AGENTS[name].setup(scope.root, scope.server_command())
    skill: list[Part] = [SkillFile(os.path.join(skills, SKILL_NAME, path), text) for path, text in _skill_files()]
    return skill, Server(entry, is_private=not scope.root)


def _skill_files() -> Iterator[tuple[str, str]]:
    source = shipped("skill")
    for folder, _, names in sorted(os.walk(source)):
        for path in (os.path.join(folder, name) for name in sorted(names) if not name.startswith(".")):
            yield os.path.relpath(path, source), files.read(path) or ""


def _add_hook(changes: Changes, scope: Scope) -> None:
    folder = scope.hooks_folder()
    if not folder:
        changes.notes.append(NO_USER_HOOK)
    elif os.path.exists(folder) and not os.path.isdir(folder):
        changes.record("hook", folder, "by_hand", ByHand("hooks are off, since core.hooksPath is not a folder"))
    elif manager := _manager(scope, folder):
        if manager.has_suspect():
            changes.record("hook", manager.config, "unchanged")
        else:
            advice = ByHand(f"{manager.name} manages the hooks here; {manager.advice}", manager.lines)
            changes.record("hook", manager.config, "by_hand", advice)
    else:
        changes.put(Hook(folder, scope.is_in_checkout(folder)), scope.hook_key, GIT)
        if not (scope.is_in_git_dir(folder) or scope.is_in_checkout(folder)):
            changes.notes.append(
                f"The hook serves every repository whose hooks are in {printable(with_tilde(folder))}."
            )


def _manager(scope: Scope, folder: str) -> Manager | None:
    """None also when the hook was set up without the manager and still works, or the check would run twice."""
    hook = Hook(folder, scope.is_in_checkout(folder))
    manager = find_manager(scope.root, folder) if scope.root else None
    return manager if manager and (manager.has_suspect() or not _is_there(hook)) else None


def _name_leftovers(changes: Changes, scope: Scope, names: Sequence[str], with_hook: bool) -> None:
    """What came some other way, such as with a clone, was there before and stays."""
    parts = [part for skill, server in (_parts(scope, name) for name in names) for part in (skill[0], server)]
    if with_hook and (folder := scope.hooks_folder()):
        parts.append(Hook(folder, False))
        if scope.root and (manager := find_manager(scope.root, folder)) and manager.has_suspect():
            changes.record("hook", manager.config, "by_hand", ByHand(f"it is {manager.name}'s; take suspect out"))
    for part in parts:
        if part.path not in changes.files and not changes.receipts.get(part.path) and _is_there(part):
            changes.record(part.name, part.path, "by_hand", ByHand(NOT_RECORDED))


def _is_there(part: Part) -> bool:
    with suppress(ByHand, OSError):
        return part.is_in(files.read(part.path) or "", is_recorded=False)
    return False


def _result(scope: Scope, agents: list[str], changes: Changes) -> dict[str, Any]:
    return {
        "schema_version": 1,
        "repo": scope.root and printable(scope.root),
        "dry_run": changes.dry_run,
        "agents": agents,
        "files": list(changes.files.values()),
        "notes": changes.notes,
    }
