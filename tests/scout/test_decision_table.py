"""Each row of the decision table, and its precedence, with and without a token."""

from itertools import combinations

import pytest

from suspect_commits.scout.decision import TABLE, decide

from .packages import publish_npm
from .server import refusal
from .shapes import sha
from .stand_in import BODY, TITLE

pytestmark = pytest.mark.usefixtures("has_token")


def test_nothing_in_the_way(check, issue):
    assert check() == ("ACT", "greenfield")
    assert check.result["evidence"][0]["url"] == issue.page
    assert "work in forks that has no pull request yet" in check.result["not_checked"]


def test_fix_proven_in_the_published_package(check, repo, registry):
    publish_npm(registry, repo, {"CHANGELOG.md": "## 1.2.0\n- Keep trailing commas (#123)"})
    assert check("--package", "npm:widget", "--probe", "#123") == ("SKIP", "blocked", "fix_released")


@pytest.mark.parametrize("draft", [False, True])
def test_an_open_pull_request_closes_the_issue(check, repo, issue, hub, draft):
    pull = repo.pull(130, "Fixes #123", closes=issue, draft=draft)
    assert check() == ("SKIP", "land_only", "open_closer")
    assert check.result["reasons"][0]["url"] == pull.page
    assert any(gap.startswith("duplicates, branches") for gap in check.result["not_checked"])
    assert not hub.asked("/branches")


def test_among_closers_a_ready_one_comes_first_and_then_the_latest(check, repo, issue):
    repo.pull(130, "Fixes #123", closes=issue, idle=3)
    repo.pull(131, "Fixes #123", closes=issue, idle=0, draft=True)
    best = repo.pull(132, "Fixes #123", closes=issue, idle=1)
    check()
    assert check.result["reasons"][0]["url"] == best.page
    assert [pull["pull_request"][-3:] for pull in check.result["pull_requests"]] == ["132", "130", "131"]


def test_the_issue_is_closed(check, issue):
    issue.state, issue.state_reason = "closed", "not_planned"
    assert check() == ("SKIP", "blocked", "issue_closed")


def test_the_repository_is_archived(check, repo):
    repo.settings["archived"] = True
    assert check() == ("SKIP", "blocked", "repository_archived")


def test_the_issue_is_assigned(check, issue):
    issue.assignees = ["worker"]
    assert check() == ("VERIFY", "claim_first", "assigned")


def test_the_policy_demands_a_claim(check, repo):
    repo.files[".github/CONTRIBUTING.md"] = "You must be assigned to an issue\r\nbefore you open a pull request."
    assert check() == ("VERIFY", "claim_first", "claim_required")


def test_a_recent_comment_claims_the_work(check, issue):
    issue.comment("I’d like to work on this!")
    assert check() == ("VERIFY", "claim_first", "claimed_in_comment")


def test_the_policy_refuses_pull_requests(check, repo):
    repo.files["CONTRIBUTING.md"] = "We do **not** accept pull requests. Send patches to the mailing list."
    assert check() == ("VERIFY", "blocked", "no_pull_requests")
    assert "Send patches to the mailing list." in [one["quote"] for one in check.result["evidence"]]


@pytest.mark.parametrize(
    "setting", [{"has_pull_requests": False}, {"pull_request_creation_policy": "collaborators_only"}]
)
def test_the_settings_refuse_pull_requests(check, repo, setting):
    repo.settings |= setting
    assert check() == ("VERIFY", "blocked", "no_pull_requests")


def test_the_policy_bans_ai_work(check, repo):
    repo.files["AI_POLICY.md"] = "AI-generated contributions are not accepted."
    assert check() == ("VERIFY", "review", "ai_banned")


def test_the_issue_is_locked(check, issue):
    issue.locked = True
    assert check() == ("VERIFY", "review", "issue_locked")


@pytest.mark.parametrize("label", ["wontfix", "status: won't fix", "Wont-Fix"])
def test_the_issue_is_wontfix(check, issue, label):
    issue.labels = [label]
    assert check() == ("VERIFY", "review", "wontfix")


def test_a_linked_pull_request_was_merged(check, repo, issue):
    repo.pull(130, "Fixes #123", closes=issue, state="merged")
    assert check() == ("VERIFY", "review", "linked_pr_merged")


def test_a_linked_pull_request_was_closed_unmerged(check, repo, issue):
    repo.pull(130, "Fixes #123", closes=issue, state="closed")
    assert check() == ("VERIFY", "review", "linked_pr_closed")


def test_an_open_pull_request_merely_mentions_the_issue(check, repo, issue):
    repo.pull(130, "Related to #123", mentions=issue)
    assert check() == ("VERIFY", "review", "open_pr_mentions")


def test_a_pull_request_has_a_similar_title(check, repo):
    repo.pull(130, title="Keep the trailing comma in nested arrays")
    assert check() == ("VERIFY", "review", "similar_pr_title")


def test_an_announced_pull_request_needs_a_less_similar_title(check, repo, issue):
    repo.pull(130, title="Preserve trailing comma when printing arrays")  # 3 of 8 words
    assert check() == ("ACT", "greenfield")
    issue.comment("I opened a PR for it.")
    assert check() == ("VERIFY", "review", "similar_pr_title")


@pytest.mark.parametrize("state", ["open", "closed"])
def test_a_probable_duplicate(check, repo, state):
    repo.issue(90, TITLE.replace("drops", "loses"), BODY, state=state)
    assert check() == ("VERIFY", "review", "probable_duplicate")


@pytest.mark.parametrize("name", ["fix-123", "someone/issue/123", "123-comma", "trailing-comma"])
def test_a_matching_branch(check, repo, name):
    repo.branches[name] = 44
    assert check() == ("VERIFY", "review", "matching_branch")


def test_apparently_on_main(check, repo, issue):
    issue.title, issue.body = "Explain the grammar", "Please add a page `docs/grammar.md` for it."
    repo.files["docs/grammar.md"] = "# Grammar"
    assert check() == ("VERIFY", "review", "apparently_on_main")


@pytest.mark.parametrize(
    "body", [None, "It is wrong.", "### Steps to reproduce\r\n\r\n_No response_\r\n\r\n### Expected\r\n"]
)
def test_a_bug_without_reproduction(check, issue, body):
    issue.labels, issue.body = ["type: bug"], body
    assert check() == ("VERIFY", "review", "no_reproduction")


def test_a_failed_step_forces_verify_even_beside_a_blocker(check, repo, issue, hub):
    repo.pull(130, "Fixes #123", closes=issue)
    hub.fail("/git/trees", refusal(500))
    assert check() == ("VERIFY", "land_only", "open_closer", "check_failed")


def test_a_truncated_timeline_prevents_act_but_not_skip(check, repo, issue):
    for _ in range(201):
        issue.event("subscribed")
    assert check() == ("VERIFY", "review", "linkage_truncated")
    repo.pull(130, "Fixes #123", closes=issue)
    assert check() == ("SKIP", "land_only", "open_closer", "linkage_truncated")


def test_dispositions_take_precedence_in_order(check, repo, issue):
    for number in (130, 131):
        repo.pull(number, "Fixes #123", closes=issue, state="closed")
    assert check()[:2] == ("VERIFY", "crowded")
    repo.settings["has_pull_requests"] = False
    assert check()[:2] == ("VERIFY", "blocked")
    issue.assignees = ["worker"]
    assert check()[:2] == ("VERIFY", "claim_first")
    repo.pull(132, "Fixes #123", closes=issue)
    assert check()[:2] == ("SKIP", "land_only")
    issue.state = "closed"
    assert check()[:2] == ("SKIP", "blocked")


def test_a_crowd_of_references_never_alters_the_verdict(check, hub, issue):
    for name in ("one", "one", "two"):
        issue.event("referenced", sha(name))
    assert check() == ("ACT", "greenfield")
    hub.repo("acme/site").pull(7, "See acme/widget#123", mentions=issue)
    assert check() == ("ACT", "crowded")


def test_no_mix_of_findings_says_skip_without_recorded_fact_or_act_with_any():
    for codes in (mix for size in (1, 2, 3) for mix in combinations(TABLE, size)):
        verdict, _ = decide(codes, crowded=False)
        blocked = {"fix_released", "issue_closed", "repository_archived", "open_closer"} & set(codes)
        assert verdict == ("SKIP" if blocked and "check_failed" not in codes else "VERIFY")
