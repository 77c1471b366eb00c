"""Is this issue worth starting now?"""

import time
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from typing import Any

from suspect_commits.errors import SuspectError, UsageError
from suspect_commits.scout import issue_text, ledger, linked_findings, overlaps, release
from suspect_commits.scout.decision import ACT_ACTION, TABLE, decide
from suspect_commits.scout.github import GitHub, together
from suspect_commits.scout.limits import Unavailable
from suspect_commits.scout.linked import LinkedWork
from suspect_commits.scout.models import Issue, Repository
from suspect_commits.scout.policy import Policy
from suspect_commits.scout.report import Report, link
from suspect_commits.scout.runs import new_id, online
from suspect_commits.scout.targets import Target, parse_issue
from suspect_commits.text import one_line
from suspect_commits.times import format_time
from suspect_commits.tools import Result

REQUESTS, SEARCHES = 12, 2


def worth_check(target: str, fresh: bool = False, max_requests: int | None = None, **package: Any) -> Result:
    asked = parse_issue(target)
    if package and "package" not in package:
        raise UsageError("The release cannot be examined without its package; add --package npm:NAME or pypi:NAME.")
    question = release.parse_question(**package) if package else None
    cap = max_requests or REQUESTS + (release.REQUESTS if question else 0)
    return online(
        lambda github: Check(github, asked, new_id("run")).run(question=question),
        cap,
        SEARCHES,
        fresh or _was_checked(asked),
    )


def _was_checked(target: Target) -> bool:
    """A recheck comes just before the work starts, so it trusts no cache."""
    with suppress(SuspectError), ledger.open_ledger() as db:
        return ledger.stored_key(db, target) is not None
    return True


class Check:
    def __init__(self, github: GitHub, asked: Target, run_id: str) -> None:
        self._github, self._asked, self._run_id = github, asked, run_id
        self._report = Report()
        self._timings: dict[str, int] = {}

    async def run(
        self,
        known: tuple[Repository, Issue] | None = None,
        batch: Sequence[Issue] = (),
        question: release.Question | None = None,
    ) -> Result:
        """`known` spares two requests when a scan has just read the issue."""
        started, before = time.monotonic(), self._github.budget.counts()

        async def attempt(target: Target) -> Result:
            self._report = Report()
            try:
                repository, issue = known if known and target == self._asked else await self._github.subject(target)
            except Unavailable as error:
                if error.status == 401:
                    raise
                self._report.fail("the issue itself, and so all else", error)
                return self._conclude(None, {"pull_requests": [], "crowded": False})
            return self._conclude(issue, await self._examine(repository, issue, batch, question))

        result = await self._github.under_present_name(self._asked, attempt)
        return result | {
            "timings_ms": dict(sorted(self._timings.items())) | {"total": _milliseconds(started)},
            "requests": {name: count - before[name] for name, count in self._github.budget.counts().items()},
        }

    async def _examine(
        self, repository: Repository, issue: Issue, batch: Sequence[Issue], question: release.Question | None
    ) -> Result:
        github, report = self._github, self._report
        _judge_state(repository, issue, report)
        linked, policy = LinkedWork(github, issue, report, batch), Policy(github, repository, report)
        await self._timed(linked_work=linked.gather(), policy=policy.read())
        if linked_findings.has_closer(linked) or issue.state == "closed" or repository.archived:
            report.note("duplicates, branches, the default branch and the release: left out, since the work is blocked")
        else:
            steps: dict[str, Awaitable[object]] = {
                "duplicates": overlaps.find_duplicates(github, issue, report),
                "branches": overlaps.find_branches(github, repository, issue, report),
                "default_branch": overlaps.compare_with_default_branch(github, repository, issue, report),
            }
            if question:
                steps["release"] = release.examine_release(github, repository, issue, question, report)
            else:
                report.note("published releases: no package was named")
            await self._timed(**steps)
            await self._timed(linked_work=linked.widen())
            await self._timed(policy=policy.read_the_rest())
        policy.judge()
        return linked_findings.judge(linked)

    async def _timed(self, **steps: Awaitable[object]) -> None:
        async def timed(name: str, step: Awaitable[object]) -> None:
            started = time.monotonic()
            await step
            self._timings[name] = self._timings.get(name, 0) + _milliseconds(started)

        await together(*(timed(name, step) for name, step in steps.items()))

    def _conclude(self, issue: Issue | None, linked: Result) -> Result:
        report, target = self._report, issue.target if issue else self._asked
        verdict, disposition = decide(report.codes, linked["crowded"])
        decision_id = None
        try:
            decision_id = ledger.record_decision(
                target, verdict, disposition, asked_as=self._asked, run_id=self._run_id, reasons=report.codes
            )
        except SuspectError as error:
            report.note(f"this decision is not in the ledger: {error.sentence()}")
        return {
            "target": str(target),
            "url": issue and link(issue.html_url),
            "title": issue and one_line(issue.title),
            "verdict": verdict,
            "disposition": disposition,
            "reasons": report.reasons(),
            "next_actions": [TABLE[code].action for code in report.codes if verdict in (TABLE[code].verdict, "VERIFY")]
            or [ACT_ACTION],
            **linked,
            **report.fields(),
            "run_id": self._run_id,
            "decision_id": decision_id,
            "checked_at": format_time(time.time()),
        }


def _judge_state(repository: Repository, issue: Issue, report: Report) -> None:
    report.checked("the state of the issue and its repository, its labels and its assignees")
    report.show("issue", f"The issue is {'open' if issue.state == 'open' else 'closed'}.", issue.html_url, issue.title)
    if issue.state == "closed":
        why = {"not_planned": " as not planned", "duplicate": " as a duplicate"}.get(issue.state_reason or "", "")
        report.find("issue_closed", f"The issue was closed{why}.", issue.html_url)
    if repository.archived:
        report.find("repository_archived", "The repository is archived.", repository.html_url)
    if issue.locked:
        report.find("issue_locked", "The issue's conversation is locked.", issue.html_url)
    if issue_text.is_wontfix(issue):
        report.find("wontfix", "A label says that this will not be fixed.", issue.html_url)


def _milliseconds(started: float) -> int:
    return round((time.monotonic() - started) * 1000)
