"""The rows of "Bad input" in docs/limits.md that are about logs."""

import json
import os
import tracemalloc

import pytest

from support.claude_session import code
from support.world import suspect
from suspect_commits.logs import claude_code, jsonl


@pytest.fixture
def proven(world):
    """A session and its proven commit."""
    session = world.claude()
    session.write("cart.py", code("cart"))
    session.tests_pass()
    return session, session.commit()


def insert(log, line, position=1):
    lines = log.read_bytes().splitlines(keepends=True)
    log.write_bytes(b"".join([*lines[:position], line + b"\n", *lines[position:]]))


def user_record(content):
    return b'{"type":"user","sessionId":"s","timestamp":"2026-09-01T14:00:00Z","message":{"content":%s}}' % content


def test_a_half_written_last_line_is_left_for_the_next_run(world):
    session = world.claude()
    session.write("cart.py", code("cart"))
    sha = world.commit("Add the cart")
    whole = session.log.read_bytes()
    session.log.write_bytes(whole[:-40])
    assert (world.verdict(sha).list, world.report()["not_checked"]) == ("unknown", [])
    with session.log.open("ab") as log:
        log.write(whole[-40:])
    assert world.verdict(sha).list == "suspect"


@pytest.mark.parametrize(
    "line",
    [
        b'{"type":"user","message":{"con',
        b"\0\0\0\0",
        b"[1, 2]",
        user_record(b'"\xff\xfe"'),
        user_record(b'"half an emoji \\ud83d"'),
        user_record(b"7"),
        b'{"type":"from-the-future"}',
        b'{"type":"system","deep":' + b"[" * 501 + b"]" * 501 + b"}",
        b'{"type":"system","deep":' + b'{"a":' * 100_000 + b"1" + b"}" * 100_001,
    ],
    ids=["cut", "zeros", "no object", "not UTF-8", "surrogate", "wrong type", "unknown", "501 deep", "very deep"],
)
def test_a_bad_line_is_skipped_and_counted(world, proven, line):
    session, sha = proven
    insert(session.log, line)
    assert world.verdict(sha).list == "proven"
    assert world.report()["not_checked"] == ["1 corrupt or unknown line skipped in 1 log"]


def test_brackets_inside_text_are_not_nesting(world, proven):
    insert(proven[0].log, user_record(json.dumps("[" * 900 + '"' + "]" * 900).encode()))
    assert world.report()["not_checked"] == []


def test_a_line_over_64_mb_is_skipped_in_bounded_memory(proven):
    session, _ = proven
    with session.log.open("ab") as log:
        log.truncate(session.log.stat().st_size + 3 * jsonl.LINE_LIMIT)
        log.write(b"\n")
    session.say("Still here.")
    events = []
    tracemalloc.start()
    first = claude_code.read(str(session.log), None, events.append)
    claude_code.read(str(session.log), first.cursor, events.append)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (first.skipped, events[-1].text) == (1, "Still here.")
    assert peak < 1.3 * jsonl.LINE_LIMIT


@pytest.mark.parametrize(
    "resave",
    [lambda data: b"\xef\xbb\xbf" + data, lambda data: data.replace(b"\n", b"\r\n\r\n"), bytes.rstrip],
    ids=["byte-order mark", "CRLF and empty lines", "no last newline"],
)
def test_a_log_that_an_editor_saved(world, resave):
    session = world.claude()
    session.write("cart.py", code("cart"))
    session.tests_pass()
    session.log.write_bytes(resave(session.log.read_bytes()))
    assert world.verdict(world.commit("Add the cart")).list == "proven"
    assert world.report()["not_checked"] == []


def test_logs_that_cannot_be_read_are_named_and_the_others_count(world, proven, home):
    session, sha = proven
    (session.log.parent / "dangling.jsonl").symlink_to(home / "nowhere")
    os.mkfifo(session.log.parent / "pipe.jsonl")
    codex = home / ".codex/sessions"
    codex.mkdir(parents=True)
    (codex / "rollout-broken.jsonl.zst").write_bytes(b"not compressed at all")
    (codex / "rollout-ancient.jsonl").write_text('{"id":"a","timestamp":"2025-08-01T00:00:00Z"}\n{"type":"message"}\n')
    [note] = world.report()["not_checked"]
    assert note.startswith("4 logs could not be read")
    assert all(word in note for word in ("dangling.jsonl", "pipe.jsonl", "broken", "before September 2025"))
    assert world.verdict(sha).list == "proven"


def test_a_log_that_shrank_is_read_again(world, proven):
    session, sha = proven
    assert world.verdict(sha).list == "proven"
    session.log.write_bytes(b"".join(session.log.read_bytes().splitlines(keepends=True)[:3]))
    assert world.verdict(sha).reasons == {"no_test_run"}


def test_a_log_that_was_replaced_by_one_of_the_same_size_is_read_again(world, proven):
    session, sha = proven
    for _ in range(20):
        session.say("More words, so that the change lies far from both ends.")
    assert world.verdict(sha).list == "proven"
    replacement = session.log.with_suffix(".new")
    replacement.write_bytes(session.log.read_bytes().replace(b"12 passed", b"12 failed"))
    replacement.replace(session.log)
    assert world.verdict(sha).reasons == {"tests_failing"}


def test_only_what_was_appended_is_read(proven):
    session, _ = proven
    assert suspect("scan", "--json").json["bytes_read"] == (size := session.log.stat().st_size)
    assert suspect("scan", "--json").json["logs_read"] == 0
    session.tests_pass()
    assert suspect("scan", "--json").json["bytes_read"] == session.log.stat().st_size - size


def test_a_better_reader_reads_the_surviving_logs_again(proven, monkeypatch):
    suspect("scan")
    for module in ("saving", "refresh"):
        monkeypatch.setattr(f"suspect_commits.index.{module}.reader_fingerprint", lambda: 1)
    assert suspect("scan", "--json").json["bytes_read"] == proven[0].log.stat().st_size


def test_a_changed_format_is_said(world):
    session = world.claude()
    for _ in range(3):
        session.result(session.call("RunInShell", line="pytest"), "1 passed in 1s")
    world.commit("Add the cart", {"cart.py": code("cart")})
    assert "format may have changed" in world.report()["not_checked"][0]
