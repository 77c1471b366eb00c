"""Reads and writes the user's files as text that turns back into the same bytes."""

import os
import shutil
from contextlib import suppress


class ByHand(Exception):
    """A file is left alone. `reason` says why and what to do; `lines` are what to add to it."""

    def __init__(self, reason: str, lines: str = "") -> None:
        super().__init__(reason)
        self.reason, self.lines = reason, lines


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def read(path: str) -> str | None:
    """None when there is no such file."""
    if not os.path.exists(path):
        return None
    if not os.path.isfile(path):
        raise ByHand("it is not a regular file")
    with open(path, encoding="utf-8", errors="surrogateescape", newline="") as file:
        return file.read()


def check_writable(path: str) -> None:
    # A rename would replace a read-only file without complaint.
    if os.path.exists(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
        raise ByHand("it is read-only")


def missing_folders(path: str) -> list[str]:
    """The folders that writing `path` would make."""
    folder = os.path.dirname(path)
    return [] if os.path.exists(folder) else [folder, *missing_folders(folder)]


def write(path: str, text: str, new_mode: int = 0o666) -> None:
    """All or nothing. A symlink stays a symlink, and a file keeps its mode."""
    path = os.path.realpath(path)
    new_folders = missing_folders(path)
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        _swap_in(path, text, new_mode)
    except OSError:
        for folder in new_folders:
            with suppress(OSError):
                os.rmdir(folder)
        raise


def _swap_in(path: str, text: str, new_mode: int) -> None:
    exists, draft = os.path.exists(path), f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if exists else new_mode), "wb") as file:
            file.write(to_bytes(text))
            file.flush()
            os.fsync(file.fileno())
        if exists:
            shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
