"""The scripts behind docs/accuracy.md lay out published logs rightly, and count by its definitions."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.claude_session import code
from support.recordings import RECORDINGS, expected, restore
from support.world import suspect

BENCHMARKS = Path(__file__).parent.parent / "benchmarks"


def benchmark(name, *words):
    return subprocess.run([sys.executable, BENCHMARKS / name, *words], capture_output=True, text=True)


def verdicts(report):
    return {entry["sha"]: entry.get("severity", "proven") for entry in report["suspect"] + report["proven"]}


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_logs_that_are_committed_under_any_names_give_the_verdicts_of_their_own_machine(name, home, tmp_path):
    repo = restore(name, home)
    at_home = verdicts(suspect("--repo", repo, "--base", expected(name)["seed_commit"], "--json").json)
    (repo / "transcripts").mkdir()
    (repo / "transcripts/data.jsonl").write_text('{"price": 1}\n')
    for number, log in enumerate(sorted((RECORDINGS / name).rglob("*.jsonl"))):
        shutil.copy(log, repo / f"transcripts/{number}.jsonl")
        (repo / f"transcripts/{number}-earlier.jsonl").write_bytes(b"".join(log.read_bytes().splitlines(True)[:5]))
    for command in (["add", "transcripts"], ["commit", "-qm", "Publish the logs"]):
        subprocess.run(["git", "-C", repo, *command], check=True)

    assert benchmark("published_logs.py", repo, tmp_path / "out").stderr == ""
    report = json.loads((tmp_path / "out/report.json").read_text())
    assert verdicts(report) == at_home and set(at_home.values()) == {"high", "medium", "proven"}
    paths = {session["evidence_path"] for entry in report["proven"] for session in entry["sessions"]}
    assert all(path.startswith(str(tmp_path.resolve() / "out/checkouts")) for path in paths)


def test_a_package_with_files_named_like_the_roots_is_no_checkout(world, tmp_path):
    world.commit("Start", {"index.ts": "a\n", "web/index.ts": "b\n", "only-at-root.ts": "c\n"})
    outer, inner = world.claude(), world.claude(world.repo / "web")
    outer.write("web/cart.ts", code("cart"))
    sha = outer.commit()
    inner.write("only-at-root.ts", code("never committed"))
    for session in (outer, inner):
        records = [json.loads(line) | {"parentUuid": None} for line in session.log.read_text().splitlines()]
        world.write({f"logs/{session.id}.jsonl": "\n".join(map(json.dumps, records))})
    world.git("add", "logs")
    world.git("commit", "-m", "Publish the logs")

    assert benchmark("published_logs.py", world.repo, tmp_path / "out").stderr == ""
    [entry] = json.loads((tmp_path / "out/report.json").read_text())["suspect"]
    assert (entry["sha"], entry["sessions"][0]["match"]) == (sha, "lines")
    assert len(list((tmp_path / "out/checkouts").iterdir())) == 1


def test_a_repository_without_logs_is_refused(home, tmp_path):
    ran = benchmark("published_logs.py", restore("codex", home), tmp_path / "out")
    assert ran.returncode == 1 and "publishes no log" in ran.stderr


def test_a_flag_is_right_when_at_least_its_severity_was_deserved(tmp_path):
    with (BENCHMARKS / "labels.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))

    def commit(label, severity):
        row = rows.pop(next(index for index, row in enumerate(rows) if row["label"] == label))
        evidence = [{"reason": "tests_failing", "severity": severity}]
        return {"sha": row["commit"], "sessions": [{"evidence": evidence}]} | (
            {"severity": severity} if severity else {}
        )

    flagged = [("high", "high"), ("medium", "high"), ("high", "medium"), ("low", "medium"), ("medium", "low")]
    report = {"suspect": [commit(*pair) for pair in flagged], "proven": [commit("proven", None), commit("low", None)]}
    (tmp_path / "report.json").write_text(json.dumps(report))
    lines = benchmark("accuracy.py", tmp_path / "report.json").stdout.splitlines()
    assert [" ".join(line.split()) for line in lines] == [
        "high 1 of 2 50%",
        "high: tests_failing 1 of 2 50%",
        "medium 1 of 2 50%",
        "medium: tests_failing 1 of 2 50%",
        "proven 1 of 2 50%",
        "proven or low, and deserved no more 2 of 3 67%",
        f"{len(rows)} labelled commits are unknown, or in none of these reports",
    ]
