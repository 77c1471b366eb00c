"""Recognises a step as a check from its words: its kind, and which tests it was limited to."""

import re
from collections.abc import Container, Sequence
from itertools import pairwise
from typing import NamedTuple

from suspect_commits.evidence.shell import Step, parse_script, resolve
from suspect_commits.evidence.table import Arguments, Tool, split_arguments, table
from suspect_commits.text import remembered

NEVER_RUNS = frozenset({"--help", "-h", "--version", "--dry-run"})
INTERPRETERS = frozenset({"sh", "bash", "zsh", "python", "python3", "node", "ruby", "pwsh"})
ECHO_WHOLE_SCRIPTS = frozenset({"npm", "pnpm", "yarn", "bun"})
_PATH = re.compile(r"/|\.\w{1,6}(?:::|$)|^\.$")
_PACKAGE = re.compile(r"\S+@\d")  # npm echoes it before the commands


class Check(NamedTuple):
    step: Step
    kind: str  # empty when the words do not say
    runner: Tool | None  # None for a task or a script, whose output can be any runner's
    cwd: str
    paths: list[str]
    filters: list[str]
    is_task: bool = False
    packages: Sequence[str] = ()


def recognise(step: Step) -> Check | None:
    """None for a step that cannot be a check, whatever it prints."""
    found = table().find(step.words)
    if not found or found[0].role == "wrapper":
        return None if not step.words or step.name in table().inert else _script(step)
    tool, rest = found
    arguments = split_arguments(rest, tool)
    flags = {flag for flag, _ in arguments.options}
    if (
        flags & (NEVER_RUNS - tool.build_only)
        or flags & tool.no_run
        or tool.kind == "query"
        or tool.needs not in " ".join(rest)
    ):
        return None
    cwd = resolve(step.cwd, "".join(arguments.values(tool.folder)[-1:]).removesuffix("Cargo.toml"))
    if tool.role == "task":
        return _task(step, tool, arguments, cwd)
    kind = "build" if flags & tool.build_only else tool.kind
    if tool.operands == "goals" and not flags & tool.build_only:
        goals = {goal.rpartition(":")[2] for goal in arguments.operands}
        if goals & {"verify", "package", "install", "check"} or "test" in map(kind_of_name, goals):
            kind = "test"
        elif "build" not in map(kind_of_name, goals):
            kind = ""
    operands = arguments.operands if tool.operands in ("paths", "filters") else []
    paths, filters = _selection(operands, cwd, all_paths=tool.operands == "paths")
    filters += arguments.values(tool.filters)
    return Check(step, kind, tool, cwd, paths, filters, packages=arguments.values(tool.packages))


def left_out(check: Check) -> list[str]:
    """The last part of each name that it is told to skip. A task may hand any runner's flags on."""
    flags = check.runner.skips if check.runner else table().skips
    options = ((*word.partition("="), following) for word, following in pairwise([*check.step.words, ""]))
    return [
        (value or following).rstrip("/").rpartition("/")[2] for flag, _, value, following in options if flag in flags
    ]


@remembered
def kind_of_name(name: str) -> str:
    """The kind that a task's or script's name suggests, such as `test:unit`."""
    words = re.split(r"[^a-z0-9]+", re.sub(r"(?<=[a-z])[A-Z]\w*", "", name).lower())  # compileTestJava compiles
    kind = next((kind for word, kind in table().task_words.items() if word in words), "")
    return "" if kind == "other" else kind


def kinds_run_by(command: str) -> frozenset[str]:
    return frozenset(check.kind for _, check in _steps_of(command) if check and check.kind)


def strongest(kinds: Container[str], otherwise: str) -> str:
    return "test" if "test" in kinds else "build" if "build" in kinds else otherwise


def runs_nothing(task: Check, commands: list[str]) -> bool:
    """Whether the commands that a task echoed, and there are some, are a placeholder or only list tests."""
    steps = [step for text in commands if not _PACKAGE.match(text) for step in _steps_of(text)]
    is_whole = task.step.name in ECHO_WHOLE_SCRIPTS  # other task runners echo only a script's first line
    return bool(steps) and all(not check and (is_whole or table().find(step.words)) for step, check in steps)


def only_silent_runners(commands: list[str], kind: str) -> bool:
    """Whether the checks of this kind among the commands, and there are some, print nothing when they pass."""
    checks = [check for text in commands for _, check in _steps_of(text) if check and check.kind == kind]
    return bool(checks) and all(check.runner and check.runner.silent for check in checks)


@remembered
def _steps_of(command: str) -> list[tuple[Step, Check | None]]:
    """The result is shared between callers, and must not be changed."""
    return [(step, recognise(step)) for step in parse_script(command, "", table().unwrap).steps]


def _task(step: Step, tool: Tool, arguments: Arguments, cwd: str) -> Check | None:
    operands = [word for word in arguments.operands if "=" not in word]
    filters, packages = arguments.values(tool.filters), arguments.values(tool.packages)
    if operands[:1] == ["workspace"]:
        packages, operands = operands[1:2], operands[2:]
    is_wrapper = bool(operands[1:]) and operands[0].endswith("env")  # `pnpm with-env pnpm test`
    inner = table().find(operands[is_wrapper:])
    if inner and (inner[0].role == "runner" or (is_wrapper and inner[0].role == "task")):  # `pnpm vitest run`
        operands = operands[is_wrapper:]
        check = recognise(Step(step.index, step.simple, step.typed, operands, cwd))
        return check and check._replace(step=step)
    if step.name == "bun" and (not operands or re.search(r"\.[cm]?[jt]sx?$", operands[0])):
        return _script(step)  # a file, not a script of package.json
    names, extra = (operands, []) if tool.operands == "goals" else (operands[:1], operands[1:])
    kinds = [kind_of_name(name) for name in names]
    kind = next((kind for kind in ("test", "build", "lint") if kind in kinds), tool.kind)
    if tool.name == "make" and not operands:
        kind = "build"
    elif tool.name == "tox" and filters:  # an environment is for tests, unless it is named for something else
        kinds = [kind_of_name(name) or "test" for names in filters for name in names.split(",")]
        kind = next(kind for kind in ("test", "build", "lint") if kind in kinds)
    paths, named = _selection(extra, cwd, all_paths=False)
    return Check(step, kind, None, cwd, paths, filters + named, is_task=True, packages=packages)


def _script(step: Step) -> Check | None:
    if NEVER_RUNS.intersection(step.words):
        return None
    words = step.words[1:] if step.name in INTERPRETERS else step.words
    name = words[0].rpartition("/")[2] if words else ""
    paths, filters = _selection([word for word in words[1:] if word[:1] != "-"], step.cwd, all_paths=False)
    # With a word after it, as in `test-env.sh cleanup`, only its output can show that it ran tests.
    is_test_script = name.endswith(".sh") and kind_of_name(name.removesuffix(".sh")) == "test" and not filters
    return Check(step, "test" if is_test_script else "", None, step.cwd, paths, filters)


def _selection(operands: list[str], cwd: str, all_paths: bool) -> tuple[list[str], list[str]]:
    paths, filters = [], []
    for operand in operands:
        if "://" in operand:
            continue  # an address selects no test, and can hold a password
        path, _, test = operand.partition("::")
        if all_paths or _PATH.search(path):
            paths.append(resolve(cwd, path.removesuffix("...") or ".") or path)
            filters += [test] if test else []
        else:
            filters.append(operand)
    return paths, filters
