"""What looks like a blocker and is none, and what is easy to miss. Each runs with and without a token."""

import random

import pytest

from support.world import suspect

from .packages import publish_npm
from .server import Reply
from .stand_in import BODY, TITLE

pytestmark = pytest.mark.usefixtures("has_token")
ACT, MENTIONED, CLOSED = (
    ("ACT", "greenfield"),
    ("VERIFY", "review", "open_pr_mentions"),
    ("SKIP", "land_only", "open_closer"),
)


def test_an_issues_own_fix_is_not_its_duplicate(check, repo, issue):
    repo.pull(130, f"{BODY}\nSee #123", TITLE, mentions=issue)
    assert check() == MENTIONED


def test_a_closed_issue_needs_a_similar_title_too(check, repo):
    repo.issue(90, "Parser forgets separators", f"{TITLE}. {BODY}", state="closed")
    assert check() == ACT


def test_an_issue_that_was_closed_as_a_duplicate_is_only_evidence(check, repo):
    twin = repo.issue(140, state="closed", state_reason="duplicate")
    assert check() == ACT
    assert twin.page in [one["url"] for one in check.result["evidence"]]


def test_a_shared_template_makes_no_duplicate(check, repo, issue):
    form = "### Operating system and version\n\n_No response_\n\n- [x] I searched reports, and read the guide\n"
    issue.body = form
    repo.issue(90, "Parser hangs", form)
    assert check() == ACT


@pytest.mark.parametrize("bot", ["dependabot[bot]", "renovate[bot]"])
def test_a_dependency_bots_pull_request_is_evidence_only(check, repo, issue, bot):
    repo.pull(130, "Changelog of the library:\nFixes #123", closes=issue, author=bot)
    assert check() == ACT
    assert check.result["pull_requests"][0]["relation"] == "dependency_bot"


def test_a_draft_that_closes_nothing_is_evidence_only(check, repo, issue):
    repo.pull(130, "An experiment, see #123", mentions=issue, draft=True)
    assert check() == ACT
    assert check.result["pull_requests"][0]["relation"] == "draft"


@pytest.mark.parametrize("agent", ["copilot-swe-agent[bot]", "devin-ai-integration[bot]"])
def test_a_coding_agents_pull_request_counts(check, repo, issue, agent):
    repo.pull(130, "Fixes #123", closes=issue, author=agent)
    assert check() == CLOSED


def test_generic_words_and_version_digits_match_no_branch(check, repo, issue):
    issue.title = "Fix error in update of the parser"
    names = "fix-error update-fix v1.123 release/123 chrome-123 fix-1234 fix-123.4 prefix-123 123-stable 123.x parser"
    repo.branches |= dict.fromkeys([*names.split(), "dependabot/npm/fix-123"], 1)
    assert check() == ACT


def test_an_old_branch_with_title_words_does_not_count(check, repo):
    repo.branches["trailing-comma"] = 46
    assert check() == ACT


def test_equal_versions_prove_no_fix(check, repo, registry):
    publish_npm(registry, repo, {"CHANGELOG.md": "Fixed #1234, #12 and other/library#123"})
    assert check("--package", "npm:widget") == ACT
    assert check("--package", "npm:widget", "--probe", "#123") == ACT


def test_a_files_existence_proves_no_fix(check, repo, issue, registry):
    issue.body += "\nIt happens in src/parser.js"
    repo.files["src/parser.js"] = "parse()"
    publish_npm(registry, repo, {"src/parser.js": "parse()"})
    assert check("--package", "npm:widget", "--probe", "keepTrailingComma", "--glob", "src/parser.js") == ACT


@pytest.mark.parametrize(
    ("probe", "line"),
    [
        ("fix", "fix"),
        ("Bug fixes and updates", "Bug fixes and updates"),
        ("1.2.0", "1.2.0"),
        ("parser", "A faster parser"),
        ("#77", "Fixed #77"),
        ("#123", "Known issues: #123"),
        ("trailing comma", "Added trailing comma support"),
        ("faster startup", "A faster startup"),
    ],
)
def test_a_string_that_is_not_particular_to_the_fix_proves_none(check, repo, registry, probe, line):
    publish_npm(registry, repo, {"CHANGELOG.md": line})
    assert check("--package", "npm:widget", "--probe", probe) == ("VERIFY", "review", "apparently_on_main")


def test_a_released_fix_proves_nothing_once_the_issue_was_reopened(check, repo, issue, registry):
    issue.state_reason = "reopened"
    publish_npm(registry, repo, {"CHANGELOG.md": "Fixed #123"})
    assert check("--package", "npm:widget", "--probe", "#123")[0] == "VERIFY"


def test_a_probe_proves_nothing_while_the_versions_differ(check, repo, registry):
    publish_npm(registry, repo, {"CHANGELOG.md": "Fixed #123"}, on_main="1.3.0")
    assert check("--package", "npm:widget", "--probe", "#123")[0] == "VERIFY"


@pytest.mark.parametrize("home", ["acme/site", "stranger/widget"])
def test_a_bare_number_in_another_repository_is_that_repositorys_issue(check, hub, issue, home):
    hub.repo(home).pull(130, "Fixes #123. Similar to acme/widget#123.", mentions=issue)
    assert check() == ACT


def test_pull_requests_are_told_apart_by_repository_and_number(check, hub, repo, issue):
    repo.pull(130, "Fixes #123", closes=issue)
    hub.repo("acme/site").pull(130, "See acme/widget#123", mentions=issue, state="closed", idle=0)
    assert check() == CLOSED
    assert len(check.result["pull_requests"]) == 2


def test_a_sibling_repository_can_close_the_issue_but_a_strangers_fork_cannot(check, hub, issue):
    hub.repo("stranger/widget").pull(1, "Fixes acme/widget#123", closes=issue)
    assert check() == MENTIONED
    hub.repo("acme/site").pull(7, "Fixes acme/widget#123", closes=issue)
    assert check() == (*CLOSED, "open_pr_mentions")


@pytest.mark.parametrize(
    "body",
    [
        "hotfix #123",
        "prefixes #123",
        "Fixes #12, see #123",
        "Fixes #1234, see #123",
        "Fixes other/widget#123, see #123",
        "Fixes #7, #123",
        "Fixes the crash in #123",
        "<!-- Example: Fixes #123 -->\nSee #123",
        "Write `Fixes #123` to close it. See #123",
        "```\r\nFixes #123\r\n```\r\nSee #123",
        "> Fixes #123\n\nwas the earlier claim",
        "~~Fixes #123~~",
    ],
)
def test_what_is_no_closing_keyword(check, repo, issue, body):
    repo.pull(130, body, mentions=issue)
    assert check() == MENTIONED


@pytest.mark.parametrize(
    "body", ["This does not fix #123", "It doesn’t fully resolve #123", "Partially fixes #123", "Won't close: #123"]
)
@pytest.mark.parametrize("draft", [False, True])
def test_a_denied_keyword_merits_verify_although_github_links_it(check, repo, issue, body, draft):
    repo.pull(130, body, closes=issue, draft=draft)
    assert check() == MENTIONED


@pytest.mark.parametrize(
    "body",
    [
        "CLOSES: #123",
        "- resolved Acme/Widget#123.",
        "Fixes #7, fixes #123",
        "Not pretty, but it fixes #123",
        "fix GH-123",
    ],
)
def test_what_is_a_closing_keyword(check, repo, issue, body):
    repo.pull(130, body, closes=issue)
    assert check() == CLOSED


def test_a_keyword_works_only_against_the_default_branch(check, repo, issue):
    repo.pull(130, "Fixes #123", mentions=issue, base="release-1")
    assert check() == MENTIONED


def test_a_search_hit_that_was_closed_since_gives_no_skip(check, hub, repo):
    pull = repo.pull(130, "Fixes #123")
    stale = {"total_count": 1, "incomplete_results": False, "items": [pull.as_issue()]}
    hub.fail("is:pull-request", Reply(200, stale))
    pull.state = "closed"
    assert check() == ("VERIFY", "review", "linked_pr_closed")


def test_no_pull_requests_without_tests_is_no_ban(check, repo):
    repo.files["CONTRIBUTING.md"] = "No PRs without tests.\n\nWe do not accept pull requests that only fix typos."
    repo.files["AGENTS.md"] = "Found a vulnerability? Do not open a pull request."
    repo.files["SECURITY.md"] = "Do not open a pull request. Write to security@example.com."
    assert check() == ACT


def test_age_alone_is_not_abandonment(check, repo, issue):
    issue.age, issue.idle = 2000, 900
    assert check() == ACT
    repo.pull(130, "Fixes #123", closes=issue, age=1000, idle=900)
    assert check() == CLOSED


def test_an_old_or_withdrawn_or_quoted_claim_does_not_count(check, issue):
    issue.comment("I'll take this", "early", days=31)
    issue.comment("I am working on this", "quitter", days=9)
    issue.comment("Sorry, I'm no longer working on it.", "quitter", days=3)
    issue.comment("> I am working on this\n\nAny news? I'll take a look at the logs. Is anyone working on this?")
    assert check() == ACT


def test_the_pull_request_that_caused_a_bug_is_no_attempt(check, repo, issue):
    repo.pull(40, state="merged", age=90, idle=80)
    issue.comment("This came with PR #40.")
    assert check() == ACT


def test_an_old_repository_name_is_resolved_before_searching(scout, hub, repo, issue):
    repo.pull(130, "Fixes #123")
    hub.rename(repo, "acme/gadget")
    result = scout("check", "acme/widget#123")
    assert (result["verdict"], result["target"]) == ("SKIP", "acme/gadget#123")
    assert scout("ledger", "lookup", "acme/widget#123")["target"] == "acme/gadget#123"


def test_a_rename_during_the_check_is_resolved_again_on_422_even_at_the_cap(check, hub, repo, has_token):
    hub.fail("is:issue", lambda request: hub.rename(repo, "acme/gadget"), times=1)
    assert check("--max-requests", 8 + has_token) == ACT
    assert check.result["target"] == "acme/gadget#123"
    assert [request.reply.status for request in hub.asked("/search")] == [200, 422, 200, 200]


def test_a_transferred_issue_is_checked_where_it_lives(scout, hub, repo):
    hub.repo("acme/core", archived=True).issue(9)
    hub.moved["/repos/acme/widget/issues/123"] = "/repos/acme/core/issues/9"
    result = scout("check", "acme/widget#123")
    assert (result["target"], result["reasons"][0]["code"]) == ("acme/core#9", "repository_archived")


def test_hidden_cross_references_are_disclosed_and_the_search_makes_up_for_them(check, hub, repo, issue):
    hub.hides_references = True
    repo.pull(130, "Fixes #123", closes=issue)
    assert check() == CLOSED
    assert any("cross-references that GitHub hides" in gap for gap in check.result["not_checked"])


def test_a_reference_only_in_a_title(check, repo):
    repo.pull(130, title="Fix #123")
    assert check() == MENTIONED


@pytest.mark.parametrize("comment", ["See PR #130", "#130", "https://github.example/acme/widget/pull/130/files"])
@pytest.mark.parametrize(("state", "code"), [("open", "open_pr_mentions"), ("closed", "linked_pr_closed")])
def test_a_reference_only_in_a_comment(check, repo, issue, comment, state, code):
    repo.pull(130, state=state)
    issue.comment(f"{comment} and #999")
    assert check() == ("VERIFY", "review", code)


def test_comments_that_the_timeline_lacks_are_read(check, issue):
    issue.comment("Can I work on this?")
    issue.events.clear()
    assert check() == ("VERIFY", "claim_first", "claimed_in_comment")


def test_a_manual_link_needs_no_keyword(check, repo, issue, has_token):
    issue.closers.append(repo.pull(130))
    issue.event("connected")
    assert check() == (CLOSED if has_token else ("VERIFY", "review", "unnamed_link"))
    issue.closers.clear()
    issue.event("disconnected")
    assert check() == ACT


def test_a_pull_requests_number_is_rejected(repo):
    repo.pull(130)
    status, _, err = suspect("scout", "check", "acme/widget#130")
    assert (status, "is a pull request" in err) == (2, True)


def test_no_mix_of_harmless_and_doubtful_things_gives_skip_and_a_closer_always_does(scout, hub):
    def add_pull(repo, issue, number):
        body = chance.choice(["hotfix #123", "See #123", "does not fix #123", "`Fixes #123`", "Fixes #123"])
        fields = {"draft": chance.random() < 0.3, "state": chance.choice(["open", "closed", "merged"])}
        if body == "Fixes #123":  # and so something else must keep it from closing
            fields |= chance.choice([{"base": "next"}, {"state": "closed"}, {"author": "renovate[bot]"}])
        repo.pull(number, body, chance.choice([TITLE, "Fix #123", "Tidy"]), mentions=issue, **fields)

    chance = random.Random(8)
    for case in range(12):
        repo = hub.repo(f"acme/case{case}")
        issue = repo.issue(123, locked=chance.random() < 0.2, assignees=["worker"] * chance.randrange(2))
        repo.files["CONTRIBUTING.md"] = chance.choice(["No pull requests.", "No AI.", "Be kind."])
        issue.comment(chance.choice(["Fixed by #130", "Fixes #123", "I'll take this", "Closed, I think"]))
        hub.repo(f"acme/other{case}").pull(130, f"Fixes #123, like {issue.target}", mentions=issue)
        for number in range(130, 130 + chance.randrange(3)):
            add_pull(repo, issue, number)
        assert scout("check", issue.target)["verdict"] != "SKIP", case
        repo.pull(140, "Resolves #123", closes=issue)
        assert scout("check", issue.target)["verdict"] == "SKIP", case
