import sqlite3
import time
from contextlib import closing

import pytest

from suspect_commits.folders import records_path
from suspect_commits.scout import doctor

from .server import refusal


@pytest.fixture
def examine(scout):
    def run(*words):
        run.result = scout("doctor", *words)
        assert all(one["remedy"] for one in run.result["checks"] if one["status"] in ("warn", "fail"))
        return {one["name"]: one["status"] for one in run.result["checks"] if one["status"] != "pass"}

    return run


def test_all_is_well(examine, repo, issue, token):
    repo.pull(130, mentions=issue)
    assert (examine(issue.target), examine.result["ok"], len(examine.result["checks"])) == ({}, True, 11)


def test_without_a_token(examine):
    assert examine() == {"token": "warn", "authentication": "skipped", "timeline": "skipped"}


def test_a_refused_token(examine, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "expired")
    assert (examine()["authentication"], examine.result["ok"]) == ("fail", False)


def test_a_timeline_without_references_is_inconclusive(examine, issue, token):
    assert examine(issue.target) == {"timeline": "inconclusive"}


@pytest.mark.parametrize(("remaining", "status"), [(100, None), (99, "warn"), (0, "fail")])
def test_the_quota(examine, hub, token, remaining, status):
    hub.remaining = remaining
    assert examine().get("quota") == status


def test_a_server_without_rate_limits(examine, hub):
    hub.fail("/rate_limit", refusal(404, "Rate limiting is not enabled."))
    assert examine()["quota"] == "skipped"


def test_a_store_that_cannot_be_written(examine, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SUSPECT_DB", str(tmp_path / "file/index.db"))
    assert examine().items() >= {"cache": "warn", "store": "fail", "locks": "skipped"}.items()
    assert str(tmp_path) not in str(examine.result)


def test_a_lock_that_is_held(examine, monkeypatch):
    monkeypatch.setattr(doctor, "LOCK_MILLISECONDS", 10)
    examine()
    with closing(sqlite3.connect(records_path())) as other:
        other.execute("BEGIN IMMEDIATE")
        assert examine()["store"] == "fail"
    assert "End the process" in str(examine.result)


def test_work_that_was_left_behind(examine, scout, issue, monkeypatch):
    assert scout("hunt", "acme/widget", "--max-requests", 3)["status"] == "partial"
    scout("ledger", "record", issue.target, "ACT")
    scout("outcome", "record", issue.target, "pr_opened", "--pull-request", "acme/widget#130")
    later = time.time() + 4000
    monkeypatch.setattr(time, "time", lambda: later)
    assert examine().items() >= {"locks": "warn", "unreconciled": "warn"}.items()
