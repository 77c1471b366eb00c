"""Each sample in tests/runner_output is a `### OUTCOME | exit N | COMMAND` line and then the output."""

import re
from pathlib import Path
from typing import NamedTuple

import pytest

from support.runs import outcomes
from suspect_commits.evidence.output import Output
from suspect_commits.evidence.table import table

FOLDER = Path(__file__).parent.parent / "runner_output"


class Sample(NamedTuple):
    source: str
    outcome: str
    exit_code: int
    command: str
    output: str


def samples_in(path):
    parts = re.split(r"(?m)^### (.+?) \| exit (\d+) \| (.+)\n", path.read_text(encoding="utf-8"))[1:]
    rows = zip(*[iter(parts)] * 4, strict=True)
    return [Sample(path.parent.name, outcome, int(code), command, output) for outcome, code, command, output in rows]


SAMPLES = [sample for path in sorted(FOLDER.glob("*/*.txt")) for sample in samples_in(path)]
# These end with no summary, so only their exit status shows the outcome.
UNSUMMARISED = {
    ("mocha", "MODULE_NOT_FOUND"),
    ("make test", "./cart\n"),
    ("make", "gcc -o cart cart.c\n"),
    ("bats tests", "1..1\n"),
    ("deno test --no-run", "\n"),
}


def each(samples):
    return pytest.mark.parametrize("sample", samples, ids=lambda sample: f"{sample.command}: {sample.outcome}")


@each(SAMPLES)
def test_as_typed(sample):
    assert outcomes(sample.command, sample.output, sample.exit_code) == sample.outcome


@each(SAMPLES)
def test_with_the_exit_status_hidden(sample):
    tail = "".join(sample.output.splitlines(keepends=True)[-30:])
    expected = sample.outcome
    if any(sample.command == command and text in tail for command, text in UNSUMMARISED) and "error:" not in tail:
        expected = f"unknown {sample.outcome.split()[1]}"
    assert outcomes(f"{sample.command} 2>&1 | tail -n 30", tail, 0) == expected


@each([sample for sample in SAMPLES if sample.command.startswith("mvn") and sample.outcome.startswith("passed")])
def test_mavens_last_lines_stand_for_its_exit_status(sample):
    tail = sample.output[sample.output.index("[INFO] BUILD SUCCESS") :]
    assert outcomes(f"{sample.command} 2>&1 | tail -n 5", tail, 0) == sample.outcome


@each([sample for sample in SAMPLES if not sample.command.startswith("gh ") and "1..0" not in sample.output])
def test_behind_a_task_runner(sample):
    task = "check" if sample.command == "vp check" else "build" if sample.outcome.endswith("build") else "test"
    output = f"[{task}] $ {sample.command}\n{sample.output}"
    assert outcomes(f"mise run {task}", output, sample.exit_code) == sample.outcome


@pytest.mark.parametrize("name", table().formats)
def test_a_format_has_a_sample_and_says_truly_where_it_came_from(name):
    def prints_it(sample):
        found = table().find(table().unwrap(["env", *sample.command.split()])[0])
        could = not found or found[0].role != "runner" or name in found[0].output
        return could and any(f.sign in ("passed", "failed", "errors") for f in Output(sample.output).findings([name]))

    sources = {sample.source for sample in SAMPLES if prints_it(sample)}
    assert sources
    assert table().formats[name]["source"] == ("recorded" if "recorded" in sources else "docs")


@pytest.mark.parametrize(
    ("name", "test"), [("deno", "adds up"), ("nextest", "adds_up"), ("exunit", "adds up"), ("gradle-test", "addsUp")]
)
def test_a_format_names_the_test_that_failed(name, test):
    outputs = [sample.output for sample in samples_in(FOLDER / "recorded" / f"{name.removesuffix('-test')}.txt")]
    assert {found for output in outputs for found in Output(output).failed_names([name])} == {test}
