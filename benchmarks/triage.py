"""Measures the report against its speed, memory and size targets. Each ratio's two sides run in turn.

    python benchmarks/triage.py CLONE [--branch REF] [--rounds N]

CLONE is a clone of entireio/cli with its branch entire/checkpoints/v1. It needs 5 GB of temporary space.
ccusage is measured too when it is on PATH. The exit status is 1 when a target is missed.
"""

import argparse
import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import machines

SUSPECT = Path(sys.executable).with_name("suspect")
PARSE_EVERY_LINE = """
import json, pathlib, sys
for log in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    for line in log.open("rb"):
        try: json.loads(line)
        except ValueError: pass
"""
# Run from a small parent, since a child's peak includes that of the process it was forked from.
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
"""

Commits = tuple[str, str]  # base and branch


class Ran(NamedTuple):
    wall: float
    cpu: float  # of all its processes
    output: str = ""


class Machine:
    def __init__(self, repo: Path, home: Path) -> None:
        self.repo, self.home, self.data = repo, home, home / "suspect"
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(home), "SUSPECT_DB": str(self.data / "index.db")}

    def run(self, *command: object, stdin: str = "") -> Ran:
        words = list(map(str, command))
        started, cpu = time.perf_counter(), _cpu_seconds()
        output = subprocess.check_output(words, input=stdin.encode(), env=self.environment, cwd=self.repo)
        return Ran(time.perf_counter() - started, _cpu_seconds() - cpu, output.decode(errors="replace"))

    def report(self, commits: Commits, *runner: object) -> Ran:
        return self.run(*runner, SUSPECT, "--base", commits[0], "--branch", commits[1])

    def push(self, commits: Commits) -> Ran:
        return self.run(SUSPECT, "pre-push", "origin", stdin=f"HEAD {commits[1]} refs/heads/main {commits[0]}\n")

    def emptied(self) -> "Machine":
        shutil.rmtree(self.data, ignore_errors=True)
        return self


def _cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def compare(name: str, target: float | None, ours: Callable[[], Ran], baseline: Callable[[], Ran], rounds: int) -> bool:
    pairs = [(ours(), baseline()) for _ in range(rounds)]
    sides = map(_times, zip(*pairs, strict=True))
    return row(name, statistics.median(a.wall / b.wall for a, b in pairs), target, " against ".join(sides))


def _times(runs: Sequence[Ran]) -> str:
    wall, cpu = statistics.median(run.wall for run in runs), statistics.median(run.cpu for run in runs)
    return f"{wall * 1000:.0f} ms ({cpu * 1000:.0f} CPU)"


def row(name: str, value: float, target: float | None, detail: str = "") -> bool:
    verdict = "" if target is None else f"target {target:<5} {'holds' if value <= target else 'MISSED'}"
    print(f"{name:<48}{value:>7.2f}  {verdict:<21}{detail}", flush=True)
    return target is None or value <= target


def on_the_corpus(plain: Machine, twenty: Commits, two_hundred: Commits, rounds: int) -> Iterator[bool]:
    def parse() -> Ran:
        return plain.run(sys.executable, "-c", PARSE_EVERY_LINE, plain.home / machines.PROJECTS)

    def floor() -> Ran:
        python, git = plain.run(sys.executable, "-c", "pass"), plain.run("git", "log", "-p", "-U0", "..".join(twenty))
        return Ran(python.wall + git.wall, python.cpu + git.cpu)

    size = sum(log.stat().st_size for log in machines.logs_in(plain.home))
    print(f"{len(machines.logs_in(plain.home))} logs, {size / 1e6:.0f} MB, {os.cpu_count()} cores")
    print(plain.report(twenty).output.partition("\n")[0])  # this run also compiles the bytecode
    yield compare(
        "First report / json.loads of every line", 0.45, lambda: plain.emptied().report(twenty), parse, rounds
    )
    if ccusage := shutil.which("ccusage"):
        name = f"  {plain.run(ccusage, '--version').output.strip()} / the same"
        compare(name, None, lambda: plain.run(ccusage, "claude", "daily", "--json", "--offline"), parse, rounds)
    yield compare("Unchanged / (python -c pass + git log -p)", 3, lambda: plain.report(twenty), floor, rounds * 5)
    yield compare("200 commits / 20", 10, lambda: plain.report(two_hundred), lambda: plain.report(twenty), rounds)
    yield row("Index size, % of the logs", 100 * sum(file.stat().st_size for file in plain.data.iterdir()) / size, 3)


def after_appending(plain: Machine, home: Path, commits: Commits, rounds: int) -> Iterator[bool]:
    machine = Machine(plain.repo, home)
    shutil.copytree(plain.home / machines.PROJECTS, home / machines.PROJECTS)
    log = machines.GrowingLog(plain.repo, plain.home, home / machines.PROJECTS / "other-0/growing.jsonl")
    log.append(100_000_000)
    machine.report(commits)
    _settle()

    def appended() -> Ran:
        log.append(1_000_000)
        return machine.report(commits)

    yield compare(
        "1 MB appended to a 100 MB log / unchanged", 1.3, appended, lambda: machine.report(commits), rounds * 5
    )


def on_ten_times(plain: Machine, home: Path, twenty: Commits, two_hundred: Commits, rounds: int) -> Iterator[bool]:
    large = Machine(plain.repo, home)
    machines.with_other_repositories(plain.repo, plain.home, home, 9)
    _settle()
    first, later = large.push(twenty), plain.push(twenty)
    said, due = (set(re.split(r"[\n;.] ?", ran.output)) - {""} for ran in (first, later))
    yield row("Ten times the logs: first push, seconds", first.wall, 5)
    yield row("  statements of the full answer that it lacks", len(due - said), 0, first.output.splitlines()[-1])
    scans = [lambda machine=machine: machine.emptied().run(SUSPECT, "scan") for machine in (large, plain)]
    yield compare("Ten times the logs: full scan", 11, *scans, min(rounds, 3))
    reports = [lambda machine=machine: machine.report(twenty) for machine in (large, plain)]
    yield compare("Ten times the logs: unchanged", 1.5, *reports, rounds * 5)
    machines.write_long_lines(home / machines.PROJECTS / "big/big.jsonl", size=10_000_000)
    peak = large.emptied().report(two_hundred, sys.executable, "-c", PEAK_MEMORY).output
    yield row("  peak MB of any process, with 10 MB lines", float(peak), 150)


def _settle() -> None:
    """Logs that are still being written to disk would slow the index's own writes."""
    os.sync()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--branch", default="HEAD", help="the ranges end at or just behind this commit")
    parser.add_argument("--rounds", type=int, default=5, help="quick rows run five times as many")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        plain = Machine(scratch / "repo", scratch / "home")
        machines.lay_out(args.clone, plain.repo, plain.home)
        twenty, two_hundred = (machines.range_of(args.clone, args.branch, count) for count in (20, 200))
        _settle()
        results = [
            *on_the_corpus(plain, twenty, two_hundred, args.rounds),
            *after_appending(plain, scratch / "growing", twenty, args.rounds),
            *on_ten_times(plain, scratch / "tenfold", twenty, two_hundred, args.rounds),
        ]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
