"""The state of a checkout, and bringing its files to another commit without losing any."""

import os
import signal
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from suspect_commits.errors import SuspectError
from suspect_commits.git.refs import Move, move_refs
from suspect_commits.git.repo import Git, Repo, complaint, decode
from suspect_commits.git.user_programs import Unsealed
from suspect_commits.text import one_line

_UNFINISHED = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase or am",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick or revert",
    "BISECT_LOG": "bisect",
}
_BRANCH_IN_USE = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")


def unfinished_operation(repo: Repo) -> str | None:
    return next((name for file, name in _UNFINISHED.items() if os.path.exists(os.path.join(repo.git_dir, file))), None)


def changed_files(git: Git) -> list[str]:
    """Tracked files that differ from HEAD, staged or not."""
    listing = git.run("status", "--porcelain", "-z", "--no-renames", "-uno", "--ignore-submodules=untracked")
    return [entry[3:] for entry in decode(listing).split("\0")[:-1]]


def untracked_files(git: Git, ignored: bool = False) -> list[str]:
    options = ("--others", "--exclude-standard", "--directory", "--no-empty-directory", *["--ignored"] * ignored)
    return decode(git.run("ls-files", "-z", *options)).split("\0")[:-1]


def holders(repo: Repo) -> dict[str, str]:
    """For each branch that a worktree has checked out, or is rebasing or bisecting, that worktree."""
    held, root = {}, ""
    for field in os.fsdecode(repo.run("worktree", "list", "--porcelain", "-z")).split("\0"):
        key, _, value = field.partition(" ")
        if key == "worktree":
            root = value
        elif key == "branch":
            held[value.removeprefix("refs/heads/")] = root
        elif key == "detached" and os.path.isdir(root):
            held.update(dict.fromkeys(_branches_in_use(Repo(root)), root))
    return held


def files_match(repo: Repo, commit: str) -> bool:
    """Whether every file of `commit` is on disk as it has it, whatever the index says."""
    with tempfile.TemporaryDirectory() as folder:
        env = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
        repo.run("read-tree", commit, env=env)
        return repo.attempt("update-index", "--refresh", env=env).returncode == 0


def move_with_files(repo: Repo, moves: Sequence[Move], old: str, new: str, reason: str) -> None:
    """Makes the moves, which take HEAD from `old` to `new`, and brings the files along; or does neither."""
    git = Unsealed(repo.root)  # a checkout starts the user's filters
    _refuse_overwriting(repo, old, new)
    git.attempt("update-index", "-q", "--refresh")
    _read_tree(git, "--dry-run", old, new)
    with uninterrupted():
        move_refs(repo, moves, reason)
        try:
            _read_tree(git, old, new)
        except SuspectError:
            move_refs(repo, [move.reversed() for move in moves], f"{reason} (rolled back)")
            raise


def move_with_index(repo: Repo, moves: Sequence[Move], reason: str) -> None:
    """Makes the moves, and resets the index to the new HEAD; the files stay."""
    with uninterrupted():
        move_refs(repo, moves, reason)
        try:
            repo.run("reset", "--quiet", "--", ":/")
        except SuspectError:
            move_refs(repo, [move.reversed() for move in moves], f"{reason} (rolled back)")
            raise


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds back Ctrl-C and a polite kill, here and in the processes started, until the block ends."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _branches_in_use(repo: Repo) -> Iterator[str]:
    for name in _BRANCH_IN_USE:
        with suppress(FileNotFoundError), open(os.path.join(repo.git_dir, name), "rb") as file:
            yield os.fsdecode(file.read()).strip().removeprefix("refs/heads/")


def _read_tree(git: Git, *args: str) -> None:
    done = git.attempt("read-tree", "-m", "-u", "--no-recurse-submodules", *args)
    if done.returncode:
        raise SuspectError(f"The files cannot be updated ({complaint(done.stderr)}); commit or stash, and try again.")


def _refuse_overwriting(repo: Repo, old: str, new: str) -> None:
    """git protects untracked files, but silently overwrites ignored ones."""
    added = repo.run("diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", "--ignore-submodules", old, new)
    in_the_way = sorted({found for path in os.fsdecode(added).split("\0")[:-1] if (found := _occupant(repo, path))})
    for start in range(0, len(in_the_way), 200):
        listing = repo.run("--literal-pathspecs", "ls-files", "-z", "--others", "--", *in_the_way[start : start + 200])
        if local := decode(listing).split("\0")[:-1]:
            raise SuspectError(
                f"Local files that git does not track would be overwritten ({one_line(', '.join(local))}), "
                "so nothing was changed; move them away and try again."
            )


def _occupant(repo: Repo, path: str) -> str | None:
    """Whatever is at `path`, or a file where one of its folders must go."""
    found = path
    while found and not os.path.lexists(os.path.join(repo.root, found)):
        found = found.rpartition("/")[0]
    full = os.path.join(repo.root, found)
    return found if found == path or (found and (os.path.islink(full) or not os.path.isdir(full))) else None
