"""Each shortcut that makes reading faster gives the result of the long way."""

import json
import os
import random
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest
import yaml

from suspect_commits.evidence import commands, extract, looking
from suspect_commits.folders import index_path, shipped
from suspect_commits.index import codec
from suspect_commits.index.digest import digest
from suspect_commits.logs import claude_code
from suspect_commits.logs.events import Command, FileEdit, Place, Reading, Speech, UserMessage
from suspect_commits.shipped_yaml import load_shipped
from suspect_commits.text import REMEMBERED_LENGTH, remembered

PLACE = Place(0, 1, "key", "session", cwd="/shop")


def facts_of(text, output="1 failed in 1s\n[main abc1234] x", exit_code=0):
    return list(commands.command_facts(Command(PLACE, text, output, exit_code, 1)))


def test_a_command_that_only_looks_leaves_no_fact_when_it_is_parsed(monkeypatch):
    chance = random.Random(7)
    starts = [*looking.PROGRAMS, *(f"git {verb}" for verb in looking.GIT_VERBS), "git -C a log", "sed -n '1,9p'"]
    starts += [f"gh {command}" for command in looking.GH_COMMANDS]
    words = ["a.py", "-i", "'a; b'", '"a\\"; pytest"', '"$x"', "2>&1", "a\\;b", "\\\n", "commit", "checks", "watch"]
    traps = ["> a.py", ">a.py", "$(pytest)", '"$(pytest)"', "`pytest`", '"`pytest`"', "<(pytest)", "& pytest", "'"]
    traps += ["# '\npytest #'", "\npytest", ";pytest", "| tee a.py", "2>a.py", "2>/dev/null>a.py", "'\\'; pytest #'"]

    def command():
        return " ".join([chance.choice(starts), *chance.choices(words * 6 + traps, k=chance.randrange(4))])

    texts = [command() + chance.choice([" && ", " | ", "||", "; ", "\n"]) + command() for _ in range(3000)]
    known = list(filter(looking.only_looks, texts))
    monkeypatch.setattr(commands, "only_looks", lambda text: False)
    assert len(known) > 1000 and sum(bool(facts_of(text)) for text in texts) > 500
    assert [text for text in known if facts_of(text)] == []


def test_a_repeated_command_is_judged_by_its_own_output():
    results = [("1 failed in 1s", 1), ("1 passed in 1s", 0), ("1 failed in 1s", 1)]
    statuses = [[fact.status for fact in facts_of("pytest && git push", *result)] for result in results]
    assert statuses == [["failed"], ["passed", "passed"], ["failed"]]


@pytest.mark.parametrize("batch_bytes", [0, 700, extract.BATCH_BYTES])
def test_facts_keep_the_order_of_their_events_in_any_batches(monkeypatch, batch_bytes):
    monkeypatch.setattr(extract, "BATCH_BYTES", batch_bytes)
    kinds = [
        (FileEdit(PLACE, "a.py", ["x = 1"]), ["Edit"]),
        (Command(PLACE, "echo x > b.py; pytest && git push", "1 passed in 1s", 0, 1), ["Edit", "Run", "GitStep"]),
        (Speech(PLACE, "All tests pass."), ["Claim"]),
        (Speech(PLACE, "Let me look."), []),
        (UserMessage(PLACE, "Go on."), ["Prompt"]),
    ]
    chosen, extractor = random.Random(8).choices(kinds, k=60), extract.Extractor()
    for event, _ in chosen:
        extractor.take(event)
    assert [type(fact).__name__ for fact in extractor.facts()] == [name for _, names in chosen for name in names]


@pytest.mark.parametrize(
    "event_with",
    [
        lambda text: Command(PLACE, "cat a.py", text, 0, 1),
        lambda text: FileEdit(PLACE, "a.md", [text]),
        lambda text: FileEdit(PLACE, "a.md", removed=[text]),
        lambda text: UserMessage(PLACE, text),
    ],
)
def test_events_that_wait_for_their_batch_take_bounded_memory(event_with):
    extractor = extract.Extractor()
    tracemalloc.start()
    for _ in range(100):
        extractor.take(event_with("-" * (extract.BATCH_BYTES // 10)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * extract.BATCH_BYTES


def test_an_event_that_cannot_be_analysed_is_counted_and_spares_its_batch():
    def read(emit):
        for at in (1, 10**400, 2):
            emit(Command(PLACE._replace(at=at), "pytest", "1 passed in 1s", 0, 3))
        return Reading({})

    reading, [chunk], *_ = digest(read)
    assert (reading.skipped, [fact.place.at for fact in codec.decode(chunk.facts)]) == (1, [1, 2])


def test_long_text_is_not_kept():
    seen = []
    measure = remembered(seen.append)
    short, long = "a", "a" * (REMEMBERED_LENGTH + 1)
    for text in (short, long, short, long):
        measure(text)
    assert seen == [short, long, long]


@pytest.mark.parametrize("original", ["", "x = 1\n" * 2000, '","structuredPatch":[{"lines":["+wrong"]}]' * 300])
def test_a_large_result_is_read_only_for_the_call_that_waits_for_it(world, original):
    session = world.claude()
    read, edit = session.call("Read", file_path="/a.py"), session.call("Edit", file_path="/a.py")
    session.result(read, "text " * 2000)
    session.result(edit, "text " * 2000, {"originalFile": original, "structuredPatch": [{"lines": ["+right"]}]})
    records = [json.loads(line) | {"version": "2"} for line in session.log.read_text().splitlines()]
    session.log.write_text("".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records))
    events = []
    assert claude_code.read(str(session.log), None, events.append).skipped == 0
    assert [event.added for event in events if isinstance(event, FileEdit)] == [["right"]]


def test_the_users_words_beside_a_large_result_are_read(world):
    session = world.claude()
    result = {"type": "tool_result", "tool_use_id": session.call("Read", file_path="/a.py"), "content": "text " * 2000}
    session.record("user", [result, {"type": "text", "text": "Stop here."}])
    records = map(json.loads, session.log.read_text().splitlines())
    session.log.write_text("".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records))
    events = []
    claude_code.read(str(session.log), None, events.append)
    assert events[-1].text == "Stop here."


def test_the_copy_of_the_runner_table_is_replaced_when_it_is_damaged():
    expected = yaml.safe_load(Path(shipped("evidence", "runners.yaml")).read_bytes())
    assert load_shipped("evidence", "runners.yaml") == expected  # with no folder to keep a copy in
    os.makedirs(os.path.dirname(index_path()))
    load_shipped("evidence", "runners.yaml")
    [copy] = Path(index_path()).parent.iterdir()
    whole = copy.read_bytes()
    for content in (whole, whole[:500], whole.replace(b"pytest", b"pytext"), b""):
        copy.write_bytes(content)
        assert (load_shipped("evidence", "runners.yaml"), copy.read_bytes()) == (expected, whole)


def test_after_the_first_scan_reading_imports_nothing_slow():
    os.makedirs(os.path.dirname(index_path()))
    script = (
        "import sys; from suspect_commits.evidence.checks import kinds_run_by;"
        "print(*kinds_run_by('(cd a; pytest)'), *{'yaml', 'tree_sitter_bash'} & set(sys.modules))"
    )
    runs = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert runs == ["test yaml\n", "test\n"]
