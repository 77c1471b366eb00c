"""What the log shows of each step's own exit status."""

import re
from typing import Literal

from suspect_commits.evidence.shell import Script, Step

# "maybe_failed": its chain failed, and it is one of several steps that could be the cause.
Exit = Literal["zero", "nonzero", "maybe_failed", "hidden", "not_reached", "stopped"]

HARMLESS = frozenset("cd pushd popd echo printf set export source . true mkdir sleep tail head tee cat exit".split())
STOPPED = (124, 126, 127, 130, 137, 143)  # timed out, not startable, not found, or ended by a signal
_STATUS_VARIABLE = re.compile(r"\$\?|\$\{\?\}|\$\{(?:PIPESTATUS\[0\]|pipestatus\[1\])(?::-[^}]*)?\}")


class Exits:
    def __init__(self, script: Script, exit_code: int | None, output: str) -> None:
        self.steps, self.exit_code = script.steps, exit_code
        self.ran: set[int] = set()  # steps that the output shows to have started
        self.failed: set[int] = set()  # and those that it shows to have failed
        self._chain_codes = {script.last_chain: exit_code}
        self._step_codes: dict[int, int] = {}
        for step in self.steps:
            if step.name in ("echo", "printf") and step.index and not (step.piped_to or step.simple.outputs):
                self._read_echo(step, output)

    def chain_code(self, step: Step) -> int | None:
        return self._chain_codes.get(step.chain)

    def of(self, step: Step) -> Exit:
        if step.index in self._step_codes:
            return _from_code(self._step_codes[step.index])
        code = self.chain_code(step)
        end_of_pipe = step
        while end_of_pipe.piped_to:
            end_of_pipe = end_of_pipe.piped_to
        if (code == 0 and step.decides) or any(end_of_pipe.index < index <= step.gate for index in self.ran):
            return "zero"
        if any(index < step.index <= self.steps[index].gate for index in self.failed):
            return "not_reached"
        if code is not None and (code in STOPPED or code < 0) and step.decides:
            return "stopped"
        if not code or not step.decides:
            return "hidden"
        return "maybe_failed" if self._rivals(step) else "nonzero"

    def could_be_unreached(self, step: Step) -> bool:
        """Whether an earlier step may have ended its failed chain before this one started."""
        earlier = (rival for rival in self._rivals(step) if rival.index < step.index <= rival.gate)
        return bool(self.chain_code(step)) and step.index not in self.ran and any(earlier)

    def _rivals(self, step: Step) -> list[Step]:
        """The other steps that may have caused the chain's failure."""
        last_started = max((index for index in self.ran if self.steps[index].chain == step.chain), default=-1)
        return [
            other
            for other in self.steps
            if other.chain == step.chain and other.decides and other is not step
            if other.index >= last_started and other.name not in HARMLESS
        ]

    def _read_echo(self, echo: Step, output: str) -> None:
        """`check && echo ok` and `check; echo "exit $?"` put the status into the output."""
        text = " ".join(word for word in echo.words[1:] if word not in ("-e", "-n")).replace("\\n", "").strip()
        variable = _STATUS_VARIABLE.search(text)
        if not variable:
            twins = sum(step.words == echo.words for step in self.steps)
            if text and output.count(f"\n{text}\n") >= twins:
                self.ran.add(echo.index)
            return
        before, after = (re.escape(part) for part in _STATUS_VARIABLE.split(text, maxsplit=1))
        codes = re.findall(rf"(?m){'' if before else '^'}{before}(\d{{1,3}}){after}$", output)
        echoes = [step for step in self.steps if step.words == echo.words]
        previous = self.steps[echo.index - 1]
        if len(codes) != len(echoes) or previous.chain == echo.chain:
            return
        code = int(codes[echoes.index(echo)])
        if variable[0] in ("$?", "${?}"):
            self._chain_codes[previous.chain] = code
            return
        while previous.piped_from:
            previous = previous.piped_from
        self._step_codes[previous.index] = code


def _from_code(code: int) -> Exit:
    return "zero" if code == 0 else "stopped" if code in STOPPED else "nonzero"
