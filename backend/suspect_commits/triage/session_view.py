"""One session as a short timeline: the tool `session_get`."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from suspect_commits.config import load_config
from suspect_commits.errors import UsageError
from suspect_commits.evidence.facts import Edit, Fact
from suspect_commits.git.history import list_commits
from suspect_commits.git.repo import Repo
from suspect_commits.index.database import Index, with_index
from suspect_commits.index.queries import Family, Sessions, Timeline, carried_sessions
from suspect_commits.index.refresh import Progress, refresh
from suspect_commits.logs.events import Place
from suspect_commits.text import counted, one_line, printable
from suspect_commits.times import format_time
from suspect_commits.triage import timeline_events
from suspect_commits.triage.cases import with_configured_checks
from suspect_commits.triage.folders import is_within
from suspect_commits.triage.pipeline import triage
from suspect_commits.triage.verdicts import Verdict

PAGE = 200
SCREEN = 15
LATER_COMMITS = 200  # that are judged with the one asked about, since a later fix can prove it


class Found(NamedTuple):
    session_id: str
    family: Family
    timeline: Timeline
    risk: dict[str, int]
    notes: list[str]


def session_get(
    session_id: str,
    commit: str | None = None,
    repo: str | None = None,
    offset: int = 0,
    limit: int | None = None,
    progress: Progress | None = None,
    within: Sequence[str] | None = None,
) -> dict[str, Any]:
    """With `within`, only what sessions did inside those folders exists."""
    if offset < 0 or (limit is not None and limit < 1):
        raise UsageError("The offset must be 0 or more and the limit 1 or more; pass such numbers.")
    verdict = _verdict(Repo(repo), commit, progress) if repo and commit else None  # this may index carried logs
    found = with_index(lambda index: _find(index, session_id, within, progress))
    facts = found.timeline.facts
    is_local = found.timeline.log_of(facts[0]).source == "local"  # another machine's folders mean nothing here
    checkout = Repo(repo) if repo else _checkout_of(facts if is_local else [], commit, within)
    if checkout:
        facts = with_configured_checks(facts, load_config(checkout.root).checks)
    result, deciding = _header(found), set[Place]()
    shown = [fact for fact in facts if timeline_events.is_worth_showing(fact)]
    if commit:
        if not checkout:
            raise UsageError(f"No checkout that this session used has '{one_line(commit, 80)}'; name one with --repo.")
        verdict = verdict or _verdict(checkout, commit, progress)
        own = [session for session in verdict.sessions if session["session_id"] in found.family]
        result["commit"] = _commit_summary(verdict, own)
        shown, places = timeline_events.stretch(facts, verdict.commit, own)
        deciding = set(places)
        if limit is None and not offset and len(shown) > SCREEN:
            result["not_checked"].append(
                f"{counted(len(shown) - SCREEN, 'event')} of this stretch left out; a larger limit shows them"
            )
            shown = timeline_events.most_telling(shown, deciding, SCREEN)
    page = shown[int(offset) : int(offset + (limit or PAGE))]
    logs = list(dict.fromkeys(found.timeline.log_of(fact).path for fact in (found.timeline.facts[0], *page)))
    root = checkout.root if checkout else ""
    return result | {
        "logs": [
            {"path": printable(path), "exists": result["source"] != "local" or os.path.exists(path)} for path in logs
        ],
        "total": len(shown),
        "offset": offset,
        "next_offset": offset + len(page) if offset + len(page) < len(shown) else None,
        "events": [
            timeline_events.describe(fact, root, fact.place in deciding)
            | {"log": logs.index(found.timeline.log_of(fact).path)}
            for fact in page
        ],
    }


def _find(index: Index, prefix: str, within: Sequence[str] | None, progress: Progress | None) -> Found:
    refresh(index, progress)
    with index.snapshot():
        for sessions in (Sessions(index.db), carried_sessions(index.db)):
            ids = [
                name
                for name in sessions.ids_starting(prefix)
                if within is None or _timeline(sessions, name, within).facts
            ]
            if len(ids) > 1 and prefix not in ids:
                listed = ", ".join(one_line(name, 60) for name in ids[:4])
                raise UsageError(
                    f"{len(ids)} sessions start with '{one_line(prefix, 60)}' ({listed}); give more of the id."
                )
            if ids:
                family = sessions.family(ids[0])
                return Found(ids[0], family, _timeline(sessions, ids[0], within), sessions.risks(family), index.notices)
    raise UsageError(f"No session starts with '{one_line(prefix, 60)}'; copy an id from the report.")


def _timeline(sessions: Sessions, session: str, within: Sequence[str] | None) -> Timeline:
    timeline = sessions.timeline(sessions.family(session))
    if within is None:
        return timeline
    roots = [os.path.realpath(folder) for folder in within]

    def is_inside(fact: Fact) -> bool:
        path = fact.path if isinstance(fact, Edit) else fact.place.cwd
        return bool(path) and any(is_within(os.path.realpath(path), root) for root in roots)

    return timeline._replace(facts=list(filter(is_inside, timeline.facts)))


def _checkout_of(facts: list[Fact], commit: str | None, within: Sequence[str] | None) -> Repo | None:
    """Where the session worked, or else where the caller is."""
    folders = dict.fromkeys(fact.place.cwd for fact in reversed(facts) if os.path.isdir(fact.place.cwd))
    for folder in within or [*list(folders)[:8], "."]:
        with suppress(UsageError):
            checkout = Repo(folder)
            if not commit or checkout.resolve(commit):
                return checkout
    return None


def _verdict(repo: Repo, commit: str, progress: Progress | None) -> Verdict:
    if not (sha := repo.resolve(commit)):
        raise UsageError(f"'{one_line(commit, 80)}' is not a commit in {repo.root}; check it, or name its repository.")
    later = list_commits(repo, [repo.resolve("HEAD") or sha, f"^{sha}"], "--ancestry-path")[-LATER_COMMITS:]
    commits = [*later, *list_commits(repo, [sha], "--max-count=1")]
    verdicts = triage(repo, commits, progress=progress).verdicts
    return next((verdict for verdict in verdicts if verdict.commit.sha == sha), Verdict(commits[-1], []))


def _header(found: Found) -> dict[str, Any]:
    facts = found.timeline.facts
    log = found.timeline.log_of(facts[0])
    return {
        "schema_version": 1,
        "session_id": one_line(found.session_id),
        "adapter": log.adapter,
        "source": log.source,
        "models": [one_line(model, 60) for model in dict.fromkeys(fact.place.model for fact in facts) if model][:20],
        "related_sessions": [one_line(name) for name in sorted(found.family - {found.session_id})][:50],
        "started_at": format_time(facts[0].place.at),
        "ended_at": format_time(facts[-1].place.at),
        "risk": found.risk,
        "not_checked": list(found.notes),
    }


def _commit_summary(verdict: Verdict, own: list[dict[str, Any]]) -> dict[str, Any]:
    findings = [
        f"{evidence['reason']}: {evidence['detail']}. To clear it, {evidence['to_clear']}."
        for session in own
        for evidence in session["evidence"]
    ]
    standing = "suspect" if findings else "unknown" if verdict.standing == "unknown" else "proven"
    return {
        "sha": verdict.commit.sha,
        "subject": one_line(verdict.commit.subject),
        "verdict": standing if own else "not_author",
        "findings": findings,
    }
