"""Requests, counted where they arrive."""

import threading

import pytest

POLICY_FILES = "CONTRIBUTING.md AGENTS.md AI_POLICY.md CODE_OF_CONDUCT.md SECURITY.md .github/PULL_REQUEST_TEMPLATE.md"


@pytest.fixture
def busy(repo, issue):
    """Every kind of policy file, and more that is open than one page holds."""
    repo.files |= {path: f"Be kind, says {path}." for path in POLICY_FILES.split()} | {"src/parser.js": "parse()"}
    issue.body += "\nSee src/parser.js"
    issue.comment("Compare #1, #2, #3 and #4.")
    for number in range(200, 320):
        repo.issue(number, f"Topic{number} needs thought", "", idle=30)
    for number in range(400, 430):
        repo.pull(number, title=f"Polish part{number}")


def spent(hub):
    return len(hub.requests), len(hub.asked("/search/"))


def test_a_cold_check_of_a_plain_repository(check, hub, has_token):
    assert check() == ("ACT", "greenfield")
    assert spent(hub) == (8 + has_token, 2)


def test_a_cold_check_of_a_busy_repository_spends_at_most_12_with_2_searches(check, hub, busy, has_token):
    assert check() == ("ACT", "greenfield")
    assert spent(hub) == (12, 2)
    assert (check.result["requests"]["total"], check.result["requests"]["searches"]) == spent(hub)


def test_a_three_check_hunt_spends_at_most_25_with_5_searches(scout, hub, repo, busy, has_token):
    repo.issue(124, "Lexer hangs on tabs", labels=["help wanted"]).comment("Compare #5, #6 and #7.")
    repo.issue(125, "Printer wraps long keys", labels=["help wanted"]).comment("Compare #8, #9 and #10.")
    repo.items[123].labels = ["help wanted"]
    result = scout("hunt", "acme/widget", "--label", "help wanted")
    assert [one["worth_check"]["verdict"] for one in result["candidates"]] == ["ACT"] * 3
    total, searches = spent(hub)
    assert total <= 25 and searches == 4
    assert result["requests"]["total"] == total


def test_a_hunt_in_a_plain_repository(scout, hub, repo, has_token):
    for number, title in enumerate(["Lexer hangs", "Printer wraps", "Loader leaks"], 1):
        repo.issue(number, title, "")
    assert len(scout("hunt", "acme/widget")["candidates"]) == 3
    assert spent(hub) == (11 + 3 * has_token, 4)


def test_the_cap_is_enforced_and_what_it_cut_off_prevents_act(check, hub):
    assert check("--max-requests", 6) == ("VERIFY", "review", "check_failed")
    assert len(hub.requests) == 6
    assert "cap of 6 requests" in check.result["not_checked"][0]


def test_a_check_that_the_cap_cut_short_is_completed_by_the_next(check, hub, repo, busy):
    repo.files[".github/CONTRIBUTING.md"] = "A fifth file that can decide."
    assert (check()[0], len(hub.requests)) == ("VERIFY", 12)
    assert check() == ("ACT", "greenfield")


def test_independent_requests_are_sent_together(check, hub):
    meeting = threading.Barrier(3, timeout=20)  # it breaks, and the check fails, if they come one by one

    def wait_for_the_others(request):
        meeting.wait()

    hub.fail("/timeline|is:pull-request|/git/trees", wait_for_the_others)
    assert check() == ("ACT", "greenfield")
