"""Failures, paging, redirects, caching, rate limits and the token, over real connections."""

import json
import socket
import time
from pathlib import Path

import pytest

from support.world import suspect
from suspect_commits.folders import index_path, records_path
from suspect_commits.scout import client
from suspect_commits.scout.cache import cache_path
from suspect_commits.scout.settings import read_settings

from .packages import publish_npm
from .server import HANG, HANG_UP, Reply, refusal
from .stand_in import TOKEN

ACT, FAILED = ("ACT", "greenfield"), ("VERIFY", "review", "check_failed")
# Each request of a check, with how `not_checked` names its gap.
STEPS = {
    "/widget$": "the issue itself",
    "/issues/123$": "the issue itself",
    "/timeline": "the issue's timeline",
    "is:pull-request": "the search for pull requests",
    "is:issue": "the search for duplicates",
    r"/issues\?": "recent issues",
    "/branches": "the repository's branches",
    "/git/commits": "the repository's branches",
    "/git/trees": "the project's policy files",
    "/contents/|query Files": "policy file",
}
FAULTS = {
    "rate limit": (lambda _: spent(3000), "rate limit"),
    "server error": (refusal(502), "502"),
    "dropped connection": (HANG_UP, "could not be reached"),
    "not JSON": (Reply(200, b"<html>Sign in</html>"), "not the JSON"),
    "other JSON": (Reply(200, [7]), "not the JSON"),
}


def spent(seconds, status=403):
    return refusal(
        status, "API rate limit exceeded", x_ratelimit_remaining=0, x_ratelimit_reset=int(time.time()) + seconds
    )


def has_gap(check, *words):
    return any(all(word in gap for word in words) for gap in check.result["not_checked"])


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("step", STEPS)
def test_any_failed_request_gives_verify_and_names_the_gap(check, hub, repo, has_token, step, fault):
    repo.files["CONTRIBUTING.md"] = "Be kind."
    repo.branches["trailing-comma"] = 90
    hub.fail(step, FAULTS[fault][0])
    assert check() == FAILED
    assert has_gap(check, STEPS[step], FAULTS[fault][1])


@pytest.mark.parametrize("step", [step for step, gap in STEPS.items() if gap != "the issue itself"])
def test_a_missing_answer_is_not_an_empty_one(check, hub, repo, has_token, step):
    repo.files["CONTRIBUTING.md"] = "Be kind."
    repo.branches["trailing-comma"] = 90
    hub.fail(step, refusal(404))
    assert check() == FAILED
    assert has_gap(check, STEPS[step], "404")


def test_a_time_out(check, hub, has_token, monkeypatch):
    monkeypatch.setenv("SUSPECT_SCOUT_TIMEOUT", "0.5")
    hub.fail("/timeline", HANG)
    assert check() == FAILED
    assert has_gap(check, "timeline", "did not answer in time")


def test_no_server_at_all(check, monkeypatch):
    with socket.socket() as held:  # bound, and not listening
        held.bind(("127.0.0.1", 0))
        monkeypatch.setenv("GITHUB_API_URL", f"http://127.0.0.1:{held.getsockname()[1]}")
        assert check() == FAILED


@pytest.mark.parametrize("search", ["is:issue", "is:pull-request"])
def test_an_incomplete_search(check, hub, has_token, search):
    hub.fail(search, Reply(200, {"total_count": 0, "incomplete_results": True, "items": []}))
    assert check() == FAILED
    assert has_gap(check, "incomplete")


def test_more_search_hits_than_one_page_prevent_act(check, repo):
    for number in range(200, 301):
        repo.pull(number, "It takes 123 seconds.", state="closed")
    assert check() == ("VERIFY", "review", "linkage_truncated")


def test_the_next_page_is_followed_and_a_missing_one_is_a_gap(check, hub, issue, has_token):
    for _ in range(150):
        issue.event("subscribed")
    issue.comment("I am working on this")
    assert check() == ("VERIFY", "claim_first", "claimed_in_comment")
    hub.fail("page=2", refusal(404))
    assert check() == FAILED


def test_a_next_link_is_taken_as_it_is(check, hub, issue):
    issue.comment("I am working on this")
    hub.fail("/repositories/1/issues/123/timeline\\?after=abc$", Reply(200, issue.timeline()))
    following = f'<{hub.url}/repositories/1/issues/123/timeline?after=abc>; rel="next"'
    hub.fail("widget/issues/123/timeline", Reply(200, [], {"link": following}))
    assert check()[2:] == ("claimed_in_comment",)
    assert not hub.asked("/comments")


@pytest.mark.parametrize("status", [301, 302, 307])
def test_a_redirect_is_followed_with_the_token(check, hub, token, status):
    hub.fail("/branches", refusal(status, location="branches?per_page=99"), times=1)
    assert check() == ACT
    assert hub.asked("/branches")[-1].query == {"per_page": "99"}
    assert all(request.headers["authorization"] == f"Bearer {TOKEN}" for request in hub.requests)


def test_a_redirect_loop_ends(check, hub):
    hub.fail("/branches", refusal(302, location="branches"))
    assert check() == FAILED
    assert has_gap(check, "redirected more than")


def test_the_token_goes_to_no_other_host_and_into_no_file(check, hub, registry, repo, token):
    registry.pages |= {"/branches": [], "/page2": []}
    hub.fail("/branches", refusal(307, location=f"{registry.origin}/branches"))
    hub.fail("/timeline", Reply(200, [], {"link": f'<{registry.origin}/page2>; rel="next"'}))
    publish_npm(registry, repo, {"CHANGELOG.md": "Nothing"})
    assert check("--package", "npm:widget", "--probe", "#123") == ACT
    assert {request.path for request in registry.requests} == {"/branches", "/page2", "/widget/latest", "/widget.tgz"}
    assert TOKEN not in str([request.headers for request in registry.requests]) + json.dumps(check.result)
    stored = [path.read_bytes() for path in Path(index_path()).parent.iterdir()]
    assert stored and not any(TOKEN.encode() in content for content in stored)


def test_a_proxy_never_sees_the_token(check, registry, token, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", registry.origin)
    assert (check(), registry.requests) == (ACT, [])


@pytest.mark.parametrize("address", ["http://127.0.0.1:99999/x", "http://[", "file:///branches"])
def test_a_redirect_to_no_valid_address(check, hub, address):
    hub.fail("/branches", refusal(302, location=address))
    assert check() == FAILED


def test_without_a_token_only_rest_is_used(check, hub):
    check()
    assert {request.method for request in hub.requests} == {"GET"}
    assert not any("authorization" in request.headers for request in hub.requests)
    assert {request.headers["x-github-api-version"] for request in hub.requests} == {"2022-11-28"}


def test_github_token_comes_before_gh_token(check, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", f" {TOKEN}\r\n")
    assert check() == ACT
    monkeypatch.setenv("GITHUB_TOKEN", "expired")
    status, _, err = suspect("scout", "check", "acme/widget#123")
    assert (status, "renew GITHUB_TOKEN" in err, "expired" in err) == (1, True, False)


@pytest.mark.parametrize(
    ("base", "graphql"),
    [
        ("https://api.github.com", "https://api.github.com/graphql"),
        ("https://git.example/api/v3/", "https://git.example/api/graphql"),
    ],
)
def test_where_graphql_is(monkeypatch, base, graphql):
    monkeypatch.setenv("GITHUB_API_URL", base)
    assert read_settings().graphql == graphql  # nothing is sent


def test_a_token_is_not_for_plain_http_beyond_this_machine(monkeypatch, token):
    monkeypatch.setenv("GITHUB_API_URL", "http://git.example/api/v3")
    with pytest.raises(Exception, match="unencrypted"):
        read_settings()


def test_a_server_error_is_retried_twice(check, hub):
    hub.fail("/branches", refusal(503), times=2)
    assert check() == ACT
    assert (check.result["requests"]["retries"], check.result["requests"]["total"]) == (2, len(hub.requests))
    hub.fail("/branches", refusal(503))
    assert check() == FAILED
    assert len(hub.asked("/branches")) == 6


def test_a_plain_refusal_is_not_retried(check, hub, waits):
    hub.fail("/branches", refusal(403, "Resource not accessible by integration"))
    assert (check(), len(hub.asked("/branches")), waits) == (FAILED, 1, [])


@pytest.mark.parametrize("status", [403, 429])
def test_retry_after_is_obeyed_before_the_reset(check, hub, waits, status):
    reply = spent(3000, status)
    reply.headers["retry-after"] = "30"
    hub.fail("/widget$", reply, times=1)
    assert check() == ACT
    assert 20 < waits[0] <= 30


def test_a_near_reset_is_awaited(check, hub, waits):
    hub.fail("is:issue", lambda _: spent(30), times=1)
    assert check() == ACT
    assert len(waits) == 1 and 20 < waits[0] <= 31


@pytest.mark.parametrize(("patience", "expected"), [("60", [1]), ("200", [1, 2])])
def test_without_headers_it_waits_a_minute_and_then_twice_as_long(check, hub, waits, monkeypatch, patience, expected):
    monkeypatch.setenv("SUSPECT_SCOUT_WAIT", patience)
    hub.fail("/branches", refusal(403, "You have exceeded a secondary rate limit"))
    assert check() == FAILED
    assert sorted({round(seconds / 60) for seconds in waits}) == expected
    assert len(hub.asked("/branches")) == len(expected) + 1


def test_a_far_reset_stops_this_run_and_the_next_from_asking(check, hub, waits):
    hub.fail("is:pull-request", spent(3000), times=1)
    assert check() == FAILED == check()
    assert (len(hub.asked("/search")), waits) == (1, [])
    assert len(hub.asked("/timeline")) == 2  # the other quota is not spent


def test_graphql_reports_a_spent_quota_with_status_200(check, hub, token):
    errors = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}
    hub.fail("graphql", Reply(200, errors, spent(3000).headers))
    assert check() == FAILED
    assert has_gap(check, "GitHub links", "rate limit")


def test_a_graphql_error_beside_data_is_a_gap(check, hub, token):
    hub.fail("graphql", Reply(200, {"data": {"repository": None}, "errors": [{"type": "FORBIDDEN"}]}))
    assert check() == FAILED


def test_an_answer_past_the_limit_is_refused(check, hub):
    hub.fail("/branches", Reply(200, b" " * (client.ANSWER_LIMIT + 1)))
    assert check() == FAILED
    assert has_gap(check, "more than 32 MiB")


def test_a_second_issue_uses_the_cache_but_a_recheck_revalidates(check, scout, hub, repo, issue):
    repo.issue(124, "Lexer hangs")
    check()
    hub.requests.clear()
    assert scout("check", "acme/widget#124")["requests"]["cached"] == 4
    assert not hub.asked("/branches|/git/trees|/widget$")
    hub.requests.clear()
    assert check() == ACT
    assert {request.reply.status for request in hub.requests} == {304}
    repo.pull(130, "Fixes #123", closes=issue)
    assert check()[0] == "SKIP"


def test_the_cache_expires(scout, hub, issue, monkeypatch):
    scout("scan", "acme/widget")
    assert scout("scan", "acme/widget")["requests"]["total"] == 0
    later = time.time() + 31
    monkeypatch.setattr(time, "time", lambda: later)
    assert scout("scan", "acme/widget")["requests"]["total"] == 2


def test_what_a_token_saw_is_not_served_without_it(scout, issue, token, monkeypatch):
    scout("scan", "acme/widget")
    monkeypatch.delenv("GITHUB_TOKEN")
    assert scout("scan", "acme/widget")["requests"]["cached"] == 0


def test_storage_that_cannot_be_used_never_fails_a_check(check):
    for path in map(Path, (cache_path(), records_path())):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("not a database, but someone's notes" * 100)
    assert check() == ACT
    assert check.result["decision_id"] is None
    assert has_gap(check, "not in the ledger")
    assert Path(records_path()).read_text().startswith("not a database")


@pytest.mark.parametrize(("target", "words"), [("acme/nope#1", "no repository"), ("acme/widget#9", "does not exist")])
def test_what_does_not_exist_is_a_failure_and_no_verdict(repo, target, words):
    status, out, _ = suspect("scout", "check", target, "--json")
    assert status == 1 and words in json.loads(out)["error"]["message"]


def test_a_deleted_issue(hub, issue):
    hub.fail("/issues/123$", refusal(410, "This issue was deleted"))
    status, _, err = suspect("scout", "check", issue.target)
    assert status == 1 and "deleted" in err
