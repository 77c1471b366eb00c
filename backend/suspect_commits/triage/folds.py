"""A commit that a clean-up made keeps the worst verdict of the commits that went into it."""

import os
import time
from typing import TYPE_CHECKING

from suspect_commits.errors import SuspectError
from suspect_commits.folders import records_path
from suspect_commits.git.history import list_commits
from suspect_commits.index.queries import Sessions
from suspect_commits.text import counted
from suspect_commits.triage.context import Context
from suspect_commits.triage.judging import Judge
from suspect_commits.triage.scanning import Scanner
from suspect_commits.triage.verdicts import Session, Verdict

if TYPE_CHECKING:
    from suspect_commits.triage.fold_records import Origin


def with_folds(context: Context, verdicts: dict[str, Verdict]) -> dict[str, Verdict]:
    if not os.path.exists(records_path()):
        return verdicts
    from suspect_commits.triage.fold_records import held_traces, load_cleanups

    commits = [verdict.commit for verdict in verdicts.values()]
    try:
        cleanups = load_cleanups(commits)
    except (SuspectError, ValueError, TypeError) as error:
        context.not_checked.append(f"the records of clean-ups went unread, so a fold may hide a flag: {error}")
        return verdicts
    origins = _Origins(context)
    amended = dict(verdicts)
    for sha, traces in held_traces(context.repo, cleanups, commits).items():
        for trace in traces:
            amended[sha] = _worst(amended[sha], origins.as_of_now(trace.origin))
    if worse := sum(amended[sha].standing != verdict.standing for sha, verdict in verdicts.items()):
        context.checked.append(f"clean-ups: {counted(worse, 'commit')} kept the verdict of an original commit")
    return amended


class _Origins:
    """Judges original commits again, since their sessions may have proved them after the clean-up."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._ranges: dict[tuple[str, str], dict[str, Verdict]] = {}

    def as_of_now(self, origin: "Origin") -> "Origin":
        if (origin.base, origin.head) not in self._ranges:
            self._ranges[origin.base, origin.head] = self._judge(origin.base, origin.head)
        verdict = self._ranges[origin.base, origin.head].get(origin.sha)
        if not verdict or verdict.standing == "unknown":  # its objects or its logs are gone
            return origin
        return origin._replace(standing=verdict.standing, sessions=verdict.sessions)

    def _judge(self, base: str, head: str) -> dict[str, Verdict]:
        repo, store, config, window = self.context[:4]
        if self.context.budget and time.monotonic() > self.context.budget.needed_until:
            return {}
        try:
            commits = list_commits(repo, [head, f"^{base}"])
        except SuspectError:
            return {}
        with store.snapshot():
            judge = Judge(repo, Sessions(store.db), config, window)
            return judge.verdicts(commits, Scanner(repo, config).changes(commits))


def _worst(verdict: Verdict, origin: "Origin") -> Verdict:
    if origin.standing == "unknown":
        return verdict._replace(is_explained=False)
    sessions = {session["session_id"]: session for session in verdict.sessions}
    for flagged in (session for session in origin.sessions if session["reasons"]):
        own = sessions.get(flagged["session_id"])
        sessions[flagged["session_id"]] = _joined(own if own and own["reasons"] else None, flagged, origin.sha)
    return verdict._replace(sessions=list(sessions.values()))


def _joined(own: Session | None, flagged: Session, origin: str) -> Session:
    """The session's entry, with the reasons that it had in the original commit."""
    session = own or flagged | {"reasons": [], "evidence": []}
    added = [reason for reason in flagged["reasons"] if reason not in session["reasons"]]
    shown = {(item["reason"], item["severity"]) for item in session["evidence"]}
    evidence = [
        item | {"detail": f"{item['detail']} (in {origin[:8]}, before a clean-up)"}
        for item in flagged["evidence"]
        if (item["reason"], item["severity"]) not in shown
    ]
    return session | {"reasons": session["reasons"] + added, "evidence": session["evidence"] + evidence}
