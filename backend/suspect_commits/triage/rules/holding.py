"""Which of a family's runs were made on code that held the change."""

import os
import re
from collections.abc import Callable, Iterable, Iterator

from suspect_commits.evidence.facts import Claim, Edit, Fact, GitStep, Prompt, Run
from suspect_commits.triage.folders import SCRATCH, is_within

_SCRIPT = re.compile(r"(?:(?:ba|z)?sh )?([\w./@+-]*/[\w.-]+\.sh)(?: |$)")


class Holding:
    """Follows one change through stashes, commits, switches, merges and pushes."""

    def __init__(self, root: str, checkout_of: Callable[[Fact], str | None], committed_at: float, branch: str) -> None:
        """`checkout_of` gives None for a fact outside this repository."""
        self._root, self._checkout_of, self._committed_at = root, checkout_of, committed_at
        self._holds = {root: True}
        self._held_before_switch: dict[str, bool] = {}
        self._stashed = self._committed = self._pushed = self._user_may_have_pushed = False
        self._branches = {branch} - {""}
        self._pull_requests: set[str] = set()
        self._has_strayed = False  # the family has worked elsewhere since, so its words may be about that

    def relevant(self, facts: Iterable[Fact]) -> Iterator[Fact]:
        """`facts` without the runs and edits that were made somewhere else."""
        for fact in facts:
            self._committed |= fact.place.at > self._committed_at
            if isinstance(fact, Prompt) or (isinstance(fact, Claim) and not self._has_strayed):
                self._user_may_have_pushed |= isinstance(fact, Prompt) and self._committed
                yield fact
            elif isinstance(fact, GitStep):
                if (checkout := self._checkout_of(fact)) is not None:
                    self._follow(fact, checkout)
                    yield fact
            elif isinstance(fact, Run | Edit):
                if self._is_on_this_code(fact):
                    yield fact
                elif isinstance(fact, Run) and (self._may_be_its_ci(fact) or self._may_have_reached_it(fact)):
                    yield fact._replace(status="unknown")
                elif isinstance(fact, Run):
                    self._has_strayed |= fact.kind != "lint"

    def _is_on_this_code(self, fact: Run | Edit) -> bool:
        checkout = self._checkout_of(fact)
        holds = checkout is not None and self._holds.get(checkout, False)
        if isinstance(fact, Run) and fact.kind == "ci":
            number = re.search(r"pr checks (?:\S+/)?(\d+)\b", fact.words)
            if number and self._pull_requests:
                return self._pushed and number[1] in self._pull_requests
            return self._pushed and (holds or fact.status == "unknown")  # CI is asked about from any branch
        if isinstance(fact, Run) and fact.status == "failed" and fact.runner and _names_only_scratch(fact, checkout):
            return False
        return holds and not (self._stashed and checkout == self._root)

    def _may_be_its_ci(self, run: Run) -> bool:
        holds = self._holds.get(self._checkout_of(run) or "", False)
        return run.kind == "ci" and run.status == "passed" and holds and self._user_may_have_pushed and not self._pushed

    def _may_have_reached_it(self, run: Run) -> bool:
        """A script that is started in another checkout can change to this one unseen."""
        is_elsewhere = self._checkout_of(run) not in (None, self._root)
        return run.is_opaque and run.status == "passed" and is_elsewhere and self._holds[self._root]

    def _follow(self, step: GitStep, checkout: str) -> None:
        holds = self._holds.get(checkout, False)
        if step.verb == "merge":
            self._holds[checkout] = holds or self._committed or checkout != self._root
        elif step.status == "failed":
            return
        elif step.verb in ("stash", "unstash") and checkout == self._root:
            self._stashed = step.verb == "stash" and not self._committed
        elif step.verb in ("commit", "branch") and holds and not self._stashed:
            self._committed |= step.verb == "commit"
            self._branches.add(step.target)
        elif step.verb == "pull_request" and holds and self._pushed:
            self._pull_requests.add(step.target)
        elif step.verb == "push":
            self._pushed |= holds and self._committed
        elif step.verb == "switch" and self._committed:  # until then, the change moves with the checkout
            went_back = step.target == "-" and self._held_before_switch.get(checkout, False)
            self._held_before_switch[checkout] = holds
            known = self._branches - {""}
            is_return = not known and not holds and checkout == self._root
            self._holds[checkout] = went_back or is_return or step.target.removeprefix("origin/") in known


def with_borrowed_scripts_unseen(facts: Iterable[Fact], checkout_around: Callable[[str], str]) -> Iterator[Fact]:
    """A script that lies in another checkout often changes to that one, and so passes on other code."""
    for fact in facts:
        if isinstance(fact, Run) and fact.status == "passed" and fact.place.cwd and (path := _SCRIPT.match(fact.words)):
            home = checkout_around(os.path.normpath(os.path.join(fact.place.cwd, path[1])))
            if home and home != checkout_around(fact.place.cwd):
                fact = fact._replace(status="unknown")
        yield fact


def _names_only_scratch(run: Run, checkout: str | None) -> bool:
    """Whether it was limited to throwaway files, which are none of the project's tests."""
    outside = [path for path in run.paths if not any(is_within(path, own) for own in (checkout or "/", run.place.cwd))]
    return bool(outside) and outside == list(run.paths) and all(path.startswith(SCRATCH) for path in outside)
