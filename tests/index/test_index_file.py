"""The index as user data: damage, versions, disks, and runs that collide or are killed."""

import json
import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from support.claude_session import code
from support.recordings import expected, restore
from support.world import suspect
from suspect_commits import storage
from suspect_commits.folders import index_path
from suspect_commits.git.repo import Repo
from suspect_commits.index.layout import INDEX
from suspect_commits.index.refresh import Budget
from suspect_commits.triage.ranges import resolve_range
from suspect_commits.triage.report import report_on


@pytest.fixture
def sha(world):
    session = world.claude()
    session.write("cart.py", code("cart"))
    return session.commit()


def without_receipt(report):
    return {name: value for name, value in report.items() if name != "receipt"}


def test_the_index_is_private_and_holds_no_source_or_transcript(world, home):
    session = world.claude()
    session.user("A private remark about the cart.")
    session.write("cart.py", code("cart"))
    session.run(f"cat > stock.py <<'EOF'\n{code('stock')}EOF")
    session.run("python -c 'import cart\nprint(cart.inline_script)'", "plain output of a script")
    session.say("A private answer.")
    session.call("Write", file_path="/pending.py", content=code("pending"))
    suspect("scan")
    assert index_path() == str(home / ".local/share/suspect/index.db")
    assert os.stat(index_path()).st_mode & 0o777 == 0o600
    stored = everything_stored()
    assert "stock.py" in stored
    assert not [word for word in ("remark", "answer", "compute", "inline_script", "plain output") if word in stored]


def everything_stored():
    from suspect_commits.index import codec

    with closing(sqlite3.connect(index_path())) as db:
        facts = [codec.decode(blob) for (blob,) in db.execute("SELECT facts FROM chunks")]
        return "\n".join(db.iterdump()) + repr(facts)


def test_secrets_are_masked_before_they_are_stored(world):
    session = world.claude()
    session.write("cart.py", code("cart"))
    session.run("env API_TOKEN=hunter2abc pytest --db postgres://app:s3cretpw@db/x", "ghp_" + "a1" * 18, 1)
    session.say("All tests pass with key sk-" + "b2" * 16 + ".")
    session.commit("Use password=opensesame")
    everything = json.dumps(world.report()) + world.suspect("session", session.id).out + everything_stored()
    assert "API_TOKEN=***" in everything
    assert not [word for word in ("hunter2", "s3cretpw", "a1a1", "b2b2", "opensesame") if word in everything]


@pytest.mark.parametrize("start", [0, 4096], ids=["header", "tables"])
def test_a_damaged_index_is_set_aside_and_rebuilt(world, sha, start):
    suspect("scan")
    path = Path(index_path())
    damaged = path.read_bytes()[:start].ljust(path.stat().st_size, b"\xaa")
    path.write_bytes(damaged)
    report = world.report()
    [aside] = [file for file in path.parent.glob("index.db.damaged-*") if not file.name.endswith(("-wal", "-shm"))]
    assert aside.read_bytes() == damaged
    assert aside.name in report["not_checked"][0] and "expired" in report["not_checked"][0]
    assert report["suspect"][0]["sha"] == sha
    assert world.report()["not_checked"] == []


def test_an_index_from_a_newer_release_is_refused_untouched(world, sha):
    suspect("scan")
    with closing(sqlite3.connect(index_path())) as db, db:
        db.execute("UPDATE versions SET version = 99")
    before = Path(index_path()).read_bytes()
    ran = world.suspect()
    assert (ran.status, "newer suspect" in ran.err) == (1, True)
    assert Path(index_path()).read_bytes() == before


def test_another_programs_database_is_refused_untouched(world, home, monkeypatch):
    with closing(sqlite3.connect(path := home / "notes.db")) as db:
        db.execute("CREATE TABLE notes (text)")
    before = path.read_bytes()
    monkeypatch.setenv("SUSPECT_DB", str(path))
    assert "another program's database" in world.suspect().err
    assert path.read_bytes() == before


def test_a_migration_keeps_what_is_stored_and_a_failed_one_changes_nothing(sha):
    suspect("scan")
    before = everything_stored()
    with pytest.raises(sqlite3.OperationalError):
        storage.connect(
            index_path(), INDEX._replace(migrations=[*INDEX.migrations, ["DELETE FROM chunks", "NONSENSE"]])
        )
    assert everything_stored() == before
    later = INDEX._replace(migrations=[*INDEX.migrations, ["ALTER TABLE chunks ADD COLUMN extra DEFAULT 7"]])
    with closing(storage.connect(index_path(), later)) as db:
        assert db.execute("SELECT extra FROM chunks").fetchall() == [(7,)]
        assert storage.stored_version(db, later, "") == len(later.migrations)


def test_a_folder_that_cannot_be_written(world, sha, home, monkeypatch):
    monkeypatch.setenv("SUSPECT_DB", str(home / ".gitconfig/index.db"))
    report = world.report()
    assert report["suspect"][0]["sha"] == sha
    assert "could not be saved" in report["not_checked"][0]


@pytest.mark.parametrize("room", [0, 40_000])
def test_a_full_disk_still_answers_from_the_index_and_the_new_logs(world, room):
    old = world.claude()
    old.write("old.py", code("old"))
    old.commit()
    suspect("scan")
    old.log.unlink()
    new = world.claude()
    new.write("new.py", code("new", 20_000))
    new.commit()

    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    command = [sys.executable, "-B", "-m", "suspect_commits", "--repo", world.repo, "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=True, preexec_fn=fill_the_disk).stdout)
    assert report["counts"]["suspect"] == 2
    assert "could not be saved" in report["not_checked"][0]
    assert world.report()["not_checked"] == []


def test_logs_left_for_lack_of_time_are_said_and_read_by_the_next_run(world, sha):
    ancient = world.claude(world.home)
    os.utime(ancient.log, (0, 0))
    repo = Repo(str(world.repo))
    scope = resolve_range(repo, None, None, None)
    late = report_on(repo, scope, budget=Budget(time.monotonic(), time.monotonic()))
    assert (late["counts"]["unknown"], late["logs_missed"]) == (1, 1)
    assert "2 logs not read yet for lack of time, of which 1 could matter" in late["not_checked"][0]
    needed_only = report_on(repo, scope, budget=Budget(time.monotonic() + 600, time.monotonic()))
    assert (needed_only["counts"]["suspect"], needed_only["logs_missed"]) == (1, 0)
    assert world.report()["not_checked"] == []


@pytest.fixture
def large_machine(home):
    """The command for a report on a recording, with logs enough for several workers; and that report."""
    repo = restore("claude-code", home)
    for log in list(home.glob(".claude/projects/*/*.jsonl")):
        for copy in range(12):
            other = log.read_text().replace(str(repo), f"/other/{copy}").replace(log.stem, f"{copy}-{log.stem}")
            other = other.replace('"uuid":"', f'"uuid":"{copy}').replace("git commit", "true").replace("[main ", "[")
            log.with_name(f"{copy}-{log.name}").write_text(other)
    options = ["--repo", str(repo), "--base", expected("claude-code")["seed_commit"], "--json"]
    clean = suspect(*options).json
    assert clean["attributed"] == 14
    os.remove(index_path())
    return [sys.executable, "-m", "suspect_commits", *options], without_receipt(clean)


def test_eight_runs_at_once_all_give_the_clean_answer(large_machine):
    command, clean = large_machine
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(8)]
    reports = [json.loads(run.communicate(timeout=300)[0]) for run in runs]
    assert [without_receipt(report) for report in reports] == [clean] * 8
    with closing(sqlite3.connect(index_path())) as db:
        assert db.execute("SELECT count(*) FROM chunks GROUP BY log, provisional HAVING count(*) > 1").fetchall() == []


KILLED_AT_STATEMENT = """
import os, signal, sqlite3, sys
from suspect_commits.cli.main import main
left, connect = [int(sys.argv[1])], sqlite3.connect
def count_down(statement):
    left[0] -= 1
    if not left[0]:
        os.kill(os.getpid(), signal.SIGKILL)
def traced(*args, **options):
    db = connect(*args, **options)
    db.set_trace_callback(count_down)
    return db
sqlite3.connect = traced
main(["scan"])
"""


def test_scans_killed_at_random_points_leave_the_clean_answer(large_machine):
    command, clean = large_machine
    chance = random.Random(5)
    for statement in [chance.randrange(2, 20), *(chance.randrange(20, 350) for _ in range(5))]:
        # Capturing the output also shows that no worker outlives its parent while holding it.
        killed = subprocess.run(
            [sys.executable, "-c", KILLED_AT_STATEMENT, str(statement)], capture_output=True, timeout=120
        )
        assert killed.returncode == -signal.SIGKILL
    assert without_receipt(suspect(*command[3:]).json) == clean
    with closing(sqlite3.connect(index_path())) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_workers_that_are_spawned_as_on_macos_give_the_clean_answer(large_machine, monkeypatch):
    command, clean = large_machine
    monkeypatch.setattr("suspect_commits.index.workers.can_fork", lambda: False)
    assert without_receipt(suspect(*command[3:]).json) == clean
