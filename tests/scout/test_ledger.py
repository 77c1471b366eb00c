"""The ledger, outcomes, and reconciling them with GitHub."""

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from support.world import suspect
from suspect_commits.folders import records_path
from suspect_commits.scout import ledger
from suspect_commits.storage import Layout
from suspect_commits.times import DAY

from .server import refusal

ISSUE = "acme/widget#123"


@pytest.fixture
def opened(scout, check, repo):
    """An ACT that led to a pull request."""
    check()
    scout("outcome", "record", ISSUE, "pr_opened", "--pull-request", "https://github.example/Acme/widget/pull/130")
    return repo.pull(130, "Fixes #123", author="me")


def events(scout):
    return [(one["event"], one["reason"]) for one in scout("ledger", "lookup", ISSUE)["outcomes"]]


def test_a_check_records_itself_and_a_record_by_hand_joins_it(scout, check):
    check()
    result = scout("ledger", "record", "ACME/Widget#123", "VERIFY", "--notes", "Ask\nfirst; password=hunter2")
    by_hand, automatic = result["decisions"]
    assert (automatic["decision_id"], automatic["verdict"]) == (check.result["decision_id"], "ACT")
    assert (by_hand["target"], by_hand["disposition"], by_hand["notes"]) == (ISSUE, "review", "Ask first; password=***")
    assert scout("ledger", "list")["decisions"] == [by_hand]


def test_the_list_is_filtered_by_whole_names(scout):
    for target, verdict in (("acme/widget#1", "ACT"), ("acme/widgets#1", "SKIP"), ("acme2/widget#1", "ACT")):
        scout("ledger", "record", target, verdict)
    totals = [scout("ledger", "list", *words)["total"] for words in (["acme"], ["Acme/widget"], ["--verdict", "ACT"])]
    assert totals == [2, 1, 2]
    assert scout("ledger", "list", "--limit", 1)["not_checked"] == ["2 older entries; raise --limit"]


def test_a_skip_expires_and_stays_in_the_history(scout, issue, monkeypatch):
    scout("ledger", "record", ISSUE, "SKIP")
    assert scout("hunt", "acme/widget")["dropped"] == {"ledger_skip": 1}
    later = time.time() + 7 * DAY + 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert scout("ledger", "list")["total"] == 0
    assert scout("ledger", "list", "--expired")["decisions"][0]["expired"]
    assert scout("hunt", "acme/widget")["dropped"] == {}


def test_parallel_agents_lose_no_entry(scout):
    code = (
        "import sys; from suspect_commits.scout import ledger, outcomes\n"
        "for n in range(15): ledger.ledger_record('a/b#1', 'ACT'); outcomes.outcome_record('a/b#1', 'selected')"
    )
    agents = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(4)]
    assert [agent.wait(120) for agent in agents] == [0] * 4
    history = scout("ledger", "lookup", "a/b#1")
    assert (len(history["decisions"]), len(history["outcomes"])) == (60, 60)


def test_a_later_format_migrates_the_entries_and_an_older_program_leaves_it_alone(scout, monkeypatch):
    scout("ledger", "record", ISSUE, "ACT")
    with monkeypatch.context() as newer:
        added = ["ALTER TABLE scout_decisions ADD COLUMN later TEXT"]
        newer.setattr(ledger, "LAYOUT", Layout("scout", [*ledger.LAYOUT.migrations, added]))
        assert scout("ledger", "list")["total"] == 1
    status, _, err = suspect("scout", "ledger", "record", ISSUE, "SKIP")
    assert status == 1 and "newer suspect" in err
    with closing(sqlite3.connect(records_path())) as db:
        assert db.execute("SELECT verdict FROM scout_decisions").fetchall() == [("ACT",)]


def test_an_outcome_is_tied_to_the_latest_decision_or_a_named_one(scout):
    first, _ = (scout("ledger", "record", ISSUE, verdict)["decisions"][0]["decision_id"] for verdict in ("ACT", "SKIP"))
    assert scout("outcome", "record", ISSUE, "selected")["outcome"]["decision_id"] != first
    result = scout("outcome", "record", ISSUE, "closed-unmerged", "--reason", "stale", "--decision-id", first)
    assert (result["outcome"]["decision_id"], result["terminal"]) == (first, True)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["acme/widget#7", "selected"], "no decision"),
        ([ISSUE, "closed_unmerged"], "--reason"),
        ([ISSUE, "merged", "--reason", "stale"], "--reason"),
        ([ISSUE, "pr_opened"], "--pull-request"),
        ([ISSUE, "needs_adjudication"], "is not one of"),
        ([ISSUE, "selected", "--decision-id", "decision_0"], "is no decision"),
    ],
)
def test_a_wrong_outcome_stores_nothing(scout, words, complaint):
    scout("ledger", "record", ISSUE, "ACT")
    status, _, err = suspect("scout", "outcome", "record", *words)
    assert (status, complaint in err, events(scout)) == (2, True, [])


@pytest.mark.parametrize(
    ("fields", "event"),
    [
        ({"state": "merged"}, ("merged", None)),
        ({"state": "closed", "closed_by": "me"}, ("closed_unmerged", "withdrawn")),
        ({"state": "closed", "closed_by": "me", "body": "The maintainers declined this."}, ("rejected", None)),
        ({"state": "closed", "closed_by": "keeper"}, ("needs_adjudication", None)),
        ({"state": "closed"}, ("needs_adjudication", None)),
    ],
)
def test_reconciling_previews_then_writes_once(scout, opened, has_token, fields, event):
    assert scout("outcome", "reconcile", "--write")["changes"] == []
    vars(opened).update(fields)
    assert [(one["event"], one["reason"]) for one in scout("outcome", "reconcile")["changes"]] == [event]
    assert events(scout) == [("pr_opened", None)]
    scout("outcome", "reconcile", "--write")
    assert scout("outcome", "reconcile", "--write")["changes"] == []
    assert events(scout) == [event, ("pr_opened", None)]


def test_a_later_step_does_not_repeat_an_adjudication(scout, opened):
    opened.state = "closed"
    scout("outcome", "reconcile", "--write")
    scout("outcome", "record", ISSUE, "comment_posted")
    assert scout("outcome", "reconcile", "--write")["changes"] == []


def test_an_outcome_recorded_meanwhile_is_not_recorded_again(scout, hub, opened):
    def another_agent(request):
        words = [sys.executable, "-m", "suspect_commits", "scout", "outcome", "record", ISSUE, "merged", "--json"]
        assert json.loads(subprocess.check_output(words))["terminal"]

    opened.state = "merged"
    hub.fail("/pulls/130", another_agent, times=1)
    assert scout("outcome", "reconcile", "--write")["changes"] == []
    assert events(scout) == [("merged", None), ("pr_opened", None)]


def test_a_pull_request_that_cannot_be_read_stays_open(scout, hub, opened):
    hub.fail("/pulls/130", refusal(404))
    result = scout("outcome", "reconcile", "--write")
    assert result["changes"] == [] and "404" in result["not_checked"][0]


def test_precision_counts_only_acts_that_led_to_a_pull_request(scout, check, opened):
    assert check()[0] == "SKIP"  # because of one's own pull request, which must not hide the ACT
    scout("outcome", "record", ISSUE, "merged")
    for number, verdict, pull, end in (
        (1, "ACT", 11, "rejected"),
        (2, "ACT", 0, "abandoned"),
        (3, "VERIFY", 13, "merged"),
    ):
        scout("ledger", "record", f"a/b#{number}", verdict)
        scout("outcome", "record", f"a/b#{number}", end, *(["--pull-request", f"a/b#{pull}"] if pull else []))
    precision = scout("outcome", "reconcile")["act_precision"]
    assert precision == {"with_pull_request": 2, "finished": 2, "merged": 1, "precision": 0.5}


def test_outcomes_never_change_a_verdict(scout, check):
    check()
    scout("outcome", "record", ISSUE, "already_fixed_confirmed")
    assert check() == ("ACT", "greenfield")
