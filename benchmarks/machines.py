"""Builds the machines that the benchmarks run on, from the logs that a public repository carries."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

CHECKPOINTS = "entire/checkpoints/v1"


def git(repo: Path, *args: str) -> str:
    return subprocess.run(["git", "-C", repo, *args], capture_output=True, check=True, text=True).stdout.strip()


def logs_in(home: Path) -> list[Path]:
    return sorted((home / ".claude").rglob("*.jsonl"))


def home_from_clone(clone: Path, home: Path) -> None:
    """The longest copy of each Claude Code session on the Entire CLI's branch, as a HOME."""
    branch = git(clone, "for-each-ref", "--count=1", "--format=%(refname)", f"refs/**/{CHECKPOINTS}")
    folder = home / ".claude/projects/corpus"
    folder.mkdir(parents=True)
    for blob in re.findall(r" (\w+)\t.*/full\.jsonl$", git(clone, "ls-tree", "-r", branch), re.MULTILINE):
        log = subprocess.run(["git", "-C", clone, "cat-file", "blob", blob], capture_output=True).stdout
        if sessions := re.findall(rb'"sessionId":"([\w-]+)"', log):
            target = folder / f"{sessions[-1].decode()}.jsonl"
            if not target.exists() or target.stat().st_size < len(log):
                target.write_bytes(log)


def range_of(repo: Path, tip: str, commits: int) -> tuple[str, str]:
    """The newest (base, branch) on the first-parent line of `tip` with this many commits that are not merges."""
    line = git(repo, "rev-list", "--first-parent", "--max-count=300", tip).split()
    totals = [int(git(repo, "rev-list", "--count", "--no-merges", sha)) for sha in line]
    for position, total in enumerate(totals):
        if total - commits in totals:
            return line[totals.index(total - commits)], line[position]
    raise SystemExit(f"No range of exactly {commits} commits lies behind {tip}.")


def with_other_repositories(home: Path, target: Path, copies: int) -> None:
    """The logs, and `copies` more of each with other ids, in other folders, on files of other names."""
    shutil.copytree(home / ".claude", target / ".claude")
    for copy in range(copies):
        folder = target / f".claude/projects/other-{copy}"
        folder.mkdir()
        for log in logs_in(home):
            data = log.read_bytes()
            for field in (b'"sessionId":"', b'"uuid":"', b'"toolu_'):
                data = data.replace(field, field + b"%d" % copy)
            data = data.replace(b'"cwd":"/', b'"cwd":"/other/%d/' % copy)
            data = data.replace(b'"file_path":"/', b'"file_path":"/other/%d/' % copy).replace(
                b'.go"', b'_%d.go"' % copy
            )
            data = re.sub(rb"(?<=git commit -m )", b"other-", data)
            data = re.sub(rb" [0-9a-f]{7,9}\] ", b" 0000000] other ", data)
            (folder / f"{copy}{log.name}").write_bytes(data)


class GrowingLog:
    """One session, of another repository, made of the corpus's records in turn."""

    def __init__(self, home: Path, path: Path) -> None:
        self.path = path
        self._lines = (line for log in logs_in(home) for line in log.open("rb") if line.endswith(b"}\n"))
        path.parent.mkdir(parents=True, exist_ok=True)

    def append(self, size: int) -> None:
        with self.path.open("ab") as log:
            while size > 0:
                line = re.sub(rb'"sessionId":"[\w-]+"', b'"sessionId":"growing"', next(self._lines))
                line = (
                    line.replace(b'"uuid":"', b'"uuid":"g').replace(b'"toolu_', b'"toolu_g').replace(b'.go"', b'_g.go"')
                )
                size -= log.write(
                    re.sub(rb" [0-9a-f]{7,9}\] ", b" 0000000] other ", line).replace(b"git commit", b"git c")
                )


def write_long_lines(path: Path, lines: int, size: int) -> None:
    """A session that writes files and runs tests in records of about `size` bytes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    text = "".join(f"value_{number} = compute({number})\n" for number in range(size // 33))
    with path.open("w") as log:
        for number in range(lines):
            is_write = number % 2
            arguments = {"file_path": f"/big/{number}.py", "content": text} if is_write else {"command": "pytest"}
            call = {"type": "tool_use", "id": str(number), "name": "Write" if is_write else "Bash", "input": arguments}
            result = {"type": "tool_result", "tool_use_id": str(number), "content": "done" if is_write else text}
            for kind, block in (("assistant", call), ("user", result)):
                record = {"type": kind, "sessionId": "big", "timestamp": "2026-01-01T00:00:00Z", "cwd": "/big"}
                log.write(json.dumps(record | {"message": {"content": [block]}}) + os.linesep)
