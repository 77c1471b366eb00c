"""Reads a command's output for the summaries that runners and compilers print."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from suspect_commits.evidence.table import table
from suspect_commits.text import without_escapes

HEAD, TAIL = 20_000, 100_000  # characters of a long output that are read
LINE_LIMIT = 400
SIGNS = ("failed", "passed", "errors", "empty", "refused", "pending")
# What a task runner, a container or `grep -n` puts before each line.
_PREFIX = re.compile(r"(?:\[[\w:./ -]+\]|[\w@/.-]+:[\w:-]+:|[\w@/.-]+ [\w:-]+:|[\w.-]+ +\||\d+[:-]) ?\s*")
_ECHOED = re.compile(r"^(?:\[[\w:.-]+\] \$|[$>+]) (\w[^\n]{0,300})", re.MULTILINE)


class Finding(NamedTuple):
    position: int
    format: str
    kind: str
    sign: str  # one of SIGNS
    line: str


class Output:
    def __init__(self, text: str) -> None:
        if len(text) > HEAD + TAIL:
            text = f"{text[:HEAD]}\n{text[-TAIL:]}"
        self.text = "\n" + without_escapes(text).replace("\r\n", "\n").replace("\r", "\n") + "\n"
        self._found: dict[str, list[Finding]] = {}

    def findings(self, formats: Iterable[str] | None = None) -> list[Finding]:
        """What these formats (default: all) find, in order."""
        found = []
        for name in _formats_in(self.text) if formats is None else formats:
            if name not in self._found:
                entry = table().formats[name]
                self._found[name] = [
                    Finding(position, name, entry["kind"], sign, match.string)
                    for sign in SIGNS
                    for position, match in self._matches(entry.get(sign, ()))
                ]
            found += self._found[name]
        return sorted(found)

    def failed_names(self, formats: Iterable[str]) -> list[str]:
        patterns = [pattern for name in formats for pattern in table().formats[name].get("names", ())]
        return list(dict.fromkeys(match[1] for _, match in self._matches(patterns)))

    def never_started(self) -> bool:
        return any(self._matches(table().not_started))

    def echoed_commands(self) -> list[str]:
        """The commands that a task runner says it runs."""
        return _ECHOED.findall(self.text, 0, 4000)[:6]

    def last_line(self) -> str:
        return self.text.rstrip().rpartition("\n")[2].strip()

    def _matches(self, patterns: Iterable[list[str]]) -> Iterator[tuple[int, re.Match[str]]]:
        text = self.text
        for hint, pattern in patterns:
            position = text.find(hint)
            while position >= 0:
                position += len(hint) - len(hint.lstrip("\n"))
                start, end = text.rfind("\n", 0, position) + 1, text.find("\n", position)
                line = text[start : min(end, start + LINE_LIMIT)].strip()
                expression = _compiled(pattern)
                match = expression.match(line)
                if not match and (prefix := _PREFIX.match(line)):
                    match = expression.match(line[prefix.end() :])
                if match:
                    yield start, match
                position = text.find(hint, end)


_compiled = cache(re.compile)


def _formats_in(text: str) -> set[str]:
    return {name for hint, names in _formats_by_hint().items() if hint in text for name in names}


@cache
def _formats_by_hint() -> dict[str, list[str]]:
    formats: dict[str, list[str]] = {}
    for name, entry in table().formats.items():
        if entry["kind"] != "ci":
            for hint, _ in (pattern for sign in SIGNS for pattern in entry.get(sign, ())):
                formats.setdefault(hint, []).append(name)
    return formats
