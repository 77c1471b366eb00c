"""Reports on a public repository as its author's machine would have, from the agent logs that it publishes.

    python benchmarks/published_logs.py CLONE OUT

The logs are Claude Code's and Codex's, in any folder of HEAD or in Entire's checkpoints. OUT gets a scratch HOME
with them, a worktree for each checkout that they edit, and report.json, for accuracy.py. The range is what HEAD and the
commits in labels.tsv hold, from the first log on. suspect itself reads other agents' logs from the checkpoints.
"""

import argparse
import os
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from accuracy import read_labels
from machines import CHECKPOINTS, PROJECTS, git

from suspect_commits.git.checkpoints import REFS
from triage import SUSPECT, Machine

BRANCH = "published-work"
CWD = re.compile(rb'"(?:cwd|workdir)\\?": ?\\?"(/[^"\\]+)')
EDITED = re.compile(rb'(?:"file_path": ?"|\*\*\* (?:Add|Update) File: )([^"\\]+)')
CLAUDE_IDS = re.compile(rb'"sessionId": ?"([\w-]+)"'), re.compile(rb'"agentId": ?"([\w-]+)"')


def published(clone: Path, checkpoints: list[str]) -> Iterator[bytes]:
    listing = b"\0".join(git(clone, "ls-tree", "-rz", ref) for ref in ("HEAD", *checkpoints))
    for blob in sorted(set(re.findall(rb" (\w+)\t[^\0]*\.jsonl(?:\0|$)", listing))):
        yield git(clone, "cat-file", "blob", blob.decode(), check=False) + b"\n"  # a clone may lack its largest files


def place_in_home(log: bytes) -> str | None:
    """Where its agent keeps such a log; None for any other file."""
    first = log.partition(b"\n")[0]
    if b'"session_meta"' in first[:200] and (session := re.search(rb'"id": ?"([\w-]+)"', first)):
        return f".codex/sessions/rollout-{session[1].decode()}.jsonl"
    sessions, agents = (ids.findall(log) for ids in CLAUDE_IDS)
    if not sessions or b'"parentUuid"' not in log:
        return None
    is_subagent = agents and not re.search(rb'"isSidechain": ?false', log)
    name = sessions[-1] + (b"/subagents/agent-" + agents[0] if is_subagent else b"")
    return f"{PROJECTS}/published/{name.decode()}.jsonl"


def checkouts_in(log: bytes, tracked: set[bytes]) -> set[bytes]:
    """The folders, at or above one that it worked in, from which its files have the repository's paths."""
    cwds = set(CWD.findall(log))
    folders = {cwd[: slash.start()] for cwd in cwds for slash in re.finditer(rb"(?<=.)/|$", cwd)}
    paths = {os.path.join(cwd, path) for path in set(EDITED.findall(log)) for cwd in cwds}
    # `web/package.json` is also `package.json` of a checkout `web`, so each file counts for the outermost.
    fits = ([top for top in folders if path.removeprefix(top + b"/") in tracked] for path in paths)
    votes = Counter(min(tops, key=len) for tops in fits if tops)
    return {top for top, count in votes.items() if count >= min(2, max(votes.values()))}


def without_packages(tops: set[bytes], tracked: set[bytes]) -> list[bytes]:
    """Longest first, and without those that are a tracked folder of another."""
    folders = {path[: slash.start()] for path in tracked for slash in re.finditer(b"/", path)}
    kept = [top for top in tops if not any(top.removeprefix(outer + b"/") in folders for outer in tops)]
    return sorted(kept, key=lambda top: (-len(top), top))


def lay_out(clone: Path, out: Path) -> str:
    """Makes OUT/repo, with the branch to report on, and OUT/home. Returns the day of the first log."""
    logs: dict[str, bytes] = {}
    checkpoints = git(clone, "for-each-ref", "--format=%(refname)", f"refs/**/{CHECKPOINTS}", REFS).decode().split()
    for log in published(clone, checkpoints):
        if name := place_in_home(log):
            logs[name] = max(log, logs.get(name, b""), key=len)  # a session is published again as it grows
    if not (logs or checkpoints):
        raise SystemExit(f"{clone} publishes no log of Claude Code or Codex.")
    repo = out / "repo"
    git(clone, "clone", "--shared", "--no-checkout", ".", repo)
    git(repo, "fetch", "origin", f"{REFS}/*:{REFS}/*")
    git(repo, "branch", BRANCH, _joined(repo))
    tracked = set(git(repo, "log", "-z", "--format=", "--name-only", "--no-renames", BRANCH, "--").split(b"\0"))
    tops = without_packages({top for log in logs.values() for top in checkouts_in(log, tracked)}, tracked)
    moved = {top: bytes(out / "checkouts" / str(number)) for number, top in enumerate(tops)}
    for folder in moved.values():
        git(repo, "worktree", "add", "--detach", "--no-checkout", folder.decode())
    any_top = re.compile(b"(?:%b)(?![\\w.-])" % b"|".join(map(re.escape, tops)))
    for name, log in logs.items():
        path = out / "home" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(any_top.sub(lambda top: moved[top[0]], log) if tops else log)
    days = (re.search(rb'"timestamp": ?"(\d{4}-\d\d-\d\d)', log) for log in logs.values())
    saved = git(clone, "log", "--format=%as", *checkpoints, "--").split() if checkpoints else []
    return min([*(day[1] for day in days if day), *saved]).decode()


def _joined(repo: Path) -> str:
    """A merge of HEAD and the labelled commits, of which many never reached it."""
    names = "".join(f"{sha}\n" for sha in ("HEAD", *read_labels())).encode()
    found = subprocess.check_output(["git", "-C", repo, "cat-file", "--batch-check"], input=names).decode()
    tips = git(repo, "merge-base", "--independent", *re.findall(r"(\w+) commit ", found)).decode().split()
    identity = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com")
    return git(repo, *identity, "commit-tree", "-m", "Join", *(f"-p{tip}" for tip in tips), "HEAD^{tree}").decode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("out", type=Path, help="a folder that does not exist yet")
    args = parser.parse_args()
    out = args.out.resolve()
    if out.exists():
        parser.error(f"{out} exists")
    since = f"{lay_out(args.clone, out)}T00:00:00Z"
    ran = Machine(out / "repo", out / "home").run(SUSPECT, "--branch", BRANCH, "--since", since, "--json")
    (out / "report.json").write_text(ran.output, "utf-8")


if __name__ == "__main__":
    main()
