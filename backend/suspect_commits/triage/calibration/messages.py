"""What a commit's message says that it fixes or reverts."""

import re

from suspect_commits.git.history import Commit

_FIX = re.compile(r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|regressions?|repair(?:s|ed)?|revert(?:s|ed)?)\b")
_OTHER_TYPE = re.compile(r"(?i)(?:feat|docs?|style|refactor|perf|tests?|build|ci|chore)(?:\([^)]*\))?!?:")
_COSMETIC = re.compile(r"(?i)\b(?:lint(?:s|er|ing)?|clippy|typos?|spelling|formatting|fmt|gofmt|prettier|autofix)\b")


def is_fix(commit: Commit) -> bool:
    subject = commit.subject
    return bool(_FIX.search(subject)) and not (_OTHER_TYPE.match(subject) or _COSMETIC.search(subject))


def reverted_ids(commit: Commit) -> list[str]:
    """Whole or abbreviated, as `git revert` writes them."""
    return re.findall(r"This reverts commit\s+([0-9a-f]{7,64})\b", commit.body)


def reverted_subject(commit: Commit) -> str | None:
    quoted = re.fullmatch(r'(?i)revert:? "(.+)"', plain_subject(commit.subject))
    return plain_subject(quoted[1]) if quoted else None


def plain_subject(subject: str) -> str:
    """Without the pull request's number, which a squash merge appends."""
    return re.sub(r" \(#\d+\)$", "", subject)
