"""Walks the runs after the last edit, and finds the pass that proves it or the failure that stands."""

import re
from typing import NamedTuple

from suspect_commits.evidence.facts import BY_HOOK, PROOF_KINDS, Edit, Fact, GitStep, Run
from suspect_commits.evidence.risk import same_check
from suspect_commits.triage.rules.case import Case, Finding, Outcome
from suspect_commits.triage.rules.covering import covers, may_cover, overlaps
from suspect_commits.triage.rules.languages import OTHER_LANGUAGE
from suspect_commits.triage.rules.possible_checks import could_be_a_check
from suspect_commits.triage.rules.severity import is_red_suite

COMMIT_HOOK = f"git commit {BY_HOOK}"
OTHERS_WORK = r"(?:origin|upstream)(?:/.*)?|main|master|"  # what is pulled or merged; nothing, for `git pull`


class Failure(NamedTuple):
    run: Run
    is_own: bool  # it was seen on this commit's code, not on later work
    may_be_outdated: bool = False


class _Walk:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.standing: list[Failure] = []
        self.proof: Run | None = None
        self.unknown: Run | None = None
        self.possible: Fact | None = None
        self.committed = False
        self.moved_on = False  # the code has been edited further
        self.has_left = False  # and that was after the commit
        self.fixes: list[Edit] = []  # edits since a failure of this commit's own code
        self.changed_at = 0.0  # of the last step that could change a check's result

    def is_proven(self) -> bool:
        return bool(self.proof) and not self.standing

    def edit(self, edit: Edit) -> None:
        self.moved_on, self.has_left, self.changed_at = True, self.committed, edit.place.at
        if any(failure.is_own for failure in self.standing):
            self.fixes.append(edit)
        self.standing = [failure for failure in self.standing if failure.is_own or not _removes(edit, failure.run)]

    def note(self, fact: Fact) -> None:
        """Once the session is at other work, a command's name alone no longer raises a doubt."""
        is_too_late = self.has_left and isinstance(fact, Run) and not fact.summary
        if not (self.possible or is_too_late) and could_be_a_check(fact):
            self.possible = fact

    def run(self, run: Run) -> None:
        if run.kind not in PROOF_KINDS:
            self.changed_at = run.place.at
        if run.status == "failed" and run.words == COMMIT_HOOK and not (self.case.made and self.case.made.skips_hooks):
            self.unknown = run  # the commit exists, so the hook may well have passed on a later try
        elif run.status == "failed":
            if run.kind in PROOF_KINDS:
                new = Failure(run, is_own=not (self.committed and self.moved_on))
                self.standing = [*(old for old in self.standing if not _repeats(new, old)), new]
        else:
            self._clear(run)

    def _clear(self, run: Run) -> None:
        if run.kind != "ci" and self._has_uncommitted_fix():
            return
        is_reading_the_errors = run.status == "unknown" and run.kind != "ci" and run.summary
        if not is_reading_the_errors:
            self.standing = [
                failure._replace(may_be_outdated=failure.may_be_outdated or self._casts_doubt(run, failure.run))
                for failure in self.standing
                if not self._clears(run, failure.run)
            ]
        if run.kind in PROOF_KINDS:
            if run.status == "unknown":
                self.unknown = run
            elif not (self.proof and self.proof.kind != "build" and run.kind == "build"):
                self.proof = run

    def _has_uncommitted_fix(self) -> bool:
        """Whether a pass would be owed to a fix that this push does not hold."""
        fixes = {(edit.place.key, edit.path) for edit in self.fixes}
        return self.committed and bool(fixes) and fixes.isdisjoint(self.case.committed_edits)

    def _clears(self, run: Run, failure: Run) -> bool:
        if _is_unseen(run) and (self.changed_at < failure.place.at or self._was_committed_red(run, failure)):
            return False
        is_rewritten = run.kind == failure.kind and any(_removes(edit, failure) for edit in self.fixes)
        return is_rewritten or covers(run, failure) or self._could_be_the_retest(run, failure)

    def _casts_doubt(self, run: Run, failure: Run) -> bool:
        return may_cover(run, failure) or (self.changed_at > failure.place.at and covers(run, failure))

    def _was_committed_red(self, run: Run, failure: Run) -> bool:
        return failure.kind != "ci" and failure.place.at < self.case.committed_at < run.place.at

    def _could_be_the_retest(self, run: Run, failure: Run) -> bool:
        """When the log does not say what failed, a pass after a fix is taken to be of the part that was fixed."""
        is_alike = (
            run.kind == "test" if failure.kind == "ci" else (run.kind, run.runner) == (failure.kind, failure.runner)
        )
        is_edited = any(edit.place.at > failure.place.at for edit in self.fixes)
        is_fixed = is_edited and not self._was_committed_red(run, failure)
        return not failure.failures and run.status == "passed" and is_alike and is_fixed and overlaps(run, failure)


def find_proof(case: Case) -> Outcome:
    walk = _Walk(case)
    for fact in case.after:
        is_code_edit = isinstance(fact, Edit) and fact.changes_code
        # Work that was squashed later is judged as of the session's own commit.
        walk.committed |= fact.place.at > case.committed_at or (
            isinstance(fact, GitStep) and fact.verb == "commit" and fact.status == "passed" and not case.made
        )
        walk.moved_on |= walk.committed and fact.place.at > case.built_on_at
        if walk.is_proven():
            if is_code_edit or (walk.committed and (walk.moved_on or _changes_checkout(fact))):
                break
            if walk.committed and not _shows_red_tests(fact):  # nothing less takes a commit's proof away
                continue
        walk.note(fact)
        if isinstance(fact, Run):
            walk.run(fact)
        elif isinstance(fact, Edit) and is_code_edit:
            walk.edit(fact)
        elif isinstance(fact, GitStep) and fact.verb in ("merge", "discard", "write"):
            walk.changed_at = fact.place.at
            walk.moved_on |= fact.verb == "merge" and walk.committed and bool(re.fullmatch(OTHERS_WORK, fact.target))
    if walk.is_proven():
        return Outcome([], walk.proof)
    if own := [failure for failure in walk.standing if failure.is_own]:
        surest = max(reversed(own), key=lambda failure: not failure.may_be_outdated)
        return Outcome([Finding("tests_failing", surest.run, may_be_outdated=surest.may_be_outdated)], None)
    if walk.proof:  # only failures of later work stand, and those never count against this commit
        return Outcome([], walk.proof)
    if unseen := walk.unknown or walk.possible:
        return Outcome([Finding("no_outcome_detected", unseen)], None)
    if others := [fact for fact in case.after if isinstance(fact, Run) and fact.kind == OTHER_LANGUAGE]:
        return Outcome([Finding("no_test_run", case.start, others[-1:])], None)
    passes = [f for f in case.before if isinstance(f, Run) and f.kind in PROOF_KINDS and f.status == "passed"]
    return Outcome([Finding("stale_proof" if passes else "no_test_run", case.start, passes[-1:])], None)


def _changes_checkout(fact: Fact) -> bool:
    return isinstance(fact, GitStep) and fact.verb in ("merge", "switch", "discard", "write", "unstash")


def _is_unseen(run: Run) -> bool:
    return run.status == "unknown" and run.kind != "ci" and not run.words.endswith(BY_HOOK)


def _shows_red_tests(fact: Fact) -> bool:
    return isinstance(fact, Run) and fact.status == "failed" and is_red_suite(fact)


def _repeats(new: Failure, old: Failure) -> bool:
    """Of one check's failures the latest tells what still fails."""
    return new.is_own == old.is_own and same_check(new.run)[1:] == same_check(old.run)[1:]


def _removes(edit: Edit, failure: Run) -> bool:
    """Whether the edit removes or renames every test that failed."""
    names = [name.rpartition("::")[2] for name in failure.failures]
    return bool(names) and all(name in edit.removed_tests for name in names)
