"""The one table of tools that the CLI and the MCP server both call."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, NamedTuple

Result = dict[str, Any]
Progress = Callable[[int, int], None]  # (done, total)


class Tool(NamedTuple):
    """A tool's schemas are `schemas/NAME.input.schema.json` and `schemas/NAME.output.schema.json`."""

    name: str
    function: str  # "module:name" below this package; imported on the first call
    description: str
    read_only: bool = True  # False when it runs a project's command, moves a ref or stores a decision
    uses_network: bool = False
    reports_progress: bool = False  # the function takes `progress`
    shorten: str | None = None  # "module:name" of f(result, limit), which fits a result into an MCP reply

    def run(self, arguments: Mapping[str, Any], progress: Progress | None = None) -> Result:
        """Calls the function with neither side checked, which spares the text CLI jsonschema's import."""
        extra = {"progress": progress} if self.reports_progress else {}
        return _load(self.function)(**arguments, **extra)

    def call(
        self, arguments: Mapping[str, Any], progress: Progress | None = None, limit: int = 0, run: "Run | None" = None
    ) -> Result:
        """Calls the function, checking input and output; with `limit`, shortens to that many characters.

        `run` stands in for `Tool.run`, between the two checks.
        """
        from suspect_commits.contracts import check_input, check_output

        check_input(f"{self.name}.input", arguments)
        result = (run or Tool.run)(self, arguments, progress)
        if limit and self.shorten:
            result = _load(self.shorten)(result, limit)
        check_output(f"{self.name}.output", result)
        return result


Run = Callable[[Tool, Mapping[str, Any], Progress | None], Result]


def _load(target: str) -> Callable[..., Result]:
    module, _, name = target.partition(":")
    function: Callable[..., Result] = getattr(import_module(f"suspect_commits.{module}"), name)
    return function
