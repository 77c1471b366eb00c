"""Asks GitHub what became of the pull requests that the ledger still has as open."""

import re
import sqlite3

from suspect_commits.scout import outcomes
from suspect_commits.scout.github import GitHub, together
from suspect_commits.scout.ledger import open_ledger
from suspect_commits.scout.report import Report, link
from suspect_commits.scout.runs import online
from suspect_commits.scout.targets import parse_pull, same_name
from suspect_commits.scout.words import prose
from suspect_commits.storage import transaction
from suspect_commits.tools import Result

_DECLINED = re.compile(
    r"(?i)\bmaintainers?(?: (?:has|have|had))? "
    r"(?:declined|rejected|turned (?:this|it) down|(?:do|did|does)(?: not|n't) want)\b"
    r"|(?<!not )\b(?:declined|rejected) by (?:the |a )?maintainers?\b"
)


def outcome_reconcile(write: bool = False, max_requests: int = 60) -> Result:
    with open_ledger() as db:
        pending = outcomes.unreconciled(db)

    async def work(github: GitHub) -> Result:
        report = Report()
        fates = await together(*(_fate(github, opening, report) for _, opening in pending))
        with open_ledger() as db, transaction(db):
            # Read again under the lock: another agent may have recorded the same while GitHub answered.
            still = {opening["position"]: (effort, opening) for effort, opening in outcomes.unreconciled(db)}
            changes = []
            for (_, asked), fate in zip(pending, fates, strict=True):
                effort, opening = still.get(asked["position"], (None, asked))
                if not fate or not effort or effort.has(fate["event"], fate["pull_request"]):
                    continue
                changes.append(fate)
                if write:
                    names = (effort.target, opening["decision_id"], fate["event"], fate["reason"], fate["pull_request"])
                    outcomes.append(db, *names, source="reconciled")
            precision = outcomes.act_precision(db)
        found = {"written": write, "examined": len(pending), "changes": changes, "act_precision": precision}
        return found | report.fields()

    return online(work, max_requests, fresh=True)


async def _fate(github: GitHub, opening: sqlite3.Row, report: Report) -> Result | None:
    target = parse_pull(opening["pull_request"])
    with report.attempt(f"pull request {target}"):
        pull = await github.pull(target)
        event, reason = "merged", None
        if pull.state == "closed" and not pull.merged_at:
            closer = (await github.item(target)).closed_by  # only the issue object says who closed it
            if not (closer and pull.user and same_name(closer.login, pull.user.login)):
                event = outcomes.NEEDS_ADJUDICATION
            elif _DECLINED.search(prose(pull.body)):
                event = "rejected"
            else:
                event, reason = "closed_unmerged", "withdrawn"
        state = "open" if pull.state == "open" else "merged" if pull.merged_at else "closed"
        report.checked(f"pull request {target}")
        report.show("pull_request", f"Pull request {target} is {state}.", pull.html_url, pull.title)
        if state != "open":
            names = {"target": opening["target"], "pull_request": target.key, "url": link(pull.html_url)}
            return names | {"event": event, "reason": reason}
    return None
