"""The GraphQL queries, and the shapes of their answers. Every value travels as a variable."""

from datetime import datetime

from msgspec import Struct

from suspect_commits.scout.models import FullName, User

CLOSERS = """
query Closers($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) {
      closedByPullRequestsReferences(first: 50, includeClosedPrs: true) {
        pageInfo { hasNextPage }
        nodes {
          number title body url state isDraft updatedAt closedAt baseRefName
          author { login }
          repository { nameWithOwner defaultBranchRef { name } }
        }
      }
    }
  }
}
"""


def files_query(count: int) -> str:
    """Reads the blobs `$file0`, `$file1` and so on."""
    variables = "".join(f", $file{n}: GitObjectID!" for n in range(count))
    fields = " ".join(f"file{n}: object(oid: $file{n}) {{ ... on Blob {{ text isTruncated }} }}" for n in range(count))
    return (
        f"query Files($owner: String!, $name: String!{variables})"
        f" {{ repository(owner: $owner, name: $name) {{ {fields} }} }}"
    )


class Ref(Struct):
    name: str


class Home(Struct, rename="camel"):
    name_with_owner: FullName
    default_branch_ref: Ref | None


class Closer(Struct, rename="camel"):
    number: int
    title: str
    body: str
    url: str
    state: str
    is_draft: bool
    updated_at: datetime
    closed_at: datetime | None
    base_ref_name: str
    author: User | None
    repository: Home


class PageInfo(Struct, rename="camel"):
    has_next_page: bool


class Closers(Struct, rename="camel"):
    page_info: PageInfo
    nodes: list[Closer | None]


class IssueNode(Struct, rename="camel"):
    closed_by_pull_requests_references: Closers


class IssueHolder(Struct):
    issue: IssueNode


class Blob(Struct, rename="camel"):
    text: str | None
    is_truncated: bool
