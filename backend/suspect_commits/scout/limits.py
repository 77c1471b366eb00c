"""How much one run may ask, and how it obeys GitHub's rate limits."""

import time
from asyncio import sleep
from dataclasses import dataclass

import httpx

from suspect_commits.errors import SuspectError
from suspect_commits.scout.cache import Answer, Cache
from suspect_commits.times import format_time

QUOTAS = ("core", "search", "graphql")
SECONDARY_WAIT = 60
LONGEST_WAIT = 7200  # quotas are hourly, so a later time is a wrong clock or a wrong header


class Unavailable(SuspectError):
    """An answer that could not be had. A check turns it into a gap; elsewhere it is the failure."""

    code = "unavailable"

    def __init__(self, cause: str, cure: str = "try again later", status: int | None = None) -> None:
        super().__init__(f"{cause[0].upper()}{cause[1:]}; {cure}.")
        self.cause, self.cure, self.status = cause, cure, status


@dataclass
class Budget:
    """A redirect counts against the caps. A retry does not, since it asks for nothing new."""

    cap: int
    search_cap: int
    spent: int = 0
    searches: int = 0
    retries: int = 0
    cached: int = 0
    reserved: int = 0  # for a hunt's later checks

    @property
    def spare(self) -> int:
        """What steps that can be left out may spend."""
        return max(self.cap - self.spent - self.reserved, 0)

    def spend(self, search: bool) -> None:
        if self.spent >= self.cap:
            raise Unavailable(f"this run's cap of {self.cap} requests was reached", "raise --max-requests")
        if search and self.searches >= self.search_cap:
            raise Unavailable(f"this run's cap of {self.search_cap} searches was reached", "check the issue alone")
        self.spent += 1
        self.searches += search

    def counts(self) -> dict[str, int]:
        total = self.spent + self.retries
        return {"total": total, "searches": self.searches, "retries": self.retries, "cached": self.cached}


class Pace:
    """Holds requests back while a limit lasts, in later runs too: GitHub bans clients that keep asking."""

    def __init__(self, cache: Cache, patience: float, has_token: bool) -> None:
        self._cache, self._patience = cache, patience
        self._cure = "try again then" if has_token else "try again then, or set GITHUB_TOKEN"
        held = {quota: cache.get(f"hold {quota}") for quota in QUOTAS}
        self._until = {quota: float(answer.body) if answer else 0.0 for quota, answer in held.items()}
        self._waited_until = 0.0

    def blocks(self, quota: str) -> bool:
        return self._unpaid_wait(quota) > self._patience

    async def wait(self, quota: str) -> None:
        if self.blocks(quota):
            raise self.refusal(quota)
        if (seconds := self._until[quota] - time.time()) > 0:
            self._patience -= self._unpaid_wait(quota)
            self._waited_until = max(self._waited_until, self._until[quota])
            await sleep(seconds)

    def refusal(self, quota: str) -> Unavailable:
        until = format_time(max(self._until[quota], time.time()))
        return Unavailable(f"GitHub's rate limit was reached, and lasts until {until}", self._cure)

    def note_limit(self, quota: str, headers: httpx.Headers, attempt: int) -> None:
        reset = headers.get("x-ratelimit-reset", "")
        if (after := headers.get("retry-after", "")).isdecimal():
            self._hold(QUOTAS, int(after))
        elif headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
            self._hold((quota,), max(int(reset) - time.time(), 0) + 1)
        else:
            self._hold(QUOTAS, SECONDARY_WAIT * 2**attempt)

    def _hold(self, quotas: tuple[str, ...], seconds: float) -> None:
        for quota in quotas:
            self._until[quota] = max(self._until[quota], time.time() + min(seconds, LONGEST_WAIT))
            self._cache.put(f"hold {quota}", Answer(str(self._until[quota]).encode()))

    def _unpaid_wait(self, quota: str) -> float:
        """Requests that wait side by side use up the run's patience once."""
        return max(self._until[quota] - max(time.time(), self._waited_until), 0)


def is_rate_limit(status: int, headers: httpx.Headers, body: bytes) -> bool:
    """A 403 may also be a plain refusal."""
    named = "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0" or b"rate limit" in body.lower()
    return status == 429 or (status == 403 and named)
