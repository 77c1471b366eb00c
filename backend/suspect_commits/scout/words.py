"""Compares texts by the words that they share."""

import re
from functools import lru_cache

TEXT_LIMIT = 70_000  # GitHub allows a body 65,536 characters

_FILLER = frozenset(
    """a about after all also an and any are as at be been before being but by can cannot could did do does doesn don
    for from had has have how i if in into is isn it its just me more my no not of on only or our should so some than
    that the their then there these this to too up us was we were what when where which while why will with without
    would you your""".split()
)
_GENERIC = frozenset(
    """add allow branch broken bug bugfix build bump change chore code crash dev develop doc enhancement error fail
    failure feat feature file fix hotfix implement improve issue main make master new patch please pr problem refactor
    release remove request support test update use using version wip work""".split()
)
_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)|^[ \t]*(`{3,}+|~{3,}+).*?(?:^[ \t]*\1|\Z)|<(pre|code)\b.*?(?:</\2>|\Z)|(?<!`)(`++)[^\n]+?\3",
    re.DOTALL | re.MULTILINE,
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def plain(text: str | None) -> str:
    return (text or "")[:TEXT_LIMIT].replace("\r\n", "\n").replace("’", "'")


def visible(text: str | None) -> str:
    """Without the HTML comments that templates leave behind."""
    return _COMMENT.sub(" ", plain(text))


def prose(text: str | None) -> str:
    """Without comments and code, where GitHub makes no links."""
    return _HIDDEN.sub(" … ", plain(text))


def own_words(text: str | None) -> str:
    """Prose without what it quotes, strikes out, or indents as code."""
    return re.sub(r"(?m)^(?: {0,3}>| {4}|\t).*|~~[^~\n]*~~", " … ", prose(text))


def spelled_terms(text: str) -> dict[str, str]:
    """Each meaningful word's stem, with its first spelling. Numbers and versions mean nothing."""
    words = re.findall(r"[^\W_]+", text.lower())
    found: dict[str, str] = {}
    for word in words:
        if len(word) > 1 and word not in _FILLER and not re.fullmatch(r"v?\d+x?", word):
            found.setdefault(_stem(word), word)
    return found


@lru_cache(maxsize=2048)  # a scan compares every issue's title with every pull request's
def terms(text: str) -> frozenset[str]:
    return frozenset(spelled_terms(text))


def distinctive(text: str) -> frozenset[str]:
    return frozenset(term for term in terms(text) if len(term) > 2) - _GENERIC_STEMS


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """Jaccard's index."""
    return len(one & other) / len(one | other) if one and other else 0.0


def has_word(text: str, word: str) -> bool:
    """As a whole word, so that `go` is not in `good`, nor `c` in `c++`."""
    return re.search(rf"(?<![\w+#]){re.escape(word)}(?![\w+#])", text, re.IGNORECASE) is not None


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$", "", word)


_GENERIC_STEMS = frozenset(map(_stem, _GENERIC))
