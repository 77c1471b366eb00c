"""opencode's two stores from before SQLite, in which every session, message and part is a JSON file."""

import os
from collections.abc import Iterator
from contextlib import suppress

from suspect_commits.logs import documents, opencode_database
from suspect_commits.logs.agents import opencode_folder, opencode_messages
from suspect_commits.logs.events import Emit, Reading
from suspect_commits.logs.opencode_records import decode_session
from suspect_commits.logs.opencode_sessions import Messages, SessionReader, root_of


def read_session(path: str, emit: Emit) -> Reading:
    """Raises BadDocument."""
    session = documents.parse(documents.load(path), decode_session)
    reader, folder = SessionReader(emit), os.path.dirname(path)
    # The migration copied the sessions into the database and left these files.
    if not opencode_database.holds(os.path.join(opencode_folder(), "opencode.db"), session.id):
        root = root_of(session.parent, lambda name: _parent_of(folder, name)) if session.parent else session.id
        reader.read(session, root, _messages(path))
    return Reading(
        {}, from_start=bool(reader.bytes_read), bytes_read=reader.bytes_read, skipped=reader.skipped, calls=reader.calls
    )


def _parent_of(folder: str, session: str) -> str | None:
    with suppress(OSError, ValueError):
        return documents.parse(documents.load(os.path.join(folder, f"{session}.json")), decode_session).parent
    return None


def _messages(path: str) -> Messages:
    folder = opencode_messages(path)
    parts = os.path.join(os.path.dirname(os.path.dirname(folder)), "part")
    if os.path.basename(os.path.dirname(path)) == "info":  # the older store groups them by session
        parts = os.path.join(parts, os.path.basename(folder))
    for name, message in _files(folder):
        yield message, (part for _, part in _files(os.path.join(parts, name)))


def _files(folder: str) -> Iterator[tuple[str, bytes]]:
    """In the order of their ids, which is that of time. One that cannot be loaded is empty, and counted as corrupt."""
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        if name.endswith(".json"):
            data = b""
            with suppress(OSError, documents.BadDocument):
                data = documents.load(os.path.join(folder, name))
            yield name.removesuffix(".json"), data
