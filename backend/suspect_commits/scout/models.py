"""The parts of GitHub's answers that scout reads. An answer of another shape fails to decode, and becomes a gap."""

import time
from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct, field

from suspect_commits.scout.targets import REPOSITORY, Target
from suspect_commits.times import DAY

FullName = Annotated[str, Meta(pattern=rf"\A{REPOSITORY}\Z")]  # it goes into URLs and search queries
MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")


def days_since(moment: datetime) -> float:
    return (time.time() - moment.timestamp()) / DAY


class User(Struct):
    login: str
    type: str = "User"


class Label(Struct):
    name: str = ""


class Repository(Struct):
    full_name: FullName
    html_url: str
    default_branch: str = "main"
    description: str | None = None
    language: str | None = None
    topics: list[str] = []
    fork: bool = False
    archived: bool = False
    has_issues: bool = True
    has_pull_requests: bool = True
    pull_request_creation_policy: str = "all"
    stargazers_count: int = 0
    open_issues_count: int = 0
    pushed_at: datetime | None = None


class PullMark(Struct):
    merged_at: datetime | None = None


class Item(Struct, kw_only=True):
    """What issues and pull requests share."""

    number: int
    title: str
    state: str
    html_url: str
    created_at: datetime
    updated_at: datetime
    closed_at: datetime | None = None
    body: str | None = None
    user: User | None = None
    draft: bool = False
    raw_labels: list[Label | str] = field(default_factory=list, name="labels")

    @property
    def labels(self) -> list[str]:
        return [label if isinstance(label, str) else label.name for label in self.raw_labels]

    @property
    def author(self) -> str:
        return self.user.login if self.user else "ghost"

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.body or ''}"


class Issue(Item, kw_only=True):
    """Also a pull request, as the issue endpoints and the search show one."""

    repository_url: Annotated[str, Meta(pattern=rf"/{REPOSITORY}\Z")]
    comments: int = 0
    locked: bool = False
    state_reason: str | None = None
    assignee: User | None = None
    assignees: list[User] | None = None
    closed_by: User | None = None
    pull_request: PullMark | None = None

    @property
    def target(self) -> Target:
        return Target("/".join(self.repository_url.split("/")[-2:]), self.number)

    @property
    def assigned(self) -> list[str]:
        return [user.login for user in self.assignees or filter(None, [self.assignee])]


class Base(Struct):
    ref: str
    repo: Repository


class Pull(Item, kw_only=True):
    """Lists leave out the size and `mergeable`."""

    base: Base
    merged_at: datetime | None = None
    mergeable: bool | None = None
    additions: int = 0
    deletions: int = 0

    @property
    def target(self) -> Target:
        return Target(self.base.repo.full_name, self.number)


class Source(Struct):
    issue: Issue | None = None


class Event(Struct):
    """An entry of a timeline, or a comment."""

    event: str = "commented"
    created_at: datetime | None = None
    user: User | None = None
    author_association: str = "NONE"
    body: str | None = None
    html_url: str = ""
    state: str | None = None
    commit_id: str | None = None
    commit_url: str | None = None
    source: Source | None = None


class Found(Struct):
    total_count: int
    incomplete_results: bool
    items: list[Issue]


class Sha(Struct):
    sha: str


class Branch(Struct):
    name: str
    commit: Sha


class Signature(Struct):
    date: datetime


class Commit(Struct):
    committer: Signature


class TreeEntry(Struct):
    path: str
    mode: str
    type: str
    sha: str


class Tree(Struct):
    tree: list[TreeEntry]
    truncated: bool


class Content(Struct):
    sha: str
    content: str
    encoding: str
