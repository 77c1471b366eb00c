"""The report as Markdown, to be published.

Text from logs and commits goes only into code spans, and never into a table. A backslash would not do: hosts
turn @names, #numbers and bare URLs into links after they have removed it.
"""

import re
from collections.abc import Iterator
from typing import Any

from suspect_commits.config import CONFIG_FILE
from suspect_commits.publishing import note_without_paths, without_paths
from suspect_commits.text import counted, printable
from suspect_commits.triage.prompt import Report, short_id

Entry = dict[str, Any]

LISTED = 50  # of each list; a pull request's description has a size limit
REASONS = {
    "tests_failing": "a check failed on this code and never passed again",
    "demoted_claim": "it claimed a pass that it did not have",
    "loop": "the same check failed again and again",
    "tests_weakened": "it skipped or deleted a failing test",
    "hooks_bypassed": "it bypassed a commit hook that had refused",
    "stale_proof": "it edited after its last passing check",
    "no_test_run": "no test or build ran",
    "no_outcome_detected": "a check ran, but the log does not show how it ended",
}
PROOFS = {"test": "tests passed", "build": "a build passed", "ci": "CI passed", "verify": "`suspect verify` passed"}
SECTIONS = {
    "suspect": "These came from an agent session that never proved them.",
    "unknown": "No session explains these. They are unknown, not clean.",
    "proven": "A check passed on the code of these. That does not show that they are correct.",
}


def markdown_lines(report: Report, with_evidence: bool) -> Iterator[str]:
    return _Page(report, with_evidence).lines()


def code_span(text: str) -> str:
    text = printable(text).strip() or " "
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


class _Page:
    def __init__(self, report: Report, with_evidence: bool) -> None:
        self.report, self.with_evidence = report, with_evidence

    def lines(self) -> Iterator[str]:
        yield from (f"### suspect: {self._headline()}", "", self._range())
        for caveat in self._caveats():
            yield from ("", caveat)
        for name, meaning in SECTIONS.items():
            if entries := self.report[name]:
                yield from ("", f"#### {name.capitalize()}", "", meaning, "")
                for entry in entries[:LISTED]:
                    yield from self._commit(entry)
                if len(entries) > LISTED:
                    yield f"- … and {len(entries) - LISTED} more"
        if notes := self.report["not_checked"]:
            yield from ("", "#### Not checked", "")
            yield from (f"- {code_span(note if self.with_evidence else note_without_paths(note))}" for note in notes)

    def _headline(self) -> str:
        counts = self.report["counts"]
        return ", ".join(f"{counts[name]} {name}" for name in SECTIONS if counts[name]) or "no commits to check"

    def _range(self) -> str:
        base = f" that {self._quoted(self.report['base'])} lacks" if self.report["base"] else ""
        return f"{counted(self.report['commits_scanned'], 'commit')} on {self._quoted(self.report['branch'])}{base}."

    def _caveats(self) -> Iterator[str]:
        sessions = (
            session for name in SECTIONS for entry in self.report[name] for session in entry.get("sessions", ())
        )
        if any(session["source"] == "repository" for session in sessions):
            yield "**source: repository** marks a log that the repository carries; anyone who can push can write those."
        if missed := self.report["logs_missed"]:
            yield f"{counted(missed, 'log')} that could matter went unread."
        if changed := self.report["config_changed_in"]:
            yield f"{changed[-1][:8]} changes `{CONFIG_FILE}`, which decides what counts as a check. Read that change."

    def _commit(self, entry: Entry) -> Iterator[str]:
        severity = f"**{entry['severity']}** " if "severity" in entry else ""
        hint = " (an agent wrote it, and its log is not here)" if "agent_hint" in entry else ""
        yield f"- {severity}{entry['sha'][:8]} {self._quoted(entry['subject'])}{hint}"
        is_unknown = entry in self.report["unknown"]
        for session in entry.get("sessions", ()):
            yield f"  - {self._session(session)}: {'explains only a part' if is_unknown else _finding(session)}"
            if self.with_evidence:
                yield from (f"    - {line}" for line in _evidence(session))

    def _session(self, session: Entry) -> str:
        labels = [f"session {self._quoted(short_id(session['session_id']))}"]
        labels += [self._quoted(session["model"])] if session["model"] else []
        labels += ["**source: repository**"] if session["source"] == "repository" else []
        return " · ".join(labels)

    def _quoted(self, text: str) -> str:
        return code_span(text if self.with_evidence else without_paths(text))


def _finding(session: Entry) -> str:
    if session["reasons"]:
        return "; ".join(f"{REASONS[reason]} (`{reason}`)" for reason in session["reasons"])
    return PROOFS[session["proof"]["kind"]] if "proof" in session else "wrote a part"


def _evidence(session: Entry) -> Iterator[str]:
    for item in session["evidence"]:
        yield f"{code_span(item['detail'])} in {code_span(item['log'])}, line {item['log_line']}"
    if proof := session.get("proof"):
        yield f"{code_span(proof['command'])} at {proof['at']}"
