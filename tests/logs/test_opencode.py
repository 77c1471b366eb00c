import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing

import pytest

from support.log_reading import SECRET, START, found, mutated, put, read_copy, read_whole, recorded
from support.recordings import expected, restore
from support.world import suspect
from suspect_commits.index.digest import digest
from suspect_commits.logs import jsonl, opencode
from suspect_commits.logs.agents import AGENTS
from suspect_commits.logs.events import Command, FileEdit, Kin, Speech, UserMessage

FOLDER = ".local/share/opencode"
[RECORDED] = recorded(f"opencode/home/{FOLDER}/opencode.db")


class Database:
    """The recording's database, held open as by a running opencode."""

    def __init__(self, path):
        self.path, self.now = path, (START + 10**8) * 1000
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")

    def insert(self, table, **row):
        self.now += 1000
        row = {"id": f"{table}_{self.now}", "time_created": self.now, "time_updated": self.now} | row
        self.db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()])
        return row["id"]

    def session(self, parent=None):
        return self.insert("session", parent_id=parent, directory="/shop", project_id="", slug="", title="", version="")

    def part(self, session, part, role="assistant", **fields):
        data = json.dumps({"role": role, "time": {"created": self.now}, **fields})
        message = self.insert("message", session_id=session, data=data)
        return self.insert("part", message_id=message, session_id=session, data=json.dumps(part))

    def call(self, session, tool, arguments, status="completed", **state):
        state = {"status": status, "input": arguments, "time": {"start": self.now}, **state}
        return self.part(session, {"type": "tool", "tool": tool, "callID": "call_0", "state": state})

    def finish(self, part):
        self.now += 1000
        data = "json_set(data, '$.state.status', 'completed', '$.state.metadata.exit', 0)"
        self.db.execute(f"UPDATE part SET time_updated = ?, data = {data} WHERE id = ?", (self.now, part))

    def read(self):
        return read_whole("opencode", self.path)

    def export(self, session):
        """In the form of `opencode export`, whose objects are those of the JSON stores too."""

        def rows(table, column, value):
            query = f"SELECT id, data FROM {table} WHERE {column} = ? ORDER BY id"
            return [{"id": name, **json.loads(data)} for name, data in self.db.execute(query, (value,))]

        query = "SELECT id, parent_id, directory FROM session WHERE id = ?"
        info = dict(zip(("id", "parentID", "directory"), self.db.execute(query, (session,)).fetchone(), strict=True))
        messages = rows("message", "session_id", session)
        return {"info": info, "messages": [{"info": m, "parts": rows("part", "message_id", m["id"])} for m in messages]}

    def exports(self):
        return [self.export(session) for (session,) in self.db.execute("SELECT id FROM session").fetchall()]


@pytest.fixture
def repo(home):
    return restore("opencode", home)


@pytest.fixture
def full(home, repo):
    database = Database(home / FOLDER / "opencode.db")
    with closing(database.db):
        yield database


@pytest.fixture
def empty(home):
    database = Database(put(home / FOLDER / "opencode.db", RECORDED.read_bytes()))
    with closing(database.db):
        database.db.executescript("DELETE FROM part; DELETE FROM message; DELETE FROM session")
        yield database


def report(repo):
    return suspect("--repo", repo, "--base", expected("opencode")["seed_commit"], "--json").json


def verdicts(repo):
    result = report(repo)
    listed = [commit for name in ("suspect", "proven") for commit in result[name]]
    assert len(listed) == len(expected("opencode")["commits"])
    return [(c["sha"], s["session_id"], s["reasons"]) for c in listed for s in c["sessions"]], result["not_checked"]


def write_store(folder, exports, older):
    for export in exports:
        session = export["info"]["id"]
        store = folder / "project/shop/storage/session" if older else folder / "storage"
        put(store / ("info" if older else "session/abc") / f"{session}.json", export["info"])
        for message in export["messages"]:
            name = message["info"]["id"]
            put(store / "message" / session / f"{name}.json", message["info"])
            for part in message["parts"]:
                put(store / "part" / (session if older else "") / name / f"{part['id']}.json", part)


TIMED_OUT = "..\n<shell_metadata>\nshell tool terminated command after exceeding timeout 9 ms.\n</shell_metadata>"


@pytest.mark.parametrize(
    ("status", "state", "outcomes"),
    [
        ("completed", {"output": "1 failed", "metadata": {"exit": 1}}, [(1, "ended")]),
        ("completed", {"output": "typed by the user", "metadata": {}}, [(None, "ended")]),
        ("completed", {"output": TIMED_OUT, "metadata": {"exit": None}}, [(None, "interrupted")]),
        ("error", {"error": "Tool execution aborted", "metadata": {"interrupted": True}}, [(None, "interrupted")]),
        ("error", {"error": "The user rejected permission to use this specific tool call."}, []),
        ("running", {}, [(None, "running")]),
        ("pending", {}, []),
    ],
)
def test_how_a_command_ended(status, state, outcomes, empty):
    empty.call(empty.session(), "bash", {"command": "pytest", "workdir": "api"}, status, **state)
    result = empty.read()
    assert result.commands == [("pytest", *outcome) for outcome in outcomes]
    assert all(command.place.cwd == "/shop/api" for command in result.of(Command))


def test_only_edits_that_worked_count_each_under_its_own_key(empty):
    session, changes = empty.session(), [{"oldString": name, "newString": name.upper()} for name in "ab"]
    empty.call(session, "edit", {"filePath": "a.py", **changes[0]}, "error")
    empty.call(session, "multiedit", {"filePath": "a.py", "edits": changes})
    empty.call(
        session, "edit", {"filePath": "a.py", **changes[0]}, metadata={"diff": "Index:\n@@ -1 +1 @@\n-a=1\n+A=1"}
    )
    result = empty.read()
    assert result.edits == [("a.py", ["A"], ["a"]), ("a.py", ["B"], ["b"]), ("a.py", ["A=1"], ["a=1"])]
    assert len({edit.place.key for edit in result.of(FileEdit)}) == 3


def test_a_nested_subagent_belongs_to_the_root_and_sessions_with_one_call_id_are_no_kin(empty):
    root, other = empty.session(), empty.session()
    nested = empty.session(empty.session(root))
    for session in (root, nested, other):
        empty.call(session, "bash", {"command": "ls"})
    result = empty.read()
    assert {command.place[3:5] for command in result.of(Command)} == {(root, ""), (root, nested), (other, "")}
    assert len({kin.mark for kin in result.of(Kin)}) == 2


def test_a_summary_is_no_claim_and_an_added_prompt_is_not_the_users(empty):
    session = empty.session()
    empty.part(session, {"type": "text", "text": "All tests pass"}, summary=True)
    empty.part(session, {"type": "text", "text": "Continue", "synthetic": True}, "user")
    empty.part(session, {"type": "text", "text": "Go"}, "user", summary={"diffs": []})
    empty.part(session, {"type": "text", "text": "Done"})
    assert [(type(event), event.text) for event in empty.read().events] == [(UserMessage, "Go"), (Speech, "Done")]


def test_corrupt_unknown_and_oversized_parts_are_counted_and_the_rest_is_read(empty, monkeypatch):
    monkeypatch.setattr(jsonl, "LINE_LIMIT", 500)
    session = empty.session()
    for part in ("text", {"type": "novelty"}, {"type": "text", "text": "x" * 500}, {"type": "text", "text": "Done"}):
        empty.part(session, part)
    result = empty.read()
    assert (result.skipped, [event.text for event in result.events]) == (3, ["Done"])


def test_only_changed_sessions_are_read_again(full):
    session = full.session()
    part = full.call(session, "bash", {"command": "pytest"}, "running")
    events = []
    cursor = opencode.read(str(full.path), None, lambda event: None).cursor
    assert opencode.read(str(full.path), cursor, events.append).replaced_sessions == events == []
    full.finish(part)
    assert opencode.read(str(full.path), cursor, events.append).replaced_sessions == [session]
    assert events[-1].exit_code == 0


def test_reading_in_passes_while_it_grows_equals_reading_whole(empty, monkeypatch):
    rng, sessions, running = random.Random(1), [empty.session()], []
    cursor, kept, counts, early_stops = None, {}, Counter(), 0
    monkeypatch.setattr(jsonl, "PASS_BYTES", 300)
    for _ in range(40):
        for _ in range(rng.randint(1, 5)):
            if rng.random() < 0.15:
                sessions.append(empty.session(rng.choice([None, *sessions[:2]])))
            elif running and rng.random() < 0.4:
                empty.finish(running.pop())
            else:
                running.append(empty.call(rng.choice(sessions), "bash", {"command": SECRET}, "running"))
                empty.part(rng.choice(sessions), {"type": rng.choice(["novelty", "text"]), "text": SECRET})
        has_more = True
        while has_more:
            events = []
            reading = opencode.read(str(empty.path), cursor, events.append)
            cursor, has_more = json.loads(json.dumps(reading.cursor)), reading.has_more
            counts.update(skipped=reading.skipped, calls=reading.calls)
            early_stops += has_more
            for session in reading.replaced_sessions:
                kept[session] = [event for event in events if getattr(event, "place", event).session == session]
    monkeypatch.setattr(jsonl, "PASS_BYTES", 1 << 30)
    whole = empty.read()
    assert Counter(event for events in kept.values() for event in events) == Counter(whole.events)
    assert (counts["skipped"], counts["calls"]) == (whole.skipped, whole.calls)
    assert early_stops
    assert SECRET not in str(cursor)


def test_a_write_that_is_only_in_the_wal_is_seen(empty):
    suspect("scan")
    session = empty.session()
    empty.call(session, "write", {"filePath": "a.py", "content": "a = 1"})
    assert "a.py" in suspect("session", session).out


def test_deleted_sessions_stay_in_the_index_even_when_the_reader_changes(full, repo, monkeypatch):
    before = verdicts(repo)
    full.db.executescript("DELETE FROM part; DELETE FROM message; DELETE FROM session")
    assert verdicts(repo) == before
    for module in ("saving", "refresh"):
        monkeypatch.setattr(f"suspect_commits.index.{module}.reader_fingerprint", lambda: 1)
    assert verdicts(repo) == before


def test_a_deleted_subagents_work_stays_while_its_session_goes_on(empty):
    root = empty.session()
    helper = empty.session(root)
    empty.call(helper, "write", {"filePath": "by_helper.py", "content": "a = 1"})
    slow = empty.call(root, "write", {"filePath": "slow.py", "content": "b = 1"}, "running")
    empty.call(root, "write", {"filePath": "quick.py", "content": "c = 1"})
    suspect("scan")
    empty.db.execute("DELETE FROM session WHERE id = ?", (helper,))
    suspect("scan")
    empty.finish(slow)
    timeline = suspect("session", root).out
    assert [timeline.count(name) for name in ("by_helper.py", "slow.py", "quick.py")] == [1, 1, 1]


def test_reading_touches_no_other_table_and_leaves_no_file(repo, home, monkeypatch):
    path, tables, connect = home / FOLDER / "opencode.db", set(), sqlite3.connect
    with closing(connect(path)) as db:
        db.execute("PRAGMA journal_mode = WAL")
    data = path.read_bytes()

    def watch(action, table, *_):
        tables.add(table if action == sqlite3.SQLITE_READ else "session")
        return sqlite3.SQLITE_OK

    def watched(*args, **options):
        db = connect(*args, **options)
        db.set_authorizer(watch)
        return db

    monkeypatch.setattr(sqlite3, "connect", watched)
    assert read_whole("opencode", path).edits
    assert tables == {"sqlite_master", "session", "message", "part", "session_message"}
    assert (os.listdir(path.parent), path.read_bytes()) == (["opencode.db"], data)


def test_a_locked_database_is_named_and_read_once_it_is_free(full, repo):
    full.db.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
    assert "opencode.db (database is locked)" in report(repo)["not_checked"][0]
    full.db.execute("ROLLBACK")
    assert verdicts(repo)[1] == []


def test_a_corrupt_and_a_foreign_database_are_named_and_the_others_are_read(repo, home):
    put(home / FOLDER / "opencode-dev.db", b"not a database" * 100)
    with closing(sqlite3.connect(home / FOLDER / "opencode-local.db")) as db:
        db.execute("CREATE TABLE other (x)")
    [note] = verdicts(repo)[1]
    assert "opencode-dev.db (file is not a database)" in note
    assert "opencode-local.db (it has none of opencode's sessions)" in note


def test_unknown_session_tables_are_named_once_they_have_sessions_of_their_own(empty):
    session = empty.session()
    empty.part(session, {"type": "text", "text": "Done"})
    empty.db.execute("CREATE TABLE session_v2 (id)")
    empty.insert("session_message", session_id=session, type="assistant", seq=1, data="{}")
    empty.insert("session_message", session_id="unprompted", type="model-switched", seq=1, data="{}")
    assert empty.read().problem == ""
    empty.db.execute("INSERT INTO session_v2 VALUES ('new')")
    empty.insert("session_message", session_id="new", type="assistant", seq=1, data="{}")
    assert "session_message, session_v2" in empty.read().problem
    assert empty.read().of(Speech)


def test_renamed_tools_show_although_older_sessions_are_understood(full):
    session = full.session()
    for tool in ("read", "github_search", "terminal"):
        assert full.read().problem == ""
        for _ in range(3):
            full.call(session, tool, {})
    assert "format may have changed" in full.read().problem


@pytest.mark.parametrize("older", [False, True])
def test_a_json_store_gives_the_verdicts_of_the_database(older, full, repo, home, monkeypatch):
    before = verdicts(repo)
    write_store(home / "data/opencode", full.exports(), older)
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.setenv("SUSPECT_DB", str(home / "second.db"))
    assert verdicts(repo) == before


def test_a_session_in_all_three_stores_is_read_once(empty, home):
    empty.call(empty.session(), "bash", {"command": "ls"})
    for older in (True, False):
        write_store(home / FOLDER, empty.exports(), older)
    assert [len(read_whole("opencode", path).commands) for path in found("opencode")] == [1, 0]


def test_a_json_session_is_read_again_when_only_its_last_message_was_rewritten(empty, home, monkeypatch):
    session = empty.session()
    part = empty.call(session, "write", {"filePath": "a.py", "content": "a = 1"}, "running")
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    write_store(home / "data/opencode", empty.exports(), older=False)
    suspect("scan")
    empty.finish(part)
    [message] = empty.export(session)["messages"]
    put(next(home.glob("data/opencode/storage/part/*/*")), message["parts"][0])
    put(next(home.glob("data/opencode/storage/message/*/*")), message["info"] | {"finish": "tool-calls"})
    assert "a.py" in suspect("session", session).out


def test_where_the_logs_are(home, monkeypatch):
    usual = [str(put(home / FOLDER / name, b"")) for name in ("opencode-dev.db", "opencode.db")]
    for other in ("auth.json", "opencode.db-shm", "storage/session_diff/ses_1.json"):
        put(home / FOLDER / other, b"")
    for name in ("opencode.db", ":memory:"):
        monkeypatch.setenv("OPENCODE_DB", name)
        assert found("opencode") == usual
    for path, name in ((home / FOLDER / "work.sqlite", "work.sqlite"), (home / "a ?#.db", home / "a ?#.db")):
        monkeypatch.setenv("OPENCODE_DB", str(name))
        shutil.copyfile(RECORDED, path)
        assert found("opencode") == sorted([*usual, str(path)])
        assert read_whole("opencode", path).edits


def test_damaged_rows_are_counted(full):
    rng = random.Random(7)
    for _ in range(6):
        for table in ("message", "part"):
            for row, data in rng.sample(
                full.db.execute(f"SELECT rowid, CAST(data AS BLOB) FROM {table}").fetchall(), 15
            ):
                full.db.execute(f"UPDATE {table} SET data = ? WHERE rowid = ?", (mutated(data, rng), row))
        result = digest(lambda emit: opencode.read(str(full.path), None, emit))
        assert result.reading.skipped
        assert result.actions


def test_damaged_pages_give_a_reading_or_a_named_problem(tmp_path):
    rng, refused = random.Random(7), 0
    for _ in range(25):
        data = bytearray(RECORDED.read_bytes())
        for page in rng.sample(range(0, len(data), 4096), 6):
            at = page + rng.choice([0, 8, rng.randrange(4000)])
            data[at : at + 8] = rng.randbytes(8)
        try:
            read_whole("opencode", put(tmp_path / "opencode.db", bytes(data)))
        except OSError as error:
            refused += bool(error.strerror)
    assert 0 < refused < 25


def test_an_export_in_a_repository_reads_like_the_database_and_survives_damage(full):
    rng, exports = random.Random(7), [json.dumps(export, indent=2).encode() for export in full.exports()]
    events = [event for data in exports for event in read_copy("opencode", data).events]
    assert sorted(map(repr, events)) == sorted(map(repr, full.read().events))
    damaged = [read_copy("opencode", mutated(rng.choice(exports), rng)) for _ in range(80)]
    assert sum(not result or bool(result.skipped or result.problem) for result in damaged) > 40


def test_each_copy_is_claimed_by_its_own_reader_alone(full):
    copies = {
        "claude-code/home/.claude/projects/*/*.jsonl": "claude_code",
        "codex/home/.codex/**/*.jsonl": "codex",
        "gemini-cli/home/**/*.jsonl": "gemini_cli",
        "gemini-cli-0.30/home/**/session-*.json": "gemini_cli",
        "copilot/home/**/events.jsonl": "copilot",
        "pi-earendil/home/**/*.jsonl": "pi",
    }
    owners = {recorded(pattern)[0].read_bytes(): [adapter] for pattern, adapter in copies.items()}
    owners |= {json.dumps(full.exports()[0]).encode(): ["opencode"], b"": [], b"{}": [], b"[1]": [], b"\xff": []}
    for data, owner in owners.items():
        assert [agent.adapter for agent in AGENTS if read_copy(agent.adapter, data)] == owner


def test_finding_logs_opens_no_log_and_imports_no_reader(full, home):
    write_store(home / FOLDER, full.exports()[:1], older=False)
    script = """if True:
        import sys
        from suspect_commits.logs.agents import AGENTS, find_logs
        opened = []
        sys.addaudithook(lambda event, args: event == "open" and opened.append(args[0]))
        print(sum(len(find_logs(agent, {})) for agent in AGENTS), opened, {"msgspec", "sqlite3"} & set(sys.modules))
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "2 [] set()\n"
