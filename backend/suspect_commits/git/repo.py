"""Runs the user's own git on one repository, unaffected by the caller's git environment."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

from suspect_commits.errors import SuspectError, UsageError
from suspect_commits.text import one_line

# From `git rev-parse --local-env-vars`. A hook in a linked worktree has GIT_DIR set, which overrides -C.
_LOCAL_VARIABLES = frozenset(
    "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_CONFIG GIT_CONFIG_PARAMETERS GIT_OBJECT_DIRECTORY GIT_DIR "
    "GIT_WORK_TREE GIT_IMPLICIT_WORK_TREE GIT_GRAFT_FILE GIT_INDEX_FILE GIT_NO_REPLACE_OBJECTS "
    "GIT_REPLACE_REF_BASE GIT_PREFIX GIT_INTERNAL_SUPER_PREFIX GIT_SHALLOW_FILE GIT_COMMON_DIR "
    "GIT_DIFF_OPTS GIT_EXTERNAL_DIFF".split()
)
_SEALED = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # stops a partial clone's fetches in releases without GIT_NO_LAZY_FETCH
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LANGUAGE": "en",
}
_OPTIONS = ("-c", "color.ui=never", "-c", "core.quotepath=false", "-c", "log.showSignature=false")
WORKTREES_QUERY = ("worktree", "list", "--porcelain", "-z")


class GitError(SuspectError):
    """git exited with an error."""


def outside_git() -> dict[str, str]:
    """This process's environment without the variables that tie git to one repository."""
    return {name: value for name, value in os.environ.items() if name not in _LOCAL_VARIABLES}


def decode(data: bytes) -> str:
    return data.decode("utf-8", "replace")


class Git:
    """git, started in one folder. Put `--end-of-options` or `--` before any ref or path from outside."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._environment = outside_git() | _SEALED
        self._ahead: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}

    def start(
        self,
        *args: str,
        stdin: int = subprocess.DEVNULL,
        stderr: int = subprocess.PIPE,
        env: Mapping[str, str] | None = None,
        pipesize: int = -1,
    ) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                ["git", "-C", self.folder, *_OPTIONS, *args],
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
                env=self._environment | dict(env or {}),
                pipesize=pipesize,
            )
        except FileNotFoundError as error:
            raise SuspectError("git was not found; install git 2.39 or newer and put it on PATH.") from error
        except ValueError as error:
            raise UsageError("A ref or path holds a character that git cannot take; remove it.") from error

    @contextmanager
    def ahead(self, *queries: tuple[str, ...]) -> Iterator[None]:
        """Starts read-only queries now, so that they have their answers when asked inside this block."""
        self._ahead.update({args: self.start(*args) for args in queries if args not in self._ahead})
        try:
            yield
        finally:
            for args in queries:
                if unasked := self._ahead.pop(args, None):
                    unasked.communicate()

    def attempt(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        """Runs git and leaves the exit status to the caller."""
        started = None if stdin or env else self._ahead.pop(args, None)
        with started or self.start(*args, stdin=subprocess.PIPE if stdin else subprocess.DEVNULL, env=env) as process:
            out, err = process.communicate(stdin or None)
        return subprocess.CompletedProcess(args, process.returncode, out, err)

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        result = self.attempt(*args, stdin=stdin, env=env)
        if result.returncode:
            raise GitError(f"git {args[0]} failed ({complaint(result.stderr)}); fix that and try again.")
        return result.stdout

    def text(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return decode(self.run(*args, stdin=stdin, env=env)).removesuffix("\n")

    def optional(self, *args: str) -> str | None:
        """git's output, or None when it exits with an error."""
        result = self.attempt(*args)
        return None if result.returncode else decode(result.stdout).removesuffix("\n")


class Repo(Git):
    """One checkout of a repository, found from any folder inside it."""

    def __init__(self, folder: str) -> None:
        super().__init__(os.path.abspath(os.path.expanduser(folder)))
        found = self.attempt(
            "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir",
            "--is-shallow-repository",
        )  # fmt: skip
        if found.returncode:
            raise UsageError(
                f"{self.folder} is not a git checkout ({complaint(found.stderr)}); "
                "run inside one, or name one with --repo."
            )
        self.root, self.git_dir, self.common_dir, shallow = os.fsdecode(found.stdout).rsplit("\n", 4)[:4]
        self.folder = self.root
        self.is_shallow = shallow == "true"

    def resolve(self, revision: str) -> str | None:
        """The commit that `revision` names, if any."""
        sha = self.optional(*commit_query(revision))
        return sha if sha and sha.isalnum() else None

    def current_branch(self) -> str | None:
        ref = self.optional("symbolic-ref", "--quiet", "HEAD")
        return ref and ref.removeprefix("refs/heads/")

    @cached_property
    def worktrees(self) -> list[str]:
        """The root of the main checkout and of each linked one that still exists."""
        if not os.path.isdir(os.path.join(self.common_dir, "worktrees")):
            return [self.root]
        fields = os.fsdecode(self.run(*WORKTREES_QUERY)).split("\0")
        roots = [field.removeprefix("worktree ") for field in fields if field.startswith("worktree ")]
        return [root for root in dict.fromkeys([self.root, *roots]) if os.path.isdir(root)]

    def object_sizes(self, ids: Iterable[str]) -> dict[str, int]:
        """The size of each of these objects that is here."""
        request = "".join(f"{name}\n" for name in set(ids)).encode()
        if not request:
            return {}
        result = self.attempt("cat-file", "--batch-check=%(objectname) %(objectsize)", stdin=request)
        if result.returncode:  # in a partial clone, git stops at the first object that it would have fetched
            result = self.attempt("cat-file", "--batch-check=%(objectname) %(objectsize)", "--batch-all-objects")
        rows = (line.split() for line in decode(result.stdout).splitlines())
        return {name: int(size) for name, size in rows if size.isdigit()}

    def read_objects(self, names: Iterable[str]) -> dict[str, bytes]:
        """The content of each named object (an id, or `commit:path`) that is here, in one call."""
        wanted = [name for name in dict.fromkeys(names) if "\n" not in name]
        if not wanted:
            return {}
        data = self.attempt("cat-file", "--batch", stdin=os.fsencode("\n".join(wanted) + "\n")).stdout
        objects, position = {}, 0
        for name in wanted:
            end = data.find(b"\n", position)
            if end < 0:
                break
            size = data[position:end].rpartition(b" ")[2]
            position = end + 1
            if size.isdigit():
                objects[name] = data[position : position + int(size)]
                position += int(size) + 1
        return objects


def commit_query(revision: str) -> tuple[str, ...]:
    return "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"


def complaint(stderr: bytes) -> str:
    """The line of git's error output that says what went wrong."""
    lines = [line for line in decode(stderr).splitlines() if line.strip()]
    serious = [line for line in lines if line.startswith(("fatal:", "error:"))]
    return one_line((serious or lines or ["no message"])[0].removeprefix("fatal: "))
