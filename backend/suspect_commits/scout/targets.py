"""Reads the names of issues, repositories and owners, as people paste them."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from suspect_commits.errors import UsageError
from suspect_commits.scout.settings import web_host
from suspect_commits.text import one_line

OWNER = r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}"
REPOSITORY = rf"{OWNER}/(?!\.{{1,2}}(?![\w.-]))[A-Za-z0-9_.-]{{1,100}}"
NUMBER = r"[1-9][0-9]{0,8}"


class Target(NamedTuple):
    repository: str
    number: int

    def __str__(self) -> str:
        return f"{self.repository}#{self.number}"

    @property
    def key(self) -> str:
        """GitHub ignores the case of names."""
        return str(self).lower()


def parse_issue(text: str) -> Target:
    path = _path(text)
    if found := re.fullmatch(rf"({REPOSITORY})(?: *#|/issues/)({NUMBER})", path):
        return Target(found[1], int(found[2]))
    if re.match(rf"{REPOSITORY}/pull/", path):
        raise UsageError(f"'{one_line(text)}' is a pull request; give the issue that it is about.")
    raise UsageError(f"'{one_line(text)}' does not name an issue; write owner/repo#123, or the issue's URL.")


def parse_pull(text: str) -> Target:
    if found := re.fullmatch(rf"({REPOSITORY})(?: *#|/pull/)({NUMBER})(?:/\w+)?", _path(text)):
        return Target(found[1], int(found[2]))
    raise UsageError(f"'{one_line(text)}' does not name a pull request; write owner/repo#123, or its URL.")


def parse_repository(text: str) -> str:
    if found := re.fullmatch(rf"({REPOSITORY})(?:/issues)?", _path(text).removesuffix(".git")):
        return found[1]
    raise UsageError(f"'{one_line(text)}' does not name a repository; write owner/repo, or its URL.")


def parse_owner(text: str) -> str:
    if re.fullmatch(OWNER, path := _path(text)):
        return path
    raise UsageError(f"'{one_line(text)}' does not name a user or an organisation; write its login, or its URL.")


def parse_scope(text: str) -> str:
    """A repository, or an owner."""
    return parse_repository(text) if "/" in _path(text) else parse_owner(text)


def parse_issue_or_repository(text: str) -> Target | str:
    return parse_issue(text) if re.search(r"#|/(?:issues|pull)/\d", _path(text)) else parse_repository(text)


def same_name(one: str, other: str) -> bool:
    return one.lower() == other.lower()


def owner_of(repository: str) -> str:
    return repository.partition("/")[0].lower()


def _path(text: str) -> str:
    text = text.strip().strip("<>")
    if not re.match(r"(?i)https?://|[\w-]+\.[\w.-]+/", text):  # an owner's name has no dot
        return text.rstrip("/")
    try:
        url = urlsplit(text if "://" in text else f"https://{text}")
    except ValueError:
        return text
    host = (url.hostname or "").removeprefix("www.")
    # The same name on another host is another project. A local address is a proxy, for a host that is not known.
    if (expected := web_host()) and host != expected:
        raise UsageError(f"'{one_line(text)}' is not on {expected}; set GITHUB_API_URL to that server's API.")
    return url.path.strip("/") + (f"#{url.fragment}" if url.fragment.isdigit() else "")
