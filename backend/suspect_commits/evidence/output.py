"""Reads a command's output for the summaries that runners and compilers print."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from suspect_commits.evidence.table import table
from suspect_commits.text import without_escapes

HEAD, TAIL = 20_000, 100_000  # characters of a long output that are read
LINE_LIMIT = 400
SIGNS = ("failed", "passed", "errors", "empty", "refused", "pending")
FAILURE_SIGNS = ("failed", "errors")
_STEMS = ("no test", "test r", "fail", "pass", "erro", "build", "ompile", "found", "xample", "test")  # in many hints
# What a task runner, a container or `grep -n` puts before each line.
_PREFIX = re.compile(r"(?:\[[\w:./ -]+\]|[\w@/.-]+:[\w:-]+:|[\w@/.-]+ [\w:-]+:|[\w.-]+ +[|–]|\d+[:-]) ?\s*")
# `+` is also how installers list a package with its version.
_ECHOED = re.compile(r"\n(?:\[[\w:.-]+\] \$|[$>]|\+(?! \S+[ @][\^~]?\d+\.\d)) (\w[^\n]{0,300})")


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
        self._found: dict[frozenset[str] | None, list[Finding]] = {}

    def findings(self, formats: Iterable[str] | None = None) -> list[Finding]:
        """What these formats (default: all) find, in order."""
        names = formats if formats is None else frozenset(formats)
        if names not in self._found:
            self._found[names] = sorted(self._find(names))
        return list(self._found[names])

    def failed_names(self, formats: Iterable[str]) -> list[str]:
        patterns = [pattern for name in sorted(formats) for pattern in table().formats[name].get("names", ())]
        return list(dict.fromkeys(match[1] for match in self._matches(patterns)))

    def never_started(self) -> bool:
        return any(self._matches(table().not_started))

    def echoed_commands(self) -> list[str]:
        """The commands that a task runner says it runs."""
        return _ECHOED.findall(self.text, 0, 4000)[:6]

    def last_line(self) -> str:
        return self.text.rstrip().rpartition("\n")[2].strip()

    def _find(self, names: frozenset[str] | None) -> Iterator[Finding]:
        text = self.text
        lowered = text.lower() if names is None else ""
        for stem, hints in _hints(names).items():
            for hint in filter(text.__contains__, hints) if stem in lowered else ():
                for position, line in self._lines_with(hint):
                    for found in _findings_in(line, hint, names):
                        yield Finding(position, *found)

    def _matches(self, patterns: Iterable[list[str]]) -> Iterator[re.Match[str]]:
        for hint, pattern in patterns:
            if hint in self.text:
                yield from filter(None, (_match(pattern, line) for _, line in self._lines_with(hint)))

    def _lines_with(self, hint: str) -> Iterator[tuple[int, str]]:
        text, newlines = self.text, len(hint) - len(hint.lstrip("\n"))
        end = 0
        while (position := text.find(hint, end)) >= 0:
            start, end = text.rfind("\n", 0, position + newlines) + 1, text.find("\n", position + newlines)
            yield start, text[start : min(end, start + LINE_LIMIT)].strip()


_compiled = cache(re.compile)


def _match(pattern: str, line: str) -> re.Match[str] | None:
    match = _compiled(pattern).match(line)
    if not match and (prefix := _PREFIX.match(line)):
        return _compiled(pattern).match(line[prefix.end() :])
    return match


@lru_cache(maxsize=4096)
def _findings_in(line: str, hint: str, names: frozenset[str] | None) -> list[tuple[str, str, str, str]]:
    """A Finding's fields after its position. Most lines of a test run were in the run before."""
    return [(*found, match.string) for pattern, found in _patterns(names)[hint] if (match := _match(pattern, line))]


@cache
def _patterns(names: frozenset[str] | None) -> dict[str, list[tuple[str, tuple[str, str, str]]]]:
    """By hint: each pattern with its format, kind and sign."""
    patterns: dict[str, list[tuple[str, tuple[str, str, str]]]] = {}
    for name, entry in table().formats.items():
        if name in names if names is not None else not entry.get("too_plain"):
            for sign in SIGNS:
                for hint, pattern in entry.get(sign, ()):
                    patterns.setdefault(hint, []).append((pattern, (name, entry["kind"], sign)))
    return patterns


@cache
def _hints(names: frozenset[str] | None) -> dict[str, list[str]]:
    """By a stem that they share, so that one search of an output can rule out a dozen. A few formats need no stems."""
    hints: dict[str, list[str]] = {}
    for hint in _patterns(names):
        stem = next((stem for stem in _STEMS if names is None and stem in hint.lower()), "")
        hints.setdefault(stem, []).append(hint)
    return hints
