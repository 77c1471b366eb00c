"""Adds and removes one table of a TOML file, leaving every other line as it is."""

import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import tomlkit

from suspect_commits.install.files import newline_of

BOM = "\ufeff"


def parse(text: str) -> Any:
    """Raises ValueError."""
    return tomllib.loads(text.removeprefix(BOM))


def snippet(key_path: Sequence[str], value: Any) -> str:
    return f"[{'.'.join(key_path)}]\n{tomlkit.dumps(value)}"


def add(text: str, key_path: Sequence[str], value: Any) -> str:
    gap = "" if not text.removeprefix(BOM) else "\n" if text.endswith("\n") else "\n\n"
    appended = text + (gap + snippet(key_path, value)).replace("\n", newline_of(text))
    with suppress(ValueError):
        parse(appended)
        return appended
    return _in_place(text, key_path, value)  # an inline table cannot be extended from outside


def remove(text: str, key_path: Sequence[str]) -> str:
    """By lines, since tomlkit would take the comments above the next table along."""
    name = r"\s*\.\s*".join(rf"""["']?{re.escape(key)}["']?""" for key in key_path)
    kept: list[str] = []
    is_inside = False
    lines = text.removeprefix(BOM).splitlines(keepends=True)
    for line in lines:
        if line.lstrip().startswith("["):
            is_inside = bool(re.match(rf"\s*\[\s*{name}\s*[.\]]", line))
            if is_inside and kept and not kept[-1].strip():
                kept.pop()
        if not is_inside or not line.strip() or line.lstrip().startswith("#"):
            kept.append(line)
    return _in_place(text, key_path, None) if kept == lines else _bom_of(text) + "".join(kept)


def has_comments(text: str, key_path: Sequence[str]) -> bool:
    """Only asked of a file or table with no values, where any `#` could be one of its comments."""
    return "#" in text


def _in_place(text: str, key_path: Sequence[str], value: Any) -> str:
    document = tomlkit.parse(text.removeprefix(BOM))
    parent: Any = document
    for key in key_path[:-1]:
        parent = parent[key]
    if value is None:
        del parent[key_path[-1]]
    else:
        parent[key_path[-1]] = value
    return _bom_of(text) + tomlkit.dumps(document)


def _bom_of(text: str) -> str:
    return BOM if text.startswith(BOM) else ""
