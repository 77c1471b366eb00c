"""Runs `suspect review` on the merged pull requests of a real repository, and lists the folds that it selects.

    git clone https://github.com/entireio/cli
    python benchmarks/review_branches.py cli [--tip REF] [--half first|second] [--folds FILE]

For each branch it runs `analyze`, applies the draft plan, compares the final tree, and undoes the clean-up. It works
in a copy with a scratch HOME. Whether a fold is right takes reading: --folds writes each one with both commits.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from machines import git


class Branch(NamedTuple):
    name: str
    base: str
    tip: str


class Failure(Exception):
    pass


def merged_branches(clone: Path, tip: str) -> list[Branch]:
    """Oldest first."""
    merges = git(clone, "log", "--reverse", "--merges", "--grep=^Merge pull request #", "--format=%P %s", tip)
    rows = (line.split() for line in merges.splitlines())
    return [Branch(words[5], git(clone, "merge-base", words[0], words[1]), words[1]) for words in rows]


def review(repo: Path, *args: str) -> dict[str, Any]:
    command = [sys.executable, "-m", "suspect_commits", "review", *args, "--json"]
    ran = subprocess.run(command, cwd=repo, capture_output=True, text=True)
    if ran.returncode:
        raise Failure(f"{args[0]}: {ran.stderr.strip()}")
    result: dict[str, Any] = json.loads(ran.stdout)
    return result


def clean_up(repo: Path, branch: Branch, plan: Path) -> dict[str, Any]:
    """The analysis, once its draft plan has been applied and undone."""
    git(repo, "checkout", "-q", "-f", "-B", "cleanup", branch.tip)
    analysis = review(repo, "analyze", "--base", branch.base)
    plan.write_text(json.dumps(analysis["plan"], ensure_ascii=False), "utf-8")
    applied = review(repo, "apply", str(plan), "--allow-published")
    if git(repo, "diff", "--name-only", branch.tip, "HEAD") or git(repo, "status", "--short"):
        raise Failure("the final tree or the worktree changed")
    left = analysis["commit_count"] - sum(finding["selected"] for finding in analysis["findings"])
    if int(git(repo, "rev-list", "--count", f"{analysis['base']}..HEAD")) != left:
        raise Failure(f"there should be {left} commits left")
    if applied["outcome"] == "applied" and review(repo, "undo")["new_head"] != branch.tip:
        raise Failure("undo did not restore the head")
    return analysis


def described(repo: Path, branch: Branch, fold: dict[str, Any]) -> str:
    target, folded = fold["commits"]
    return (
        f"===== {branch.name}: {fold['evidence']}\n"
        f"TARGET {git(repo, 'show', '--stat', '--format=%h %B', target)}\n\n"
        f"FOLDED {git(repo, 'show', '--stat', '--patch', '--format=%h %B', folded)}\n\n"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--tip", default="HEAD", help="the commit whose history holds the merges")
    parser.add_argument("--half", choices=("first", "second"), help="only every other branch, to hold the rest out")
    parser.add_argument("--folds", type=Path, metavar="FILE", help="write the selected folds here, for reading")
    args = parser.parse_args()
    branches = merged_branches(args.clone, args.tip)
    branches = branches[args.half == "second" :: 2] if args.half else branches
    counts: Counter[str] = Counter({"branches": len(branches), "failures": 0})
    folds = []
    with tempfile.TemporaryDirectory() as scratch:
        repo, path = Path(scratch, "repo"), os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=scratch, GIT_CONFIG_NOSYSTEM="1")
        Path(scratch, ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n", "utf-8")
        git(args.clone, "clone", "-q", "--shared", "--no-checkout", ".", str(repo))
        for branch in branches:
            try:
                analysis = clean_up(repo, branch, Path(scratch, "plan.yaml"))
            except Failure as failure:
                counts["failures"] += 1
                print(f"{branch.name} failed: {failure}")
                continue
            selected = [finding for finding in analysis["findings"] if finding["selected"]]
            folds += [described(repo, branch, fold) for fold in selected]
            counts.update({"commits": analysis["commit_count"], "selected folds": len(selected)})
            counts.update({"branches with two or more commits": analysis["commit_count"] > 1})
            counts.update({"branches with a selected fold": bool(selected)})
            counts.update(f"unselected: {one['kind']}" for one in analysis["findings"] if not one["selected"])
    if args.folds:
        args.folds.write_text("".join(folds), "utf-8")
    for name, count in counts.items():
        print(f"{count:6}  {name}")
    return int(counts["failures"] > 0)


if __name__ == "__main__":
    sys.exit(main())
