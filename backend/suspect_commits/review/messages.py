"""Commit messages: their parts, the trailers that a rewrite carries forward, and how they are shown."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from suspect_commits.config import Config
from suspect_commits.git.objects import RawCommit
from suspect_commits.text import mask_secrets, one_line, printable

AI_WORDS = ("claude", "anthropic", "gpt", "chatgpt", "openai", "copilot")
SHOWN_BODY = 4000
AUTOSQUASH = re.compile(r"(fixup|squash|amend)! +")
# Never the start of a sentence, so they count even without a blank line above.
_SURE_TRAILER = re.compile(
    r"(?:[A-Za-z0-9]+(?:-[A-Za-z0-9]+)+|BREAKING CHANGE): +\S|\(cherry picked from commit \w+\)$"
    r"|(?i:closes|fixes|resolves|refs):? +\S*[#/-]\d+\s*$"
)
_TRAILER = re.compile(rf"{_SURE_TRAILER.pattern}|[A-Za-z0-9]+: +\S")
_PERSON = re.compile(r"^(\s*(?:[\w-]+-by|author|cc|from):).*|^([\w-]+:).*<\S+@\S+>.*", re.IGNORECASE | re.MULTILINE)


class Message(NamedTuple):
    prose: str  # the subject and the body
    trailers: list[str]

    @property
    def subject(self) -> str:
        return self.prose.partition("\n")[0].strip()

    @property
    def body(self) -> str:
        return self.prose.partition("\n")[2].strip("\r\n")

    def text(self) -> str:
        return "\n\n".join(filter(None, [self.prose, "\n".join(self.trailers)])) + "\n"

    def as_json(self) -> dict[str, Any]:
        lines = mask_secrets(without_people(self.body)).splitlines()
        body = "\n".join(printable(line) for line in lines)
        body = body if len(body) <= SHOWN_BODY else body[: SHOWN_BODY - 1] + "…"
        return {"subject": one_line(self.subject), "body": body, "trailers": shown_trailers(self.trailers)}


def text_of(commit: RawCommit) -> str:
    """Encoding it again in the commit's encoding gives the same bytes."""
    return commit.message.decode(_codec(commit), "surrogateescape")


def message_of(commit: RawCommit) -> Message:
    return parse(text_of(commit))


def parse(text: str) -> Message:
    """Tools append trailers in paragraphs of their own, so there can be several such paragraphs."""
    lines = text.strip("\r\n").rstrip().split("\n")
    start = len(lines)
    while (above := _trailers_above(lines, start)) < start:
        start = above
    trailers = re.split(r"\n(?=\S)", "\n".join(line.rstrip() for line in lines[start:] if line.strip()))
    return Message("\n".join(lines[:start]).rstrip(), list(filter(None, trailers)))


def reworded(commit: RawCommit, text: str, is_new: bool) -> RawCommit:
    """`commit` with this message: a new one in UTF-8, an old one in its own encoding if that can hold it."""
    if not is_new:
        try:
            return commit._replace(message=text.encode(_codec(commit), "surrogateescape"))
        except UnicodeEncodeError:
            pass
    return commit._replace(message=text.encode("utf-8", "surrogateescape"), encoding=b"")


def carry_trailers(
    message: Message, sources: Iterable[Message], unwanted: Iterable[str], without_ai: Config | None
) -> tuple[Message, list[str]]:
    """`message` with the trailers of `sources` that it lacks, and those that were left out."""
    names = {_identity(name).removesuffix(":") for name in unwanted}
    kept = {_identity(trailer): trailer for trailer in message.trailers}
    removed = {}
    for trailer in (trailer for source in sources for trailer in source.trailers):
        identity = _identity(trailer)
        if names & {identity, identity.partition(":")[0]}:
            kept.pop(identity, None)
            removed[identity] = trailer
        elif identity not in kept:
            (removed if without_ai and is_ai_coauthor(trailer, without_ai) else kept)[identity] = trailer
    return message._replace(trailers=list(kept.values())), list(removed.values())


def is_ai_coauthor(line: str, config: Config) -> bool:
    key, _, value = line.strip().lower().partition(":")
    if key != "co-authored-by" or any(f"<{one.lower()}>" in value for one in config.review.get("human_coauthors", ())):
        return False
    words = config.review.get("ai_coauthors", AI_WORDS)
    return any(re.search(rf"(?<![a-z]){re.escape(word.lower())}(?![a-z])", value) for word in words)


def without_people(text: str) -> str:
    return _PERSON.sub(lambda found: f"{found[1] or found[2]} …", text)


def shown_trailers(trailers: Sequence[str]) -> list[str]:
    return [one_line(without_people(" ".join(trailer.split()))) for trailer in trailers]


def _trailers_above(lines: list[str], end: int) -> int:
    """Where the run of trailers that ends at `end` starts; `end` if there is none."""
    bottom = end
    while bottom and not lines[bottom - 1].strip():
        bottom -= 1
    top = bottom
    while top and lines[top - 1].strip():
        top -= 1
    heads = [number for number in range(top, bottom) if not lines[number][0].isspace()]
    if top and end == len(lines) and heads[:1] == [top] and all(_TRAILER.match(lines[number]) for number in heads):
        return top
    start = end
    for number in reversed(heads):
        if not (number and _SURE_TRAILER.match(lines[number])):
            break
        start = number
    return start


def _identity(trailer: str) -> str:
    return " ".join(trailer.lower().split())


def _codec(commit: RawCommit) -> str:
    name = commit.encoding.decode("ascii", "replace") or "utf-8"
    try:
        commit.message.decode(name, "surrogateescape")
    except (LookupError, UnicodeError):
        return "utf-8"
    return name
