"""Makes text from logs, commits and issues safe to store and to show."""

import re
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar, cast

F = TypeVar("F", bound=Callable[..., object])
MASK = "***"
REMEMBERED_LENGTH = 2000

_ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[@-Z\\-_])"
_VALUE = r"""(?:"[^"]*"?|'[^']*'?|[^\s"'&;]+)"""
_SECRET_WORDS = ("token", "secret", "pass", "pwd", "key", "credential", "auth", "cookie")
_SECRET_NAME = r"(?:token|secret|pass(?:word|wd|phrase)|[_-]pass|_pwd|[_-]key|apikey|credentials?|auth|cookie)"

# (lower-case words of which one must be present, pattern). Group 1 is kept. The words spare most text
# the cost of compiling and running the patterns.
_SECRETS = (
    (("private key",), r"(-----BEGIN [A-Z ]*PRIVATE KEY-----)[\s\S]*"),
    (("://",), r"(://[^\s/:@]*:)[^\s/]+(?=@)"),
    (("://",), r"(://)[\w-]{20,}(?=@)"),
    (
        ("bearer ", "authorization"),
        r"(?i)(\bbearer +|\bauthorization: *(?:basic +|token +)?+(?!bearer ))[^\s\"']{6,}",
    ),
    (_SECRET_WORDS, rf"(?i)({_SECRET_NAME}(?:_\w{{1,30}})?=){_VALUE}"),
    (_SECRET_WORDS, rf"(?i)({_SECRET_NAME}[\"']?: +|{_SECRET_NAME}\":)(?=[\"']|\S*\d|\S{{16}}){_VALUE}"),
    (_SECRET_WORDS, rf"(?i)(--(?:[a-z]{{1,20}}-){{0,3}}(?:token|secret|password|key) +)(?!-){_VALUE}"),
    (("curl ",), r"((?:\s-u|--user)[ =][\"']?[^\s:]+:)[^\s\"']+"),
    (("mysql", "sshpass"), rf"(\b(?:mysql\w*\b[^|;&]{{0,200}}?\s-p|sshpass +-p *)){_VALUE}"),
    (
        ("gh", "glpat-", "github_pat_", "sk-", "k_live_", "k_test_", "xox", "npm_", "pypi-", "hf_"),
        r"()\b(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[a-z]-|pypi-Ag|(?:npm|hf)_(?=[^\W_]{30}))"
        r"[\w-]{16,}",
    ),
    (("akia", "asia", "aiza"), r"()\b(?:A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,})"),
    (("eyj",), r"()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
)


def remembered(function: F) -> F:
    """Keeps the latest answers for a short text, the first argument: agents repeat themselves."""
    cached = lru_cache(maxsize=1024)(function)

    @wraps(function)
    def answer(text: str, *rest: object) -> object:
        return (cached if len(text) <= REMEMBERED_LENGTH else function)(text, *rest)

    return cast(F, answer)


def without_escapes(text: str) -> str:
    """`text` without terminal escape sequences, such as colours."""
    return re.sub(_ESCAPES, "", text) if "\x1b" in text else text


def mask_secrets(text: str) -> str:
    lowered = text.lower()
    for words, pattern in _SECRETS:
        for word in words:
            if word in lowered:
                text = re.sub(pattern, rf"\1{MASK}", text)
                break
    return text


def printable(text: str) -> str:
    """`text` with a space in place of each control, formatting or surrogate character."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else " " for char in without_escapes(text))


def one_line(text: str, limit: int = 200) -> str:
    """Untrusted text as one masked line of at most `limit` characters."""
    # The margin lets a secret that straddles the limit be recognised before the cut.
    line = _masked_line(text[: limit * 4 + 400])
    return line if len(line) <= limit else line[: limit - 1] + "…"


@lru_cache(maxsize=1024)
def _masked_line(text: str) -> str:
    return mask_secrets(" ".join(printable(" ".join(text.split())).split()))


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 commit`, `2 commits`."""
    return f"{count} {noun if count == 1 else plural or noun + 's'}"
