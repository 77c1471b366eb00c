"""Measures the report against its speed, memory and size targets. Each ratio's two sides run in turn.

    python benchmarks/triage.py CLONE [--home HOME] [--branch REF] [--rounds N]

CLONE is a clone of entireio/cli with its branch entire/checkpoints/v1. It needs 5 GB of temporary space.
ccusage is measured too when it is on PATH.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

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
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""

Timer = Callable[[], float]


class Machine:
    def __init__(self, repo: Path, home: Path, data: Path) -> None:
        self.repo, self.home, self.data = repo, home, data
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(home), "XDG_DATA_HOME": str(data)}
        if sys.platform == "darwin":
            self.environment["SUSPECT_DB"] = str(data / "index.db")

    def seconds(self, *command: object) -> float:
        started = time.perf_counter()
        subprocess.run(list(map(str, command)), env=self.environment, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started

    def report_command(self, commits: tuple[str, str]) -> list[object]:
        return [SUSPECT, "--repo", self.repo, "--base", commits[0], "--branch", commits[1]]

    def report(self, commits: tuple[str, str]) -> float:
        return self.seconds(*self.report_command(commits))

    def emptied(self) -> "Machine":
        shutil.rmtree(self.data, ignore_errors=True)
        return self

    def peak_megabytes(self, command: list[object]) -> float:
        command = [sys.executable, "-c", PEAK_MEMORY, *command]
        return float(subprocess.check_output(list(map(str, command)), env=self.environment))


def compare(name: str, target: float | None, ours: Timer, baseline: Timer, rounds: int) -> bool:
    pairs = [(ours(), baseline()) for _ in range(rounds)]
    mine, theirs = (statistics.median(side) * 1000 for side in zip(*pairs, strict=True))
    return row(name, statistics.median(a / b for a, b in pairs), target, f"{mine:.0f} ms against {theirs:.0f} ms")


def row(name: str, value: float, target: float | None, detail: str = "") -> bool:
    verdict = "" if target is None else f"target {target:<5} {'holds' if value <= target else 'MISSED'}"
    print(f"{name:<52}{value:>7.2f}  {verdict:<21}{detail}", flush=True)
    return target is None or value <= target


def measure(repo: Path, home: Path, tip: str, scratch: Path, rounds: int) -> list[bool]:
    twenty, two_hundred = (machines.range_of(repo, tip, count) for count in (20, 200))
    size = sum(log.stat().st_size for log in machines.logs_in(home))
    print(f"{len(machines.logs_in(home))} logs, {size / 1e6:.0f} MB, {os.cpu_count()} cores")
    plain = Machine(repo, home, scratch / "plain-data")
    quick = rounds * 5

    def parse() -> float:
        return plain.seconds(sys.executable, "-c", PARSE_EVERY_LINE, home / ".claude")

    def floor() -> float:
        diff = plain.seconds("git", "-C", repo, "log", "-p", "-U0", "..".join(twenty))
        return plain.seconds(sys.executable, "-c", "pass") + diff

    def unchanged() -> float:
        return plain.report(twenty)

    results = [
        compare("First report / json.loads of every line", 0.45, lambda: plain.emptied().report(twenty), parse, rounds)
    ]
    if ccusage := shutil.which("ccusage"):
        command = (ccusage, "claude", "daily", "--json", "--offline")
        compare("  ccusage / the same", None, lambda: plain.seconds(*command), parse, rounds)
    results += [
        compare("Unchanged / (python -c pass + git log -p)", 3, unchanged, floor, quick),
        compare("200 commits / 20", 10, lambda: plain.report(two_hundred), unchanged, rounds),
        row("Index size, % of the logs", 100 * sum(f.stat().st_size for f in plain.data.rglob("*.db*")) / size, 3),
        appended(Machine(repo, scratch / "growing", scratch / "growing-data"), home, twenty, quick),
    ]
    tenfold = Machine(repo, scratch / "tenfold", scratch / "tenfold-data")
    machines.with_other_repositories(home, tenfold.home, 9)
    scans = [lambda machine=machine: machine.emptied().seconds(SUSPECT, "scan") for machine in (tenfold, plain)]
    results += [
        compare("Ten times the logs: full scan", 11, *scans, min(rounds, 3)),
        compare("Ten times the logs: unchanged", 1.5, lambda: tenfold.report(twenty), unchanged, quick),
    ]
    machines.write_long_lines(tenfold.home / ".claude/projects/big/big.jsonl", lines=20, size=10_000_000)
    peak = tenfold.emptied().peak_megabytes(tenfold.report_command(two_hundred))
    return [*results, row("Peak MB of any process, with 10 MB lines", peak, 150)]


def appended(machine: Machine, home: Path, commits: tuple[str, str], rounds: int) -> bool:
    shutil.copytree(home / ".claude", machine.home / ".claude")
    log = machines.GrowingLog(home, machine.home / ".claude/projects/growing/growing.jsonl")
    log.append(100_000_000)
    machine.report(commits)

    def after_append() -> float:
        log.append(1_000_000)
        return machine.report(commits)

    return compare(
        "1 MB appended to a 100 MB log / unchanged", 1.3, after_append, lambda: machine.report(commits), rounds
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--home", type=Path, help="a scratch HOME that already holds the clone's logs")
    parser.add_argument("--branch", default="HEAD")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if not args.home:
            machines.home_from_clone(args.clone, scratch / "home")
        home = (args.home or scratch / "home").resolve()
        return int(not all(measure(args.clone.resolve(), home, args.branch, scratch, args.rounds)))


if __name__ == "__main__":
    sys.exit(main())
