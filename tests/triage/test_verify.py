import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from mcp import Client

from support.claude_session import code
from suspect_commits.folders import records_path
from suspect_commits.server.app import build_server
from suspect_commits.tools import checkup

UNITTEST = "python -m unittest"
TEST = "import unittest\n\n\nclass Shop(unittest.TestCase):\n    def test_total(self):\n        assert {}\n"


def configure(world, command="sh check.sh", script='test ! -e "$HOME/broken"'):
    """The project's tests pass until the file `broken` appears in HOME."""
    return world.commit("Configure", {".suspect.yaml": f"test: |\n  {command}\n", "check.sh": script + "\n"})


def untested(world, name="cart"):
    session = world.claude()
    session.write(f"{name}.py", code(name))
    return session.commit(f"Add {name}")


def verify(world, *args):
    ran = world.suspect("verify", "--json", *args)
    assert ran.status == (0 if ran.json["stored"] else 1)
    return ran.json


def standings(world, *shas, args=()):
    report = world.report(*args)
    return [next(n for n in ("suspect", "proven", "unknown") if sha in [c["sha"] for c in report[n]]) for sha in shas]


def test_a_pass_proves_head_and_its_ancestors_but_no_later_or_sibling_commit(world):
    by_hand, first = configure(world), untested(world)
    world.git("switch", "-q", "-c", "sibling")
    sibling = untested(world, "tax")
    world.git("switch", "-q", "work")
    second = untested(world, "price")
    assert verify(world)["stored"]
    later = untested(world, "stock")

    assert standings(world, by_hand, first, second, later) == ["unknown", "proven", "proven", "suspect"]
    assert standings(world, first, sibling, args=("--branch", "sibling")) == ["proven", "suspect"]
    assert standings(world, first, args=("--branch", first)) == ["proven"]
    [session] = world.verdict(first).entry["sessions"]
    assert (session["proof"]["kind"], session["proof"]["command"]) == ("verify", "sh check.sh")
    assert (session["cleared_reasons"], session["evidence"]) == (["no_test_run"], [])


@pytest.mark.parametrize("pruned", [False, True])
def test_a_rewrite_that_keeps_the_tree_keeps_the_proof(world, pruned):
    base = configure(world)
    untested(world), untested(world, "tax")
    verify(world)
    world.tick()
    world.git("rebase", "-q", "--force-rebase", base)
    if pruned:
        world.git("update-ref", "-d", "ORIG_HEAD")
        world.git("reflog", "expire", "--expire=now", "--all")
        world.git("gc", "-q", "--prune=now")
    second, first = world.git("rev-list", "-2", "HEAD").split()
    assert standings(world, first, second) == ["proven", "proven"]
    assert standings(world, first, args=("--branch", first)) == ["proven"]


def test_a_rewrite_that_changes_the_tree_loses_the_proof(world):
    configure(world), untested(world)
    verify(world)
    world.write({"extra.txt": "more\n"})
    world.git("add", "-A")
    world.git("commit", "-q", "--amend", "--no-edit")
    assert standings(world, world.git("rev-parse", "HEAD")) == ["suspect"]


@pytest.mark.parametrize("reworded", [False, True])
def test_a_revert_back_to_the_verified_tree_proves_nothing_in_between(world, reworded):
    configure(world), untested(world)
    verify(world)
    if reworded:
        world.git("commit", "-q", "--amend", "-m", "Add a cart")
    later = untested(world, "tax")
    world.git("revert", "--no-edit", "HEAD")
    assert standings(world, later) == standings(world, later, args=("--base", f"{later}^")) == ["suspect"]


def test_a_pass_holds_in_every_worktree_and_in_no_other_clone(world, tmp_path):
    configure(world)
    sha = untested(world)
    world.git("worktree", "add", "-q", "--detach", tmp_path / "linked")
    world.git("clone", "-q", world.repo, tmp_path / "clone")
    verify(world)
    assert world.verdict(sha, "--base", "main", repo=tmp_path / "linked").list == "proven"
    assert world.verdict(sha, "--base", "origin/main", repo=tmp_path / "clone").list == "suspect"


def test_what_a_session_did_wrong_is_never_cleared(world):
    configure(world)
    session = world.claude()
    session.write("cart.py", code("cart"))
    for _ in range(3):
        session.tests_fail()
    session.say("All tests pass.")
    looped = session.commit()
    session = world.claude()
    session.write("tax.py", code("tax"))
    session.run("git commit -am 'Add tax'", "husky - pre-commit script failed (code 1)\n", 1)
    bypassed = session.commit("Add tax", "--no-verify")
    world.commit("Add a test", {"tests/test_cart.py": "def test_total():\n    assert total() == 2\n"})
    session = world.claude()
    session.tests_fail()
    session.replace("tests/test_cart.py", "def test_total", '@pytest.mark.skip(reason="for now")\ndef test_total')
    weakened = session.commit("Skip")
    verify(world)

    assert world.verdict(looped).reasons == {"demoted_claim", "loop"}
    assert world.verdict(looped).entry["sessions"][0]["cleared_reasons"] == ["tests_failing"]
    assert world.verdict(bypassed).reasons == {"hooks_bypassed"}
    assert world.verdict(weakened).reasons == {"tests_weakened"}


def test_a_partly_explained_commit_does_not_become_proven(world):
    configure(world)
    world.claude().write("cart.py", code("cart", 4))
    sha = world.commit("Mostly by hand", {"tax.py": code("tax", 12)})
    assert standings(world, sha) == ["suspect"]
    verify(world)
    assert standings(world, sha) == ["unknown"]


def test_a_later_failure_on_the_same_tree_withdraws_the_pass_and_a_typo_does_not(world):
    configure(world)
    first = untested(world)
    verify(world)
    second = untested(world, "tax")
    verify(world)
    assert [verify(world, "--test-cmd", text)["status"] for text in ("false", "pytets")] == ["failed", "unrunnable"]
    assert standings(world, first, second) == ["proven", "proven"]
    (world.home / "broken").touch()
    assert "no longer counts" in verify(world)["message"]
    assert standings(world, first, second) == ["proven", "suspect"]


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        (UNITTEST, "passed", "stored as proof"),
        ("true", "unconfirmed", "not known to run"),
        ("echo '3 passed in 0.1s'", "unconfirmed", "not known to run"),
        (f"{UNITTEST} >/dev/null 2>&1 || true", "unconfirmed", "hides how"),
        (f"{UNITTEST} -k nothing", "no_tests", "no tests"),
        (f"{UNITTEST} failing 2>&1 | cat", "failed", "tests failed"),
        (f"cd ../other && {UNITTEST}", "unconfirmed", "this checkout's tests"),
    ],
)
def test_only_a_visible_pass_of_a_known_runner_is_stored(world, command, status, words):
    world.write({"../other/test_other.py": TEST.format(True)})
    world.commit("Add tests", {"test_shop.py": TEST.format(True), "failing.py": TEST.format(False)})
    result = verify(world, "--test-cmd", command)
    assert (result["status"], result["stored"]) == (status, status == "passed")
    assert words in result["message"]
    assert os.path.exists(records_path()) == result["stored"]


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("\n  0 passing (1ms)\n", "no_tests"),
        ("\n  10 passing (1ms)\n", "passed"),
        ("\n> shop@1.0.0 test\n> echo 'none yet' && exit 0\n\nnone yet\n", "no_tests"),
        ("\n> shop@1.0.0 test\n> echo start && node check.js\n\nstart\n", "passed"),
    ],
)
def test_a_run_of_no_tests_that_looks_like_a_pass_is_none(world, output, status):
    world.write({"output.txt": output})
    configure(world, script="cat output.txt")
    assert verify(world)["status"] == status


def test_a_configured_command_that_hides_its_status_stores_nothing(world):
    configure(world, "sh check.sh | tail -1", "exit 1")
    assert verify(world)["status"] == "unconfirmed"


def test_a_script_that_the_config_calls_a_test_counts(world):
    world.commit("Configure", {".suspect.yaml": "checks:\n- command: ./ci.sh\n", "ci.sh": "exit 0\n"})
    assert verify(world, "--test-cmd", "sh ci.sh")["stored"]


def test_the_runner_is_detected_from_the_project(world):
    world.commit("Add tests", {"pyproject.toml": "", "test_shop.py": TEST.format(True)})
    result = verify(world)
    assert (result["command"], result["command_source"], result["stored"]) == ("pytest", "pyproject.toml", True)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("echo more >> README.md", "worktree changed meanwhile (README.md)"),
        ("touch new.py", "worktree changed meanwhile (new.py)"),
        ("git commit -q --allow-empty -m Meanwhile", "HEAD moved"),
    ],
)
def test_a_change_during_the_run_stores_nothing(world, script, words):
    configure(world, script=script)
    result = verify(world)
    assert (result["status"], result["stored"]) == ("passed", False)
    assert words in result["message"]


@pytest.mark.parametrize(
    ("name", "hiding"),
    [
        ("README.md", ("status",)),
        ("new.py", ("config", "status.showUntrackedFiles", "no")),
        ("README.md", ("update-index", "--assume-unchanged", "README.md")),
        ("README.md", ("update-index", "--skip-worktree", "README.md")),
    ],
)
def test_nothing_runs_on_a_dirty_worktree(world, name, hiding):
    configure(world, script='touch "$HOME/ran"')
    world.git(*hiding)
    world.write({name: "changed\n"})
    ran = world.suspect("verify")
    assert ran.status == 2 and f"differs from HEAD ({name})" in ran.err
    assert not (world.home / "ran").exists()


@pytest.mark.parametrize(
    ("args", "words"),
    [((), "No test command"), (("--test-cmd", " "), "is empty"), (("--timeout", "nan"), "timeout must be")],
)
def test_a_wrong_call_names_its_cause(world, args, words):
    ran = world.suspect("verify", *args)
    assert ran.status == 2 and words in ran.err


def test_a_failure_shows_the_command_and_the_masked_end_of_its_output(world):
    script = "seq 100; printf '\\033[31mlogin failed with API_TOKEN=%s\\033[0m\\n' $API_TOKEN; exit 3"
    configure(world, "API_TOKEN=hunter2 sh check.sh", script)
    ran = world.suspect("verify")
    assert (ran.status, ran.err) == (1, "Running: API_TOKEN=*** sh check.sh\n")
    assert "  100\n  login failed with API_TOKEN=***\n" in ran.out and "exited with 3" in ran.out
    assert "  50\n" not in ran.out and "hunter2" not in ran.out


def lingering_child(world):
    """Its child holds a pipe open for as long as it lives."""
    os.mkfifo(world.home / "alive")
    configure(world, script='sleep 60 > "$HOME/alive" & wait')
    return world.home / "alive"


def test_a_timeout_ends_the_tests_and_their_children(world):
    with open(os.open(lingering_child(world), os.O_RDONLY | os.O_NONBLOCK), "rb") as alive:
        assert verify(world, "--timeout", "0.5")["status"] == "timed_out"
        assert ends(alive)


def test_killing_suspect_ends_the_tests_which_it_had_announced(world):
    pipe = lingering_child(world)
    command = [sys.executable, "-m", "suspect_commits", "verify"]
    with subprocess.Popen(command, cwd=world.repo, stderr=subprocess.PIPE) as process:
        assert process.stderr.readline() == b"Running: sh check.sh\n"
        with pipe.open("rb") as alive:
            process.send_signal(signal.SIGTERM)
            os.set_blocking(alive.fileno(), False)
            assert ends(alive)


def ends(pipe):
    deadline = time.monotonic() + 20
    while (read := pipe.read()) is None and time.monotonic() < deadline:
        time.sleep(0.02)
    return read == b""


def test_the_report_neither_runs_the_command_nor_creates_the_records(world):
    configure(world, script='touch "$HOME/ran"')
    assert standings(world, untested(world)) == ["suspect"]
    assert not os.path.exists(records_path()) and not (world.home / "ran").exists()


@pytest.mark.parametrize("fault", ["damaged", "newer", "a folder"])
def test_unusable_records_stop_neither_the_report_nor_the_tests(world, fault):
    configure(world)
    sha = untested(world)
    verify(world)
    if fault == "newer":
        with closing(sqlite3.connect(records_path())) as db, db:
            db.execute("UPDATE versions SET version = 99")
    elif fault == "damaged":
        Path(records_path()).write_bytes(b"not a database" * 100)
    else:
        os.remove(records_path())
        os.mkdir(records_path())
    assert standings(world, sha) == ["suspect"]
    assert any("`suspect verify` were not applied" in note for note in world.report()["not_checked"])
    result = verify(world)
    assert (result["status"], result["stored"]) == ("passed", False) and "could not be recorded" in result["message"]


@pytest.mark.anyio
async def test_the_mcp_tool_runs_only_the_command_that_it_first_returned(world):
    configure(world, "API_TOKEN=hunter2 sh check.sh", 'touch "$HOME/ran"')
    repo = {"repo": str(world.repo)}
    async with Client(build_server(checkup.TOOLS)) as client:
        offer = (await client.call_tool("verify", repo)).structured_content
        assert (offer["status"], offer["command"]) == ("not_run", "API_TOKEN=*** sh check.sh")
        for other in ({"command": "sh check.sh"}, {"command": offer["command"] + "; true"}, {"test_cmd": "true"}):
            assert (await client.call_tool("verify", repo | other)).is_error
        assert not (world.home / "ran").exists()
        assert (await client.call_tool("verify", repo | {"command": offer["command"]})).structured_content["stored"]
        configure(world, "sh check.sh again")
        assert (await client.call_tool("verify", repo | {"command": offer["command"]})).is_error


def test_a_mask_never_hides_code_from_whoever_approves_the_command(world):
    configure(world, 'API_TOKEN="$(cat token)" sh check.sh')
    assert checkup.VERIFY.call({"repo": str(world.repo)})["command"] == 'API_TOKEN="$(cat token)" sh check.sh'
