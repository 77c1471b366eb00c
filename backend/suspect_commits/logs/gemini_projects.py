"""Finds the folder that a Gemini CLI session ran in, of which its log has only the SHA-256."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import islice

from suspect_commits.logs import documents
from suspect_commits.logs.gemini_records import decode_projects

PATH = re.compile(rb'(?<=[" ])/[^"\\\n]{1,400}')
PATH_LIMIT = 2000


def recorded_root(log: str, project_hash: str) -> str:
    """From the files that Gemini CLI keeps beside `tmp/PROJECT/chats`."""
    project = log.rpartition(f"{os.sep}chats{os.sep}")[0]
    with suppress(OSError, ValueError):
        if root := documents.load(os.path.join(project, ".project_root")).decode().strip():
            return root
    with suppress(OSError, ValueError):
        listed = documents.load(os.path.join(os.path.dirname(os.path.dirname(project)), "projects.json"))
        return _hashed_to(project_hash, documents.parse(listed, decode_projects).projects)
    return ""


def mentioned_root(data: bytes, project_hash: str) -> str:
    """From the absolute paths in the log itself, for one that is older than those files or from another machine."""
    paths = dict.fromkeys(match[0].decode(errors="replace") for match in islice(PATH.finditer(data), PATH_LIMIT))
    return _hashed_to(project_hash, (folder for path in paths for folder in _with_parents(path)))


def _hashed_to(project_hash: str, folders: Iterable[str]) -> str:
    return next((folder for folder in folders if sha256(folder.encode()).hexdigest() == project_hash), "")


def _with_parents(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
