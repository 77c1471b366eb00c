"""Seeded, quick property tests."""

import json
import random

import pytest
import zstandard

from support.claude_session import code
from support.recordings import RECORDINGS
from support.world import verdict_in
from suspect_commits.evidence import shell_syntax
from suspect_commits.evidence.extract import Extractor
from suspect_commits.index import codec
from suspect_commits.logs import claude_code, codex, jsonl
from suspect_commits.logs.events import Command, Place
from suspect_commits.text import one_line

READERS = {
    name: claude_code if "claude" in name else codex
    for name in ("claude-code", "codex", "codex-0.146", "codex-0.116", "codex-0.47")
}
SHELL_PIECES = [
    *"pytest|go test|npm run test|git commit -m|git|stash|checkout|sed -i|s/a/b/|cd|-C|cat|tee|echo|mv|cp|rm".split(
        "|"
    ),
    *"sh -c|env|uv run|timeout|make|gh pr checks|gh pr create|python -|set -e|exit|if|then|fi|for|do|done".split("|"),
    *["&&", "||", "|", ";", "&", "\n", ">", ">>", "2>&1", "<<EOF\n", "\nEOF\n", "(", ")", "{", "}", "$(", "`", "!"],
    *["'", '"', "\\", "$?", "$X", "X=1", "--", "-", "a.py", "''", "~", "\0", "中", "\ud800", "*", "#", "'a b'"],
]


def logs(name):
    return sorted((RECORDINGS / name).rglob("*.jsonl"))


def read_in_passes(reader, path, cursor, events):
    while (reading := reader.read(str(path), cursor, events.append)).has_more:
        cursor = json.loads(json.dumps(reading.cursor))
    return reading


@pytest.mark.parametrize("name", READERS)
def test_reading_a_log_in_any_pieces_equals_reading_it_whole(name, tmp_path):
    chance, reader, growing = random.Random(1), READERS[name], tmp_path / "growing.jsonl"
    for log in logs(name):
        data, whole = log.read_bytes(), []
        unfinished = reader.read(str(log), None, whole.append).unfinished
        line_ends = [position + 1 for position, byte in enumerate(data) if byte == 10]
        for cuts in (line_ends, sorted(chance.sample(range(len(data)), 12))):
            pieces, cursor = [], None
            for cut in sorted({*cuts, len(data)}):
                growing.write_bytes(data[:cut])
                reading = reader.read(str(growing), cursor, pieces.append)
                assert cursor is None or not reading.from_start
                cursor = json.loads(json.dumps(reading.cursor))
            assert (pieces, reading.unfinished) == (whole, unfinished), log.name


def test_a_compressed_log_in_short_passes_equals_the_plain_one(tmp_path, monkeypatch):
    packed = tmp_path / "log.jsonl.zst"
    for log in logs("codex-0.146"):
        whole, pieces = [], []
        codex.read(str(log), None, whole.append)
        packed.write_bytes(zstandard.compress(log.read_bytes()))
        with monkeypatch.context() as patch:
            patch.setattr(jsonl, "PASS_BYTES", 1500)
            read_in_passes(codex, packed, None, pieces)
        assert pieces == whole


def mutated(value, chance):
    if chance.random() < 0.02:
        return chance.choice(
            [None, 7, -1e300, 10**30, True, "", "\0", "9999-99-99", "0001-01-01", [], {}, [[]], [None], "{"]
        )
    if isinstance(value, dict):
        return {key: mutated(item, chance) for key, item in value.items() if chance.random() > 0.01}
    if isinstance(value, str) and chance.random() < 0.05:
        return value[: chance.randrange(len(value) + 1)]
    return [mutated(item, chance) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("name", READERS)
def test_no_bytes_crash_a_reader(name, tmp_path):
    chance, path, facts = random.Random(2), tmp_path / "log.jsonl", 0
    for log in logs(name) * 4:
        lines = [json.dumps(mutated(json.loads(line), chance)).encode() for line in log.read_bytes().splitlines()]
        data = bytearray(b"\n".join([*lines, *chance.sample(lines, 3), chance.randbytes(50)]))
        for position in chance.sample(range(len(data)), 3):
            data[position] = chance.randrange(256)
        path.write_bytes(data)
        final, provisional = Extractor(), Extractor()
        for event in READERS[name].read(str(path), None, final.take).unfinished:
            provisional.take(event)
        facts += len(codec.decode(codec.encode(final.facts() + provisional.facts())))
        assert provisional.unusable == 0  # no report would count these
    assert facts > 50


def test_no_text_crashes_the_shell_parser():
    chance, extractor = random.Random(3), Extractor()
    scripts = [" ".join(chance.choices(SHELL_PIECES, k=chance.randrange(1, 12))) for _ in range(4000)]
    scripts += ["(" * 3000, "$(" * 900 + "pytest" + ")" * 900, "a && " * 3000 + "pytest", "sh -c " * 50 + "pytest"]
    for script in scripts:
        output = chance.choice(["", "1 failed in 1s", "[main abc1234] x", "0\n"])
        extractor.take(
            Command(Place(0, 1, "key", "session", cwd="/shop"), script, output, chance.choice([0, 1, None]), 1)
        )
    assert len(codec.decode(codec.encode(extractor.facts()))) > 500
    assert extractor.unusable == 0


def test_the_shortcut_for_plain_commands_agrees_with_the_grammar():
    chance = random.Random(4)
    words = ["go", "test", "./...", "-k", "'a b'", '"x|y"', "a=b", "7", "*.py", "''"]
    for _ in range(1500):
        commands = [" ".join(["run", *chance.choices(words, k=3), *chance.choices(["", "2>&1"])]) for _ in range(3)]
        text = "".join(command + chance.choice([" && ", " | ", " || "]) for command in commands) + "end"
        assert shell_syntax.parse(text) == shell_syntax.parse_with_grammar(text), text


def test_any_text_becomes_one_short_printable_line():
    chance = random.Random(6)
    pieces = [
        "\n",
        "\r",
        "\x1b[31m",
        "\x1b]0;title\x07",
        "\x9b",
        "\u202e",
        "\u2028",
        "\ud800",
        "\0",
        "word ",
        "中",
        "\x1b",
    ]
    for _ in range(500):
        line = one_line("".join(chance.choices(pieces, k=60)), 40)
        assert line.isprintable() and len(line) <= 40


def random_history(world, chance):
    sessions = [world.claude(), world.claude()]
    for step in range(40):
        session, name = (
            chance.choice(sessions),
            f"{chance.choice(['cart', 'stock', 'tax'])}.{chance.choice(['py', 'py', 'md'])}",
        )
        text = (path.read_text() if (path := world.repo / name).exists() else "") + code(f"step{step}") + "}\n"
        action = chance.choices(
            ["edit", "person", "pass", "fail", "claim", "commit", "person commits"], [6, 1, 2, 2, 1, 3, 1]
        )
        match action[0]:
            case "edit":
                session.write(name, text)
            case "person":
                world.write({name: text})
            case "pass":
                session.tests_pass()
            case "fail":
                session.tests_fail()
            case "claim":
                session.say("All tests pass.")
            case "commit" if world.git("status", "--porcelain"):
                session.commit(f"Step {step}")
            case "person commits" if world.git("status", "--porcelain"):
                world.commit(f"Step {step}")
    world.commit("The rest", {"VERSION": "2\n"})


@pytest.mark.parametrize("seed", range(8))
def test_each_commit_is_in_one_list_of_a_valid_report_and_a_rebase_changes_no_verdict(world, seed):
    def verdicts():
        report, shas = world.report(), world.git("rev-list", "main..work").split()  # --json checks the schema
        assert report["commits_scanned"] == len(shas) == report["attributed"] + report["unattributed"]
        return [verdict_in(report, sha).entry | {"sha": "", "list": verdict_in(report, sha).list} for sha in shas]

    random_history(world, random.Random(seed))
    before = verdicts()
    world.tick(3 * 86400)
    world.git("switch", "main")
    world.commit("Move on", {"other.py": code("other")})
    world.git("rebase", "main", "work")
    assert verdicts() == before
