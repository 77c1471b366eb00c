"""GitHub's endpoints, as typed calls."""

import asyncio
import base64
import binascii
import re
from collections.abc import Awaitable, Callable
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import quote, urlencode

import msgspec

from suspect_commits.errors import SuspectError, UsageError
from suspect_commits.scout import queries
from suspect_commits.scout.client import Client
from suspect_commits.scout.limits import Unavailable
from suspect_commits.scout.models import Branch, Commit, Content, Event, Found, Issue, Pull, Repository, Tree
from suspect_commits.scout.targets import Target, same_name
from suspect_commits.times import DAY

T = TypeVar("T")
BRIEFLY, BRANCHES_GOOD_FOR, POLICY_GOOD_FOR = 30, 15 * 60, DAY
PAGE = 100
SEARCH_OPERATORS = 5


class Listing(NamedTuple, Generic[T]):
    items: list[T]
    cut: bool  # there are more


class Renamed(SuspectError):
    def __init__(self, name: str) -> None:
        super().__init__(f"The repository was just renamed to {name}; try again with that name.")
        self.name = name


def decode(body: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=shape)
    except (ValueError, RecursionError) as error:
        raise Unavailable("an answer was not the JSON that its API promises", "check the API's address") from error


async def together(*steps: Awaitable[Any]) -> list[Any]:
    """Runs the steps side by side. All have ended before the first failure is raised."""
    results = await asyncio.gather(*steps, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results


class GitHub:
    def __init__(self, client: Client) -> None:
        self.client, self.budget = client, client.budget
        self.has_token = bool(client.settings.token)

    def url(self, path: str, **parameters: object) -> str:
        given = {name: value for name, value in parameters.items() if value is not None}
        return f"{self.client.settings.api}/{quote(path)}" + (f"?{urlencode(given, errors='replace')}" if given else "")

    async def read(self, url: str, shape: type[T], good_for: float = BRIEFLY, again: bool = False) -> T:
        return decode((await self.client.get(url, good_for, again)).body, shape)

    async def pages(self, url: str, shape: type[list[T]], most: int = 1, good_for: float = BRIEFLY) -> Listing[T]:
        items: list[T] = []
        for _ in range(most):
            answer = await self.client.get(url, good_for)
            items += decode(answer.body, shape)
            if not answer.next_url:
                return Listing(items, False)
            url = answer.next_url
        return Listing(items, True)

    async def repository(self, name: str, again: bool = False) -> Repository:
        try:
            return await self.read(self.url(f"repos/{name}"), Repository, again=again)
        except Unavailable as error:
            if error.status == 404:
                raise SuspectError(f"GitHub shows no repository {name}; check the name, and the token.") from error
            raise

    async def item(self, target: Target) -> Issue:
        return await self.read(self.url(f"repos/{target.repository}/issues/{target.number}"), Issue)

    async def subject(self, target: Target) -> tuple[Repository, Issue]:
        """An issue with its repository, under the names that they have today."""
        try:
            repository, issue = await together(self.repository(target.repository), self.item(target))
        except Unavailable as error:
            if error.status in (404, 410):
                raise SuspectError(f"{target} does not exist, or was deleted; check the number.") from error
            raise
        if issue.pull_request:
            raise UsageError(f"{target} is a pull request; give the issue that it is about.")
        if not same_name(issue.target.repository, repository.full_name):  # it was transferred
            repository = await self.repository(issue.target.repository)
        return repository, issue

    async def repository_or_subject(self, asked: Target | str) -> tuple[Repository, Issue | None]:
        return (await self.repository(asked), None) if isinstance(asked, str) else await self.subject(asked)

    async def pull(self, target: Target) -> Pull:
        return await self.read(self.url(f"repos/{target.repository}/pulls/{target.number}"), Pull)

    async def timeline(self, target: Target, pages: int = 2) -> Listing[Event]:
        url = self.url(f"repos/{target.repository}/issues/{target.number}/timeline", per_page=PAGE)
        return await self.pages(url, list[Event], pages)

    async def comments(self, target: Target) -> Listing[Event]:
        url = self.url(f"repos/{target.repository}/issues/{target.number}/comments", per_page=PAGE)
        return await self.pages(url, list[Event])

    async def open_items(self, name: str, labels: str | None = None, pages: int = 1) -> Listing[Issue]:
        """Open issues and open pull requests, the latest updated first."""
        url = self.url(f"repos/{name}/issues", state="open", sort="updated", labels=labels, per_page=PAGE)
        return await self.pages(url, list[Issue], pages)

    async def open_pulls(self, name: str, frugal: bool = False) -> Listing[Issue | Pull]:
        """Where all that is open fits one page, that page serves. `frugal` settles for it when the cap is near."""
        items, cut = await self.open_items(name)
        url = self.url(f"repos/{name}/pulls", state="open", sort="updated", direction="desc", per_page=PAGE)
        if cut and (not frugal or self.budget.spare > 0 or self.client.has_asked(url)):
            pulls = await self.pages(url, list[Pull])
            return Listing([*pulls.items], pulls.cut)
        return Listing([item for item in items if item.pull_request], cut)

    async def search_in(self, names: list[str], qualifiers: str, any_of: list[str], size: int = PAGE) -> Found:
        """Searches the repositories for as many of the words as fit. Only their letters and digits reach the query."""
        fitting = any_of[: SEARCH_OPERATORS + 2 - len(names)]
        words = " OR ".join(re.sub(r"\W", "", word).lower()[:35] for word in fitting)
        places = " OR ".join(f"repo:{name}" for name in names)
        query = f"{f'({places})' if names[1:] else places} {qualifiers} ({words})"
        return await self.read(self.url("search/issues", q=query, advanced_search="true", per_page=size), Found)

    async def search(self, name: str, qualifiers: str, any_of: list[str], size: int = PAGE) -> Found:
        try:
            return await self.search_in([name], qualifiers, any_of, size)
        except Unavailable as error:
            if error.status != 422:
                raise
            # Search does not follow a rename, which may be newer than the name that this run began with.
            if same_name(name, renamed := (await self.repository(name, again=True)).full_name):
                raise
            raise Renamed(renamed) from error

    async def under_present_name(self, target: Target, work: Callable[[Target], Awaitable[T]]) -> T:
        """Starts over once after a rename, since what was read under two names cannot be matched up."""
        spent, searches = self.budget.spent, self.budget.searches
        try:
            return await work(target)
        except Renamed as renamed:
            self.budget.cap += self.budget.spent - spent
            self.budget.search_cap += self.budget.searches - searches
            return await work(Target(renamed.name, target.number))

    async def branches(self, name: str) -> Listing[Branch]:
        url = self.url(f"repos/{name}/branches", per_page=PAGE)
        return await self.pages(url, list[Branch], good_for=BRANCHES_GOOD_FOR)

    async def commit(self, name: str, sha: str) -> Commit:
        return await self.read(self.url(f"repos/{name}/git/commits/{sha}"), Commit, DAY)

    async def tree(self, repository: Repository, sha: str | None = None, recursive: bool = True) -> Tree:
        path = f"repos/{repository.full_name}/git/trees/{sha or repository.default_branch}"
        try:
            return await self.read(self.url(path, recursive=1 if recursive else None), Tree, POLICY_GOOD_FOR)
        except Unavailable as error:
            if error.status == 409:  # no commit yet
                return Tree([], False)
            raise

    async def file(self, name: str, path: str, good_for: float) -> tuple[str, str]:
        """A file of the default branch: its text, and its blob's id."""
        found = await self.read(self.url(f"repos/{name}/contents/{path}"), Content, good_for)
        if found.encoding != "base64":
            raise Unavailable("the file is over 1 MB", "read it by hand")
        try:
            return base64.b64decode(found.content).decode("utf-8-sig", "replace"), found.sha
        except binascii.Error as error:
            raise Unavailable("the file arrived damaged") from error

    async def closers(self, target: Target) -> queries.Closers:
        holder = await self._graphql(queries.CLOSERS, target.repository, queries.IssueHolder, number=target.number)
        return holder.issue.closed_by_pull_requests_references

    async def blobs(self, name: str, shas: list[str]) -> list[queries.Blob | None]:
        files = {f"file{n}": sha for n, sha in enumerate(shas)}
        found = await self._graphql(queries.files_query(len(shas)), name, dict[str, queries.Blob | None], **files)
        return [found.get(alias) for alias in files]

    async def _graphql(self, query: str, repository: str, shape: type[T], **variables: object) -> T:
        owner, name = repository.split("/")
        answer = decode(await self.client.query(query, {"owner": owner, "name": name, **variables}), _GraphQL)
        if answer.errors or not answer.data:
            raise Unavailable("GitHub's GraphQL API answered with an error", "see that the token may read this")
        return decode(bytes(answer.data.get("repository", b"")), shape)


class _GraphQL(msgspec.Struct):
    data: dict[str, msgspec.Raw] | None = None
    errors: list[Any] = []
