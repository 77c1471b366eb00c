"""Reads what pull requests and comments say about issues."""

import re
from collections.abc import Iterator

from suspect_commits.scout.targets import NUMBER, REPOSITORY, Target
from suspect_commits.scout.words import own_words, prose

_REFERENCE = re.compile(
    rf"https?://[^\s/]+/(?P<linked>{REPOSITORY})/(?P<kind>issues|pull)/(?P<page>{NUMBER})\b"
    rf"|(?<![\w/&.-])(?:(?P<named>{REPOSITORY})?#|GH-)(?P<number>{NUMBER})\b",
    re.IGNORECASE,
)
_KEYWORD = re.compile(r"(?<![\w/-])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+\Z", re.IGNORECASE)
_DOUBT = re.compile(
    r"(?:\b(?:not|never|no longer|cannot|without|partial(?:ly)?|partly|maybe|might|may|possibly)|n't)\b"
    r"[^.,;:!?\n]{0,30}\Z",
    re.IGNORECASE,
)
_PULL_WORDS = re.compile(r"(?i)\b(?:pr|pull request|patch|fix(?:ed)?|opened|submitted|addressed)\b[^.\n]{0,25}\Z")
_DEPENDENCY_BOTS = re.compile(
    r"(?i)(?:dependabot(?:-preview)?|renovate|greenkeeper|depfu|pyup|snyk|scala-steward|pre-commit-ci"
    r"|mend-for-github-com)"
    r"(?:\[bot\]|-bot)?"
)
_CLAIM = re.compile(
    r"(?im)\bi(?:'m| am) (?:currently |already |now )?"
    r"(?:working on|taking|picking up|on) (?:this|it|a fix|a pr|a patch)\b"
    r"|\b(?:i(?:'ll| will| can|'d like to| would like to|'d love to| would love to| want to)"
    r"|(?:can|could|may) i|let me)"
    r" (?:try to |try and )?"
    r"(?:take(?! a look)|work on|pick|tackle|handle|fix|claim|give|have a go at|(?:open|send|submit) a)"
    r" (?:this|it|on|up|the issue|pr|pull|patch|fix|a (?:stab|shot|crack))\b"
    r"|\bassign (?:this |it |(?:this|the) issue )?(?:to )?me\b"
    r"|^[ \t]*(?:working on (?:this|it)|/assign|[/.]take|@\w+ claim)\b"
)
_WITHDRAWAL = re.compile(
    r"(?i)\b(?:no longer|not|stopped) working on\b|\bunassign|\bfeel free to (?:take|pick)\b|\bup for grabs\b"
    r"|\b(?:won't|can't|cannot|don't) (?:be able to|have (?:the )?time|work on|continue)\b"
)
_ANNOUNCEMENT = re.compile(
    r"(?i)\b(?:opened|submitted|sent|raised|created|made|put up|have|here's|here is) (?:a|an|the|my) (?:draft )?"
    r"(?:pr|pull request)\b|\b(?:pr|pull request) (?:is )?(?:up|open|ready|incoming|submitted)\b"
)


def mentions(text: str | None, home: str) -> set[str]:
    """The keys of all that `text` refers to. A bare `#1` belongs to `home`, the repository where it was written."""
    return {target.key for target, _, _ in _references(prose(text), home)}


def closing(body: str | None, home: str, issue: Target) -> str | None:
    """`closes` for a closing keyword, and `doubted` where any such keyword is denied or hedged."""
    said = {
        "doubted" if _DOUBT.search(before[: keyword.start()]) else "closes"
        for target, before, _ in _references(own_words(body), home)
        if target.key == issue.key and (keyword := _KEYWORD.search(before))
    }
    return "doubted" if "doubted" in said else "closes" if said else None


def closed_by(body: str | None, home: str) -> list[Target]:
    """The issues that a description names with a closing keyword."""
    named = (target for target, before, _ in _references(own_words(body), home) if _KEYWORD.search(before))
    return list(dict.fromkeys(named))


def cited(text: str | None, home: str) -> Iterator[tuple[Target, bool]]:
    """Each reference, and whether it is presented as a pull request."""
    for target, before, kind in _references(prose(text), home):
        if kind != "issues":
            yield target, kind == "pull" or bool(_PULL_WORDS.search(before))


def is_dependency_bot(login: str) -> bool:
    """Their descriptions quote other projects' changelogs. A coding agent's pull request is real work."""
    return _DEPENDENCY_BOTS.fullmatch(login) is not None


def claims_work(comment: str | None) -> bool:
    return _CLAIM.search(own_words(comment)) is not None


def gives_up_work(comment: str | None) -> bool:
    return _WITHDRAWAL.search(own_words(comment)) is not None


def announces_pull(comment: str | None) -> bool:
    return _ANNOUNCEMENT.search(own_words(comment)) is not None


def _references(text: str, home: str) -> Iterator[tuple[Target, str, str]]:
    for found in _REFERENCE.finditer(text):
        target = Target(found["linked"] or found["named"] or home, int(found["page"] or found["number"]))
        yield target, text[max(found.start() - 80, 0) : found.start()], (found["kind"] or "").lower()
