"""What someone is good at, and how well an issue or a repository fits that."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from suspect_commits.errors import UsageError
from suspect_commits.scout.models import Repository
from suspect_commits.scout.words import has_word
from suspect_commits.text import one_line

EXAMPLE = "languages=ts,go;topics=mcp;avoid=swift"
MOST_TERMS = 50
SPELLINGS = (
    ("typescript", "ts"),
    ("javascript", "js"),
    ("python", "py"),
    ("go", "golang"),
    ("rust", "rs"),
    ("ruby", "rb"),
    ("kotlin", "kt"),
    ("c++", "cpp"),
    ("c#", "csharp"),
)
Part = tuple[str, float]  # a reason, and what it adds


class Profile(NamedTuple):
    languages: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()

    def fit(self, text: str) -> list[Part]:
        """What moves the fit from 0.5."""
        parts = []
        for kind, wanted, each in (("language", self.languages, 0.15), ("topic", self.topics, 0.10)):
            if found := [term for term in wanted if _is_in(text, term)]:
                parts.append((f"{kind} {', '.join(found)}", min(each * len(found), 0.30)))
        return parts + [(f"avoided {term}", -0.25) for term in self.avoid if _is_in(text, term)]


def parse_profile(given: str | Mapping[str, Any] | None) -> Profile | None:
    if given is None:
        return None
    pairs = _pairs(given.removeprefix("\ufeff").strip()) if isinstance(given, str) else list(given.items())
    fields: dict[str, list[str]] = {name: [] for name in Profile._fields}
    for key, value in pairs:
        if (name := key.strip().lower()) not in fields:
            raise UsageError(f"A profile has no '{one_line(key, 40)}'; its keys are languages, topics and avoid.")
        words = value.split(",") if isinstance(value, str) else value
        if not isinstance(words, list) or len(words) > MOST_TERMS or not all(isinstance(word, str) for word in words):
            raise UsageError(f"The profile's {name} is not a list of up to {MOST_TERMS} words; write {EXAMPLE}.")
        fields[name] += [_spellings(one_line(word, 60).lower())[0] for word in words if word.strip()]
    if not any(fields.values()):
        raise UsageError(f"The profile is empty; write it like {EXAMPLE}.")
    return Profile(*(tuple(dict.fromkeys(words)) for words in fields.values()))


def describe(repository: Repository) -> str:
    name = repository.full_name.partition("/")[2]
    return " ".join([name, repository.description or "", repository.language or "", *repository.topics])


def _pairs(text: str) -> list[tuple[str, Any]]:
    if text.startswith("{"):
        try:
            return list(json.loads(text).items())
        except (ValueError, RecursionError) as error:
            raise UsageError(f"The profile is not valid JSON ({error}); fix it, or write {EXAMPLE}.") from error
    fields = [field.split("=") for field in re.split(r"[;\n]", text) if field.strip()]
    if any(len(field) != 2 for field in fields):
        raise UsageError(f"'{one_line(text, 80)}' is not a profile; write JSON, or {EXAMPLE}.")
    return [(key, value) for key, value in fields]


def _spellings(term: str) -> tuple[str, ...]:
    return next((group for group in SPELLINGS if term in group), (term,))


def _is_in(text: str, term: str) -> bool:
    return any(has_word(text, spelling) for spelling in _spellings(term))
