"""One shell command to its facts: check runs, git steps and edits, in the order of its steps."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from suspect_commits.evidence import git_steps, runs
from suspect_commits.evidence.checks import Check, recognise
from suspect_commits.evidence.exits import Exits
from suspect_commits.evidence.facts import BY_HOOK, PROOF_KINDS, GitStep, Run
from suspect_commits.evidence.git_steps import GitCall
from suspect_commits.evidence.looking import only_looks
from suspect_commits.evidence.output import Output
from suspect_commits.evidence.shell import Script, Step, parse_script
from suspect_commits.evidence.table import table
from suspect_commits.evidence.writes import WRITERS, Write, anchored, shell_writes
from suspect_commits.logs.events import Command, Place
from suspect_commits.text import one_line, remembered

STEP_LIMIT = 200
STEP_SECONDS = 4e-6  # keeps the steps of one command in order
HOOKED = ("commit", "push")


class _Plan(NamedTuple):
    """What a command's text alone says. Agents repeat their commands, so it is shared and must not be changed."""

    script: Script
    steps: list[Step]  # those that can leave a fact
    checks: list[Check]
    calls: dict[int, GitCall]  # by step


@remembered
def _plan(text: str, cwd: str) -> _Plan:
    script = parse_script(text, cwd, table().unwrap)
    steps = script.steps[:STEP_LIMIT]
    checks = [check for check in map(recognise, steps) if check]
    calls = {
        call.step.index: call
        for call in map(git_steps.git_call, steps)
        if call and (call.verb in git_steps.VERBS or call.verb in ("mv", "rm"))
    }
    known = {*calls, *(check.step.index for check in checks)}
    telling = [step for step in steps if step.index in known or step.simple.outputs or step.name in WRITERS]
    return _Plan(script, telling, checks, calls)


def command_facts(command: Command) -> Iterator[Run | GitStep | Write]:
    if only_looks(command.text):
        return
    script, steps, checks, calls = _plan(command.text, command.place.cwd)
    if not steps:
        return
    output = Output(command.output if checks or calls else "")
    exits = Exits(script, command.exit_code, output.text)
    commit_lines = git_steps.match_commits(list(calls.values()), output, exits)
    observed = {seen.check.step.index: seen for seen in runs.observe(checks, output, exits)}
    for step in steps:
        call, seen = calls.get(step.index), observed.get(step.index)
        place = _place_of(step, call.cwd if call else seen.check.cwd if seen else step.cwd, command.place)
        if exits.of(step) not in ("nonzero", "not_reached", "stopped"):
            yield from _edits(step, call, place, command.ended)
        if seen and (run := runs.as_run(seen, output, exits, place, command.ended)):
            if command.state != "interrupted" or run.summary:
                yield run
            if run.kind not in PROOF_KINDS and not calls:  # an alias or a script that commits
                for line in git_steps.COMMIT_LINE.finditer(output.text[-2000:]):
                    yield git_steps.printed_commit(line, run.words, place, command.ended)
        if call and call.verb in git_steps.VERBS:
            for fact in git_steps.git_facts(call, commit_lines.get(step.index), output, exits, place, command.ended):
                if fact.verb in HOOKED and not fact.skips_hooks and not any(s.findings for s in observed.values()):
                    yield from _hook_run(fact, output)
                yield fact


def judge_own_run(command: str, output: str, exit_code: int) -> Literal["passed", "failed", "no_tests", "unrunnable"]:
    """How a test command that suspect itself started ended."""
    facts = command_facts(Command(Place(0, 0, "", "", cwd="/"), command, output, exit_code, 0))
    found = [fact for fact in facts if isinstance(fact, Run)]
    tests = [run for run in found if run.kind == "test"]
    printed = Output(output)
    if not any(run.summary for run in tests):
        if any(finding.sign == "empty" for finding in printed.findings()):
            return "no_tests"
        if exit_code in (126, 127) or (exit_code and not found and printed.never_started()):
            return "unrunnable"
    if exit_code or any(run.status == "failed" for run in found if run.kind in PROOF_KINDS):
        return "failed"
    return "passed"


def _place_of(step: Step, cwd: str, place: Place) -> Place:
    at, line, key, session, agent, model, _ = place
    return Place(at + step.index * STEP_SECONDS, line, f"{key}#{step.index}", session, agent, model, cwd)


def _edits(step: Step, call: GitCall | None, place: Place, ended: float) -> Iterator[Write | GitStep]:
    for write in shell_writes(step, call, place):
        if anchored(write.edit) or not (place.cwd or "$" in write.edit.path):
            yield write
        else:
            yield GitStep(place, "write", "passed", ended, runs.quoted(step.words[:2]))


def _hook_run(fact: GitStep, output: Output) -> Iterator[Run]:
    """The check that a commit's or a push's output shows its hook running."""
    if "\n" not in output.text.strip():
        return
    findings = [finding for finding in output.findings() if finding.sign in ("passed", "failed")]
    if findings:
        kind = "test" if any(finding.kind == "test" for finding in findings) else "build"
        failures = [finding for finding in findings if finding.sign == "failed"]
        if failures and fact.status == "passed":
            return  # the hook let it through, so this was not the hook's verdict
        place = fact.place._replace(at=fact.place.at - STEP_SECONDS / 2, key=f"{fact.place.key} hook")
        name, summary = (
            f"git {fact.verb} {BY_HOOK}",
            one_line((failures or findings)[-1].line.strip("= "), 120),
        )
        names = [one_line(name) for name in output.failed_names({finding.format for finding in failures})[:12]]
        yield Run(place, name, name, kind, "failed" if failures else "passed", fact.ended, summary, failures=names)
