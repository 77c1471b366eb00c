import pytest

from suspect_commits.scout import modes

KEEP = ("--keep", "assigned", "--keep", "probably_taken")


def stale_with_interest(pull):
    pull.idle = 15
    pull.comment("Nice, nearly there.", "keeper", association="MEMBER")


SITUATIONS = {
    "one healthy closer": (lambda repo, issue: repo.pull(130, "Fixes #123", closes=issue), "WATCH", "SKIP"),
    "a stale closer": (lambda repo, issue: repo.pull(130, "Fixes #123", closes=issue, idle=15), "REVIEW", "SKIP"),
    "a closer with changes requested": (
        lambda repo, issue: repo.pull(130, "Fixes #123", closes=issue).review("changes_requested"),
        "REVIEW",
        "SKIP",
    ),
    "two closers": (
        lambda repo, issue: [repo.pull(n, "Fixes #123", closes=issue) for n in (130, 131)],
        "REVIEW",
        "SKIP",
    ),
    "no way in": (lambda repo, issue: repo.settings.update(has_pull_requests=False), "PASS", None),
    "a weak reproduction": (
        lambda repo, issue: vars(issue).update(labels=["bug"], body="I expected more."),
        "REPRODUCE",
        "ACT",
    ),
    "assigned": (lambda repo, issue: vars(issue).update(assignees=["worker"]), "WATCH", "VERIFY"),
    "a substantial attempt": (
        lambda repo, issue: repo.pull(130, "Fixes #123", closes=issue, state="closed", lines=200),
        "SALVAGE",
        "VERIFY",
    ),
    "stale with interest": (
        lambda repo, issue: stale_with_interest(repo.pull(130, "#123", mentions=issue)),
        "SALVAGE",
        "VERIFY",
    ),
    "merely old": (lambda repo, issue: repo.pull(130, "#123", mentions=issue, idle=15), "REVIEW", "VERIFY"),
    "a slight attempt": (
        lambda repo, issue: repo.pull(130, "Fixes #123", closes=issue, state="closed"),
        "REVIEW",
        "VERIFY",
    ),
    "free": (lambda repo, issue: None, "BUILD", "ACT"),
    "documentation": (lambda repo, issue: vars(issue).update(labels=["documentation"]), "DOC", "ACT"),
    "a benchmark": (lambda repo, issue: vars(issue).update(labels=["benchmark"]), "EVAL", "ACT"),
    "a branch": (lambda repo, issue: repo.branches.update({"fix-123": 1}), "WATCH", "VERIFY"),
    "locked": (lambda repo, issue: vars(issue).update(locked=True), "REVIEW", "VERIFY"),
}


@pytest.mark.parametrize("situation", SITUATIONS)
def test_the_mode_of_an_issue_leaves_its_verdict_alone(scout, repo, issue, situation):
    arrange, mode, verdict = SITUATIONS[situation]
    arrange(repo, issue)
    [item] = scout("portfolio", "acme/widget", *KEEP)["items"]
    assert (item["target"], item["mode"], item.get("worth_check", {}).get("verdict")) == (issue.target, mode, verdict)
    assert item["dispatch_state"] == {"PASS": "blocked_by_constraint", "WATCH": "watching"}.get(mode, "ready")


def test_pull_requests_are_ranked_and_age_alone_is_not_abandonment(scout, hub, repo, has_token):
    stale_with_interest(repo.pull(1))
    repo.pull(2, idle=400)
    repo.pull(3, draft=True)
    repo.pull(4, author="dependabot[bot]")
    repo.pull(5, idle=15, author="keeper").comment("A note to myself.", "keeper", association="MEMBER")
    found = {item["target"][-1]: item["mode"] for item in scout("portfolio", "acme/widget")["items"]}
    assert found == {"1": "SALVAGE", "2": "REVIEW", "3": "WATCH", "5": "REVIEW"}


def test_five_pull_requests_are_read_in_detail(scout, hub, repo):
    for number in range(1, 31):
        repo.pull(number)
    result = scout("portfolio", "acme")
    assert len(result["items"]) == len(hub.asked(r"/pulls/\d")) == 5
    assert "20 pull requests: not read in detail, and so not ranked" in result["not_checked"]


def test_unfinished_outcomes_consume_capacity(scout, repo):
    def states():
        return [item["dispatch_state"] for item in scout("portfolio", "acme/widget")["items"]]

    for number, title in enumerate(["Lexer hangs", "Printer wraps", "Loader leaks"], 1):
        repo.issue(number, title, "")
    assert states() == ["ready", "ready", "queued_by_capacity"]
    scout("ledger", "record", "other/thing#1", "ACT")
    scout("outcome", "record", "other/thing#1", "shortlisted")
    assert states().count("ready") == 2
    scout("outcome", "record", "other/thing#1", "patch_started")
    assert states() == ["ready", "queued_by_capacity", "queued_by_capacity"]
    scout("outcome", "record", "acme/widget#3", "selected")
    assert states() == ["queued_by_capacity", "queued_by_capacity", "ready"]
    scout("outcome", "record", "other/thing#1", "abandoned")
    assert states() == ["ready", "queued_by_capacity", "ready"]


@pytest.mark.parametrize(
    ("mode", "score"),
    [
        ("BUILD", 0.645),
        ("DOC", 0.6271),
        ("REVIEW", 0.7011),
        ("SALVAGE", 0.556),
        ("EVAL", 0.4886),
        ("WATCH", 0.3225),
        ("PASS", 0),
    ],
)
def test_the_score(mode, score):
    assert (
        modes.score(mode, {"impact": 1, "fit": 0.5, "provability": 0.1, "availability": 2, "domain_value": 0.5})
        == score
    )


def test_one_mode_fills_at_most_half_while_alternatives_remain():
    def chosen(others):
        items = [{"target": str(n), "mode": "BUILD", "score": 0.9} for n in range(10)]
        items += [{"target": f"r{n}", "mode": "REVIEW", "score": 0.1} for n in range(others)]
        items += [{"target": "p", "mode": "PASS", "score": 0}]
        return [item["mode"] for item in modes.mixed(items, 10)]

    assert chosen(8) == ["BUILD"] * 5 + ["REVIEW"] * 5
    assert chosen(2) == ["BUILD"] * 8 + ["REVIEW"] * 2
