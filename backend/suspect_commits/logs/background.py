"""Commands that go on after their call has returned, and whose status and output come in later records, or never."""

from collections.abc import Callable, Iterator, Sequence

from suspect_commits.logs.events import Command

RUN_LIMIT = 16
OUTPUT_LIMIT = 200_000


class Background:
    """A run is kept, and provisional, until newer ones push it out: its output can be read at any time."""

    def __init__(self, emit: Callable[[Command], None]) -> None:
        self.emit = emit
        self.runs: dict[str, tuple[Command, list[int]]] = {}

    def held_lines(self) -> Iterator[int]:
        return (line for _, lines in self.runs.values() for line in lines)

    def unfinished(self) -> Iterator[Command]:
        return (command for command, _ in self.runs.values())

    def launch(self, name: str, command: Command, lines: Sequence[int]) -> None:
        self.release(name)
        self.runs[name] = command, list(lines)
        if len(self.runs) > RUN_LIMIT:
            self.release(next(iter(self.runs)))

    def release(self, name: str) -> None:
        """Emits a run about which no more will be said."""
        if name in self.runs:
            self.emit(self.runs.pop(name)[0])

    def add_output(self, name: str, output: str, lines: Sequence[int]) -> None:
        if name in self.runs:
            command, held = self.runs[name]
            self.runs[name] = command._replace(output=f"{command.output}\n{output}"[-OUTPUT_LIMIT:]), [*held, *lines]

    def end(self, name: str, at: float, exit_code: int | None, lines: Sequence[int]) -> None:
        """Without an exit code the run was stopped."""
        if name in self.runs and self.runs[name][0].state == "running":
            command, held = self.runs[name]
            ended = command._replace(
                exit_code=exit_code, ended=at, state="interrupted" if exit_code is None else "ended"
            )
            self.runs[name] = ended, [*held, *lines]
