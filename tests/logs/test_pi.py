import json
import random

import pytest

from support import log_reading
from support.log_reading import SECRET, Lines, found, put, read_copy, read_whole, recorded
from suspect_commits.logs.events import Command, FileEdit, Kin, Speech

RECORDED = "pi-earendil/home/.pi/agent/sessions/*/*.jsonl"


class Session(Lines):
    def __init__(self, name="s1", **header):
        super().__init__()
        self.records.append({"type": "session", "id": name, "timestamp": self.tick(), "cwd": "/shop", **header})

    def message(self, role, **fields):
        self.records.append({"type": "message", "timestamp": self.tick(), "message": {"role": role, **fields}})

    def reply(self, *calls, text="", **fields):
        blocks = [
            {"type": "toolCall", "id": f"call_{index}", "name": name, "arguments": arguments}
            for index, (name, arguments) in enumerate(calls)
        ]
        self.message("assistant", model="m", content=[{"type": "text", "text": text}, *blocks], **fields)

    def result(self, text="", index=0, error=False, **fields):
        content = [{"type": "text", "text": text}]
        self.message("toolResult", toolCallId=f"call_{index}", content=content, isError=error, **fields)

    def read(self, folder):
        return read_whole("pi", put(folder / "log.jsonl", self.data()))


def bash(command):
    return "bash", {"command": command}


@pytest.mark.parametrize(
    ("text", "error", "expected"),
    [
        ("1 passed", False, [(0, "ended")]),
        ("it printed: Command exited with code 3", False, [(0, "ended")]),
        ("1 failed\n\nCommand exited with code 1", True, [(1, "ended")]),
        ("...\n\nCommand timed out after 30 seconds", True, [(None, "interrupted")]),
        ("Command timed out after 9 seconds. The shell exited with code 0", True, [(None, "interrupted")]),
        ("Command terminated without an exit code", True, [(None, "interrupted")]),
        ("Command aborted", True, [(None, "interrupted")]),
        ("Blocked by user", True, []),
    ],
)
def test_how_a_command_ended(text, error, expected, tmp_path):
    session = Session()
    session.reply(bash("pytest"))
    session.result(text, error=error)
    assert session.read(tmp_path).commands == [("pytest", *outcome) for outcome in expected]


def test_a_call_without_a_result_is_unfinished_until_the_next_reply(tmp_path):
    session = Session()
    session.reply(bash("pytest"), bash("git push"))
    session.result("1 passed")
    assert [command.text for command in session.read(tmp_path).unfinished] == ["git push"]
    session.reply(text="Back again")
    result = session.read(tmp_path)
    assert (result.commands[-1], result.unfinished) == (("git push", None, "interrupted"), [])


def test_the_calls_of_a_broken_off_reply_never_ran(tmp_path):
    session = Session()
    session.reply(bash("echo x > a.py"), stopReason="aborted")
    assert session.read(tmp_path).commands == []


def test_a_command_that_the_user_typed_counts(tmp_path):
    session = Session()
    session.message("bashExecution", command="pytest", output="1 failed", exitCode=1, cancelled=False)
    session.message("bashExecution", command="make", output="", cancelled=True)
    assert session.read(tmp_path).commands == [("pytest", 1, "ended"), ("make", None, "interrupted")]


@pytest.mark.parametrize(
    ("arguments", "details"),
    [
        ({"oldText": "a = 1", "newText": "a = 2"}, None),
        ({"edits": [{"oldText": "a = 1", "newText": "a = 2"}]}, {}),
        ({"edits": json.dumps([{"oldText": "a = 1", "newText": "a = 2"}])}, {}),
        ({"oldText": "1", "newText": "2"}, {"diff": "    ...\n  9 b = 0\n-10 a = 1\n+10 a = 2"}),
    ],
)
def test_each_form_of_an_edit(arguments, details, tmp_path):
    session = Session()
    session.reply(("edit", {"path": "@a.py", **arguments}))
    session.result(details=details)
    assert session.read(tmp_path).edits == [("a.py", ["a = 2"], ["a = 1"])]


def test_a_failed_edit_is_no_edit_and_its_bad_arguments_are_no_corruption(tmp_path):
    session = Session()
    session.reply(("edit", {"path": 7}), ("read", {"path": "a.py"}), ("new_tool", {}))
    session.result("Validation failed", error=True)
    result = session.read(tmp_path)
    assert (result.edits, result.skipped, result.calls) == ([], 0, 2)


def test_the_calls_that_a_script_made_count_and_a_lost_one_is_reported(tmp_path):
    calls = [
        {"name": "write", "status": "ok", "arguments": {"path": "a.py", "content": "a = 1"}},
        {"name": "write", "status": "error", "arguments": {"path": "b.py", "content": "b = 1"}},
        {"name": "write", "status": "ok", "argumentsBytes": 9000},
        {"name": "bash", "status": "error", "arguments": {"command": "make"}, "error": "Command exited with code 2"},
        {"name": "bash", "status": "error", "arguments": {"command": "tox"}, "error": "." * 500},
        {"name": "bash", "status": "ok", "arguments": {"command": "pytest"}},
    ]
    session = Session()
    session.reply(("codemode", {"code": "..."}))
    session.result("Script completed\n1 passed", nestedCalls={"calls": calls})
    result = session.read(tmp_path)
    assert result.commands == [("make", 2, "ended"), ("tox", None, "ended"), ("pytest", 0, "ended")]
    assert (result.edits, result.skipped) == ([("a.py", ["a = 1"], [])], 1)
    assert not any("passed" in command.output for command in result.of(Command))  # any of them may have printed it


def test_a_reused_call_id_gives_distinct_keys(tmp_path):
    session = Session()
    for _ in range(2):
        session.reply(bash("pytest"), text="Running")
        session.result()
    assert len({event.place.key for event in session.read(tmp_path).events}) == 4


def test_a_fork_names_its_parent_and_repeats_its_keys():
    readings = {path.stem.partition("_")[2]: read_whole("pi", path) for path in recorded(RECORDED)}
    [kin] = [kin for result in readings.values() for kin in result.of(Kin)]
    [original], [copy] = readings[kin.mark].of(FileEdit), readings[kin.session].of(FileEdit)
    assert (original.place.key, original.place.at) == (copy.place.key, copy.place.at)


def test_a_corrupt_and_an_unknown_line_are_counted_and_the_rest_is_read(tmp_path):
    session = Session()
    session.records += ["text", {"type": "novelty"}, {"type": "label"}, {"type": "usage"}]
    session.reply(text="Done")
    result = session.read(tmp_path)
    assert (result.skipped, [said.text for said in result.of(Speech)]) == (2, ["Done"])


def test_where_the_logs_are(home, monkeypatch):
    usual = put(home / ".pi/agent/sessions/--shop--/t_1.jsonl", b"")
    moved, flat = put(home / "pi/sessions/--shop--/t_2.jsonl", b""), put(home / "flat/t_3.jsonl", b"")
    assert found("pi") == [str(usual)]
    monkeypatch.setenv("PI_CODING_AGENT_DIR", "~/pi")
    monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", str(flat.parent))
    assert found("pi") == [str(flat), str(moved)]


def random_session(rng):
    session = Session()
    tools = [bash(f"echo {SECRET}"), ("write", {"path": "a.py", "content": SECRET}), ("read", {}), ("bash", [])]
    for _ in range(30):
        calls = rng.choices(tools, k=rng.randint(0, 3))
        session.reply(*calls, text=SECRET)
        for index in rng.sample(range(len(calls)), rng.randint(0, len(calls))):
            session.result("Command exited with code 1", index, error=rng.random() < 0.3)
    return session.data()


def test_reading_in_pieces_equals_reading_whole(tmp_path):
    rng = random.Random(1)
    for data in [*(path.read_bytes() for path in recorded(RECORDED)), *(random_session(rng) for _ in range(15))]:
        log_reading.assert_pieces_equal_whole("pi", tmp_path / "log.jsonl", data, rng)


def test_damaged_bytes_never_stop_the_reader(tmp_path):
    logs = [path.read_bytes() for path in recorded(RECORDED)]
    log_reading.assert_damage_is_survived("pi", tmp_path / "log.jsonl", logs)


def test_a_copy_in_a_repository_reads_like_the_log():
    path = recorded(RECORDED)[0]
    copy = read_copy("pi", path.read_bytes())
    assert copy.of(Command)
    assert copy == read_whole("pi", path)
