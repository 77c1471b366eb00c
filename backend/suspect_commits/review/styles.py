"""The two message styles: which one applies, its rules, and where a message departs from them."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from suspect_commits.config import CONFIG_FILE, Config
from suspect_commits.errors import UsageError
from suspect_commits.git.history import list_commits
from suspect_commits.git.repo import Repo
from suspect_commits.review.messages import AUTOSQUASH, Message
from suspect_commits.text import one_line

LOCAL_SETTINGS = ".claude/git-commit.local.md"
RECENT_COMMITS = 30
BODY_WIDTH = 72
SUBJECT_WIDTH = {"classic": 50, "conventional": 72}
TYPES = "feat fix docs style refactor perf test build ci chore revert".split()
_SHARED_RULES = [
    f"Leave a blank line after the subject, and wrap the body at {BODY_WIDTH} characters.",
    "Say in the body what changed and why. For a fold, draw on every original body.",
    "Leave out private tracker ids, an agent's account of its work, and AI attribution. Public issues may be cited.",
]
RULES = {
    "classic": [
        "Write a subject of at most 50 characters that starts with a capital and an imperative verb.",
        "Put no `word:` before the subject and no period after it.",
        *_SHARED_RULES,
    ],
    "conventional": [
        f"Write `type(scope)!: description`; scope and `!` are optional. Types: {', '.join(TYPES)}.",
        "Keep the subject to 72 characters, and to 50 if you can. Start the description with a lower-case "
        "imperative verb, and end it without a period.",
        "Mark a breaking change with `!` or a `BREAKING CHANGE:` footer.",
        *_SHARED_RULES,
    ],
}
_CONVENTIONAL = re.compile(rf"(?:{'|'.join(TYPES)})(?:\([^()\s][^()]*\))?!?: (\S.*)")
_BY_GIT = re.compile(r"Merge (?:branch|branches|pull request|remote-tracking branch|tag|commit) |Re(?:vert|apply) \"")
_VERBS = (
    "add address adjust allow apply avoid change clarify clean configure convert correct create delete deprecate "
    "disable document enable ensure expose extract fix handle implement improve include increase initialize "
    "introduce merge migrate move optimize prevent process reduce refactor release remove rename reorder replace "
    "resolve restore return revert show simplify start support switch test tweak update upgrade use validate verify"
).split()
_IRREGULAR = (
    "brings brought bringing builds built building bumps bumped bumping drops dropped dropping keeps kept keeping "
    "makes made making rewrites rewrote rewriting runs ran running sets setting skips skipped skipping splits "
    "splitting stops stopped stopping wraps wrapped wrapping writes wrote writing"
).split()


class Style(NamedTuple):
    name: str
    source: str


def choose_style(repo: Repo, config: Config, option: str | None, head: str) -> Style:
    if option:
        return Style(option, "option")
    if configured := config.review.get("style"):
        return Style(configured, CONFIG_FILE)
    if local := _local_style(repo.root):
        return Style(local, LOCAL_SETTINGS)
    recent = list_commits(repo, [head], f"--max-count={RECENT_COMMITS}", "--no-merges")
    subjects = [one.subject for one in recent if not (_BY_GIT.match(one.subject) or AUTOSQUASH.match(one.subject))]
    if 2 * sum(bool(_CONVENTIONAL.fullmatch(subject)) for subject in subjects) > len(subjects):
        return Style("conventional", "recent subjects")
    return Style("classic", "default")


def style_problems(message: Message, style: str) -> list[str]:
    return [] if _BY_GIT.match(message.subject) else [*_of_subject(message.subject, style), *_of_body(message)]


def _of_subject(subject: str, style: str) -> Iterator[str]:
    if len(subject) > SUBJECT_WIDTH[style]:
        yield f"the subject has {len(subject)} characters, over {SUBJECT_WIDTH[style]}"
    prefix = re.match(r"[\w./-]+(?:\([^()]*\))?!?: *", subject)
    description = subject[prefix.end() :] if prefix else subject
    if style == "classic" and prefix:
        yield "the subject has a `word:` prefix"
    elif style == "classic" and subject[:1].islower():
        yield "the subject does not start with a capital"
    elif style == "conventional" and not _CONVENTIONAL.fullmatch(subject):
        yield "the subject is not `type(scope): description` with a known type"
    elif style == "conventional" and description[:1].isupper():
        yield "the description starts with a capital"
    if (first := description.partition(" ")[0].lower()) in _WRONG_FORMS:
        yield f"'{first}' is not imperative"
    if subject.endswith("."):
        yield "the subject ends with a period"


def _of_body(message: Message) -> Iterator[str]:
    lines = message.prose.splitlines()[1:]
    if lines and lines[0].strip():
        yield "no blank line follows the subject"
    # Indented code, and a line that ends in a long word such as a URL, cannot be wrapped.
    if any(" " in line.rstrip()[BODY_WIDTH - 1 :] or _ends_just_over(line) for line in lines if line[:4].strip()):
        yield f"the body is not wrapped at {BODY_WIDTH}"


def _ends_just_over(line: str) -> bool:
    return len(line.rstrip()) > BODY_WIDTH and len(line.split()[-1]) < 30


def _local_style(root: str) -> str | None:
    try:
        with open(os.path.join(root, LOCAL_SETTINGS), encoding="utf-8-sig", errors="replace") as file:
            front_matter = re.match(r"\s*---\s*\n(.*?\n)---", file.read(1 << 16), re.DOTALL)
    except (FileNotFoundError, NotADirectoryError):
        return None
    found = front_matter and re.search(r"^commit_style *:[ \t]*[\"']?([^\s\"'#]+)", front_matter[1], re.MULTILINE)
    if found and found[1].lower() not in RULES:
        raise UsageError(f"{LOCAL_SETTINGS} names the style '{one_line(found[1], 40)}'; use classic or conventional.")
    return found[1].lower() if found else None


def _inflections(verb: str) -> tuple[str, ...]:
    if verb.endswith("y"):
        return verb[:-1] + "ies", verb[:-1] + "ied", verb + "ing"
    stem = verb.removesuffix("e")
    return verb + ("es" if verb.endswith(("s", "x", "ch")) else "s"), stem + "ed", stem + "ing"


# A list, since a rule about endings would reject Bring, Embed and Process.
_WRONG_FORMS = frozenset([*_IRREGULAR, *(form for verb in _VERBS for form in _inflections(verb))])
