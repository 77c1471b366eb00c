"""Searches a published package for a string. Nothing is unpacked to disk, and links and unsafe paths are ignored."""

import fnmatch
import lzma
import re
import stat
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import IO, NamedTuple

from suspect_commits.scout.limits import Unavailable

ENTRY_LIMIT, BYTE_LIMIT, SECONDS = 20_000, 150 << 20, 30
MATCHES_KEPT = 10
_BUNDLED = re.compile(r"(?:^|/)(?:node_modules|_?vendor(?:ed)?|third[_-]party)/")


class Match(NamedTuple):
    path: str
    line: str


class Entry(NamedTuple):
    name: str
    size: int
    is_file: bool
    open: Callable[[], IO[bytes] | None]


def search_archive(file: IO[bytes], is_wheel: bool, globs: Sequence[str], probe: str) -> tuple[int, list[Match]]:
    """How many files match a glob, and where `probe` stands in them."""
    # `#12` must match neither `#123` nor `other/project#12`, and `parse_row` not `parse_rows`.
    before = rb"(?<!\w)" if probe[0].isalnum() or probe[0] == "#" else b""
    pattern = re.compile(before + re.escape(probe.encode()) + (rb"(?!\w)" if probe[-1].isalnum() else b""))
    deadline, unpacked, files = time.monotonic() + SECONDS, 0, 0
    matches: list[Match] = []
    file.seek(0)
    try:
        for count, entry in enumerate(_zip_entries(file) if is_wheel else _tar_entries(file), 1):
            unpacked += entry.size
            if count > ENTRY_LIMIT or unpacked > BYTE_LIMIT or time.monotonic() > deadline:
                limits = f"{ENTRY_LIMIT} entries, {BYTE_LIMIT >> 20} MiB or {SECONDS} seconds"
                raise Unavailable(f"the package is past the limit of {limits}", "search it by hand")
            path = _safe_path(entry.name, has_root=not is_wheel)
            if entry.is_file and path and _is_wanted(path, globs) and (content := entry.open()):
                files += 1
                with content:
                    if len(matches) < MATCHES_KEPT and (line := _line_with(pattern, content.read())):
                        matches.append(Match(path, line))
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError) as error:
        raise Unavailable("the package's archive is damaged", "search it by hand") from error
    return files, matches


def _tar_entries(file: IO[bytes]) -> Iterator[Entry]:
    with tarfile.open(fileobj=file, mode="r|*") as archive:
        for member in archive:
            yield Entry(member.name, member.size, member.isfile(), partial(archive.extractfile, member))


def _zip_entries(file: IO[bytes]) -> Iterator[Entry]:
    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            is_file = not member.is_dir() and not stat.S_ISLNK(member.external_attr >> 16)
            yield Entry(member.filename, member.file_size, is_file, partial(archive.open, member))


def _safe_path(name: str, has_root: bool) -> str | None:
    """A tarball keeps all in one folder, such as `package/`, which globs leave out."""
    parts = name.removeprefix("./").split("/")
    return None if not parts[0] or ".." in parts or "\\" in name else "/".join(parts[has_root:])


def _is_wanted(path: str, globs: Sequence[str]) -> bool:
    """`*` crosses folders, and `**/` may be none. A bundled dependency's `#123` is another project's issue."""
    forms = {form.lower() for glob in globs for form in (glob, glob.replace("**/", ""))}
    return not _BUNDLED.search(path) and any(fnmatch.fnmatchcase(path.lower(), form) for form in forms)


def _line_with(pattern: re.Pattern[bytes], content: bytes) -> str | None:
    if not (found := pattern.search(content)):
        return None
    before = content[max(found.start() - 100, 0) : found.start()].rpartition(b"\n")[2]
    after = content[found.end() : found.end() + 100].partition(b"\n")[0]
    return (before + found[0] + after).decode(errors="replace")
