import random

import pytest

from support import log_reading
from support.log_reading import SECRET, Lines, found, put, read_copy, read_whole, recorded
from suspect_commits.logs import jsonl
from suspect_commits.logs.events import Command, FileEdit, Kin, UserMessage

RECORDED = "copilot/home/.copilot/session-state/*/events.jsonl"
PATCH = "*** Begin Patch\n*** Update File: /shop/a.py\n@@\n-a = 1\n+a = 2\n*** End Patch"


class Session(Lines):
    def __init__(self, name="s1"):
        super().__init__()
        self.event("session.start", sessionId=name, selectedModel="m", context={"cwd": "/shop"})

    def event(self, name, agent=None, **data):
        self.records.append(
            {"type": name, "data": data, "id": f"e{self.now}", "timestamp": self.tick(), "agentId": agent}
        )

    def start(self, tool, arguments, call="call_0", agent=None):
        self.event("tool.execution_start", agent, toolCallId=call, toolName=tool, arguments=arguments)

    def complete(self, text="", success=True, call="call_0", **data):
        outcome = {"result": {"content": text}} if success else {"error": {"message": text}}
        self.event("tool.execution_complete", toolCallId=call, success=success, **outcome, **data)

    def call(self, tool, arguments, text="", **outcome):
        self.start(tool, arguments)
        self.complete(text, **outcome)

    def read(self, folder):
        return read_whole("copilot", put(folder / "events.jsonl", self.data()))


def legacy_session():
    def call(name, arguments, outcome, log):
        entry = {"type": "tool_call_completed", "callId": "call_0", "name": name, "arguments": arguments}
        return entry | {"result": {"type": outcome, "log": log}}

    clock = Lines()
    timeline = [
        {"type": "user", "text": "Add a file"},
        call("str_replace_editor", {"command": "view", "path": "/shop/a.py"}, "success", "@@ -1 +1 @@"),
        call("str_replace_editor", {"command": "create", "path": "/shop/a.py", "file_text": "a = 1"}, "success", ""),
        call("bash", {"command": "rm a.py", "sessionId": "main"}, "rejected", ""),
        call("bash", {"command": "pytest", "sessionId": "main"}, "success", "1 failed\n<exited with exit code 1>"),
        {"type": "copilot", "text": "Done"},
    ]
    timeline = [{"id": str(index), "timestamp": clock.tick(), **entry} for index, entry in enumerate(timeline)]
    return {"sessionId": "s1", "chatMessages": [], "timeline": timeline}


@pytest.mark.parametrize(
    ("text", "outcome", "expected"),
    [
        ("1 failed", {"shellExecution": {"exitCode": 1}}, [(1, "ended")]),
        ("1 failed\n<shellId: 0 completed with exit code 1>", {}, [(1, "ended")]),
        ("1 passed\n<exited with exit code 0>\n", {}, [(0, "ended")]),
        ("1 failed\n<exited with exit code 2>", {"success": False}, [(2, "ended")]),
        ("<exited with exit code 0>\nwas only printed", {}, [(None, "ended")]),
        ("...\n<exited with error: killed>", {"success": False}, [(None, "interrupted")]),
        ("The user rejected this tool call.", {"success": False}, []),
        ("<command with shellId: 0 is already running, wait for output>", {"success": False}, []),
    ],
)
def test_how_a_command_ended(text, outcome, expected, tmp_path):
    session = Session()
    session.call("bash", {"command": "pytest"}, text, **outcome)
    assert session.read(tmp_path).commands == [("pytest", *outcome) for outcome in expected]


@pytest.mark.parametrize(
    ("launch", "name"),
    [
        ("<command started in background with shellId: 7>", "shellId"),
        ("..\n<command with shellId: 7 is still running after 30 seconds. Use read_bash.>\n", "shellId"),
        ("<command started in background with ID: 7>", "sessionId"),
        ("<command with sessionId: 7 is still running after 30 seconds.>", "sessionId"),
    ],
)
def test_a_background_run_is_unfinished_until_a_poll_shows_its_end(launch, name, tmp_path):
    session = Session()
    session.call("bash", {"command": "pytest"}, launch)
    session.call("read_bash", {name: "8"}, "<command with id: 8 exited with exit code 0>")
    assert [command.state for command in session.read(tmp_path).unfinished] == ["running"]
    session.call("read_bash", {name: "7"}, "1 failed\n<command with id: 7 exited with exit code 1>")
    [command] = session.read(tmp_path).events
    assert (command.exit_code, command.output.split()[-2:], command.ended) == (1, ["1", "failed"], session.now)


def test_a_background_run_ends_by_notification_or_is_stopped(tmp_path):
    session = Session()
    for shell in "12":
        session.call("bash", {"command": f"make {shell}"}, f"<command started in background with shellId: {shell}>")
    session.event("system.notification", content="", kind={"type": "shell_completed", "shellId": "1", "exitCode": 2})
    session.call("stop_bash", {"shellId": "2"}, "<command with id: 2 stopped>")
    assert sorted(session.read(tmp_path).commands) == [("make 1", 2, "ended"), ("make 2", None, "interrupted")]


@pytest.mark.parametrize("kind", ["abort", "session.resume"])
def test_a_call_that_never_got_its_result_was_interrupted(kind, tmp_path):
    session = Session()
    session.start("bash", {"command": "pytest"})
    assert [command.state for command in session.read(tmp_path).unfinished] == ["running"]
    session.event(kind)
    assert session.read(tmp_path).commands == [("pytest", None, "interrupted")]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("apply_patch", PATCH),
        ("apply_patch", {"input": PATCH}),
        ("edit", {"path": "/shop/a.py", "old_str": "a = 1", "new_str": "a = 2"}),
        (
            "str_replace_editor",
            {"command": "str_replace", "path": "/shop/a.py", "old_str": "a = 1", "new_str": "a = 2"},
        ),
    ],
)
def test_an_edit_counts_only_when_it_worked(tool, arguments, tmp_path):
    session = Session()
    session.call(tool, arguments, "No match found", success=False)
    session.call(tool, arguments)
    assert session.read(tmp_path).edits == [("/shop/a.py", ["a = 2"], ["a = 1"])]


def test_a_subagents_edit_belongs_to_the_session_and_its_prompt_is_not_the_users():
    results = [read_whole("copilot", path) for path in recorded(RECORDED)]
    [(result, edit)] = [(result, edit) for result in results for edit in result.of(FileEdit) if edit.place.agent]
    [prompt] = result.of(UserMessage)
    assert edit.place.session == prompt.place.session != edit.place.agent


def test_the_folder_and_the_model_follow_the_session_but_not_its_subagents(tmp_path):
    session = Session()
    session.event("session.context_changed", cwd="/other")
    session.event("session.model_change", newModel="new")
    session.event("session.model_change", "helper", newModel="small")
    session.call("bash", {"command": "ls"})
    assert session.read(tmp_path).events[0].place[-2:] == ("new", "/other")


def test_a_fork_shares_a_mark_and_keys_while_a_reused_call_id_does_not(tmp_path):
    original, fork = Session("s1"), Session("s2")
    for session in (original, fork):
        session.event("user.message", content="Go")
        session.call("bash", {"command": "ls"})
        session.call("bash", {"command": "ls"})
    first, second = original.read(tmp_path), fork.read(tmp_path)
    assert second.of(Kin) == [Kin("s2", first.of(Kin)[0].mark)]
    assert len({command.place.key for command in first.of(Command) + second.of(Command)}) == 2


def test_new_bookkeeping_is_passed_over_but_new_tools_and_tool_events_show(tmp_path):
    session = Session()
    session.event("session.novelty", content=[])
    session.event("tool.began")
    session.call("view", {})
    session.call("terminal", {})
    assert session.read(tmp_path)[2:4] == (1, 1)


def test_the_first_format_reads_the_same_as_a_document_and_as_an_import(tmp_path):
    document = read_whole("copilot", put(tmp_path / "session_s1_1.json", legacy_session()))
    session = Session()
    session.event("session.import_legacy", legacySession=legacy_session())
    for result in (document, session.read(tmp_path)):
        assert (result.edits, result.commands) == ([("/shop/a.py", ["a = 1"], [])], [("pytest", 1, "ended")])
        assert (result.calls, result.skipped) == (3, 0)


def test_a_document_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(jsonl, "LINE_LIMIT", 100)
    result = read_whole("copilot", put(tmp_path / "session_s1_1.json", legacy_session()))
    assert (result.events, "more than" in result.problem) == ([], True)


def test_where_the_logs_are_and_that_a_migrated_session_is_found_once(home, monkeypatch):
    names = ["history-session-state/session_a_1.json", "session-state/b.jsonl", "session-state/c/events.jsonl"]
    logs = [str(put(home / ".copilot" / name, b"")) for name in names]
    for other in ("history-session-state/session_b_1.json", "session-state/c/files/x.jsonl", "config.json"):
        put(home / ".copilot" / other, b"")
    assert found("copilot") == logs
    moved = [
        str(put(home / folder / "session-state" / f"{folder[0]}.jsonl", b"")) for folder in ("new", "xdg/.copilot")
    ]
    monkeypatch.setenv("COPILOT_HOME", str(home / "new"))
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "xdg"))
    assert found("copilot") == moved


def random_session(rng):
    session = Session()
    for _ in range(300):
        call, shell, agent = f"call_{rng.randrange(4)}", str(rng.randrange(25)), rng.choice([None, None, "helper"])
        tool = rng.choice(["bash", "bash", "bash", "read_bash", "stop_bash", "create"])
        text = rng.choice(
            [f"<command started in background with shellId: {shell}>", "<exited with exit code 1>", SECRET]
        )
        action = rng.random()
        if action < 0.45:
            session.start(tool, {"command": SECRET, "shellId": shell, "path": "a.py"}, call, agent)
        elif action < 0.9:
            session.complete(text, rng.random() < 0.9, call)
        else:
            kind = rng.choice(["abort", "session.resume", "session.model_change", "system.notification"])
            session.event(kind, agent, cwd=f"/{shell}", newModel=call, kind={"shellId": shell, "exitCode": 0})
    return session.data()


def test_reading_in_pieces_equals_reading_whole(tmp_path):
    rng = random.Random(1)
    for data in [*(path.read_bytes() for path in recorded(RECORDED)), *(random_session(rng) for _ in range(15))]:
        log_reading.assert_pieces_equal_whole("copilot", tmp_path / "events.jsonl", data, rng)


def test_damaged_bytes_never_stop_the_reader(tmp_path):
    logs = [path.read_bytes() for path in recorded(RECORDED)]
    log_reading.assert_damage_is_survived("copilot", tmp_path / "events.jsonl", logs)
    document = put(tmp_path / "session_s1_1.json", legacy_session())
    log_reading.assert_damage_is_survived("copilot", document, [document.read_bytes()])


def test_a_copy_in_a_repository_reads_like_the_log():
    path = recorded(RECORDED)[0]
    copy = read_copy("copilot", path.read_bytes())
    assert copy.of(Command)
    assert copy == read_whole("copilot", path)
