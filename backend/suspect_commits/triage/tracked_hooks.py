"""Counts a commit or push as a run when a tracked hook runs a check: a pass if the output shows it, else unknown."""

from collections.abc import Iterator
from typing import Any

from suspect_commits.evidence.facts import BY_HOOK, Fact, GitStep, Run
from suspect_commits.triage.rules.possible_checks import HOOKS_BY_HAND

STAGES = {"commit": "pre-commit", "push": "pre-push"}
LEFTHOOK_FILES = ("lefthook.yml", "lefthook.yaml", ".lefthook.yml", ".lefthook.yaml")
FILES = (".husky/pre-commit", ".husky/pre-push", ".pre-commit-config.yaml", "prek.toml", *LEFTHOOK_FILES)


def with_hook_runs(facts: list[Fact], files: dict[str, str]) -> list[Fact]:
    extended: list[Fact] = []
    for fact in facts:
        if isinstance(fact, GitStep) and may_have_run_hooks(fact):
            extended += _hook_runs(fact, files)
        extended.append(_as_hook_run(fact, files) if isinstance(fact, Run) and may_have_run_hooks(fact) else fact)
    return extended


def may_have_run_hooks(fact: Fact) -> bool:
    if isinstance(fact, Run):
        return not fact.kind and fact.status != "failed" and fact.words.startswith(HOOKS_BY_HAND)
    if not isinstance(fact, GitStep) or fact.status != "passed" or fact.skips_hooks:
        return False
    return bool(fact.hooks_passed) or fact.hides_output


def _as_hook_run(run: Run, files: dict[str, str]) -> Run:
    """Hooks that were started by hand only lint, unless one runs a check. That one may have been skipped."""
    from suspect_commits.evidence.checks import kinds_run_by

    kinds = {kind for names, command in _hooks(files, "pre-commit") if names for kind in kinds_run_by(command)}
    return run if kinds & {"test", "build"} else run._replace(kind="lint")


def _hook_runs(step: GitStep, files: dict[str, str]) -> Iterator[Run]:
    from suspect_commits.evidence.checks import kinds_run_by

    passed = [name.lower() for name in step.hooks_passed]
    for names, command in _hooks(files, STAGES[step.verb]):
        # A hook from another repository is listed by its id, and prints a name that holds the id.
        is_shown = bool(passed) and (not names or any(name.lower() in shown for name in names for shown in passed))
        if is_shown or (step.hides_output and not names):
            for kind in sorted(kinds_run_by(command) & {"test", "build"}):
                label = f"git {step.verb} {BY_HOOK}"
                yield Run(step.place, label, label, kind, "passed" if is_shown else "unknown", step.ended)


def _hooks(files: dict[str, str], stage: str) -> Iterator[tuple[list[str], str]]:
    """Each hook's names and command. A husky script has no name: it runs whole, or fails."""
    if script := files.get(f".husky/{stage}"):
        yield [], script
    for name, text in files.items():
        if name in LEFTHOOK_FILES:
            yield from _entries(_field(_parse(name, text), stage), "run", "")
        elif name in (".pre-commit-config.yaml", "prek.toml"):
            yield from _entries(_field(_parse(name, text), "repos"), "entry", "")


def _entries(value: Any, command_key: str, key: str, depth: int = 0) -> Iterator[tuple[list[str], str]]:
    if isinstance(value, dict) and (command_key in value or "id" in value):
        names = [str(name) for name in (value.get("name"), value.get("id"), key) if name]
        yield names or [str(value[command_key])], str(value.get(command_key) or value["id"])
    elif isinstance(value, dict | list) and depth < 4:
        for name, child in list(value.items() if isinstance(value, dict) else (("", item) for item in value))[:100]:
            yield from _entries(child, command_key, str(name), depth + 1)


def _field(config: Any, name: str) -> Any:
    return config.get(name) if isinstance(config, dict) else None


def _parse(name: str, text: str) -> Any:
    import tomllib

    import yaml

    try:
        return tomllib.loads(text) if name.endswith(".toml") else yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError):
        return None  # the hook manager could not have run it either
