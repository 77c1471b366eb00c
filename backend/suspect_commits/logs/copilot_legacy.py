"""Copilot CLI's first format: one JSON document, whose `timeline` has each call together with its result."""

from suspect_commits.logs import documents, jsonl
from suspect_commits.logs.copilot_calls import Call, Calls, Outcome, is_passive
from suspect_commits.logs.copilot_records import LegacyEntry, decode_legacy_entry, decode_legacy_session
from suspect_commits.logs.events import Emit, Place, Reading, Speech, UserMessage
from suspect_commits.times import parse_time


def read_document(data: bytes, emit: Emit, first_line: int = 1) -> Reading:
    """Raises BadDocument."""
    session = documents.parse(data, decode_legacy_session)
    base = Place(0, 0, "", session.session_id, model=session.selected_model or "")
    entries, skipped, calls, tracker = [], 0, 0, Calls(emit)
    for raw, line in documents.numbered(data, session.timeline):
        try:
            entry = decode_legacy_entry(raw)
            at, key = parse_time(entry.timestamp), f"{entry.timestamp} {entry.call_id or entry.id}"
            entries.append((entry, base._replace(at=at, line=first_line - 1 + line, key=key)))
        except jsonl.BAD_RECORD:
            skipped += 1
    # A call has only the time of its start, so the next entry's stands in for its end.
    for (entry, place), (_, following) in zip(entries, [*entries[1:], *entries[-1:]], strict=True):
        calls += bool(entry.name) and not is_passive(entry.name, entry.arguments)
        try:
            _take(entry, place, max(place.at, following.at), tracker)
        except jsonl.BAD_RECORD:
            skipped += 1
    return Reading({}, unfinished=list(tracker.unfinished()), bytes_read=len(data), skipped=skipped, calls=calls)


def _take(entry: LegacyEntry, place: Place, ended: float, tracker: Calls) -> None:
    if entry.type == "copilot":
        tracker.emit(Speech(place, entry.text))
    elif entry.type == "user":
        tracker.emit(UserMessage(place, entry.text))
    elif entry.name:
        tracker.start(place.key, Call(place, entry.name, entry.arguments, []))
        if result := entry.result:
            tracker.finish(place.key, Outcome(ended, place.line, result.type == "success", result.log, result.log))
