"""Decides how each check in a command ended, from its output first and its exit status second."""

import re
import shlex
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from suspect_commits.evidence.checks import Check, kinds_run_by, left_out, only_silent_runners, runs_nothing, strongest
from suspect_commits.evidence.exits import Exits
from suspect_commits.evidence.facts import PROOF_KINDS, Run, Status
from suspect_commits.evidence.output import FAILURE_SIGNS, Finding, Output
from suspect_commits.evidence.shell import Step
from suspect_commits.logs.events import Place
from suspect_commits.text import one_line

KEEPS_ERRORS = frozenset({"head", "tail", "tee", "cat"})
TASK_TALLIES = ("turbo", "tox", "package-script")
GOAL_TALLIES = ("gradle", "maven")  # they call any run a build, and it succeeds only if its tests do
LIST_LIMIT = 12
SUMMARY_ZONE = 2500  # characters at the end of an unknown script's output in which a summary counts
_SUCCESS = r"\b(?:(?:build|compilation|tests?)(?: \w+)?:? (?:succe\w+|complete\w*|passed)|built in \d|[1-9]\d* passed)"
_IMAGE_BUILT = r"naming to \S+ (?:\S+ )?done|Image \S+ Built"


class Observed(NamedTuple):
    check: Check
    kind: str
    findings: list[Finding]
    is_ambiguous: bool  # several steps could have printed these findings, and they disagree
    is_only_task: bool  # no other step could have printed a task runner's tally


def observe(checks: list[Check], output: Output, exits: Exits) -> list[Observed]:
    """Gives each check the findings that it printed, and tells `exits` which steps evidently ran."""
    named_formats = {name for check in checks if check.runner for name in check.runner.output}
    candidates = [_without_hollow_passes(_candidates(check, output, named_formats)) for check in checks]
    kinds = [_named_kind(check, output, checks) for check in checks]
    tasks, observed = [check for check in checks if check.is_task], []
    for check, kind, found in zip(checks, kinds, candidates, strict=True):
        if not check.runner:
            found = _not_owed_to_others(found, kind, kinds)
            kind = _shown_kind(kind, found)
        twins = [
            other
            for other, other_kind, theirs in zip(checks, kinds, candidates, strict=True)
            if other is check or (found and theirs == found and other_kind == kind)
        ]
        found, is_ambiguous = _share(found, kind, twins.index(check), len(twins))
        if not is_ambiguous and any(finding.kind == kind for finding in found):
            exits.ran.add(check.step.index)
            if any(finding.sign == "failed" for finding in found):
                exits.failed.add(check.step.index)
        observed.append(Observed(check, kind, found, is_ambiguous, [check] == tasks))
    return observed


def as_run(observed: Observed, output: Output, exits: Exits, place: Place, ended: float) -> Run | None:
    """None when the step never ran, or ran no test."""
    check, kind, findings, *_ = observed
    verdict = _verdict(observed, output, exits)
    if not verdict:
        return None
    status, summary = verdict
    kind = _kind_as_it_ended(observed, status)
    if check.step.name == "ssh" and kind in PROOF_KINDS:
        if status == "failed":  # nothing shows which code the other machine has
            return None
        status = "unknown"
    if kind not in PROOF_KINDS:
        return Run(place, display(check.step), quoted(check.step.words), kind, status, ended, _success(check, output))
    failures = output.failed_names({finding.format for finding in findings}) if status == "failed" else []
    compiles = bool(check.runner and check.runner.compiles) or any(f.format == "rustc" for f in findings)
    failed_early = status == "failed" and not any(f.kind == "test" and f.sign in FAILURE_SIGNS for f in findings)
    return Run(
        place, display(check.step), quoted(check.step.words), kind, status, ended, one_line(summary.strip("= "), 120),
        check.runner.name if check.runner else "", _short(check.paths, 300), _short(check.filters, 200),
        _short(failures, 160), compiles and kind == "build", failed_early, not (check.runner or check.is_task),
        _short(check.packages, 200), _short(left_out(check), 200),
    )  # fmt: skip


def _success(check: Check, output: Output) -> str:
    """The words with which an unknown program, not an inline script, ends as a check would."""
    is_inline = check.step.simple.stdin or not {"-c", "-e"}.isdisjoint(check.step.words)
    if check.kind or is_inline:
        return ""
    line = re.search(_SUCCESS, output.text[-400:].lower()) or re.search(_IMAGE_BUILT, output.text[-SUMMARY_ZONE:])
    return one_line(line[0], 120) if line else ""


def _kind_as_it_ended(observed: Observed, status: Status) -> str:
    """A run that both compiles and lints fails as a build only when the compiler is what stopped it."""
    check, kind, findings, *_ = observed
    words, signs = check.step.words, {finding.sign for finding in findings}
    denies_warnings = "clippy" in words and any(word.startswith(("-D", "--deny")) for word in words)
    if status == "failed" and denies_warnings and "errors" not in signs:
        return "lint"  # it says "could not compile" of a denied warning too; the compiler's own errors have a code
    return check.kind if status != "passed" and signs.isdisjoint(FAILURE_SIGNS) else kind


def display(step: Step) -> str:
    """The step as typed, with what it is piped into."""
    text = quoted(step.typed)
    while step.piped_to and len(text) < 160:
        step = step.piped_to
        text += f" | {quoted(step.typed)}"
    return text if len(text) <= 200 else text[:199] + "…"


def quoted(words: list[str]) -> str:
    """Words as one masked line, without any inline script or message."""
    short = ["…" if len(word) > 120 or "\n" in word else word for word in words[:40]]
    return one_line(" ".join(shlex.quote(word) if " " in word or "|" in word else word for word in short), 200)


def _short(values: Sequence[str], limit: int) -> list[str]:
    return [one_line(value, limit) for value in values[:LIST_LIMIT]]


def _verdict(observed: Observed, output: Output, exits: Exits) -> tuple[Status, str] | None:
    check, kind, findings, is_ambiguous, is_only_task = observed
    exit_status = exits.of(check.step)
    if is_ambiguous:
        return ("passed", "") if exit_status == "zero" else ("unknown", "")
    last = {finding.sign: finding.line for finding in findings if finding.kind == kind or finding.sign != "passed"}
    if kind == "ci":
        if exit_status == "zero" and "--exit-status" in check.step.words:
            return "passed", ""
        return None if exit_status == "not_reached" else _ci_verdict(findings, _is_filtered(check, output))
    if "refused" in last and "passed" not in last and exit_status != "zero":
        return None
    if "failed" in last:
        return "failed", last["failed"]
    if "errors" in last and exit_status != "zero":
        if not check.runner and exits.could_be_unreached(check.step):
            return None  # an earlier step, such as a formatter, prints errors of the same shape
        return "failed", last["errors"]
    if exit_status == "stopped" or ("empty" in last and "passed" not in last):
        return None
    if check.is_task and exit_status == "zero" and not last and runs_nothing(check, output.echoed_commands()):
        return None
    tally = next(reversed(output.findings(TASK_TALLIES)), None) if is_only_task and exit_status != "zero" else None
    if "passed" in last and tally and tally.sign == "failed":
        return "unknown", tally.line
    if exit_status == "zero" or ("passed" in last and exit_status != "nonzero"):
        return "passed", last.get("passed", "")
    if exit_status == "not_reached" or exits.could_be_unreached(check.step) or (not last and output.never_started()):
        return None
    if exit_status == "nonzero":
        # A task that passes its tests and then fails may have tripped over anything, such as a linter.
        return ("unknown" if "passed" in last else "failed"), output.last_line()
    if check.runner:
        tally = next((f for f in findings if f.format in GOAL_TALLIES and f.sign == "passed"), None)
    if tally:
        return ("passed" if tally.sign == "passed" else "failed"), tally.line
    return (
        ("passed", "") if _passed_in_silence(check, kind, output, exits) else ("unknown", _shown_error(check, output))
    )


def _shown_error(check: Check, output: Output) -> str:
    """An error that `grep` picked out. It is no verdict, since passing tests print errors too."""
    is_searched = check.step.piped_to and check.step.piped_to.name in ("grep", "rg")
    error = is_searched and re.search(r"(?m)^\W{0,4}(?:\w*[Ee]rror\b|FAIL|\(fail\)|✗).{0,200}", output.text)
    return error[0] if error else ""


def _ci_verdict(findings: list[Finding], is_filtered: bool) -> tuple[Status, str] | None:
    """A watch prints each job again and again, so only a job's last line counts."""
    latest = {finding.line.partition("\t")[0]: finding for finding in findings}
    last = {finding.sign: finding.line for finding in latest.values()}
    if "failed" in last:
        return "failed", last["failed"]
    if "passed" in last and "pending" not in last:
        return "passed", last["passed"]
    # Agents filter this output heavily, often down to nothing when all is well.
    return ("unknown", last.get("pending", "")) if "pending" in last or (is_filtered and "empty" not in last) else None


def _is_filtered(check: Check, output: Output) -> bool:
    """Whether CI's answer may be missing from the output; an unfiltered list of jobs without a test is an answer."""
    shows_jobs = re.search(r"\t(?:pass|fail)\t|completed with", output.text)
    return not (shows_jobs and _pipe_keeps_errors(check.step)) and not output.never_started()


def _pipe_keeps_errors(step: Step) -> bool:
    while step.piped_to:
        step = step.piped_to
        if step.name not in KEEPS_ERRORS:
            return False
    return True


def _passed_in_silence(check: Check, kind: str, output: Output, exits: Exits) -> bool:
    """`tsc | head` with no error in the output passed, since a failing compiler would have printed one."""
    step = check.step
    if exits.exit_code != 0 or step.simple.outputs or not step.piped_to:
        return False
    if not (check.runner.silent if check.runner else only_silent_runners(output.echoed_commands(), kind)):
        return False
    return _pipe_keeps_errors(step) and "error" not in output.text.lower()


def _candidates(check: Check, output: Output, named_formats: set[str]) -> list[Finding]:
    if check.runner:
        return output.findings(check.runner.output)
    found = [finding for finding in output.findings() if finding.format not in named_formats]
    if check.kind in PROOF_KINDS:
        return found or [finding for finding in output.findings() if finding.kind == check.kind]
    summaries = [finding for finding in found if finding.sign in ("passed", "failed")]
    return summaries if summaries and summaries[-1].position > len(output.text) - SUMMARY_ZONE else []


def _without_hollow_passes(found: list[Finding]) -> list[Finding]:
    """Before Python 3.12, unittest follows "Ran 0 tests" with "OK"."""
    hollow = [
        new for old, new in pairwise(found) if old.format == "unittest" and (old.sign, new.sign) == ("empty", "passed")
    ]
    return [finding for finding in found if finding not in hollow] if hollow else found


def _named_kind(check: Check, output: Output, checks: list[Check]) -> str:
    """A task that echoes its commands shows its real kind: `lint` may well run the compiler."""
    if check.runner or check.kind in PROOF_KINDS or not check.is_task:
        return check.kind
    kinds = {kind for command in output.echoed_commands() for kind in kinds_run_by(command)}
    kinds -= {other.kind for other in checks}  # what another step is named for is that step's echo
    return strongest(kinds, check.kind)


def _not_owed_to_others(found: list[Finding], kind: str, kinds: list[str]) -> list[Finding]:
    if len(kinds) == 1:
        return found
    return [finding for finding in found if finding.kind == kind or finding.kind not in kinds]


def _shown_kind(kind: str, found: list[Finding]) -> str:
    shown = {finding.kind for finding in found if finding.sign in ("passed", "failed")} | {kind}
    return strongest(shown, kind)


def _share(found: list[Finding], kind: str, position: int, sharers: int) -> tuple[list[Finding], bool]:
    """Splits findings among steps of one format: one summary each, in order, where the numbers agree."""
    if sharers == 1:
        return found, False
    summaries = [finding for finding in found if finding.kind == kind and finding.sign in ("passed", "failed", "empty")]
    if len(summaries) == sharers:
        return [summaries[position]], False
    if not any(finding.sign in FAILURE_SIGNS for finding in found):
        return found, len(summaries) < sharers and position >= len(summaries)
    passes_last = bool(summaries) and summaries[-1].sign == "passed"
    return found, passes_last or position < sharers - 1
