"""Backups are refs, so that one transaction both makes the backup and moves the branch."""

from typing import NamedTuple

from suspect_commits.git.refs import Move, list_refs
from suspect_commits.git.repo import Repo

ROOT = "refs/suspect/backups"
HEADS = "refs/heads/"


class Backup(NamedTuple):
    """`ROOT/BRANCH/NUMBER/` holds `old`, `base`, and `new` (absent after a reset), and `with/BRANCH/{old,new}`."""

    prefix: str
    refs: dict[str, str]  # by the rest of their name

    @property
    def old(self) -> str:
        return self.refs["old"]

    @property
    def base(self) -> str:
        return self.refs["base"]

    @property
    def new(self) -> str:
        return self.refs.get("new", self.base)

    @property
    def is_reset(self) -> bool:
        return "new" not in self.refs

    @property
    def name(self) -> str:
        """Of its fold records."""
        return f"{self.old}..{self.new}"

    def other_moves(self) -> list[Move]:
        others = [name.split("/")[1] for name in self.refs if name.startswith("with/") and name.endswith("/old")]
        return [
            Move(HEADS + _unquoted(one), self.refs[f"with/{one}/old"], self.refs[f"with/{one}/new"]) for one in others
        ]

    def creation(self) -> list[Move]:
        return [Move(f"{self.prefix}/{name}", None, sha) for name, sha in self.refs.items()]


def list_backups(repo: Repo, branch: str) -> list[Backup]:
    """Oldest first."""
    return [backup for backup in _numbered(repo, branch).values() if {"old", "base"} <= backup.refs.keys()]


def next_backup(repo: Repo, branch: str, refs: dict[str, str], others: list[Move]) -> Backup:
    number = max(_numbered(repo, branch), default=0) + 1
    for move in others:
        assert move.old and move.new
        name = _quoted(move.ref.removeprefix(HEADS))
        refs = refs | {f"with/{name}/old": move.old, f"with/{name}/new": move.new}
    return Backup(f"{ROOT}/{_quoted(branch)}/{number}", refs)


def _numbered(repo: Repo, branch: str) -> dict[int, Backup]:
    """In order, with those of which the user has deleted a part."""
    folder = f"{ROOT}/{_quoted(branch)}/"
    numbered: dict[int, dict[str, str]] = {}
    for ref, sha in list_refs(repo, folder).items():
        number, _, name = ref.removeprefix(folder).partition("/")
        if number.isdecimal():
            numbered.setdefault(int(number), {})[name] = sha
    return {number: Backup(f"{folder}{number}", refs) for number, refs in sorted(numbered.items())}


def _quoted(branch: str) -> str:
    """One path component, so that the backups of `a` and of `a/1` cannot collide."""
    return branch.replace("%", "%25").replace("/", "%2F")


def _unquoted(name: str) -> str:
    return name.replace("%2F", "/").replace("%25", "%")
