"""Sorts paths by the part of the project that they belong to."""

import re
from collections.abc import Iterable

from suspect_commits.evidence.code import is_code_path

# Each folder in one of these is a concern of its own.
_COLLECTIONS = frozenset("plugins packages apps crates services extensions modules".split())
_TEST_FOLDERS = frozenset("test tests __tests__ spec specs testdata e2e".split())
_DOC_FOLDERS = frozenset("doc docs documentation".split())
_TEST_NAME = re.compile(r"^test_(?=.*\.py$)|[._](?:test|spec)(?=\.)")
ROOT = "root files"


def is_test(path: str) -> bool:
    *folders, name = path.split("/")
    return bool(_TEST_NAME.search(name) or _TEST_FOLDERS.intersection(folders))


def tested_name(path: str) -> str:
    """`cart` for cart.py, test_cart.py and cart.test.ts alike."""
    return _TEST_NAME.sub("", path.rpartition("/")[2]).partition(".")[0].lower()


def area(path: str) -> str:
    """The top-level folder, or a folder inside a collection such as plugins/."""
    folders = path.split("/")[:-1]
    return "/".join(folders[: 2 if folders and folders[0] in _COLLECTIONS else 1]) or ROOT


def concern(path: str) -> str | None:
    """None for what only accompanies a change: its docs, its tests, and configuration."""
    own = area(path)
    if own.partition("/")[0] in _COLLECTIONS and "/" in own:
        return own
    is_support = own == ROOT or own.startswith(".") or own in _DOC_FOLDERS or is_test(path) or not is_code_path(path)
    return None if is_support else own


def by_concern(paths: Iterable[str]) -> dict[str, list[str]]:
    """Every path once. A test goes with the code of its name, and other support with its area."""
    ordered = sorted(paths)
    groups: dict[str, list[str]] = {own: [] for path in ordered if (own := concern(path))}
    homes = {tested_name(path): own for path in ordered if (own := concern(path))}
    for path in ordered:
        home = concern(path) or (is_test(path) and area(path) not in groups and homes.get(tested_name(path)))
        groups.setdefault(home or area(path), []).append(path)
    return groups
