"""The user's git settings, and the programs that they name: hooks and signers."""

import os
import subprocess
from functools import cached_property

from suspect_commits.errors import SuspectError
from suspect_commits.git.repo import Git, Repo, complaint, decode, outside_git


class Unsealed(Git):
    """For commands that start the user's own programs, which may need the network or a prompt."""

    def __init__(self, folder: str) -> None:
        super().__init__(folder)
        self._environment = outside_git()


class Settings:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo

    @cached_property
    def signs_commits(self) -> bool:
        return self.repo.optional("config", "--type=bool", "commit.gpgSign") == "true"

    @cached_property
    def committer(self) -> bytes:
        """Name, address and the time now, as a commit's header has them."""
        found = self.repo.attempt("var", "GIT_COMMITTER_IDENT")
        if found.returncode:
            raise SuspectError(
                f"git cannot name a committer ({complaint(found.stderr)}); set user.name and user.email."
            )
        return found.stdout.strip()

    def strangers(self, authors: set[bytes]) -> set[bytes]:
        """Those of these author lines that are not the user's, even by the mailmap."""
        own = self.repo.attempt("var", "GIT_AUTHOR_IDENT").stdout
        others = [author for author in authors if _address(author) != _address(own)]
        if not (own and others):
            return set(others)
        request = b"".join(line.partition(b">")[0] + b">\n" for line in (own, *others))
        mapped = self.repo.attempt("check-mailmap", "--stdin", stdin=request).stdout.splitlines()
        same = {one for one, line in zip(others, mapped[1:], strict=False) if _address(line) == _address(mapped[0])}
        return set(others) - same

    def hook(self, name: str) -> str | None:
        path = os.path.join(self._hooks_folder, name)
        return path if os.path.isfile(path) and os.access(path, os.X_OK) else None

    def run_hook(self, path: str, argument: str, stdin: bytes = b"") -> str | None:
        """What the hook printed if it failed. Not `git hook run`, which has no stdin before git 2.40."""
        done = subprocess.run(
            ["sh", "-c", '"$0" "$1"', path, argument], cwd=self.repo.root, env=outside_git() | {"GIT_EDITOR": ":"},
            input=stdin, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        )  # fmt: skip
        return (decode(done.stdout).strip() or f"exit status {done.returncode}") if done.returncode else None

    @cached_property
    def _hooks_folder(self) -> str:
        return os.fsdecode(self.repo.run("rev-parse", "--path-format=absolute", "--git-path", "hooks"))[:-1]


def _address(identity: bytes) -> bytes:
    return identity.partition(b"<")[2].partition(b">")[0].lower()
