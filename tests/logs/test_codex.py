"""Shapes of Codex's code mode that real users' logs have and the recordings lack."""

import json

import pytest

from support.codex_session import CodexSession, script_output
from suspect_commits.logs import codex
from suspect_commits.logs.events import Command


def commands(session):
    events = []
    events += codex.read(str(session.log), None, events.append).unfinished
    return [(event.text, event.output, event.exit_code, event.state) for event in events if isinstance(event, Command)]


def result(**fields):
    return json.dumps({"chunk_id": "1", **fields})


@pytest.fixture
def session(world):
    return CodexSession(world)


@pytest.mark.parametrize(
    "script",
    [
        """const r = await tools.exec_command({cmd:"pytest -k \\"a b\\"","workdir":"/shop"}); text(r)""",
        """text(await tools.exec_command({'cmd': 'pytest -k "a b"'}))""",
        """const cmd = `pytest -k "a b"`; text(await tools.exec_command({cmd, yield_time_ms: 1000}))""",
    ],
)
def test_quoted_and_bare_keys(session, script):
    session.script(script, result(exit_code=1, output="F"))
    assert commands(session) == [('pytest -k "a b"', "F", 1, "ended")]


def test_a_long_command_ends_in_a_poll_whose_script_ends_in_a_wait(session):
    session.script('text(await tools.exec_command({cmd:"cargo test"}))', result(session_id=77, output="a"))
    assert commands(session) == [("cargo test", "a", None, "running")]
    session.script("text(await tools.write_stdin({session_id:77}))", header="Script running with cell ID 4")
    session.tool("wait", {"cell_id": "4"}, script_output("Script completed", result(exit_code=101, output="b")))
    assert commands(session) == [("cargo test", "ab", 101, "ended")]


def test_a_script_prints_the_status_in_its_own_words(session):
    session.script('const r = await tools.exec_command({cmd:"make"}); text(r.output)', "a", "SESSION_ID=5")
    session.script("const r = await tools.write_stdin({session_id:5}); text(r.output)", "b", "exit:0")
    assert [command[2:] for command in commands(session)] == [(0, "ended")]


def test_control_c_interrupts(session):
    session.script('text(await tools.exec_command({cmd:"pytest"}))', result(session_id=9, output=""))
    session.script('text(await tools.write_stdin({session_id:9,chars:"\\u0003"}))', result(exit_code=1, output="^C"))
    assert commands(session) == [("pytest", "^C", 1, "interrupted")]


def test_two_commands_in_one_script(session):
    script = 'text(await Promise.all([tools.exec_command({cmd:"mypy ."}), tools.exec_command({cmd:"pytest"})]))'
    session.script(script, f"[{result(exit_code=0, output='a')},{result(exit_code=1, output='b')}]")
    session.script(script, "both outputs, joined")
    assert commands(session) == [
        ("mypy .", "a", 0, "ended"), ("pytest", "b", 1, "ended"),
        ("mypy .\npytest", "both outputs, joined", None, "ended"),
    ]  # fmt: skip


def test_what_never_ran(session):
    session.script('await tools.exec_command({cmd:"pytest"}))', "Script error:\nSyntaxError", header="Script failed")
    session.tool("exec_command", {"cmd": "pytest"}, "exec command rejected by user")
    session.script('await tools.apply_patch("+ exec_command({cmd: \\"pytest -q\\"})")', "{}")
    assert commands(session) == []
