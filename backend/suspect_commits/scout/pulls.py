"""A pull request as it bears on one issue, whichever API showed it."""

from dataclasses import dataclass, field
from datetime import datetime

from suspect_commits.scout import references
from suspect_commits.scout.models import Issue, Pull
from suspect_commits.scout.queries import Closer
from suspect_commits.scout.report import link
from suspect_commits.scout.targets import Target
from suspect_commits.text import one_line
from suspect_commits.times import format_time
from suspect_commits.tools import Result


@dataclass
class LinkedPull:
    target: Target
    url: str
    title: str
    body: str
    author: str
    state: str  # open, closed or merged
    draft: bool
    updated_at: datetime
    closed_at: datetime | None
    into_default: bool | None = None  # unknown until the pull request itself is read
    sources: set[str] = field(default_factory=set)
    relation: str = "mentions"

    @classmethod
    def of(cls, item: Issue | Pull) -> "LinkedPull":
        merged = item.merged_at if isinstance(item, Pull) else item.pull_request and item.pull_request.merged_at
        return cls(
            item.target,
            item.html_url,
            item.title,
            item.body or "",
            item.author,
            "merged" if merged else "open" if item.state == "open" else "closed",
            item.draft,
            item.updated_at,
            item.closed_at,
            item.base.ref == item.base.repo.default_branch if isinstance(item, Pull) else None,
        )

    @classmethod
    def of_closer(cls, node: Closer) -> "LinkedPull":
        default = node.repository.default_branch_ref
        return cls(
            Target(node.repository.name_with_owner, node.number),
            node.url,
            node.title,
            node.body,
            node.author.login if node.author else "ghost",
            node.state.lower(),
            node.is_draft,
            node.updated_at,
            node.closed_at,
            default is not None and node.base_ref_name == default.name,
        )

    @property
    def from_dependency_bot(self) -> bool:
        return references.is_dependency_bot(self.author)

    def refers_to(self, issue: Target) -> bool:
        return any(issue.key in references.mentions(text, self.target.repository) for text in (self.title, self.body))

    def keyword(self, issue: Target) -> str | None:
        return references.closing(self.body, self.target.repository, issue)

    def as_json(self) -> Result:
        return {
            "pull_request": str(self.target),
            "url": link(self.url),
            "title": one_line(self.title),
            "author": one_line(self.author, 60),
            "state": self.state,
            "draft": self.draft,
            "updated_at": format_time(self.updated_at.timestamp()),
            "relation": self.relation,
            "sources": sorted(self.sources),
        }
