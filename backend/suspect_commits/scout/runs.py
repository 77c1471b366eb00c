"""One run of a tool: its connection, its cap, and the fields that every result has."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable

from suspect_commits.scout.client import Client
from suspect_commits.scout.github import GitHub
from suspect_commits.scout.limits import Budget
from suspect_commits.scout.settings import read_settings
from suspect_commits.tools import Result


def new_id(kind: str) -> str:
    return f"{kind}_{secrets.token_hex(6)}"


def online(work: Callable[[GitHub], Awaitable[Result]], cap: int, searches: int = 0, fresh: bool = False) -> Result:
    settings = read_settings()

    async def run() -> Result:
        client = Client(settings, Budget(cap, searches), fresh)
        try:
            return {"schema_version": 1, **await work(GitHub(client)), "requests": client.budget.counts()}
        finally:
            await client.close()

    return asyncio.run(run())
