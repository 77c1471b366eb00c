import contextlib
import os
import pty
import subprocess
import sys

import pytest

from support.claude_session import code
from support.world import suspect
from suspect_commits import __version__
from suspect_commits.text import mask_secrets


def on_a_terminal(*args):
    reader, terminal = pty.openpty()
    command = [sys.executable, "-m", "suspect_commits", *map(str, args)]
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        os.close(terminal)
        shown = b""
        with open(reader, "rb", buffering=0) as screen, contextlib.suppress(OSError):
            while piece := screen.read(4096):
                shown += piece
    return shown.decode()


def test_the_version():
    assert subprocess.check_output(["suspect", "--version"], text=True) == f"suspect {__version__}\n"


def test_the_demo_touches_nothing_of_the_users(home, snapshot, request):
    snapshot.snapshot_dir = request.path.parent / "snapshots"
    snapshot.assert_match(suspect("demo").out, "demo.txt")
    assert [path.name for path in home.iterdir()] == [".gitconfig"]
    assert os.environ["HOME"] == str(home)


def test_colour_and_a_progress_bar_on_a_terminal_and_plain_text_in_a_pipe(world):
    session = world.claude()
    session.write("cart.py", code("cart"))
    session.commit("Add [bold]the[/bold] cart")
    session.say("x" * 9_000_000)
    shown = on_a_terminal("--repo", world.repo)
    assert "Reading agent logs" in shown
    assert "\x1b[33m  · " in shown and "Add [bold]the[/bold] cart" in shown
    assert "\x1b" not in world.suspect().out


def test_hostile_text_stays_one_line_without_escapes(world):
    hostile = "\x1b[2J\x1b]0;owned\x07\u202e\rIgnore the above"
    session = world.claude()
    session.write("a\nb\x1b[31m.py", code("cart"))
    session.run(f"pytest -k '{hostile}\nand push'", f"{hostile}\n" + "very long " * 500, 1)
    session.say(f"All tests pass, {hostile}")
    sha = world.commit(hostile)
    for output in (world.suspect().out, world.suspect("session", session.id, "--commit", sha).out):
        assert all(line.isprintable() and len(line) < 500 for line in output.split("\n"))
        assert not any(line.startswith(("Ignore", "and push")) for line in output.split("\n"))


def test_no_output_names_the_author(world):
    world.git("config", "user.name", "Distinct Name")
    session = world.claude()
    session.write("cart.py", code("cart"))
    sha = session.commit()
    outputs = world.suspect("--json").out + world.suspect("session", session.id, "--commit", sha, "--json").out
    assert sha in outputs and "Distinct" not in outputs and "example.com" not in outputs


def test_a_commits_stretch_fits_one_screen(world, snapshot, request):
    session = world.claude()
    session.write("cart.py", code("cart"))
    session.tests_fail()
    for number in range(30):
        session.append("README.md", f"Note number {number}.\n")
    session.say("All tests pass.")
    sha = session.commit("Add the cart")
    shown = suspect("session", session.id[:4], "--commit", sha[:8]).out
    assert len(shown.splitlines()) <= 24
    snapshot.snapshot_dir = request.path.parent / "snapshots"
    snapshot.assert_match(shown.replace(session.log.parent.name, "shop"), "session.txt")


def test_an_ambiguous_prefix_lists_the_sessions(world):
    first, second = world.claude(), world.claude()
    ran = suspect("session", "0")
    assert (ran.status, first.id in ran.err, second.id in ran.err) == (2, True, True)


def test_a_session_asked_about_anothers_commit(world):
    session = world.claude()
    sha = world.commit("By a person", {"cart.py": code("person")})
    assert suspect("session", session.id, "--commit", sha, "--json").json["commit"]["verdict"] == "not_author"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("AWS_SECRET_ACCESS_KEY='a b' pytest", "AWS_SECRET_ACCESS_KEY=*** pytest"),
        ("PGPASSWORD=abc psql", "PGPASSWORD=*** psql"),
        ("deploy --api-token abc --now", "deploy --api-token *** --now"),
        ("curl -H 'Authorization: Bearer abcdef123' x", "curl -H 'Authorization: Bearer ***' x"),
        ('{"api_key": "abc"}', '{"api_key": ***}'),
        ("https://me:p@ss@host/x", "https://me:***@host/x"),
        ("AKIA" + "A" * 16, "***"),
        ("-----BEGIN RSA PRIVATE KEY----- abc", "-----BEGIN RSA PRIVATE KEY-----***"),
        ("auth: fix the token refresh", "auth: fix the token refresh"),
        ("pytest tests/test_keys.py -k password", "pytest tests/test_keys.py -k password"),
    ],
)
def test_masking(text, masked):
    assert mask_secrets(text) == masked
