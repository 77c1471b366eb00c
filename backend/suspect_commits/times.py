"""Times are seconds since the epoch inside the program, and ISO 8601 in UTC outside it."""

import time
from datetime import datetime

HOUR = 3600
DAY = 24 * HOUR


def parse_time(text: str) -> float:
    """An ISO 8601 date or timestamp; local time when it names no zone. Raises ValueError."""
    return datetime.fromisoformat(text).timestamp()


def format_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
