"""What an issue's labels and wording say about it."""

import re

from suspect_commits.scout.models import Issue
from suspect_commits.scout.references import is_dependency_bot
from suspect_commits.scout.words import terms, visible

COMPARED_CHARACTERS = 600

_BUG_TITLE = re.compile(r"(?i)^\W*bug\b|\b(?:crash(?:es|ed)?|panics?|segfaults?|regression|throws|fails|broken)\b")
_WISH = re.compile(
    r"(?i)\b(?:would be (?:really |very )?(?:nice|great|cool|awesome)|nice to have|wish ?list|some ?day|brainstorm\w*"
    r"|just an idea|roadmap)\b|\A\W*(?:idea|rfc|discussion)\b"
)
_STEPS = re.compile(r"(?im)\b(?:to reproduce|repro(?:duction|ducer)?|minimal example)\b|^ *1[.)] +\S.*\n+ *2[.)] +\S")
_CODE = re.compile(r"(?m)^ *(?:```|~~~|\$ \S)|stackblitz\.com|codesandbox\.io|gist\.github\.com")
_SYMPTOM = re.compile(r"(?i)\b(?:expected|actual(?:ly)?|instead|traceback|stack ?trace)\b|\w(?:error|exception):")
_NO_STEPS = re.compile(r"(?i)\b(?:can'?t|cannot|unable to|not able to|no (?:way|steps) to|no) (?:\w+ly )?repro\w*")
_EMPTY_SECTION = re.compile(
    r"(?im)^(?:#{1,6} .*|\*\*.*\*\*:?)\n(?:[ \t]*\n)*+"
    r"(?:(?:_no response_|n/?a|none|todo)[ \t]*(?:\n|\Z)|(?=#{1,6} )|\Z)"
)
_HEADING = re.compile(r"(?m)^(?:#{1,6} .*|\*\*.*\*\*:?|- \[[ xX]\] .*)$")
_PATH = re.compile(r"(?<![\w/.:@~\\-])(?:\./)?((?:[\w.-]{1,80}/){1,12}[\w.-]{1,80}\.[A-Za-z]\w{0,7})(?![\w/])")
_ERROR = re.compile(r"(?m)\b\w{0,40}(?:Error|Exception|error|panic|fatal): [^\n`\"]{12,120}")
_QUOTED = re.compile(r"[`\"]([^`\"\n]{15,120})[`\"]")
_ERROR_WORDS = re.compile(r"(?i)error|exception|fail|cannot|can't|unable|invalid|not found|unexpected|denied|refused")


def has_label(issue: Issue, pattern: str) -> bool:
    return any(re.search(rf"\b(?:{pattern})\b", re.sub(r"[-_:/]", " ", label.lower())) for label in issue.labels)


def is_bug(issue: Issue) -> bool:
    if has_label(issue, "(?<!not a )bug|defect|regression|crash"):
        return True
    return not has_label(issue, "enhancement|feature|documentation|docs") and bool(_BUG_TITLE.search(issue.title))


def is_for_newcomers(issue: Issue) -> bool:
    return has_label(issue, "good first (?:issue|bug)|help wanted|beginners?|first timers only|easy|starter")


def is_wontfix(issue: Issue) -> bool:
    return has_label(issue, "won'?t ?fix|will not fix|not planned")


def is_wishlist(issue: Issue) -> bool:
    return has_label(issue, "wishlist|idea|discussion") or (
        not is_bug(issue) and bool(_WISH.search(visible(issue.text)))
    )


def is_noise(issue: Issue) -> bool:
    from_bot = is_dependency_bot(issue.author) or (issue.user is not None and issue.user.type == "Bot")
    return from_bot or bool(re.match(r"(?i)dependency dashboard|bump \S+ from |update dependency ", issue.title))


def reproduction(issue: Issue) -> str:
    """`clear`, `partial` or `none`. A template's headings count only where something was written below them."""
    body = _NO_STEPS.sub("", _EMPTY_SECTION.sub("", visible(issue.body) + "\n"))
    signs = sum(pattern.search(body) is not None for pattern in (_STEPS, _CODE, _SYMPTOM))
    return ("none", "partial", "clear", "clear")[signs]


def opening_terms(issue: Issue) -> frozenset[str]:
    """Without headings and checklists, which every issue from one template shares."""
    body = _HEADING.sub("", visible(issue.body)).replace("_No response_", "")
    return terms(f"{issue.title} {' '.join(body.split())}"[:COMPARED_CHARACTERS])


def named_paths(issue: Issue) -> dict[str, str]:
    """Each concrete path, with the words before it on its line."""
    text = visible(issue.text)
    found: dict[str, str] = {}
    for path in _PATH.finditer(text):
        found.setdefault(path[1], text[max(path.start() - 60, 0) : path.start()].rpartition("\n")[2])
    return found


def error_phrases(issue: Issue) -> set[str]:
    text = visible(issue.text)
    quoted = (phrase for phrase in _QUOTED.findall(text) if _ERROR_WORDS.search(phrase))
    phrases = (" ".join(phrase.lower().split()).rstrip(".") for phrase in (*_ERROR.findall(text), *quoted))
    return {phrase for phrase in phrases if phrase.count(" ") >= 2}
