"""Adds and removes one member of a JSON file with comments, leaving every other character as it is."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from suspect_commits.install.files import newline_of

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/|\A\ufeff)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[}}\]])")
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class Member(NamedTuple):
    key: str
    start: int
    value: int
    end: int


class Object(NamedTuple):
    start: int  # of its "{"
    end: int  # of its "}"
    members: list[Member]


def parse(text: str) -> Any:
    """Raises ValueError."""
    strict = _strict(text)
    return json.loads(strict) if strict.strip() else {}


def snippet(key_path: Sequence[str], value: Any) -> str:
    return json.dumps(_nested(key_path, value), indent=2) + "\n"


def add(text: str, key_path: Sequence[str], value: Any) -> str:
    """`key_path` must not exist yet, and what exists of it must be objects."""
    newline, code = newline_of(text), _blanked(_COMMENT, text)
    if not code.strip():
        gap = newline if text.lstrip("\ufeff") and not text.endswith("\n") else ""
        return text + gap + snippet(key_path, value).replace("\n", newline)
    parent, depth = _deepest(_strict(text), key_path[:-1])
    unit = indented[1] if (indented := re.search(r'^([ \t]+)"', code, re.MULTILINE)) else "  "
    outer = _indent_at(text, parent.start)
    member = f'"{key_path[depth]}": {json.dumps(_nested(key_path[depth + 1 :], value), indent=unit)}'
    head, tail = text[: parent.end].rstrip(), text[len(text[: parent.end].rstrip()) :]
    indent = outer + unit
    if parent.members:
        last = parent.members[-1]
        indent = _indent_at(text, last.start) if "\n" in text[parent.start : last.start] else indent
        if "," in code[last.end : parent.end]:
            member += ","
        else:
            head = f"{head[: last.end]},{head[last.end :]}"
    closing = "" if "\n" in tail[: tail.index("}")] else newline + outer
    return head + f"\n{member}".replace("\n", newline + indent) + closing + tail


def remove(text: str, key_path: Sequence[str]) -> str:
    """`key_path` must exist."""
    parent, _ = _deepest(_strict(text), key_path[:-1])
    code = _blanked(_COMMENT, text)
    member = [member for member in parent.members if member.key == key_path[-1]][-1]
    comma = code.find(",", member.end, parent.end)
    if comma < 0:
        comma = code.rfind(",", parent.start, member.start)
    head, tail = text[: member.start], text[member.end :]
    if comma >= member.end:
        tail = text[member.end : comma] + text[comma + 1 :]
    elif comma >= 0:
        head = text[:comma] + text[comma + 1 : member.start]
    return (re.sub(r"\r?\n[ \t]*\Z", "", head) if tail.startswith(("\r", "\n")) else head) + tail


def has_comments(text: str, key_path: Sequence[str]) -> bool:
    """Inside the object at `key_path`, or with no path anywhere."""
    code = _blanked(_COMMENT, text)
    start, end, _ = _deepest(_strict(text), key_path)[0] if key_path else (0, len(text), [])
    return code[start:end] != text[start:end]


def _strict(text: str) -> str:
    """Plain JSON in which everything is where it was."""
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(r"[^\r\n]", " ", found[1]) if found[1] else found[0], text)


def _deepest(strict: str, key_path: Sequence[str]) -> tuple[Object, int]:
    """The last object that exists along `key_path`, and how many keys lead to it."""
    found = _object_at(strict, strict.index("{"))
    for depth, key in enumerate(key_path):
        values = [member.value for member in found.members if member.key == key]
        if not values:
            return found, depth
        found = _object_at(strict, values[-1])  # of two equal keys, parsers take the last
    return found, len(key_path)


def _object_at(strict: str, start: int) -> Object:
    members, position = [], _next_token(strict, start + 1)
    while strict[position] != "}":
        key, key_end = _DECODER.raw_decode(strict, position)
        value = _next_token(strict, key_end)
        members.append(Member(key, position, value, _DECODER.raw_decode(strict, value)[1]))
        position = _next_token(strict, members[-1].end)
    return Object(start, position, members)


def _next_token(strict: str, position: int) -> int:
    return found.end() if (found := _SEPARATORS.match(strict, position)) else position


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _nested(key_path: Sequence[str], value: Any) -> Any:
    return {key_path[0]: _nested(key_path[1:], value)} if key_path else value
