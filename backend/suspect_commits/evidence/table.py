"""Loads `runners.yaml`, and looks commands up in it."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from suspect_commits.shipped_yaml import load_shipped

_VERSIONED = re.compile(r"(python|pypy|pip|ruby|gcc|g\+\+|clang|clang\+\+)[-\d.]+$")
_ASSIGNMENT = re.compile(r"\w+=")


class Tool(NamedTuple):
    """An entry of the table; `runners.yaml` describes the fields."""

    name: str
    role: str  # "wrapper", "runner" or "task"
    kind: str
    output: frozenset[str]
    valued: frozenset[str]
    folder: frozenset[str]
    filters: frozenset[str]
    no_run: frozenset[str]
    build_only: frozenset[str]
    operands: str
    skip: int
    silent: bool
    compiles: bool
    needs: str
    after: frozenset[str]
    packages: frozenset[str]
    skips: frozenset[str]


class Arguments(NamedTuple):
    operands: list[str]
    options: list[tuple[str, str]]  # (flag, its value or "")

    def values(self, flags: Iterable[str]) -> list[str]:
        return [value for flag, value in self.options if flag in flags]


class Table:
    def __init__(self, data: dict[str, Any]) -> None:
        self.formats: dict[str, dict[str, Any]] = data["formats"]
        self.task_words = {word: kind for kind, words in data["task_words"].items() for word in words.split()}
        self.inert = frozenset(data["inert"].split())
        self.not_started: list[list[str]] = data["not_started"]
        self.skips = frozenset(flag for entry in data["runners"].values() for flag in entry.get("skips", "").split())
        self._by_first_word: dict[str, list[tuple[list[str], Tool]]] = {}
        for role in ("wrapper", "runner", "task"):
            for name, entry in data[f"{role}s"].items():
                tool = _tool(name, role, entry or {})
                for command in (entry or {}).get("commands", [name]):
                    first, *rest = command.split()
                    self._by_first_word.setdefault(first, []).append((rest, tool))
        for candidates in self._by_first_word.values():
            candidates.sort(key=lambda candidate: -len(candidate[0]))

    def find(self, words: list[str]) -> tuple[Tool, list[str]] | None:
        """The entry with the longest command that `words` start with, and the words that remain."""
        name = words[0].rpartition("/")[2].removesuffix(".exe") if words else ""
        if name[-1:].isdigit() and (versioned := _VERSIONED.match(name)):
            name = versioned[1]
        for subcommand, tool in self._by_first_word.get(name, ()):
            if (rest := _after(subcommand, words[1:], tool)) is not None:
                return tool, rest
        return None

    def unwrap(self, words: list[str]) -> tuple[list[str], str]:
        """The command inside `env`, `uv run` and the like, and the folder that they start it in."""
        folder = ""
        while (found := self.find(words)) and found[0].role == "wrapper":
            wrapper, rest = found
            inner = list(_past_options(rest, wrapper))
            if not inner or any(word in wrapper.no_run for word in rest[: -len(inner)]):
                break
            folder = "".join(split_arguments(rest[: -len(inner)], wrapper).values(wrapper.folder)[-1:]) or folder
            words = inner
        return words, folder


@cache
def table() -> Table:
    return Table(load_shipped("evidence", "runners.yaml"))


def split_arguments(words: list[str], tool: Tool) -> Arguments:
    arguments = Arguments([], [])
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            continue
        if word.startswith(("-", "+")):
            flag, equals, value = word.partition("=")
            arguments.options.append((flag, next(remaining, "") if flag in tool.valued and not equals else value))
        else:
            arguments.operands.append(word)
    return arguments


def _after(subcommand: list[str], words: list[str], tool: Tool) -> list[str] | None:
    """`words` without the subcommand, which options may precede; None when it is not there."""
    options: list[str] = []
    remaining = iter(words)
    for wanted in subcommand:
        for word in remaining:
            if word == wanted:
                break
            if not word.startswith(("-", "+")):
                return None
            options += [word, next(remaining, "")] if word in tool.valued else [word]
        else:
            return None
    return [*options, *remaining]


def _past_options(words: list[str], wrapper: Tool) -> Iterator[str]:
    if wrapper.after:
        yield from next((words[index + 1 :] for index, word in enumerate(words) if word in wrapper.after), ())
        return
    if wrapper.operands == "versions" and "--" in words:  # `mise x node -- npm test`
        words = words[words.index("--") :]
    remaining, skip = iter(words), wrapper.skip
    for word in remaining:
        if word in wrapper.valued:
            next(remaining, "")
        elif word.startswith("-") or _ASSIGNMENT.match(word) or (wrapper.operands == "versions" and "@" in word):
            continue
        elif skip:
            skip -= 1
        else:
            yield word
            yield from remaining


def _tool(name: str, role: str, entry: dict[str, Any]) -> Tool:
    def words(field: str) -> frozenset[str]:
        return frozenset(entry.get(field, "").split())

    return Tool(
        name, role, entry.get("kind", ""), words("output"),
        words("valued") | words("folder") | words("filters") | words("packages") | words("skips"),
        words("folder"), words("filters"), words("no_run"), words("build_only"), entry.get("operands", "paths"),
        entry.get("skip", 0), entry.get("silent", False), entry.get("compiles", False), entry.get("needs", ""),
        words("after"), words("packages"), words("skips"),
    )  # fmt: skip
