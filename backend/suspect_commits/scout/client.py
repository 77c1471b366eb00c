"""The only code that opens a connection: GET, and GraphQL queries. It caches, retries and follows redirects."""

import asyncio
import io
import json
import re
import time
from asyncio import sleep
from collections.abc import Mapping
from typing import IO, Any

import httpx

from suspect_commits import __version__
from suspect_commits.scout.cache import Answer, Cache
from suspect_commits.scout.limits import Budget, Pace, Unavailable, is_rate_limit
from suspect_commits.scout.settings import Settings

API_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
RETRIES = 2
REDIRECTS = 3
AT_ONCE = 6
BACKOFF_SECONDS = 0.5
ANSWER_LIMIT = 32 << 20
# With status 200, GraphQL reports a spent quota as an error, and gives no data.
_GRAPHQL_LIMIT = re.compile(rb'"type": ?"RATE_LIMIT(?:ED)?"')


class Client:
    def __init__(self, settings: Settings, budget: Budget, fresh: bool) -> None:
        self.settings, self.budget, self.fresh = settings, budget, fresh
        self.cache = Cache(f"{settings.api} {settings.token}")
        self.pace = Pace(self.cache, settings.patience, bool(settings.token))
        # Over plain http, which is only allowed to this machine, a proxy would read the token.
        direct = {settings.api: None} if settings.token and settings.api.startswith("http:") else {}
        self._http = httpx.AsyncClient(headers={"User-Agent": f"suspect/{__version__}"}, timeout=None, mounts=direct)
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._asked: dict[str, asyncio.Task[Answer]] = {}

    async def close(self) -> None:
        for task in self._asked.values():
            task.cancel()
        await asyncio.gather(*self._asked.values(), return_exceptions=True)
        await self._http.aclose()
        self.cache.close()

    async def get(self, url: str, good_for: float, again: bool = False) -> Answer:
        """One run asks for a URL once, however many steps need it, unless `again`, which is exempt from the cap."""
        if again or url not in self._asked:
            self._asked[url] = asyncio.create_task(self._get(url, 0 if again or self.fresh else good_for, again))
        return await self._asked[url]

    def has_asked(self, url: str) -> bool:
        return url in self._asked

    async def query(self, query: str, variables: Mapping[str, Any]) -> bytes:
        body = io.BytesIO()
        await self._fetch(self.settings.graphql, body, content=json.dumps({"query": query, "variables": variables}))
        return body.getvalue()

    async def download(self, url: str, file: IO[bytes], limit: int, seconds: float) -> None:
        await self._fetch(url, file, limit=limit, seconds=seconds)

    async def _get(self, url: str, good_for: float, exempt: bool) -> Answer:
        known = self.cache.get(url)
        if known and 0 <= time.time() - known.stored_at < good_for:
            self.budget.cached += 1
            return known
        body = io.BytesIO()
        response = await self._fetch(url, body, exempt=exempt, etag=known.etag if known else None)
        next_url = response.links.get("next", {}).get("url")
        if known and response.status_code == 304:
            # The ETag covers only the body, and an unchanged page may have gained a next one.
            answer = known._replace(next_url=next_url or known.next_url)
        else:
            answer = Answer(body.getvalue(), next_url, response.headers.get("etag"))
        if "json" in response.headers.get("content-type", "json") and not _is_partial(answer.body):
            self.cache.put(url, answer)
        return answer

    async def _fetch(self, url: str, file: IO[bytes], **options: Any) -> httpx.Response:
        try:
            address = httpx.URL(url)
            for _ in range(REDIRECTS + 1):
                if (address.port or 0) > 65535:  # httpx lets the socket's OverflowError through
                    raise httpx.InvalidURL("no such port")
                response = await self._send_patiently(address, file, **options)
                if not response.has_redirect_location:
                    return response
                following = address.join(response.headers["location"])
                if following.scheme not in ("https", address.scheme):
                    raise Unavailable(f"{address.host} redirected to an address that is not https")
                address = following
        except (httpx.InvalidURL, UnicodeError) as error:
            raise Unavailable("an address is not valid") from error
        raise Unavailable(f"{address.host} redirected more than {REDIRECTS} times")

    async def _send_patiently(
        self, url: httpx.URL, file: IO[bytes], exempt: bool = False, **options: Any
    ) -> httpx.Response:
        quota = self._quota(url)
        for attempt in range(RETRIES + 1):
            if quota:
                await self.pace.wait(quota)
            if attempt:
                self.budget.retries += 1
            else:
                self.budget.cap += exempt
                self.budget.spend(search=quota == "search")
            try:
                response = await self._send(url, file, **options)
            except TimeoutError:
                failure = Unavailable(f"{url.host} did not answer in time")
            except httpx.HTTPError as error:
                failure = Unavailable(f"{url.host} could not be reached ({type(error).__name__})", "check the network")
            else:
                file.seek(0)
                status, start = response.status_code, file.read(2000)
                spent = quota == "graphql" and _GRAPHQL_LIMIT.search(start)
                if quota and (spent or is_rate_limit(status, response.headers, start)):
                    self.pace.note_limit(quota, response.headers, attempt)
                    failure = self.pace.refusal(quota)
                    continue
                if status in (200, 304) or response.has_redirect_location:
                    return response
                failure = self._failure(url, status)
                if status < 500:
                    break
            if attempt < RETRIES:
                await sleep(BACKOFF_SECONDS * 2**attempt)
        raise failure

    async def _send(
        self,
        url: httpx.URL,
        file: IO[bytes],
        etag: str | None = None,
        content: str | None = None,
        limit: int = ANSWER_LIMIT,
        seconds: float | None = None,
    ) -> httpx.Response:
        headers = {"If-None-Match": etag} if etag else {}
        if content:
            headers["Content-Type"] = "application/json"
        if self._is_api(url):
            headers |= API_HEADERS
            if token := self.settings.token:
                headers["Authorization"] = f"Bearer {token}"
        file.seek(0)
        file.truncate()
        async with (
            self._slots,
            asyncio.timeout(seconds or self.settings.timeout),  # for the whole answer; httpx's is for each read
            self._http.stream("POST" if content else "GET", url, headers=headers, content=content) as response,
        ):
            async for chunk in response.aiter_bytes():
                file.write(chunk)
                if file.tell() > limit:
                    raise Unavailable(f"{url.host} sent more than {limit >> 20} MiB", "look at it by hand")
        return response

    def _is_api(self, url: httpx.URL) -> bool:
        api = httpx.URL(self.settings.api)
        return (url.scheme, url.host, url.port) == (api.scheme, api.host, api.port)

    def _quota(self, url: httpx.URL) -> str | None:
        address = str(url)
        if not self._is_api(url) or address == f"{self.settings.api}/rate_limit":
            return None
        if address == self.settings.graphql:
            return "graphql"
        return "search" if address.startswith(f"{self.settings.api}/search/") else "core"

    def _failure(self, url: httpx.URL, status: int) -> Unavailable:
        variable = self.settings.token_variable
        if status == 401 and self._is_api(url):
            cure = f"renew {variable}, or unset it" if variable else "set GITHUB_TOKEN"
            return Unavailable(f"GitHub {'refused the' if variable else 'wants a'} token (401)", cure, status)
        cure = "see that the token may read this" if status == 403 else "try again later"
        return Unavailable(f"{url.host} answered {status} {httpx.codes.get_reason_phrase(status)}", cure, status)


def _is_partial(body: bytes) -> bool:
    """A search that timed out must be asked again, not remembered."""
    return re.search(rb'"incomplete_results": ?true', body) is not None
