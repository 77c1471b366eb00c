"""Times `suspect review apply` against `git rebase -i` with an amend per commit, and against git-revise.

    pip install git-revise   # optional, and only for this benchmark
    python benchmarks/review_apply.py [--rounds N]

Each contender folds 10 fixups into their targets and rewords the 40 commits that remain, in a repository of 5,000
files. Half of the fixups need a merge of lines. The runs are interleaved, and each result is checked.
"""

import argparse
import json
import os
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES, FOLDERS, COMMITS, FIXUPS = 5000, 100, 50, 10
TARGET = 0.4
REBASE = "git rebase -i, amending"


def git(repo: Path, *args: str, stdin: str | None = None) -> str:
    return subprocess.run(
        ["git", *args], cwd=repo, input=stdin, text=True, check=True, capture_output=True
    ).stdout.strip()


def build(repo: Path) -> dict[str, list[str]]:
    """Makes the branch `work`. Returns its commits to keep, each with its fixups."""
    chance = random.Random(7)
    names = [f"src/part{number % FOLDERS}/file{number}.py" for number in range(FILES)]
    files = {
        name: [f"value_{number}_{line} = compute({line})\n" for line in range(40)] for number, name in enumerate(names)
    }
    stream: list[str] = []

    def commit(branch: str, subject: str, changed: list[str]) -> None:
        stream.append(f"commit refs/heads/{branch}\ncommitter Dev <dev@example.com> {1788271200 + len(stream)} +0000\n")
        stream.append(
            f"data {len(subject) + 1}\n{subject}\n" + ("from refs/heads/main\n" if subject == "Step 0" else "")
        )
        for name in changed:
            text = "".join(files[name])
            stream.append(f"M 100644 inline {name}\ndata {len(text)}\n{text}\n")

    commit("main", "Start", names)
    unused = chance.sample(names, 3 * COMMITS)
    touched = [[unused.pop() for _ in range(3)] for _ in range(COMMITS - FIXUPS)]
    for fixup in range(0, FIXUPS, 2):  # a commit between the target and its fixup changes the same file
        touched[3 * fixup + 2][2] = touched[3 * fixup][0]
    for step, changed in enumerate(touched):
        for place, name in enumerate(changed):
            files[name][5 + 10 * place] = f"step_{step}_{place} = improve({step})\n"
        commit("work", f"Step {step}", changed)
    for fixup in range(FIXUPS):
        name = touched[3 * fixup][0]
        files[name][5] = f"fixed_{fixup} = improve({fixup})\n"
        commit("work", f"Repair step {3 * fixup}", [name])
    git(repo, "init", "-q", "-b", "main")
    git(repo, "fast-import", "--quiet", stdin="".join(stream))
    git(repo, "checkout", "-q", "-f", "work")
    shas = git(repo, "rev-list", "--reverse", "main..work").split()
    fixes = {3 * number: [sha] for number, sha in enumerate(shas[-FIXUPS:])}
    return {sha: fixes.get(step, []) for step, sha in enumerate(shas[:-FIXUPS])}


def contenders(repo: Path, folder: Path, groups: dict[str, list[str]]) -> dict[str, tuple[list[str], dict[str, str]]]:
    """Each one's command and environment."""
    plan = f"base: {git(repo, 'rev-parse', 'main')}\nhead: {git(repo, 'rev-parse', 'work')}\nactions:\n"
    rebase = revise = ""
    for step, (sha, fixups) in enumerate(groups.items()):
        message = f"Improve step {step}"
        plan += f"- hash: {sha}\n  action: reword\n  new_message: {message}\n"
        plan += "".join(f"- hash: {fixup}\n  action: fixup\n  target: {sha}\n" for fixup in fixups)
        rebase += f"pick {sha}\n" + "".join(f"fixup {fixup}\n" for fixup in fixups)
        rebase += f"exec git commit -q --amend -m '{message}'\n"
        revise += f"++ pick {sha}\n{message}\n\n" + "".join(f"++ fixup {fixup}\nFolded\n\n" for fixup in fixups)
    for name, text in (("plan.yaml", plan), ("rebase", rebase), ("revise", revise)):
        (folder / name).write_text(text, "utf-8")

    def editor(name: str) -> dict[str, str]:
        return dict.fromkeys(("GIT_SEQUENCE_EDITOR", "GIT_EDITOR"), f"cp {shlex.quote(str(folder / name))}")

    found = {
        REBASE: (["git", "rebase", "-q", "-i", "main"], editor("rebase")),
        "suspect review apply": ([program("suspect") or "suspect", "review", "apply", str(folder / "plan.yaml")], {}),
    }
    if revise_program := program("git-revise"):
        found["git-revise"] = ([revise_program, "-i", "--edit", "main"], editor("revise"))
    return found


def program(name: str) -> str | None:
    return shutil.which(name, path=os.path.dirname(sys.executable)) or shutil.which(name)


def timed(repo: Path, head: str, command: list[str], env: dict[str, str]) -> tuple[float, str]:
    """The seconds taken, and the history made. The repository is put back, without the run's objects."""
    git(repo, "status", "--short")
    started = time.perf_counter()
    subprocess.run(command, cwd=repo, env=os.environ | env, check=True, capture_output=True)
    seconds = time.perf_counter() - started
    history = git(repo, "log", "--format=%T %at %s", "main..work")
    git(repo, "reset", "-q", "--hard", head)
    for backup in git(repo, "for-each-ref", "--format=%(refname)", "refs/suspect").split():
        git(repo, "update-ref", "-d", backup)
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "gc", "-q", "--prune=now")
    return seconds, history


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as scratch:
        folder, repo = Path(scratch), Path(scratch, "repo")
        repo.mkdir()
        (folder / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n", "utf-8")
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=scratch, GIT_CONFIG_NOSYSTEM="1")
        runs = contenders(repo, folder, build(repo))
        head = git(repo, "rev-parse", "work")
        time.sleep(1)  # git reads again every file that is as new as its index
        histories = {name: timed(repo, head, *run)[1] for name, run in runs.items()}  # also the warm-up
        if len(set(histories.values())) > 1:
            sys.exit(f"The results differ: {json.dumps(histories, indent=2)}")
        seconds = [{name: timed(repo, head, *run)[0] for name, run in runs.items()} for _ in range(rounds)]
    print(f"{COMMITS} commits, {FIXUPS} reordered fixups, {FILES} files, no agent logs; medians of {rounds} rounds")
    ratios = {name: [one[name] / one[REBASE] for one in seconds] for name in runs}
    for name, own in ratios.items():
        took = statistics.median(one[name] for one in seconds)
        print(f"  {name:<25}{took:6.2f} s   ratio {statistics.median(own):.2f} ({min(own):.2f} to {max(own):.2f})")
    if "git-revise" not in runs:
        print("  git-revise is not installed")
    return int(statistics.median(ratios["suspect review apply"]) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
