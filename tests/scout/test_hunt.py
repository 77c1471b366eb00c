import signal
import subprocess
import sys

import pytest

from support.world import suspect

from .server import HANG, refusal

TITLES = {1: "Lexer hangs on tabs", 2: "Printer wraps long keys", 3: "Loader leaks handles", 4: "Cache ignores dates"}


@pytest.fixture
def four(repo):
    """They rank in the order of their numbers."""
    return [repo.issue(number, title, "") for number, title in TITLES.items()]


def checked(result):
    return [(one["issue"]["target"], one["worth_check"]["verdict"]) for one in result["candidates"]]


def test_each_candidate_has_its_own_verdict_and_the_hunt_has_none(scout, repo, four, has_token):
    four[1].locked = True
    repo.pull(30, "Fixes #3", state="merged")  # only the search that the checks share finds this
    result = scout("hunt", "https://github.example/acme/widget")
    assert checked(result) == [("acme/widget#1", "ACT"), ("acme/widget#2", "VERIFY"), ("acme/widget#3", "VERIFY")]
    assert "verdict" not in result and result["status"] == "complete"
    assert "1 lower-ranked issue: past this hunt's 3 checks" in result["not_checked"]
    assert {one["run_id"] for one in scout("ledger", "list")["decisions"]} == {result["run_id"]}


@pytest.mark.parametrize("kept", [None, "assigned", "probably_taken", "wishlist", "ledger_skip"])
def test_what_is_dropped_is_counted_and_each_filter_can_be_switched_off(scout, repo, four, kept):
    four[0].assignees = ["worker"]
    repo.pull(30, "Fixes #2", closes=four[1])
    four[2].body = "It would be nice."
    scout("ledger", "record", "ACME/Widget#4", "skip")
    result = scout("hunt", "acme/widget", *(["--keep", kept] if kept else []))
    reasons = ["assigned", "probably_taken", "wishlist", "ledger_skip"]
    assert result["dropped"] == {reason: 1 for reason in reasons if reason != kept}
    assert [target for target, _ in checked(result)] == ([f"acme/widget#{reasons.index(kept) + 1}"] if kept else [])


def test_a_repository_that_refuses_pull_requests_consumes_no_check(scout, hub, repo, four, has_token):
    repo.files["CONTRIBUTING.md"] = "Pull requests are not accepted."
    hub.repo("acme/site").issue(9, "Footer overlaps", "", idle=100)
    result = scout("hunt", "acme", "--checks", 1)
    assert (checked(result), result["dropped"]) == ([("acme/site#9", "ACT")], {"no_pull_requests": 4})
    assert not hub.asked("widget/issues/")


def test_a_hunt_across_three_repositories(scout, hub, has_token):
    for name, title in zip("abc", TITLES.values(), strict=False):
        hub.repo(f"acme/{name}").issue(1, title, "")
    hub.repos["acme/c"].pull(2, "Fixes #1", state="merged")
    result = scout("hunt", "acme")
    assert checked(result) == [("acme/a#1", "ACT"), ("acme/b#1", "ACT"), ("acme/c#1", "VERIFY")]
    assert (len(hub.requests), len(hub.asked("/search/"))) == (17 + 3 * has_token, 4)


def test_five_repositories_are_too_many_for_one_search(scout, hub):
    for name in "abcde":
        hub.repo(f"acme/{name}").issue(1, f"Topic{name}", "")
    assert [verdict for _, verdict in checked(scout("hunt", "acme", "--checks", 5))] == ["ACT"] * 5


def test_a_number_that_floods_the_shared_search_spoils_no_other_check(scout, hub, repo, four):
    for number in range(200, 301):
        repo.pull(number, "Step 1", state="closed")
    first = scout("hunt", "acme/widget")
    assert (first["status"], len(hub.asked("/search/"))) == ("partial", 5)
    assert [verdict for _, verdict in checked(scout("hunt", "--resume", first["run_id"]))] == ["VERIFY", "ACT", "ACT"]


def test_an_archived_repository_is_not_checked(scout, repo, four):
    repo.settings["archived"] = True
    assert scout("hunt", "acme/widget")["dropped"] == {"archived": 4}


def test_a_failed_attempt_consumes_a_check(scout, hub, four):
    hub.fail("/1/timeline", refusal(500))
    assert [verdict for _, verdict in checked(scout("hunt", "acme/widget", "--checks", 2))] == ["VERIFY", "ACT"]


def test_a_rate_limit_leaves_a_partial_hunt_that_resumes(scout, hub, repo, four, monkeypatch):
    monkeypatch.setenv("SUSPECT_SCOUT_WAIT", "0")
    hub.fail("/1/timeline", refusal(429, retry_after=50), times=1)
    first = scout("hunt", "acme/widget")
    assert (first["status"], checked(first)) == ("partial", [("acme/widget#1", "VERIFY")])
    assert first["run_id"] in first["not_checked"][0]
    monkeypatch.delenv("SUSPECT_SCOUT_WAIT")
    four[1].state = "closed"
    del repo.items[3]
    second = scout("hunt", "--resume", first["run_id"])
    assert (second["status"], checked(second)[1:]) == ("complete", [("acme/widget#2", "SKIP")])
    assert second["candidates"][0] == first["candidates"][0]
    assert "acme/widget#3 does not exist" in second["not_checked"][0]
    assert scout("hunt", "--resume", first["run_id"])["requests"]["total"] == 0


def test_the_cap_leaves_a_partial_hunt(scout, hub, four):
    result = scout("hunt", "acme/widget", "--max-requests", 7)
    assert (result["status"], checked(result), len(hub.requests)) == ("partial", [("acme/widget#1", "ACT")], 7)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_hunt_that_is_stopped_keeps_its_progress(scout, hub, four, stop):
    def stop_it(request):
        process.send_signal(stop)
        return HANG

    hub.fail("/2/timeline", stop_it, times=1)
    # A test runner in the background hands down an ignored SIGINT.
    code = (
        "import signal as s; s.signal(s.SIGINT, s.default_int_handler)\n"
        "from suspect_commits.cli.main import start; start()"
    )
    words = [sys.executable, "-c", code, "scout", "hunt", "acme/widget"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        out, err = process.communicate(timeout=120)
    assert err == ""
    [left] = scout("ledger", "list")["unfinished_hunts"]
    if stop == signal.SIGINT:
        assert "(partial)" in out and f"resume with {left['run_id']}" in out
    assert [verdict for _, verdict in checked(scout("hunt", "--resume", left["run_id"]))] == ["ACT"] * 3
    assert len(hub.asked("/1/timeline")) == 1
    assert scout("ledger", "list")["unfinished_hunts"] == []


def test_a_scan_that_fails_is_a_failure_and_not_an_empty_hunt(hub, four):
    hub.fail(r"/issues\?", refusal(500))
    status, out, err = suspect("scout", "hunt", "acme/widget")
    assert (status, out, "500" in err) == (1, "", True)
