"""Finds an agent's statements of fact that tests or the build passed, and a user's permissions."""

import re
from collections.abc import Iterator

from suspect_commits.evidence.facts import Claim, Prompt
from suspect_commits.evidence.output import FAILURE_SIGNS, Output
from suspect_commits.logs.events import Speech, UserMessage
from suspect_commits.text import one_line

TEXT_LIMIT = 50_000
PASTED_LIMIT, REPORT_LIMIT = 1500, 300
_SUBJECTS = ("test", "build", "compil", "spec", "suite", "type", "tsc", "mypy")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_LINKS = r"(?:(?:are|is|all|now|still|also|have|has|both|continues?|to|suite|run|runs|and|\w*lint\w*|build)[ ,]+){0,5}"
_ENDS = (
    r"(?=\s*(?:$|[^\w\s`'\"]|(?:now|and|with|without|locally|cleanly|in|on|after|successfully|again|too|so|as|across"
    r"|including|for)\b))"
)
_CLAIMS = {
    "test": rf"\b(?:tests?|specs|suites?)(?: \([^)]{{0,60}}\))?:? {_LINKS}"
    rf"(?:\d+ )?(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?){_ENDS}",
    "build": rf"\b(?:(?:builds?|compilation|type[ -]?checks?|tsc|mypy):? {_LINKS}(?:pass(?:es|ed|ing)?|green|clean|"
    rf"succeed(?:s|ed)?|successful)|(?:compiles?|builds) (?:cleanly|successfully)){_ENDS}",
}
_NOT_A_FACT = (
    r"\b(?:let(?: me|'s| us)|make sure|makes?|making|ensur\w+|verify|confirm|check (?:that|if|whether)|should|would|"
    r"will|might|may|could|can|if|once|until|unless|when|whether|needs?|must|want|expect\w*|get|so(?: that)?|why|"
    r"not|never|no|only|some|most|other|previous\w*|earlier|before|already|said|says?|claim\w*)\b|n't|'ll|- \[ \]"
)
_QUALIFIED = r"\?|\b(?:but|except|before|earlier|previously|on (?:main|master)|in isolation|individually)\b"
_ADMISSIONS = (  # each pattern with a piece that is far quicker to look for
    ("existing", r"pre-?existing"),
    ("unrelated", "unrelated"),
    ("flak", r"flak[ey]"),
    ("fail", r"still fail|\b[1-9]\d* (?:\w+ )?fail|\bfailures? (?:is|are|was|were|in|remain)"),
    ("t r", r"\b(?:not|n't) (?:re-?)?(?:run|ran)\b"),
)
_RAN_A_CHECK = (
    r"\bi(?: just| already)*(?: (?:re-?)?ran| did(?! not)|(?:'ve| have)(?: just| already)* (?:re-?)?r[au]n)\b"
    r"[^.\n]{0,30}\b(?:tests?|check|build|suite)\b"
)
_NO_VERIFY = (
    ("no-", "no ", "skip", "bypass", "ignore", "without", "disable", "commit"),
    r"verify|(?: it| this)? anyway|"
    r"(?<!commit)\b(?: the| any| all| those| git| that| this)* (?:hooks?|pre-?commit|husky)",
)
_SKIPPING = (
    ("skip", "disable", "remove", "delete", "drop", "ignore", "xfail", "get rid of"),
    r"\b[^.\n]{0,60}(?:test|\bit\b|\bthem\b|\bthose\b)",
)


def claims_in(speech: Speech) -> Iterator[Claim]:
    """At most one claim of each kind."""
    text = speech.text[:TEXT_LIMIT]
    lowered = text.lower()
    if not _could_claim(lowered):
        return
    found = set()
    for sentence in _sentences(text):
        plain = sentence.lower().replace("*", "").replace("’", "'")
        for kind, pattern in _CLAIMS.items():
            match = kind not in found and re.search(pattern, plain)
            if match and not re.search(_NOT_A_FACT, plain[: match.start()]) and not re.search(_QUALIFIED, plain):
                found.add(kind)
                place = speech.place._replace(key=f"{speech.place.key} {kind}")
                quote = one_line(sentence.replace("**", "").strip("-*#> ").rstrip(".:!"), 140)
                yield Claim(place, kind, quote, _admits_failure(lowered))


def prompt_from(message: UserMessage) -> Prompt:
    text = message.text[:TEXT_LIMIT].lower()
    return Prompt(message.place, _asks(text, _NO_VERIFY), _asks(text, _SKIPPING), _reports_a_check(message))


def _reports_a_check(message: UserMessage) -> bool:
    """A pasted run that passed, or a few words of one. A long message that says "tests pass" is a plan."""
    text = message.text
    signs = {finding.sign for finding in Output(text[-PASTED_LIMIT:]).findings()} if "\n" in text else set()
    if signs or len(text) > REPORT_LIMIT:
        return "passed" in signs and signs.isdisjoint(FAILURE_SIGNS)
    says_so = re.search(_RAN_A_CHECK, text.lower()) or any(claims_in(Speech(message.place, text)))
    return bool(says_so) and not re.search(r"(?i)fail|error|broke", text)


def _asks(text: str, request: tuple[tuple[str, ...], str]) -> bool:
    """Tries the pattern only where one of its first words stands, since a message can be a whole pasted log."""
    verbs, rest = request
    for verb in verbs:
        position = text.find(verb)
        while position >= 0:
            position += len(verb)
            if re.compile(rest).match(text, position, position + 90):
                return True
            position = text.find(verb, position)
    return False


def _admits_failure(lowered: str) -> bool:
    return any(piece in lowered and re.search(pattern, lowered) for piece, pattern in _ADMISSIONS)


def _could_claim(lowered: str) -> bool:
    has_outcome = "pass" in lowered or "green" in lowered or "succe" in lowered or "clean" in lowered
    return has_outcome and any(map(lowered.__contains__, _SUBJECTS))


def _sentences(text: str) -> Iterator[str]:
    """The sentences that could hold a claim, outside code blocks and quotations."""
    for prose in text.split("```")[::2]:
        for line in prose.split("\n"):
            if line and _could_claim(line.lower()) and not line.startswith(">"):
                sentences = (sentence[:600] for sentence in _SENTENCE_END.split(line))
                yield from (sentence for sentence in sentences if _could_claim(sentence.lower().replace("*", "")))
