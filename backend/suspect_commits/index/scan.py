"""`suspect scan`: reads every log that is new or has changed."""

from typing import Any

from suspect_commits.folders import with_tilde
from suspect_commits.index.coverage import coverage
from suspect_commits.index.database import Index, with_index
from suspect_commits.index.refresh import Progress, refresh


def scan(progress: Progress | None = None) -> dict[str, Any]:
    def work(index: Index) -> dict[str, Any]:
        refreshed = refresh(index, progress)
        covered = coverage(index, refreshed)
        return {
            "schema_version": 1,
            "logs_read": refreshed.logs_read,
            "bytes_read": refreshed.bytes_read,
            "checked": covered.checked,
            "not_checked": covered.not_checked,
            "db_path": with_tilde(index.path),
        }

    return with_index(work)
