"""Scans, drops what is plainly not free, and checks the best of the rest. A hunt has no verdict of its own."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from suspect_commits.errors import SuspectError, UsageError
from suspect_commits.scout import check, ledger
from suspect_commits.scout.github import GitHub
from suspect_commits.scout.limits import Budget
from suspect_commits.scout.policy import Policy
from suspect_commits.scout.ranking import FORMULA_VERSION
from suspect_commits.scout.report import Report
from suspect_commits.scout.runs import new_id, online
from suspect_commits.scout.scan import Scan, Wanted
from suspect_commits.scout.targets import parse_issue, parse_scope
from suspect_commits.text import counted, one_line
from suspect_commits.times import DAY
from suspect_commits.tools import Result

CHECKS = 3
# In one repository the checks share its lists, its policy and one search, so each adds little.
SHARED_REQUESTS, REQUESTS_OF_A_CHECK = 9, 5
KEPT_DAYS = 30


def hunt(
    scope: str | None = None,
    resume: str | None = None,
    fresh: bool = False,
    max_requests: int | None = None,
    **options: Any,
) -> Result:
    if (scope is None) == (resume is None) or (resume and options):
        raise UsageError("Give a repository or an owner to start a hunt, or only --resume ID to go on with one.")
    run = Resumed(resume.strip()) if resume else Started(parse_scope(scope or ""), **options)
    try:
        return online(run.go, max_requests or run.requests, run.searches, fresh or bool(resume))
    except KeyboardInterrupt:
        if not run.state:
            raise
        return {"schema_version": 1, **run.as_json("it was interrupted"), "requests": run.budget.counts()}


class Hunt:
    """`state` is saved after each step. Its `queue` holds the rows that are still to be checked."""

    def __init__(self, run_id: str, scope: str, checks: int, state: Result) -> None:
        self.run_id, self.state = run_id, state
        self.budget = Budget(0, 0)
        self.scan: Scan | None = None
        self._each = REQUESTS_OF_A_CHECK if "/" in scope else check.REQUESTS
        self.requests = SHARED_REQUESTS + 1 + checks * self._each
        self.searches = checks + 2 if "/" in scope or checks <= CHECKS else checks * check.SEARCHES
        self._unsaved: str | None = None

    async def go(self, github: GitHub) -> Result:
        self.budget = github.budget
        queue, found = self.state["queue"], self.scan.found if self.scan else {}
        batch = [found[row["target"]][1] for row in queue if row["target"] in found]
        while queue:
            if github.client.pace.blocks("core") or github.client.pace.blocks("search"):
                return self.as_json("GitHub's rate limit was reached")
            if self.budget.spent >= self.budget.cap or self.budget.searches >= self.budget.search_cap:
                return self.as_json("this run's cap on requests or searches was reached")
            row, target = queue[0], parse_issue(queue[0]["target"])
            self.budget.reserved = self._each * (len(queue) - 1)
            try:
                result = await check.Check(github, target, self.run_id).run(found.get(row["target"]), batch)
                self.state["candidates"].append({"issue": row, "worth_check": result})
            except SuspectError as error:  # the attempt still counts as one of the checks
                self.state["not_checked"].insert(0, f"{target}: {error.sentence()}")
            queue.pop(0)
            self._save()
        return self.as_json()

    def as_json(self, stopped: str = "") -> Result:
        queue = self.state["queue"]
        gaps = [f"{counted(len(queue), 'candidate')}: {stopped}; resume with {self.run_id}"] if queue else []
        gaps += [f"this hunt cannot be resumed: {self._unsaved}"] if self._unsaved else []
        shown = {name: value for name, value in self.state.items() if name != "queue"}
        status = "partial" if queue else "complete"
        return {"run_id": self.run_id, "status": status, **shown, "not_checked": gaps + shown["not_checked"]}

    def _save(self) -> None:
        row = (self.run_id, self.state["scope"], not self.state["queue"], json.dumps(self.state), time.time())
        try:
            with ledger.open_ledger() as db:
                db.execute("REPLACE INTO scout_hunts VALUES (?, ?, ?, ?, ?)", row)
                db.execute("DELETE FROM scout_hunts WHERE updated_at < ?", (time.time() - KEPT_DAYS * DAY,))
        except SuspectError as error:
            self._unsaved = error.sentence()


class Resumed(Hunt):
    """It reads each remaining issue afresh, and leaves the finished checks as they were."""

    def __init__(self, run_id: str) -> None:
        with ledger.open_ledger() as db:
            row = db.execute("SELECT state FROM scout_hunts WHERE id = ?", (run_id,)).fetchone()
        if not row:
            raise UsageError(f"There is no hunt '{one_line(run_id, 40)}'; `suspect scout ledger list` names them.")
        state = json.loads(row["state"])
        super().__init__(run_id, state["scope"], len(state["queue"]), state)
        self.requests += 2 * len(state["queue"])
        self.searches = check.SEARCHES * len(state["queue"])


class Started(Hunt):
    def __init__(self, scope: str, checks: int = CHECKS, keep: Sequence[str] = (), **options: Any) -> None:
        super().__init__(new_id("run"), scope, checks, {})
        self._scope, self._checks, self._keep, self.wanted = scope, checks, keep, Wanted(**options)
        self.requests += self.wanted.pages - 1 if "/" in scope else self.wanted.requests(scope)
        self.refusing: dict[str, bool] = {}
        self.refused: list[Result] = []  # the best rows that were dropped for that

    async def go(self, github: GitHub) -> Result:
        report = Report()
        self.scan = scan = await Scan(github, self.wanted, report).of(self._scope)
        skips = self._standing_skips(report)
        dropped: Counter[str] = Counter()
        survivors: list[Result] = []
        for row in scan.rows:
            repository = scan.found[row["target"]][0]
            reason = "archived" if repository.archived else self._reason_to_drop(row, skips)
            if not reason and repository.full_name not in self.refusing and len(survivors) < self._checks:
                policy = Policy(github, repository, Report())  # should this fail, the check says so
                await policy.read()
                self.refusing[repository.full_name] = policy.refuses_pull_requests
            if not reason and self.refusing.get(repository.full_name):
                reason = "no_pull_requests"
                self.refused = [*self.refused, row][: self._checks]
                report.show("policy", f"{repository.full_name} refuses pull requests.", repository.html_url)
            if reason:
                dropped[reason] += 1
            else:
                survivors.append(row)
        if rest := survivors[self._checks :]:
            report.note(
                f"{counted(len(rest), 'lower-ranked issue')}: past this hunt's {counted(self._checks, 'check')}"
            )
        self.state = {
            "scope": scan.scope,
            "formula_version": FORMULA_VERSION,
            "scanned": len(scan.rows),
            "dropped": dict(dropped),
            "candidates": [],
            "queue": survivors[: self._checks],
            "suggestions": scan.suggestions(),
            **report.fields(),
        }
        self._save()
        return await super().go(github)

    def _reason_to_drop(self, row: Result, skips: set[str]) -> str | None:
        holds = {
            "assigned": row["assigned"],
            "probably_taken": row["probably_taken"] and not row["assigned"],
            "wishlist": row["wishlist"],
            "ledger_skip": row["target"].lower() in skips,
        }
        return next((reason for reason in holds if holds[reason] and reason not in self._keep), None)

    def _standing_skips(self, report: Report) -> set[str]:
        try:
            return ledger.standing_skips()
        except SuspectError as error:
            report.note(f"earlier decisions: {error.sentence()}")
            return set()
