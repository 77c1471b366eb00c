"""Whether a later run repeats the tests that an earlier one saw fail."""

import re
from collections.abc import Sequence

from suspect_commits.evidence.facts import Run
from suspect_commits.triage.folders import is_within
from suspect_commits.triage.rules.possible_checks import could_be_a_check

SEPARATE_SUITES = ("integration", "e2e")
WHOLE_PROJECT = r"\b(?:ci|all|check|verify)\b"


def covers(run: Run, failure: Run) -> bool:
    if (run.words, run.place.cwd) == (failure.words, failure.place.cwd):
        return True
    if run.kind != failure.kind:
        return (failure.fixed_by_tests and run.kind == "test") or (run.kind, run.status) == ("ci", "passed")
    if run.kind == "ci":  # reading a failed job's log is no new result
        return run.status == "passed" or run.runner == failure.runner
    if (run.runner and failure.runner and run.runner != failure.runner) or _skips_a_failure(run, failure):
        return False
    return _names_the_failures(run, failure) or _includes(run, failure) or _is_retyped(run, failure)


def may_cover(run: Run, failure: Run) -> bool:
    """Whether the log leaves it open that a run, which did not fail, repeated what failed."""
    if run.kind == "ci":
        return failure.kind != "ci"
    if failure.kind == "ci":  # a job's name does not say which of its steps failed
        return (run.kind, run.status) == ("test", "passed")
    if run.kind != failure.kind or run.status != "passed":
        return (failure.kind, run.status) == ("test", "passed") and could_be_a_check(run)
    is_of_unknown_scope = not (run.runner or run.paths)
    return overlaps(run, failure) and (is_of_unknown_scope or (run.kind == "test" and not failure.failures))


def overlaps(run: Run, failure: Run) -> bool:
    if "$" in failure.words:  # such as `pytest $file` in a loop, which may have been any test
        return True
    ours, theirs = run.paths or [run.place.cwd], failure.paths or [failure.place.cwd]
    return any(is_within(one, other) or is_within(other, one) for one in ours for other in theirs)


def _includes(run: Run, failure: Run) -> bool:
    for ours, theirs in ((run.filters, failure.filters), (run.packages, failure.packages)):
        if ours and not (theirs and all(_selects(ours, name) for name in theirs)):
            return False
    leaves_out_suite = any(suite in failure.words and suite not in run.words for suite in SEPARATE_SUITES)
    if leaves_out_suite and not (run.runner or failure.runner or re.search(WHOLE_PROJECT, run.words)):
        return False
    if not run.runner and re.search(r"\bunit\b", run.words) and not (failure.paths or "unit" in failure.words):
        return False  # the unit tests alone, after the whole suite failed
    wanted, ran = failure.paths or [failure.place.cwd], run.paths or [run.place.cwd]
    return all(any(not folder or not path or is_within(path, folder) for folder in ran) for path in wanted)


def _skips_a_failure(run: Run, failure: Run) -> bool:
    return any(_selects(run.skipped, name) for name in failure.failures)


def _is_retyped(run: Run, failure: Run) -> bool:
    """The same check from a folder above or below, after a first try from the wrong one."""
    here, there = run.place.cwd, failure.place.cwd
    if failure.failures or here == there or not (is_within(here, there) or is_within(there, here)):
        return False
    moved = [here + path.removeprefix(there) for path in failure.paths if is_within(path, there)]
    return run.words == failure.words or bool(moved and _includes(run, failure._replace(paths=moved)))


def _names_the_failures(run: Run, failure: Run) -> bool:
    """A failure is listed by its file, its name or both; naming all of either sort is enough."""
    files = [name.partition("::")[0] for name in failure.failures if "/" in name or ".py" in name]
    tests = [name for name in failure.failures if name not in files]
    if run.filters:
        return bool(tests) and all(_selects(run.filters, name) for name in tests)
    return bool(files and run.paths) and all(any(_holds(path, file) for path in run.paths) for file in files)


def _holds(path: str, file: str) -> bool:
    """`file` is relative to a folder that the runner does not print."""
    parts = file.split("/")
    return any(path.endswith("/" + "/".join(parts[:length])) for length in range(1, len(parts) + 1))


def _selects(filters: Sequence[str], name: str) -> bool:
    """Filters are read as lists of alternatives; a pattern from a log is never compiled."""
    alternatives = (part for text in filters for part in re.split(r"\||\bor\b|[()]", text))
    fragments = (re.split(r"\.?\*|/", part.strip(" ^$"))[0] for part in alternatives)
    return any(fragment and fragment in name for fragment in fragments)
