"""Judges commits against one set of sessions: attributes each, then applies the rules to each author."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from suspect_commits.config import Config
from suspect_commits.evidence.facts import Edit, Fact, GitStep
from suspect_commits.git.diffs import Changes
from suspect_commits.git.history import Commit
from suspect_commits.git.repo import Repo
from suspect_commits.index.queries import Log, Sessions, Timeline
from suspect_commits.text import one_line, printable
from suspect_commits.times import DAY, format_time
from suspect_commits.triage import tracked_files, wording
from suspect_commits.triage.attribution import Attributor, Author
from suspect_commits.triage.cases import Attributed, CaseBuilder
from suspect_commits.triage.content import File, only_drops_tests
from suspect_commits.triage.folders import Folders
from suspect_commits.triage.path_matches import PathMatcher
from suspect_commits.triage.rules.case import Case, Finding, Outcome
from suspect_commits.triage.rules.severity import Authorship, finding_severity
from suspect_commits.triage.rules.verdict import judge
from suspect_commits.triage.verdicts import Session, Verdict

ECHO_AFTER = 7 * DAY
OUTCOMES = {
    "test": "test_or_build_passed",
    "build": "test_or_build_passed",
    "ci": "ci_or_deployment_verified",
}


class Judged(NamedTuple):
    author: Author
    case: Case
    outcome: Outcome


class Judge:
    def __init__(self, repo: Repo, sessions: Sessions, config: Config, window: float) -> None:
        self.repo, self.sessions, self.config, self.window = repo, sessions, config, window
        self.folders = Folders(repo, sessions.is_local)

    def verdicts(self, commits: list[Commit], changes: Iterable[Changes]) -> dict[str, Verdict]:
        """One for each of `changes`, which come oldest first. `commits` is the whole range."""
        return {item.commit.sha: self._verdict(item, judged) for item, judged in self.judged(commits, changes)}

    def judged(self, commits: list[Commit], changes: Iterable[Changes]) -> Iterator[tuple[Attributed, list[Judged]]]:
        items = list(self._attribute(commits, changes)) if commits else []
        builder = CaseBuilder(self.repo, self.sessions, self.folders, self.config.checks, items)
        in_doubt = []
        for item in items:
            judged = [_judged(item, author, builder.build(item, author)) for author in _judged_authors(item)]
            if any(tracked_files.could_change(case, outcome) for _, case, outcome in judged):
                in_doubt.append(item)
            else:
                yield item, judged
        files = tracked_files.read(self.repo, [item.commit.sha for item in in_doubt])
        for item in in_doubt:
            own = files[item.commit.sha]
            cases = ((a, tracked_files.applied(builder.build(item, a), own)) for a in _judged_authors(item))
            yield item, [_judged(item, author, case) for author, case in cases]

    def _attribute(self, commits: list[Commit], all_changes: Iterable[Changes]) -> Iterator[Attributed]:
        by_sha = {commit.sha: commit for commit in commits}
        paths = PathMatcher(self.repo, commits, self.window)
        attributor = Attributor(self.sessions, self.folders, commits, paths)
        for changes in all_changes:
            commit, files = by_sha[changes.sha], [File(change) for change in changes.files]
            attribution = attributor.attribute(commit, files)
            paths.record(commit, files)
            if changes.gap and not any(author.family in attribution.makers for author in attribution.authors):
                attribution = attribution._replace(is_explained=False)  # anyone may have written the rest
            code_files = [name for file in files if file.changes_code for name in file.names]
            has_code = bool(code_files) or (changes.gap == "missing" and not files)
            drops_tests = bool(attribution.authors) and only_drops_tests(files)
            yield Attributed(commit, attribution, sum(file.size for file in files), has_code, drops_tests, code_files)

    def _verdict(self, item: Attributed, judged: list[Judged]) -> Verdict:
        sessions = [self._session(*one, _authorship(item, one, judged)) for one in judged]
        if not any(_wrote_what_counts(item, one.author) for one in judged):  # named, but given no verdict
            for session in sessions:
                session.update(reasons=[], evidence=[], outcome="artifact_changed")
                session.pop("proof", None)
        lines = min(item.lines_changed, sum(one.author.lines for one in judged))
        is_explained = item.attribution.is_explained and all("proof" in s or s["reasons"] for s in sessions)
        return Verdict(item.commit, sessions, item.lines_changed, lines, item.has_code, is_explained)

    def _session(self, author: Author, case: Case, outcome: Outcome, authorship: Authorship) -> Session:
        timeline = self.sessions.timeline(author.family)
        start = case.start
        root = next((edit.root for edit in reversed(author.code_edits or author.edits)), self.repo.root)
        file = self.folders.real(start.path).removeprefix(root + os.sep) if isinstance(start, Edit) else None
        log, reasons = timeline.log_of(start), [finding.reason for finding in outcome.findings]
        session: Session = {
            "session_id": one_line(_reported_id(timeline, start, case.made)),
            "adapter": log.adapter,
            "source": log.source,
            "model": one_line(start.place.model or (case.made.place.model if case.made else ""), 60) or None,
            "outcome": None if "no_outcome_detected" in reasons else "artifact_changed",
            "match": author.match,
            "reasons": reasons,
            "evidence_path": printable(start.path) if isinstance(start, Edit) else None,
            "occurred_at": format_time(start.place.at),
            "evidence": [
                _evidence(finding, authorship, file, self._log_of(finding.fact)) for finding in outcome.findings
            ],
        }
        if proof := outcome.proof:
            session["outcome"] = OUTCOMES[proof.kind]
            session["proof"] = {"kind": proof.kind, "command": proof.command, **_whereabouts(proof)}
        return session

    def _log_of(self, fact: Fact) -> Log:
        return self.sessions.timeline(self.sessions.family(fact.place.session)).log_of(fact)


def _judged(item: Attributed, author: Author, case: Case) -> Judged:
    return Judged(author, case, judge(case, item.has_code, author.match != "commit"))


def _wrote_what_counts(item: Attributed, author: Author) -> bool:
    return not item.has_code or bool(author.code_edits) or author.match == "commit"


def _judged_authors(item: Attributed) -> list[Author]:
    """In a commit with code, authors of prose alone are left out, unless there are no others."""
    authors = item.attribution.authors
    return [author for author in authors if _wrote_what_counts(item, author)] or authors


def _authorship(item: Attributed, one: Judged, judged: list[Judged]) -> Authorship:
    author, case, is_explained = one.author, one.case, item.attribution.is_explained
    if author.match == "commit":
        return Authorship(author.adds_code, is_answerable=False)
    # Long after an edit, a commit that holds only some of its lines is more likely to repeat them than to be its work.
    is_an_echo = case.committed_at - case.start.place.at > ECHO_AFTER and 2 * author.lines <= item.lines_changed
    is_its_work = (is_explained or author.adds_code) and not is_an_echo
    later = [other for other in judged if other.case.start.place.at > case.start.place.at]
    return Authorship(
        is_its_work, is_its_work and is_explained and not later, any(other.outcome.proof for other in later)
    )


def _reported_id(timeline: Timeline, start: Fact, made: GitStep | None) -> str:
    """The session that made the commit, else the one that edited; never a subagent's own id."""
    roots = [fact.place.session for fact in timeline.facts if not fact.place.agent]
    session = (made or start).place.session
    return session if session in roots or not roots else roots[0]


def _evidence(finding: Finding, authorship: Authorship, file: str | None, log: Log) -> dict[str, Any]:
    return {
        "reason": finding.reason,
        "severity": finding_severity(finding, authorship),
        **_whereabouts(finding.fact),
        "log": printable(log.path),
        "detail": wording.detail(finding, file),
        "to_clear": wording.to_clear(finding),
    }


def _whereabouts(fact: Fact) -> dict[str, Any]:
    subagent = {"subagent": one_line(fact.place.agent, 80)} if fact.place.agent else {}
    return {"at": format_time(fact.place.at), "log_line": fact.place.line, **subagent}
