"""The words of the prompt, and of the short form that `--quiet` and the hook print."""

from collections.abc import Iterator
from typing import Any

from suspect_commits.config import CONFIG_FILE
from suspect_commits.text import counted, one_line

Report = dict[str, Any]
Line = tuple[str, str]  # text, and its role: a severity, "heading", "good", "unknown", "note" or ""

SUBJECT_WIDTH = 50
LISTED = 25
_CAME_FROM = {  # when every flagged commit has this reason: (one commit, several)
    "demoted_claim": (
        "a session that claimed a pass it did not have",
        "sessions that claimed a pass they did not have",
    ),
    "tests_failing": ("a session that left a check failing", "sessions that left a check failing"),
    "tests_weakened": ("a session that dropped a failing test", "sessions that dropped a failing test"),
    "hooks_bypassed": ("a session that bypassed a commit hook", "sessions that bypassed a commit hook"),
    "stale_proof": (
        "a session that edited after its last check",
        "sessions that edited after their last check",
    ),
    "no_test_run": (
        "a session that never ran a test or build on it",
        "sessions that never ran a test or build on them",
    ),
    "no_outcome_detected": ("a session whose checks show no result", "sessions whose checks show no result"),
}
_MIXED = ("a session that never proved it", "sessions that never proved them")


def prompt_lines(report: Report, listed: int = LISTED) -> list[Line]:
    counts, branch = report["counts"], report["branch"]
    total = report["commits_scanned"]
    if not total:
        against = f" that {report['base']} lacks" if report["base"] else " in this range"
        return [(f"No commits to check on {branch}{against}.", ""), *_caveats(report)]
    if counts["suspect"]:
        ending = ("Check these before pushing. Session ids are queryable with session_get.", "")
        flagged = _flagged(report, report["suspect"], counts["suspect"], listed)
        return [*flagged, ("", ""), *_unknown(report), *_caveats(report), ending]
    if not counts["proven"]:
        them = "It is" if total == 1 else "They are"
        opening = f"No session explains the {counted(total, 'commit').removeprefix('1 ')} on {branch}."
        return [(f"{opening} {them} unknown, not clean.", "unknown"), *_hinted(report), *_caveats(report)]
    some = (
        f"{counts['proven']} of {total} commits"
        if counts["unknown"]
        else "the commit"
        if total == 1
        else f"all {total} commits"
    )
    return [
        (f"A check passed on the code of {some} on {branch}.", "good"),
        *_unknown(report),
        *_caveats(report),
    ]


def quiet_lines(report: Report) -> list[Line]:
    """Nothing when every commit is proven and no log that could matter went unread."""
    serious = [entry for entry in report["suspect"] if entry["severity"] != "low"]
    low = len(report["suspect"]) - len(serious)
    remarks = [f"{counted(low, 'commit')} unproven at low severity"] if low else []
    if unknown := report["counts"]["unknown"]:
        remarks.append(f"{counted(unknown, 'commit')} matched no session: unknown, not clean")
    if report["logs_missed"] and report["commits_scanned"]:
        remarks.append(f"{counted(report['logs_missed'], 'log')} that could matter went unread")
    if report["config_changed_in"]:
        remarks.append(f"{CONFIG_FILE} changes in this range")
    if _from_repository(report) and (serious or remarks):
        remarks.append("some verdicts rest on logs that the repository carries")
    summary = [(f"suspect: {'; '.join(remarks)}. Run `suspect` for details.", "unknown")] if remarks else []
    if not serious:
        return summary
    ending = ("Check these. `suspect session ID --commit SHA` shows the evidence.", "")
    return [*_flagged(report, serious, len(serious), LISTED), ("", ""), *summary, ending]


def _flagged(report: Report, entries: list[dict[str, Any]], total: int, listed: int) -> Iterator[Line]:
    reasons = [{reason for session in entry["sessions"] for reason in session["reasons"]} for entry in entries]
    shared = (words for reason, words in _CAME_FROM.items() if all(reason in own for own in reasons))
    source = (next(shared, _MIXED) if len(entries) == total else _MIXED)[total != 1]
    yield f"{counted(total, 'commit')} on {report['branch']} came from {source}.", "heading"
    yield "", ""
    shown = entries[:listed]
    width = max((len(one_line(entry["subject"], SUBJECT_WIDTH)) for entry in shown), default=0)
    for entry in shown:
        yield from _commit(entry, width)
    if total > len(shown):
        yield f"  … and {total - len(shown)} more; `suspect --json` lists them all.", ""


def _commit(entry: dict[str, Any], width: int) -> Iterator[Line]:
    title = f"  · {entry['sha'][:8]}  {one_line(entry['subject'], SUBJECT_WIDTH):<{width}}"
    for session in (session for session in entry["sessions"] if session["reasons"]):
        labels = [f"session {short_id(session['session_id'])}", session["model"]]
        labels += ["source: repository"] if session["source"] == "repository" else []
        labels += ["low"] if entry["severity"] == "low" else []
        yield f"{title}  [{' · '.join(filter(None, labels))}]", entry["severity"]
        title = " " * len(title)
        has_claim = "demoted_claim" in session["reasons"]  # its line already says what failed or never ran
        for evidence in session["evidence"]:
            if not (has_claim and evidence["reason"] in ("tests_failing", "stale_proof", "no_test_run")):
                by = f" (subagent {evidence['subagent'][:8]})" if "subagent" in evidence else ""
                yield f"      {evidence['detail']}{by}", ""


def short_id(session_id: str) -> str:
    """Long enough to be unique: ids that start with their time share their first characters."""
    starts_with_time = session_id[14:15] == "7" or session_id.startswith("ses_")
    return session_id[: 13 if starts_with_time else 8]


def _unknown(report: Report) -> Iterator[Line]:
    if count := report["counts"]["unknown"]:
        partly = any(entry.get("sessions") for entry in report["unknown"])
        matched = "matched no session, or one that wrote only a part" if partly else "matched no session"
        yield (
            f"{count} more {matched}. {'It is' if count == 1 else 'They are'} unknown, not clean.",
            "unknown",
        )
        yield from _hinted(report)


def _hinted(report: Report) -> Iterator[Line]:
    if count := sum("agent_hint" in entry for entry in report["unknown"]):
        which = "it" if report["counts"]["unknown"] == 1 else f"{count} of them"
        yield f"An agent wrote {which}, and its log is not here.", "unknown"


def _caveats(report: Report) -> Iterator[Line]:
    if count := _from_repository(report):
        rest = f"{counted(count, 'verdict rests', 'verdicts rest')} on logs that the repository carries"
        yield f"{rest} (source: repository); anyone who can push can write those.", "unknown"
    if report["logs_missed"]:
        yield (
            f"{counted(report['logs_missed'], 'log')} that could matter went unread; see not_checked.",
            "unknown",
        )
    if changed := report["config_changed_in"]:
        yield (
            f"{changed[-1][:8]} changes {CONFIG_FILE}, which decides what counts as a check. Read that change.",
            "unknown",
        )


def _from_repository(report: Report) -> int:
    entries = (*report["suspect"], *report["proven"])
    return sum(any(session["source"] == "repository" for session in entry["sessions"]) for entry in entries)
