"""Finds the logs that the Entire CLI keeps in a repository.

A commit's trailer names a checkpoint. That is the tree of a ref of its own, below the last two characters of its id;
or a folder on one branch, which is its id split after two characters. Each session in it has a numbered folder with
`metadata.json` and its log so far, `full.jsonl`, which goes on in `full.jsonl.001` and so on. A subagent's log is
`tasks/CALL/agent-ID.jsonl`.
"""

import json
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from suspect_commits.git.blobs import NAMED_FOLDERS, Blobs, list_files, list_trees, open_blobs
from suspect_commits.git.repo import Repo

BRANCH = "entire/checkpoints/v1"
REFS = "refs/entire/checkpoints"
BRANCH_ID_LENGTH = 12  # a ULID, which is longer, is only ever a ref's
METADATA_BYTES = 1 << 20
FOLDER_DEPTH = 3
_LOG = re.compile(
    rf"(?P<folder>(?:{REFS}/\w\w/(?P<id>\w+):|[^:]+:(?P<start>\w\w)/(?P<rest>\w{{10}})/)(?:\d+/|tasks/[^/]+/)?)"
    r"(?P<name>full\.jsonl|full\.log|agent-[^/]+\.jsonl)(?:\.\d{3})?"
)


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
    tips, trees = _tips(repo), _own_trees(repo, checkpoints)
    files, is_whole = list_trees(repo, trees, FOLDER_DEPTH) if trees else ({}, True)
    folders = _branch_folders(checkpoints)
    for tip, ref in tips.items() if folders else ():
        on_branch, is_listed = list_files(repo, tip, folders)
        files |= {f"{ref}:{path}": blob for path, blob in on_branch.items()}
        is_whole &= is_listed
    logs = list(_logs(files, checkpoints))
    copies = []
    if logs:
        sizes = repo.object_sizes(blob for copy, metadata in logs for blob in (*copy.blobs, metadata) if blob)
        with open_blobs(repo) as blobs:
            copies = [_described(copy, metadata, sizes, blobs) for copy, metadata in logs]
    return Carried(copies, bool(tips), is_whole)


def _tips(repo: Repo) -> dict[str, str]:
    """A name for each different tip. A local branch may lack what a remote's has, and the reverse."""
    refs = repo.text(
        "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", f"refs/heads/{BRANCH}", f"refs/remotes/*/{BRANCH}"
    )
    return {tip: ref for tip, _, ref in (line.partition(" ") for line in reversed(refs.splitlines()))}


def _own_trees(repo: Repo, checkpoints: Collection[str]) -> dict[str, str]:
    """The tree of each checkpoint that has a ref, by `REF:`."""
    wanted = {f"{REFS}/{name[-2:]}/{name}" for name in checkpoints}
    patterns = sorted(wanted) if len(wanted) <= NAMED_FOLDERS else [REFS]
    refs = (
        line.partition(" ") for line in repo.text("for-each-ref", "--format=%(tree) %(refname)", *patterns).split("\n")
    )
    return {f"{ref}:": tree for tree, _, ref in refs if tree and ref in wanted}


def _branch_folders(checkpoints: Collection[str]) -> list[str]:
    names = [name for name in checkpoints if len(name) == BRANCH_ID_LENGTH]
    return sorted({f"{name[:2]}/{name[2:]}" if len(names) <= NAMED_FOLDERS else name[:2] for name in names})


def _logs(files: dict[str, str], checkpoints: Collection[str]) -> Iterator[tuple[Copy, str]]:
    """Each log, with the blob of its metadata."""
    parts: dict[tuple[str, str, str], list[str]] = {}
    for path in sorted(files):
        if (log := _LOG.fullmatch(path)) and (checkpoint := log["id"] or log["start"] + log["rest"]) in checkpoints:
            parts.setdefault((checkpoint, log["folder"], log["name"]), []).append(files[path])
    for (checkpoint, folder, name), blobs in parts.items():
        is_subagent = name.startswith("agent-")
        copy = Copy(checkpoint, folder + name, blobs, None, name if is_subagent else blobs[0], "")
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
