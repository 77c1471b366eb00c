"""A commit's verdict, with its sessions in the form that the report gives them."""

from typing import Any, Literal, NamedTuple

from suspect_commits.git.history import Commit
from suspect_commits.text import one_line
from suspect_commits.triage.rules.severity import SEVERITIES, SEVERITY, severity_of

Session = dict[str, Any]  # `session` in schemas/suspect_commits.output.schema.json


class Verdict(NamedTuple):
    commit: Commit
    sessions: list[Session]
    lines_changed: int = 0
    lines_attributed: int = 0
    has_code: bool = True
    is_explained: bool = False  # the sessions account for the commit, not only for a part of it
    agent_hint: str = ""

    @property
    def standing(self) -> Literal["suspect", "proven", "unknown"]:
        if any(session["reasons"] for session in self.sessions):
            return "suspect"
        return "proven" if self.sessions and self.is_explained else "unknown"

    @property
    def severity(self) -> str:
        """Of a suspect commit."""
        flagged = (session for session in self.sessions if session["reasons"])
        return min((severity_of(_weights(s), s["match"], self.has_code) for s in flagged), key=SEVERITIES.index)

    def as_json(self) -> dict[str, Any]:
        entry: dict[str, Any] = {"sha": self.commit.sha, "subject": one_line(self.commit.subject)}
        if self.standing == "suspect":
            entry["severity"] = self.severity
        if self.sessions:
            entry.update(
                lines_changed=self.lines_changed,
                lines_attributed=self.lines_attributed,
                sessions=self.sessions,
            )
        if self.agent_hint and self.standing == "unknown":
            entry["agent_hint"] = self.agent_hint
        return entry


def _weights(session: Session) -> dict[str, str]:
    """Each reason's severity: that of its gravest evidence, or its usual one when verify has cleared that."""
    gravest_last = sorted(session["evidence"], key=lambda item: -SEVERITIES.index(item["severity"]))
    usual = {reason: SEVERITY[reason] for reason in session["reasons"]}
    return usual | {item["reason"]: item["severity"] for item in gravest_last}
