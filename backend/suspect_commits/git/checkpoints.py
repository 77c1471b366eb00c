"""Finds the logs that the Entire CLI keeps on a branch.

A commit's trailer names a checkpoint, whose folder is its id split after two characters. Each session in it has a
numbered folder with `metadata.json` and its log so far, `full.jsonl`, which goes on in `full.jsonl.001` and so on.
A subagent's log is `tasks/CALL/agent-ID.jsonl`.
"""

import json
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from suspect_commits.git.blobs import NAMED_FOLDERS, Blobs, list_files, open_blobs
from suspect_commits.git.repo import Repo

BRANCH = "entire/checkpoints/v1"
METADATA_BYTES = 1 << 20
_LOG = re.compile(r"((\w\w)/(\w{10})/(?:\d+/|tasks/[^/]+/)?)(full\.jsonl|full\.log|agent-[^/]+\.jsonl)(\.\d{3})?")


class Copy(NamedTuple):
    """One session's log, or one subagent's, as it stood at one checkpoint."""

    checkpoint: str
    path: str  # as `git show` takes it
    blobs: list[str]
    size: int | None  # None when a blob is not in this clone
    session: str  # as the metadata names it; the same in every copy of this log
    created: str  # ISO 8601, as the metadata has it


class Carried(NamedTuple):
    copies: list[Copy]
    has_branch: bool
    is_whole: bool  # the folders could all be listed


def find_copies(repo: Repo, checkpoints: Collection[str]) -> Carried:
    tips = _tips(repo)
    folders = sorted(
        {f"{name[:2]}/{name[2:]}" if len(checkpoints) <= NAMED_FOLDERS else name[:2] for name in checkpoints}
    )
    listings = {ref: list_files(repo, tip, folders) for tip, ref in tips.items()}
    logs = [log for ref, (files, _) in listings.items() for log in _logs(ref, files, checkpoints)]
    copies = []
    if logs:
        sizes = repo.object_sizes(blob for copy, metadata in logs for blob in (*copy.blobs, metadata) if blob)
        with open_blobs(repo) as blobs:
            copies = [_described(copy, metadata, sizes, blobs) for copy, metadata in logs]
    return Carried(copies, bool(tips), all(is_whole for _, is_whole in listings.values()))


def _tips(repo: Repo) -> dict[str, str]:
    """A name for each different tip. A local branch may lack what a remote's has, and the reverse."""
    refs = repo.text(
        "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", f"refs/heads/{BRANCH}", f"refs/remotes/*/{BRANCH}"
    )
    return {tip: ref for tip, _, ref in (line.partition(" ") for line in reversed(refs.splitlines()))}


def _logs(ref: str, files: dict[str, str], checkpoints: Collection[str]) -> Iterator[tuple[Copy, str]]:
    """Each log, with the blob of its metadata."""
    parts: dict[tuple[str, str, str], list[str]] = {}
    for path in sorted(files):
        if (log := _LOG.fullmatch(path)) and log[2] + log[3] in checkpoints:
            parts.setdefault((log[2] + log[3], log[1], log[4]), []).append(files[path])
    for (checkpoint, folder, name), blobs in parts.items():
        is_subagent = name.startswith("agent-")
        copy = Copy(checkpoint, f"{ref}:{folder}{name}", blobs, None, name if is_subagent else blobs[0], "")
        yield copy, "" if is_subagent else files.get(f"{folder}metadata.json", "")


def _described(copy: Copy, metadata: str, sizes: dict[str, int], blobs: Blobs) -> Copy:
    if all(blob in sizes for blob in copy.blobs):
        copy = copy._replace(size=sum(sizes[blob] for blob in copy.blobs))
    if not 0 < sizes.get(metadata, 0) <= METADATA_BYTES:
        return copy
    try:
        fields = json.loads(blobs.read(metadata))
        # Early releases put the date before the agent's own id.
        session = re.sub(r"^\d{4}-\d\d-\d\d-", "", fields["session_id"])[:200]
        return copy._replace(session=session or copy.session, created=str(fields.get("created_at"))[:40])
    except (ValueError, KeyError, TypeError, RecursionError):
        return copy
