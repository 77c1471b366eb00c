import pytest

from support.claude_session import code
from support.world import suspect

CONFIG = "checks:\n  - command: ./scripts/gate *\n    kind: test\nignore:\n  - docs/\n  - '*.snap'\n  - '!keep.snap'\n"


@pytest.fixture
def gated(world):
    """A commit whose only check is a script that no table knows, and whose log is gone."""
    session = world.claude()
    session.write("cart.py", code("cart"))
    session.run("bash scripts/gate --fast", "fine")
    sha = session.commit()
    assert world.verdict(sha).reasons == {"no_test_run"}
    session.log.unlink()
    return sha


@pytest.mark.parametrize(
    "saved",
    [
        CONFIG.encode(),
        CONFIG.replace("\n", "\r\n").encode(),
        CONFIG.encode("utf-8-sig"),
        CONFIG.encode("utf-16"),
        f"---\n# Ours\n{CONFIG}test:\nreview:\n".encode(),
    ],
    ids=["plain", "CRLF", "byte-order mark", "UTF-16", "empty keys"],
)
def test_a_configured_check_applies_to_sessions_already_indexed(world, gated, saved):
    (world.repo / ".suspect.yaml").write_bytes(saved)
    assert world.verdict(gated).list == "proven"


def test_a_configured_check_that_fails(world):
    world.write({".suspect.yaml": "checks: [{command: gate}]\n"})
    session = world.claude()
    session.write("cart.py", code("cart"))
    session.run("uv run gate --all", "not fine", 1)
    assert world.verdict(session.commit()).reasons == {"tests_failing"}


@pytest.mark.parametrize(
    ("path", "is_ignored"),
    [("docs/deep/a.py", True), ("src/docs/a.py", True), ("a/b.snap", True), ("keep.snap", False), ("docs.py", False)],
)
def test_a_commit_of_ignored_paths_is_counted_and_not_scanned(world, path, is_ignored):
    world.commit("Change", {path: "text\n"})
    world.write({".suspect.yaml": CONFIG})
    report = world.report()
    assert report["commits_scanned"] == (not is_ignored)
    assert any("1 commit not scanned" in note for note in report["not_checked"]) == is_ignored


def test_a_config_that_ignores_everything_cannot_hide_its_own_commit(world):
    sha = world.commit("Quieten", {".suspect.yaml": "ignore: ['*']\n"})
    assert f"{sha[:8]} changes .suspect.yaml" in world.report()["prompt"]
    assert ".suspect.yaml changes" in world.suspect("--quiet").out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("test: make test\nignroe:\n  - docs\n", "line 2: unknown key 'ignroe' (did you mean 'ignore'?)"),
        ("ignroe:\n", "line 1: unknown key 'ignroe'"),
        ("checks:\n  - command: a\n  - comand: b\n", "line 3: unknown key 'comand'"),
        ("checks:\n  - command: a\n    kind: lint\n", "line 3: checks.0.kind"),
        ("ignore: docs\n", "line 1: ignore: 'docs' is not of type 'array'"),
        ("ignore:\n  - *.md\n", "line 2: not valid YAML"),
        ("checks:\n\t- command: a\n", "indent with spaces"),
        ("test: a\ntest: b\n", "line 2: 'test' is set twice"),
        ("test: !!python/object/apply:os.getcwd []\n", "not valid YAML"),
        ("ignore: &a [*a]\n", "aliases"),
        ("#" * 2_000_000, "limit of 1 MB"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named_with_its_line(world, text, message):
    world.write({".suspect.yaml": text})
    ran = world.suspect()
    assert (ran.status, message in ran.err) == (2, True), ran.err


def test_the_report_never_runs_the_configured_command(world, gated):
    world.write({".suspect.yaml": f"test: touch {world.home}/ran\n"})
    assert suspect("--repo", world.repo).status == 0
    assert not (world.home / "ran").exists()
