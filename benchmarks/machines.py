"""Builds the machines that the benchmarks run on, from the logs that a public repository carries."""

import json
import os
import re
import shutil
import subprocess
from datetime import datetime
from itertools import product
from pathlib import Path

CHECKPOINTS = "entire/checkpoints/v1"
PROJECTS = ".claude/projects"


def git(repo: Path, *args: object, check: bool = True) -> bytes:
    return subprocess.run(["git", "-C", repo, *map(str, args)], capture_output=True, check=check).stdout.strip()


def logs_in(home: Path) -> list[Path]:
    return sorted((home / PROJECTS).rglob("*.jsonl"))


def lay_out(clone: Path, repo: Path, home: Path) -> None:
    """A repository that was never pushed, and a HOME with each Claude Code session as if it had run there."""
    branch = git(clone, "for-each-ref", "--count=1", "--format=%(refname)", f"refs/**/{CHECKPOINTS}").decode()
    if not branch:
        raise SystemExit(f"{clone} has no branch {CHECKPOINTS}; give a full clone of entireio/cli.")
    git(clone, "clone", "--shared", "--no-checkout", ".", repo)
    git(repo, "remote", "remove", "origin")
    longest: dict[bytes, tuple[int, str]] = {}
    for blob in set(re.findall(r" (\w+)\t.*/full\.jsonl$", git(clone, "ls-tree", "-r", branch).decode(), re.MULTILINE)):
        log = git(clone, "cat-file", "blob", blob, check=False)  # a clone may lack its largest files
        if b'"cwd":"' in log and (sessions := re.findall(rb'"sessionId":"([\w-]+)"', log)):
            longest[sessions[-1]] = max(longest.get(sessions[-1], (0, "")), (len(log), blob))
    for session, (_, blob) in longest.items():
        log = git(clone, "cat-file", "blob", blob) + b"\n"
        log = log.replace(log.split(b'"cwd":"', 1)[1].partition(b'"')[0], bytes(repo))
        _write_log(home / PROJECTS / re.sub(r"[\W_]", "-", str(repo)) / f"{session.decode()}.jsonl", log)


def _write_log(path: Path, log: bytes) -> None:
    """It is dated as an agent leaves it, since the hook orders logs by that."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(log)
    ended = datetime.fromisoformat(log.rpartition(b'"timestamp":"')[2].partition(b'"')[0].decode()).timestamp()
    os.utime(path, (ended, ended))


def range_of(repo: Path, tip: str, commits: int) -> tuple[str, str]:
    """The newest (base, branch) on the first-parent line of `tip` with this many commits that are not merges."""
    line = git(repo, "rev-list", "--first-parent", "--max-count=300", tip).decode().split()
    totals = [int(git(repo, "rev-list", "--count", "--no-merges", sha)) for sha in line]
    for position, total in enumerate(totals):
        if total - commits in totals:
            return line[totals.index(total - commits)], line[position]
    raise SystemExit(f"No range of exactly {commits} commits lies behind {tip}.")


def with_other_repositories(repo: Path, home: Path, target: Path, copies: int) -> None:
    """The logs, and `copies` more of each from other repositories."""
    shutil.copytree(home / PROJECTS, target / PROJECTS)
    for log in logs_in(home):
        for copy in range(copies):
            _write_log(target / PROJECTS / f"other-{copy}/{copy}{log.name}", _elsewhere(log.read_bytes(), repo, copy))


def _elsewhere(log: bytes, repo: Path, number: int) -> bytes:
    """The same work with other ids, in another folder, on files of other names, and in other commits."""
    for field in (b'"sessionId":"', b'"uuid":"', b'"toolu_', b"git commit -m "):
        log = log.replace(field, field + b"%d" % number)
    log = log.replace(bytes(repo), b"/other/%d" % number).replace(b'.go"', b'_%d.go"' % number)
    return re.sub(rb" [0-9a-f]{7,9}\] ", b" 0000000] other ", log)


class GrowingLog:
    """One session, of another repository, made of the corpus's records in turn."""

    def __init__(self, repo: Path, home: Path, path: Path) -> None:
        self.path = path
        logs = (_elsewhere(log.read_bytes(), repo, 0) for log in logs_in(home))
        self._lines = (line for log in logs for line in log.splitlines(keepends=True))
        path.parent.mkdir(parents=True, exist_ok=True)

    def append(self, size: int) -> None:
        with self.path.open("ab") as log:
            while size > 0:
                size -= log.write(re.sub(rb'"sessionId":"[\w-]+"', b'"sessionId":"growing"', next(self._lines)))


def write_long_lines(path: Path, size: int) -> None:
    """A session that writes, edits and tests in records of `size` bytes. One emoji quadruples a text in memory."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as log:
        for number, (width, tool) in enumerate(product((2, 7, 50), ("Write", "Edit", "Bash"))):
            text = "🛒" + "".join(f"{line % 10**width:0{width}}\n" for line in range(size // (width + 2)))
            arguments = {
                "Write": {"file_path": f"/big/{number}.py", "content": text},
                "Edit": {"file_path": f"/big/{number}.py", "old_string": "0", "new_string": text},
                "Bash": {"command": "pytest"},
            }
            call = {"type": "tool_use", "id": str(number), "name": tool, "input": arguments[tool]}
            result = {"type": "tool_result", "tool_use_id": str(number), "content": text if tool == "Bash" else "done"}
            for kind, block in (("assistant", call), ("user", result)):
                record = {"type": kind, "sessionId": "big", "timestamp": "2026-01-01T00:00:00Z", "cwd": "/big"}
                log.write(json.dumps(record | {"message": {"content": [block]}}) + "\n")
