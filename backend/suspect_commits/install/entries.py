"""The server's entry in an agent's config file, be that JSON or TOML."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from suspect_commits.install import json_config, toml_config
from suspect_commits.install.files import ByHand
from suspect_commits.text import one_line

SERVER_NAME = "suspect"


class Syntax(Protocol):
    def parse(self, text: str) -> Any: ...
    def snippet(self, key_path: Sequence[str], value: Any) -> str: ...
    def add(self, text: str, key_path: Sequence[str], value: Any) -> str: ...
    def remove(self, text: str, key_path: Sequence[str]) -> str: ...
    def has_comments(self, text: str, key_path: Sequence[str]) -> bool: ...


class Entry(NamedTuple):
    file: str
    key_path: Sequence[str]
    value: dict[str, Any]

    @property
    def syntax(self) -> Syntax:
        return toml_config if self.file.endswith(".toml") else json_config

    def snippet(self) -> str:
        return self.syntax.snippet(self.key_path, self.value)

    def is_in(self, text: str) -> bool:
        """Agents add keys of their own to an entry, such as the tools that the user allowed."""
        found = _lookup(self._parse(text), self.key_path)
        return isinstance(found, dict) and all(found.get(key) == value for key, value in self.value.items())

    def existing_parents(self, text: str) -> int:
        data = self._parse(text)
        return sum(_lookup(data, self.key_path[:depth]) is not None for depth in range(1, len(self.key_path)))

    def added_to(self, text: str) -> str:
        expected = parent = self._parse(text)
        for key in self.key_path[:-1]:
            parent = parent.setdefault(key, {})
            if not isinstance(parent, dict):
                raise ByHand(f"its `{key}` is not a table of servers")
        if SERVER_NAME in parent:
            raise ByHand(f"it has a different `{SERVER_NAME}` server; to use this one, replace that entry")
        parent[SERVER_NAME] = self.value
        added = self.syntax.add(text, self.key_path, self.value)
        if self._parse(added) != expected:
            raise ByHand("the entry cannot be added without changing other settings")
        return added

    def removed_from(self, text: str, existing_parents: int) -> str:
        """Also removes the tables that were made for the entry, if they are now empty."""
        before = self._parse(text)
        if _lookup(before, self.key_path) is None:
            return text
        if not self.is_in(text):
            raise ByHand(f"its `{SERVER_NAME}` server was edited after the install; remove that entry")
        text = self.syntax.remove(text, self.key_path)
        for depth in range(len(self.key_path) - 1, existing_parents, -1):
            parent = self.key_path[:depth]
            if _lookup(self._parse(text), parent) == {} and not self.syntax.has_comments(text, parent):
                text = self.syntax.remove(text, parent)
        if _without(self._parse(text), self.key_path) != _without(before, self.key_path):
            raise ByHand(f"its `{SERVER_NAME}` server cannot be removed without changing other settings; remove it")
        return text

    def is_blank(self, text: str) -> bool:
        return not self._parse(text) and not self.syntax.has_comments(text, ())

    def _parse(self, text: str) -> dict[str, Any]:
        try:
            data = self.syntax.parse(text)
        except (ValueError, RecursionError) as error:
            raise ByHand(f"it cannot be parsed ({one_line(str(error))})") from error
        if not isinstance(data, dict):
            raise ByHand("it does not hold an object")
        return data


def _lookup(data: Any, key_path: Sequence[str]) -> Any:
    for key in key_path:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _without(data: dict[str, Any], key_path: Sequence[str]) -> dict[str, Any]:
    """`data` without that key, and without the tables that this leaves empty."""
    first, *rest = key_path
    inner = _without(data.get(first, {}), rest) if rest else {}
    return {key: value for key, value in data.items() if key != first} | ({first: inner} if inner else {})
