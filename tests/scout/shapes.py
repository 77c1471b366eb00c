"""The JSON of GitHub's objects, with every field that its OpenAPI description requires."""

import base64
import hashlib
import time
from dataclasses import dataclass, field

from suspect_commits.times import DAY, format_time

NOW = time.time()  # fixed, so that ETags hold during a test
WEB = "https://github.example"
USER_LINKS = "avatar events followers following gists html organizations received_events repos starred subscriptions"
REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare contents contributors
deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels
languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees
clone git ssh svn"""


def ago(days):
    return format_time(NOW - days * DAY)


def sha(text):
    return hashlib.sha1(text.encode()).hexdigest()


def links(base, names):
    return {f"{name}_url": f"{base}/{name}" for name in names.split()}


def user(login):
    kind = "Bot" if login.endswith("[bot]") else "User"
    plain = {"login": login, "id": 1, "node_id": "U", "gravatar_id": "", "site_admin": False, "type": kind}
    return plain | {"url": f"{WEB}/user"} | links(f"{WEB}/user", USER_LINKS)


def account(login):
    counts = dict.fromkeys("followers following public_gists public_repos".split(), 0)
    blank = dict.fromkeys("name company blog location email hireable bio".split())
    return user(login) | counts | blank | {"created_at": ago(900), "updated_at": ago(9)}


@dataclass(eq=False)
class Item:
    """An issue, or with `base` a pull request."""

    repo: object
    number: int
    title: str
    body: str | None
    author: str = "reporter"
    state: str = "open"  # or closed, or merged
    labels: tuple = ()
    assignees: tuple = ()
    age: float = 20
    idle: float = 2
    locked: bool = False
    state_reason: str | None = None
    closed_by: str | None = None
    base: str | None = None
    draft: bool = False
    lines: int = 5
    mergeable: bool = True
    events: list = field(default_factory=list)  # JSON, or a pull request that refers to this
    closers: list = field(default_factory=list)
    comments: list = field(default_factory=list)

    @property
    def target(self):
        return f"{self.repo.name}#{self.number}"

    @property
    def page(self):
        return f"{WEB}/{self.repo.name}/{'pull' if self.base else 'issues'}/{self.number}"

    @property
    def url(self):
        return f"{self.repo.url}/issues/{self.number}"

    def comment(self, body, author="visitor", days=1, association="NONE"):
        made = {"id": len(self.comments) + 1, "node_id": "C", "url": self.url, "issue_url": self.url, "body": body}
        made |= {"html_url": f"{self.page}#issuecomment-{made['id']}", "user": user(author)}
        made |= {"created_at": ago(days), "updated_at": ago(days), "author_association": association}
        self.comments.append(made)
        self.events.append(made | {"event": "commented", "actor": user(author)})

    def event(self, kind, commit=None):
        made = {"id": 1, "node_id": "E", "url": self.url, "actor": user("visitor"), "event": kind, "commit_id": commit}
        made |= {"commit_url": commit and f"{self.repo.url}/commits/{commit}", "created_at": ago(1)}
        self.events.append(made | {"performed_via_github_app": None})

    def review(self, state, author="keeper", association="MEMBER"):
        made = {"event": "reviewed", "id": 1, "node_id": "R", "user": user(author), "body": None, "state": state}
        made |= {"html_url": self.page, "pull_request_url": self.url, "commit_id": sha("head")}
        both = {"html": {"href": self.page}, "pull_request": {"href": self.url}}
        self.events.append(made | {"author_association": association, "_links": both})

    def timeline(self):
        def reference(pull):
            source = {"type": "issue", "issue": pull.as_issue()}
            return {"event": "cross-referenced", "created_at": ago(1), "updated_at": ago(1), "source": source}

        return [reference(event) if isinstance(event, Item) else event for event in self.events]

    def _shared(self):
        label = {"id": 1, "node_id": "L", "url": self.url, "color": "ffffff", "default": False, "description": ""}
        return {
            "id": self.number,
            "node_id": "I",
            "url": self.url,
            "html_url": self.page,
            "number": self.number,
            "title": self.title,
            "body": self.body,
            "user": user(self.author),
            "locked": self.locked,
            "state": "open" if self.state == "open" else "closed",
            "labels": [label | {"name": name} for name in self.labels],
            "assignee": user(self.assignees[0]) if self.assignees else None,
            "assignees": [user(login) for login in self.assignees],
            "milestone": None,
            "author_association": "NONE",
            "comments_url": f"{self.url}/comments",
            "created_at": ago(self.age),
            "updated_at": ago(self.idle),
            "closed_at": None if self.state == "open" else ago(self.idle),
        }

    def _merged_at(self):
        return ago(self.idle) if self.state == "merged" else None

    def as_issue(self):
        made = self._shared() | links(self.url, "events labels") | {"repository_url": self.repo.url}
        made |= {"comments": len(self.comments), "state_reason": self.state_reason}
        if self.base:
            mark = links(self.page, "diff patch") | {"html_url": self.page, "url": self.url}
            made |= {"draft": self.draft, "pull_request": mark | {"merged_at": self._merged_at()}}
        return made

    def as_pull(self, detailed):
        def side(ref):
            return {"label": ref, "ref": ref, "sha": sha(ref), "user": user(self.author), "repo": self.repo.as_json()}

        names = "self html issue comments review_comments review_comment commits statuses"
        made = self._shared() | links(self.url, "commits diff issue patch review_comment review_comments statuses")
        made |= {"_links": {name: {"href": self.url} for name in names.split()}, "draft": self.draft}
        made |= {"base": side(self.base), "head": side("work"), "merged_at": self._merged_at()}
        made |= {"merge_commit_sha": None, "auto_merge": None}
        if detailed:
            made |= {"additions": self.lines, "deletions": 0, "changed_files": 1, "commits": 1, "review_comments": 0}
            made |= {"comments": len(self.comments), "mergeable": self.mergeable, "mergeable_state": "unknown"}
            made |= {"merged": self.state == "merged", "merged_by": None, "maintainer_can_modify": False}
        return made

    def as_node(self):
        return {
            "number": self.number,
            "title": self.title,
            "body": self.body or "",
            "url": self.page,
            "state": self.state.upper(),
            "isDraft": self.draft,
            "updatedAt": ago(self.idle),
            "closedAt": self._shared()["closed_at"],
            "baseRefName": self.base,
            "author": {"login": self.author.removesuffix("[bot]")},
            "repository": {"nameWithOwner": self.repo.name, "defaultBranchRef": {"name": "main"}},
        }


def repository(name, url, open_items, settings):
    counts = "forks forks_count size stargazers_count watchers watchers_count network_count subscribers_count"
    switches = "private fork archived disabled has_projects has_wiki has_pages has_downloads has_discussions"
    return {
        "id": 1,
        "node_id": "R",
        "name": name.partition("/")[2],
        "full_name": name,
        "url": url,
        "owner": user(name.partition("/")[0]),
        "html_url": f"{WEB}/{name}",
        "default_branch": "main",
        **links(url, REPOSITORY_LINKS),
        **dict.fromkeys(counts.split(), 0),
        **dict.fromkeys(switches.split(), False),
        **dict.fromkeys("description homepage language license mirror_url".split()),
        "has_issues": True,
        "open_issues": open_items,
        "open_issues_count": open_items,
        "pushed_at": ago(1),
        "created_at": ago(900),
        "updated_at": ago(1),
        **settings,
    }


def content(url, path, text):
    urls = {"git_url": url, "html_url": url, "download_url": url, "url": url}
    made = {"type": "file", "encoding": "base64", "size": len(text), "name": path.rpartition("/")[2], "path": path}
    made |= {"sha": sha(text), "content": base64.encodebytes(text.encode()).decode()}
    return made | urls | {"_links": {"git": url, "html": url, "self": url}}


def commit(url, name, days):
    signature = {"name": "Dev", "email": "dev@example.com", "date": ago(days)}
    proof = {"verified": False, "reason": "unsigned", "signature": None, "payload": None, "verified_at": None}
    made = {"sha": name, "node_id": "C", "url": url, "html_url": url, "message": "Work", "parents": []}
    return made | {
        "author": signature,
        "committer": signature,
        "tree": {"sha": name, "url": url},
        "verification": proof,
    }
