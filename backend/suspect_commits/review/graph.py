"""Whether the code graph is fresh enough for the semantic review, which the host agent does."""

import time
from collections.abc import Sequence
from typing import Any

from suspect_commits.config import Config
from suspect_commits.git.history import Commit
from suspect_commits.times import DAY, parse_time

_REFRESH = {"ask": "ask", "always": "yes", "never": "no"}


def graph_advice(indexed_at: str, commits: Sequence[Commit], config: Config) -> dict[str, Any]:
    reason = _staleness(indexed_at, max((commit.committer_time for commit in commits), default=0))
    refresh = _REFRESH[config.review.get("graph_refresh", "ask")] if reason else "no"
    return {"stale": bool(reason), "reason": reason or "it is up to date", "refresh": refresh}


def _staleness(indexed_at: str, newest_commit: int) -> str | None:
    if indexed_at == "never":
        return "there is no index"
    try:
        indexed = parse_time(indexed_at)
    except (ValueError, OverflowError):
        return "its time is not in ISO 8601"
    if indexed < newest_commit:
        return "it is older than the commits"
    return "it is over 24 hours old" if time.time() - indexed > DAY else None
