"""Says what a folder named in a log is to the repository being judged."""

import os
from functools import cached_property
from typing import Literal

from suspect_commits.git.repo import Git, Repo

# own: a checkout of this repository. away: gone, or another clone, so only content can tie it to a commit.
Standing = Literal["own", "away", "foreign"]
SCRATCH = ("/dev/", "/tmp/", "/private/tmp/", "/var/folders/")


def is_within(path: str, folder: str) -> bool:
    return (path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("", os.sep)) or folder == os.sep


class Folders:
    def __init__(self, repo: Repo, is_local: bool) -> None:
        """The paths in a log from another machine mean nothing on this one."""
        self._repo, self._is_local = repo, is_local
        self._real: dict[str, str] = {}
        self._tops: dict[str, str] = {}
        self._clones: dict[str, bool] = {}

    @cached_property
    def own(self) -> frozenset[str]:
        return frozenset(map(self.real, self._repo.worktrees) if self._is_local else ())

    def real(self, path: str) -> str:
        """`path` with its symlinks resolved."""
        if path not in self._real:
            parent, name = os.path.split(path)
            joined = os.path.join(self.real(parent), name) if name and self._is_local else path
            self._real[path] = os.path.realpath(joined) if self._is_local and os.path.islink(joined) else joined
        return self._real[path]

    def root_of(self, edited: str, path: str) -> str | None:
        """The folder in which the edited file is the repository's `path`."""
        tail = os.sep + path.replace("/", os.sep)
        real = os.path.join(self.real(os.path.dirname(edited)), os.path.basename(edited))
        return real[: -len(tail)] if real.endswith(tail) else None

    def checkout_of(self, folder: str) -> str:
        """The nearest folder at or above this one that is a checkout of any repository; empty when none is."""
        if folder not in self._tops:
            parent = os.path.dirname(folder)
            if not self._is_local or parent == folder:
                self._tops[folder] = ""
            elif folder in self.own or os.path.lexists(os.path.join(folder, ".git")):
                self._tops[folder] = folder
            else:
                self._tops[folder] = self.checkout_of(parent)
        return self._tops[folder]

    def standing(self, root: str) -> Standing:
        """For a folder that is taken to be the root of a checkout."""
        if root in self.own:
            return "own"
        top = self.checkout_of(root)
        if not top or top == self.real(os.path.expanduser("~")):  # a home folder under git says nothing
            return "away"
        if top != root and os.path.isdir(root):
            return "foreign"  # a mere subfolder of some checkout
        return "away" if self.is_this_repository(top) else "foreign"

    def is_this_repository(self, top: str) -> bool:
        if top in self.own:
            return True
        if top not in self._clones:
            marks = _marks(Git(top))
            self._clones[top] = marks is None or bool(marks & self._own_marks)
        return self._clones[top]

    @cached_property
    def _own_marks(self) -> set[str]:
        return _marks(self._repo) or set()


def _marks(git: Git) -> set[str] | None:
    """A repository's root commits and remote; None for a worktree whose repository is gone."""
    roots = git.optional("rev-list", "--max-parents=0", "--ignore-missing", "HEAD", "--")
    if roots is None:
        return None
    url = git.optional("config", "--get", "remote.origin.url")
    return {*roots.split(), *([url.removesuffix(".git")] if url else [])}
