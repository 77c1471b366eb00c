import os
import random
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from support.claude_session import code
from suspect_commits.contracts import load_schema
from suspect_commits.publishing import note_without_paths, without_paths
from suspect_commits.triage.markdown import LISTED, PROOFS, REASONS, code_span, markdown_lines

NASTY = "a | b <img src=x> [c](http://x.test) @team fixes #12 `` ` **d** \\"


@pytest.fixture
def mixed(world, home):
    session = world.claude()
    session.write("cart.py", code("cart"))
    session.tests_pass("pytest -q tests/secret_project")
    session.commit("Add the cart")
    session.write("tax.py", code("tax"))
    session.tests_fail()
    session.say("All tests pass.")
    session.commit("Add tax")
    world.commit("Bump version", {"VERSION": "2\n", ".suspect.yaml": "ignore: []\n"})
    (home / ".claude/projects/other client; x").mkdir()
    (home / ".claude/projects/other client; x/lost.jsonl").symlink_to("nowhere")
    return world


def markdown(world, *options):
    ran = world.suspect("--format", "markdown", *options)
    assert ran.status == 0, ran.err
    return ran.out


def inline_tokens(text):
    return [child for token in MarkdownIt().enable("table").parse(text) for child in token.children or ()]


def test_the_page(mixed, snapshot, request):
    snapshot.snapshot_dir = request.path.parent / "snapshots"
    snapshot.assert_match(markdown(mixed), "report.md")


def test_excerpts_commands_and_paths_appear_only_with_evidence(mixed):
    plain, full = markdown(mixed), markdown(mixed, "--evidence")
    for private in ("All tests pass", "2 failed", "pytest", "secret_project", str(mixed.home), "other client", "~/"):
        assert private in full and private not in plain


def test_text_from_commits_and_logs_is_only_ever_code(world):
    world.git("switch", "-q", "-c", "@team/#12<b>")
    session = world.claude()
    session.write("tax.py", code("tax"))
    session.tests_fail(f"pytest -k '{NASTY}'")
    session.commit(NASTY)
    world.commit(NASTY, {"VERSION": "2\n"})
    tokens = inline_tokens(markdown(world, "--evidence"))
    assert [token.content for token in tokens if token.type == "code_inline"].count(NASTY) == 2
    assert {token.type for token in tokens} == {"text", "code_inline", "strong_open", "strong_close"}
    assert not set("@#<|") & set("".join(token.content for token in tokens if token.type == "text"))


def test_any_text_is_one_code_span():
    chance = random.Random(6)
    for _ in range(500):
        text = "".join(chance.choices("`` \\|<>*[]\nx", k=chance.randint(0, 9)))
        [token] = inline_tokens(f"- {code_span(text)}")
        assert (token.type, token.content.strip()) == ("code_inline", text.replace("\n", " ").strip())


def test_unknown_is_never_clean_and_quiet_is_silent_only_when_all_is_proven(world):
    assert "no commits to check" in markdown(world)
    session = world.claude()
    session.write("cart.py", code("cart"))
    session.tests_pass()
    session.commit()
    assert markdown(world, "--quiet") == ""
    world.commit("Bump version", {"VERSION": "2\n"})
    assert "1 unknown, 1 proven" in markdown(world, "--quiet")
    assert "unknown, not clean" in markdown(world)


def test_a_log_from_the_repository_is_marked_and_a_long_list_is_counted(mixed):
    report = mixed.report()
    report["proven"][0]["sessions"][0]["source"] = "repository"
    report["unknown"] *= LISTED + 3
    page = "\n".join(markdown_lines(report, with_evidence=False))
    assert "**source: repository**: tests passed" in page and "anyone who can push" in page
    assert "… and 3 more" in page


def test_every_reason_and_proof_has_words():
    definitions = load_schema("suspect_commits.output")["$defs"]
    assert set(REASONS) == set(definitions["reason"]["enum"])
    assert set(PROOFS) == set(definitions["session"]["properties"]["proof"]["properties"]["kind"]["enum"])


@pytest.mark.parametrize(
    ("text", "published"),
    [
        ("Read /home/dev/a.txt, ~/b and C:\\Users\\dev\\c", "Read (path), (path) and (path)"),
        ("Set DIR=/srv/x for file:///srv/y", "Set DIR=(path) for (path)"),
        ("Move src/a/b.py and/or ../c/d; see https://x.test/a/b, /help", None),
    ],
)
def test_paths_in_a_subject(text, published):
    assert without_paths(text) == (published or text)


def test_a_path_with_spaces_in_a_note():
    note = "the index could not be saved to /mnt/My Disk (old)/index.db (disk full), so it is read again; free it"
    assert (
        note_without_paths(note) == "the index could not be saved to (path) (disk full), so it is read again; free it"
    )


@pytest.mark.parametrize("options", [["--evidence"], ["--json", "--format", "markdown"], ["--format", "html"]])
def test_a_wrong_call(world, options):
    assert world.suspect(*options).status == 2


def test_the_plain_report_does_not_import_it(world):
    command = [sys.executable, "-X", "importtime", "-m", "suspect_commits", "--repo", os.fspath(world.repo)]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "triage.prompt" in imported and "markdown" not in imported
