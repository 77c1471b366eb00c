"""A commit's verdict, with its sessions in the form that the report gives them."""

from typing import Any, Literal, NamedTuple

from suspect_commits.git.history import Commit
from suspect_commits.text import one_line
from suspect_commits.triage.rules.severity import SEVERITY, severity_of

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
        return severity_of((each for session in self.sessions for each in _severities(session)), self.has_code)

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


def _severities(session: Session) -> list[str]:
    """Those of its evidence, and the usual one for a reason whose evidence verify has cleared."""
    shown = {item["reason"] for item in session["evidence"]}
    usual = [SEVERITY[reason] for reason in session["reasons"] if reason not in shown]
    return [*usual, *(item["severity"] for item in session["evidence"])]
