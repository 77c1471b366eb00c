"""Decides what a run of `suspect verify` showed, by the rules that judge a session's runs."""

from typing import NamedTuple

from suspect_commits.config import CONFIG_FILE, Config
from suspect_commits.evidence.commands import command_facts
from suspect_commits.evidence.facts import Fact, Run
from suspect_commits.logs.events import Command, Place
from suspect_commits.testrun import Outcome
from suspect_commits.triage.cases import with_configured_checks
from suspect_commits.triage.folders import is_within

_NO_RESULT = {
    "timed_out": "The command was stopped at its time limit; allow it more time.",
    "no_tests": "The command found no tests to run; check what it selects.",
    "unrunnable": f"The command could not be started; activate its environment, or set `test` in {CONFIG_FILE}.",
}
_HIDDEN = (
    "The command exited with 0, but a pipe, `;` or `||` hides how its tests ended; "
    "run them plainly, and join steps with `&&`."
)
_UNKNOWN = (
    "The command exited with 0, but is not known to run this checkout's tests; "
    f"if it does, set it as `test` in {CONFIG_FILE}."
)


class Judgement(NamedTuple):
    status: str
    sentence: str
    counts: bool = False  # it is a result of this project's tests, good or bad


def judge_run(root: str, command: str, outcome: Outcome, config: Config) -> Judgement:
    if outcome.status in _NO_RESULT:
        return Judgement(outcome.status, _NO_RESULT[outcome.status])
    runs = _runs(root, command, outcome, config)
    tests = [run for run in runs if run.kind == "test"]
    is_projects = command.strip() == (config.test or "").strip() or any(_is_in(root, run) for run in tests)
    if outcome.status == "failed":
        return Judgement("failed", "The tests failed." if is_projects else "The command failed.", is_projects)
    if not is_projects:
        return Judgement("unconfirmed", _UNKNOWN)
    if any(run.status != "passed" for run in tests or runs):
        return Judgement("unconfirmed", _HIDDEN)
    return Judgement("passed", "The tests passed.", True)


def _runs(root: str, command: str, outcome: Outcome, config: Config) -> list[Run]:
    facts = command_facts(Command(Place(0, 0, "", "", cwd=root), command, outcome.output, outcome.exit_code, 0))
    runs: list[Fact] = [fact for fact in facts if isinstance(fact, Run)]
    return [run for run in with_configured_checks(runs, config.checks) if isinstance(run, Run)]


def _is_in(root: str, run: Run) -> bool:
    return is_within(run.place.cwd, root) or any(is_within(path, root) for path in run.paths)
