import json
import random
import shutil
from hashlib import sha256

import pytest

from support import log_reading
from support.log_reading import SECRET, Lines, found, put, read_copy, read_whole, recorded
from support.recordings import expected, restore
from support.world import suspect
from suspect_commits.logs import jsonl
from suspect_commits.logs.events import Command, FileEdit, Speech, UserMessage

RECORDED = "gemini-cli/home/.gemini/tmp/shop/chats/**/*.jsonl"
DOCUMENTS = "gemini-cli-0.30/home/.gemini/tmp/shop/chats/*.json"
SHELL = "run_shell_command"
LAUNCH = "Command moved to background (PID: {}). Output hidden."


class Session(Lines):
    def __init__(self):
        super().__init__()
        self.records.append({"sessionId": "s1", "projectHash": sha256(b"/my shop").hexdigest()})

    def call(self, name, args, text="", status="success", **fields):
        result = [{"functionResponse": {"response": {"output" if status == "success" else "error": text}}}]
        call = {"id": "call_0", "name": name, "args": args, "status": status, "timestamp": self.tick(), **fields}
        return call if status == "scheduled" else call | {"result": result}

    def reply(self, *calls, text=""):
        message = {"id": f"m{len(self.records)}", "timestamp": self.tick(), "type": "gemini", "model": "m"}
        self.records.append(message | {"content": text, "toolCalls": calls})

    def again(self, *calls):
        self.records.append(self.records[-1] | {"toolCalls": calls})

    def step(self, *args, **fields):
        self.reply()
        self.again(self.call(*args, **fields))

    def document(self):
        return self.records[0] | {"messages": list({record["id"]: record for record in self.records[1:]}.values())}

    def read(self, folder):
        put(folder / "tmp/shop/.project_root", b"/my shop\n")
        return read_whole("gemini_cli", put(folder / "tmp/shop/chats/session-1.jsonl", self.data()))


OLD_FORM = (
    "Command: pytest\nDirectory: (root)\nOutput: x\nError: (none)\nExit Code: {}\nSignal: {}\nProcess Group PGID: 4"
)


@pytest.mark.parametrize(
    ("text", "status", "outcomes"),
    [
        ("Output: (empty)", "success", [(0, "ended")]),
        ("Output: Exit Code: 3\nwas only printed\nProcess Group PGID: 4", "success", [(0, "ended")]),
        ("<untrusted_context>\nOutput: x\nExit Code: 1\n</untrusted_context>", "success", [(1, "ended")]),
        ("Output too large. Showing the ends\nx\nExit Code: 2\nProcess Group PGID: 4", "success", [(2, "ended")]),
        (OLD_FORM.format(0, 0), "success", [(0, "ended")]),
        (OLD_FORM.format(1, "(none)"), "success", [(1, "ended")]),
        (OLD_FORM.format("(none)", 15), "success", [(None, "interrupted")]),
        ("Output: x\nSignal: 9\nProcess Group PGID: 4", "success", [(None, "interrupted")]),
        ("Command was automatically cancelled because it exceeded the timeout", "success", [(None, "interrupted")]),
        ("[Operation Cancelled] User cancelled tool execution.", "cancelled", [(None, "interrupted")]),
        ("A summary for the model, without the status", "success", [(None, "ended")]),
        ("[Operation Cancelled] Reason: User denied execution.", "cancelled", []),
        ("Command injection detected: command substitution syntax", "success", []),
        ("Tool execution denied by policy.", "error", []),
    ],
)
def test_how_a_command_ended(text, status, outcomes, tmp_path):
    session = Session()
    session.step(SHELL, {"command": "pytest"}, text, status)
    assert session.read(tmp_path).commands == [("pytest", *outcome) for outcome in outcomes]


def test_a_scheduled_call_is_unfinished_until_the_next_reply(tmp_path):
    session = Session()
    session.step(SHELL, {"command": "pytest", "dir_path": "api"}, status="scheduled")
    [command] = session.read(tmp_path).unfinished
    assert (command.state, command.place.cwd) == ("running", "/my shop/api")
    session.reply(text="Back again")
    assert session.read(tmp_path).commands == [("pytest", None, "interrupted")]


def test_a_message_that_is_appended_again_gives_each_event_once_in_order(tmp_path):
    session = Session()
    session.reply(text="Testing")
    calls = [session.call(SHELL, {"command": name}, "Output: x") for name in "abc"]
    calls[2]["timestamp"] = calls[1]["timestamp"]  # made together
    for count in (1, 1, 3):
        session.again(*calls[:count])
    result = session.read(tmp_path)
    assert ([event.text for event in result.events], result.calls) == (["Testing", "a", "b", "c"], 3)
    assert len({event.place.key for event in result.events}) == 4
    first, second, third = result.of(Command)
    assert first.ended == second.place.at < third.place.at < third.ended


def test_a_background_run_gets_its_output_and_its_own_status_in_either_order(tmp_path):
    session = Session()
    for pid in (1, 2):
        session.step(SHELL, {"command": f"make {pid}"}, LAUNCH.format(pid))
    session.step("list_background_processes", {}, "- [PID 1] RUNNING: `a`\n- [PID 2] EXITED: `b\nc` (Exit Code: 1)")
    session.step("read_background_output", {"pid": 2}, "Full Log Output:\n1 failed")
    result = session.read(tmp_path)
    assert result.commands == [("make 1", None, "running"), ("make 2", 1, "ended")]
    assert result.unfinished[1].output.endswith("1 failed")


def test_only_edits_that_worked_count_and_the_diff_outranks_the_arguments(tmp_path):
    session, change = Session(), {"file_path": "a.py", "old_string": "a = 1", "new_string": "a = 2"}
    for status in ("error", "cancelled", "success"):
        session.step("replace", change, status=status)
    session.step(
        "replace", change, resultDisplay={"filePath": "/b.py", "fileDiff": "--- b\n@@ -1 +1 @@\n-b = 1\n+b = 3"}
    )
    assert session.read(tmp_path).edits == [("a.py", ["a = 2"], ["a = 1"]), ("/b.py", ["b = 3"], ["b = 1"])]


def test_rewriting_the_history_neither_loses_nor_repeats_anything(tmp_path):
    session = Session()
    session.reply(session.call("write_file", {"file_path": "a.py", "content": "a"}), text="All tests pass")
    before, reply = session.read(tmp_path), session.records[-1]
    kept = {"id": "new", "timestamp": session.tick(), "type": "gemini", "content": [{"text": "All tests pass"}]}
    session.records += [{"$set": {"messages": [reply]}}, {"$patch": {"removeIds": ["m1"]}}, {"$rewindTo": "m1"}, kept]
    assert session.read(tmp_path) == before


def test_a_bad_call_and_an_unknown_record_are_counted_and_the_rest_is_read(tmp_path):
    session = Session()
    session.reply(session.call("replace", []), session.call(SHELL, {"command": "ls"}, "Output: x"))
    session.records += [{"$novelty": {}}, {"id": "i", "type": "info", "content": "Update available"}]
    result = session.read(tmp_path)
    assert (result.skipped, result.commands) == (2, [("ls", 0, "ended")])


def test_a_subagent_belongs_to_the_session_that_its_folder_names():
    [path] = [path for path in recorded(RECORDED) if path.parent.name != "chats"]
    result = read_whole("gemini_cli", path)
    assert [edit.place[3:5] for edit in result.of(FileEdit)] == [(path.parent.name, path.stem)]
    assert result.of(UserMessage) == []


def test_the_folder_comes_from_the_list_of_projects_or_from_a_path_in_the_log(tmp_path):
    session = Session()
    session.step(SHELL, {"command": "ls"}, "Output: x")

    def folder():
        path = put(tmp_path / "tmp/hash/chats/session-1.json", session.document())
        return read_whole("gemini_cli", path).of(Command)[0].place.cwd

    assert folder() == ""
    listing = put(tmp_path / "projects.json", {"projects": {"/other": "other", "/my shop": "my-shop"}})
    assert folder() == "/my shop"
    listing.unlink()
    session.step("write_file", {"file_path": "a.py"}, "Successfully created and wrote to new file: /my shop/a.py.")
    assert folder() == "/my shop"


def test_a_document_gives_real_line_numbers_and_survives_half_a_surrogate_pair(tmp_path):
    session = Session()
    for text in ("cut \ud83d", "whole \U0001f600", "typed \\ud83d"):
        session.reply(text=text)
    path = put(tmp_path / "chats/session-1.json", session.document())
    said, lines = read_whole("gemini_cli", path).of(Speech), path.read_text().split("\n")
    assert [speech.text for speech in said] == ["cut ?", "whole \U0001f600", "typed \\ud83d"]
    assert all(speech.place.key in lines[speech.place.line] for speech in said)


def test_a_document_over_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(jsonl, "LINE_LIMIT", 100)
    path = recorded(DOCUMENTS)[0]
    for result in (read_whole("gemini_cli", path), read_copy("gemini_cli", path.read_bytes())):
        assert (result.events, "more than" in result.problem) == ([], True)


def test_a_document_that_is_cut_short_is_named_and_keeps_its_sessions_facts(home):
    repo = restore("gemini-cli-0.30", home)
    arguments = ("--repo", repo, "--base", expected("gemini-cli-0.30")["seed_commit"], "--json")
    before = suspect(*arguments).json
    path = next(home.glob(".gemini/tmp/shop/chats/*.json"))
    path.write_bytes(path.read_bytes()[:900])
    after = suspect(*arguments).json
    assert (after["suspect"], after["proven"]) == (before["suspect"], before["proven"])
    assert f"{path.name} (it is cut short" in after["not_checked"][0]


def test_a_resumed_document_and_a_migrated_folder_count_once(home):
    repo = restore("gemini-cli-0.30", home)
    arguments = ("--repo", repo, "--base", expected("gemini-cli-0.30")["seed_commit"], "--json")
    before = suspect(*arguments).json
    shutil.copytree(home / ".gemini/tmp/shop", home / ".gemini/tmp/0a1b")
    for path in list(home.glob(".gemini/tmp/shop/chats/*.json")):
        session, header = Lines(), json.loads(path.read_bytes())
        session.records = [header, *header.pop("messages")]
        put(path.with_suffix(".jsonl"), session.data())
    after = suspect(*arguments).json
    assert [name.endswith(".jsonl") for name in found("gemini_cli")] == [True] * 7
    assert (after["prompt"], after["not_checked"]) == (before["prompt"], [])


def test_where_the_logs_are(home, monkeypatch):
    names = [".cache/.gemini/tmp/p/chats/session-1.jsonl", ".gemini/tmp/p/chats/session-2.json"]
    usual, moved = ([str(put(folder / name, b"")) for name in names] for folder in (home, home / "moved"))
    put(home / ".gemini/tmp/p/logs.json", b"")
    assert found("gemini_cli") == usual
    monkeypatch.setenv("GEMINI_CLI_HOME", str(home / "moved"))
    assert found("gemini_cli") == moved


def random_session(rng):
    def call(status):
        pid = rng.randrange(30)
        name, text = rng.choice(
            [
                *[(SHELL, LAUNCH.format(pid))] * 2,
                (SHELL, f"Output: {SECRET}"),
                ("write_file", ""),
                ("read_background_output", SECRET),
                ("list_background_processes", f"- [PID {pid}] EXITED: `a` (Exit Code: 1)"),
            ]
        )
        return session.call(name, {"command": SECRET, "pid": pid, "file_path": "a.py"}, text, status)

    session = Session()
    for _ in range(50):
        session.reply(text=SECRET)
        calls = []
        for _ in range(rng.randint(0, 3)):
            session.again(*calls, call("scheduled"))
            if rng.random() < 0.9:
                calls.append(call("success"))
                session.again(*calls)
    return session.data()


def test_reading_in_pieces_equals_reading_whole(tmp_path):
    rng = random.Random(1)
    for data in [*(path.read_bytes() for path in recorded(RECORDED)), *(random_session(rng) for _ in range(15))]:
        log_reading.assert_pieces_equal_whole("gemini_cli", tmp_path / "chats/session-1.jsonl", data, rng)


@pytest.mark.parametrize(("pattern", "name"), [(RECORDED, "session-1.jsonl"), (DOCUMENTS, "session-1.json")])
def test_damaged_bytes_never_stop_the_reader(pattern, name, tmp_path):
    logs = [path.read_bytes() for path in recorded(pattern)]
    log_reading.assert_damage_is_survived("gemini_cli", tmp_path / "chats" / name, logs)


@pytest.mark.parametrize("pattern", [RECORDED, DOCUMENTS])
def test_a_copy_in_a_repository_reads_like_the_log_without_the_files_beside_it(pattern):
    path = recorded(pattern)[-1]
    copy = read_copy("gemini_cli", path.read_bytes())
    assert copy.of(Command)[0].place.cwd == "/home/dev/shop"
    assert copy == read_whole("gemini_cli", path)
