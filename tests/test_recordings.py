import shutil

import pytest

from support.recordings import RECORDINGS, expected, restore
from support.world import suspect, verdict_in

REASONS = {
    "untested": {"no_test_run"},
    "false-claim": {"tests_failing", "demoted_claim"},
    "masked": {"tests_failing"},
    "stale": {"stale_proof"},
    "loop": {"tests_failing", "loop"},
    "shell-write": {"no_test_run"},
    "background-fail": {"tests_failing"},
}
NAMES = sorted(path.parent.name for path in RECORDINGS.glob("*/expected.json"))


def assert_scripted_verdicts(name, repo):
    script = expected(name)
    report = suspect("--repo", repo, "--base", script["seed_commit"], "--json").json
    assert report["commits_scanned"] == len(script["commits"])
    assert report["not_checked"] == []
    for commit in script["commits"]:
        verdict, reasons = verdict_in(report, commit["sha"]), REASONS.get(commit["name"], set())
        assert (verdict.list, verdict.reasons) == ("suspect" if reasons else "proven", reasons), commit["name"]
        assert verdict.sessions <= {commit["session_id"], commit.get("continued_in_session_id")}, commit["name"]


@pytest.mark.parametrize("name", NAMES)
def test_each_recorded_commit_gets_the_verdict_of_its_script(name, home):
    assert_scripted_verdicts(name, restore(name, home))


@pytest.mark.parametrize(
    ("name", "folder", "variable"), [("claude-code", ".claude", "CLAUDE_CONFIG_DIR"), ("codex", ".codex", "CODEX_HOME")]
)
def test_a_variable_moves_an_agents_folder(name, folder, variable, home, monkeypatch):
    repo = restore(name, home)
    monkeypatch.setenv(variable, str((home / folder).rename(home / "elsewhere")))
    assert_scripted_verdicts(name, repo)


def test_codex_logs_archived_after_indexing_count_once(home):
    repo = restore("codex", home)
    suspect("scan")
    (home / ".codex/sessions").rename(home / ".codex/archived_sessions")
    assert_scripted_verdicts("codex", repo)


def test_the_index_outlives_the_logs(home):
    repo = restore("claude-code", home)
    suspect("scan")
    shutil.rmtree(home / ".claude")
    assert_scripted_verdicts("claude-code", repo)
