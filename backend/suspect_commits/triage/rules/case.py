"""What the rules see of one commit and one of its authors, and what they answer with."""

from collections.abc import Sequence
from typing import NamedTuple

from suspect_commits.evidence.facts import Edit, Fact, GitStep, Run


class Case(NamedTuple):
    start: Fact  # the last edit of code that went into the commit
    made: GitStep | None  # the `git commit`, when this family ran it
    committed_at: float
    before: list[Fact]  # the family's facts up to and with `start`
    after: list[Fact]  # those after it that concern this code, with other authors' runs before the commit
    own_edits: list[Edit]  # all that went into the commit
    committed_edits: set[tuple[str, str]]  # (key, path) of the edits that went into any commit of the range
    only_drops_tests: bool  # the commit leaves fewer tests, and removes no other code
    root: str  # the checkout in which it was written
    built_on_at: float  # from then on the code may hold later commits that this family's logs do not show


class Finding(NamedTuple):
    reason: str
    fact: Fact  # the one to look at
    related: Sequence[Fact] = ()
    may_be_outdated: bool = False  # it rests on a failure that a later run may have seen pass


class Outcome(NamedTuple):
    findings: list[Finding]
    proof: Run | None
