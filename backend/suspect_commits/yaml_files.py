"""Loads a YAML file that a person wrote, and names the line of each mistake."""

import json
from collections.abc import Sequence
from typing import Any

import yaml

from suspect_commits.contracts import load_schema, violations
from suspect_commits.errors import UsageError

SIZE_LIMIT = 1 << 20
NODE_LIMIT = 100_000


def load_checked(path: str, schema: str, *, scalars_as_text: bool = False) -> Any:
    """The file's content, which fits `schema`. An empty file, or a key left empty, counts as absent."""
    try:
        with open(path, "rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise UsageError(f"{path} cannot be read ({error.strerror}); check its name and mode.") from error
    if len(data) > SIZE_LIMIT:
        raise UsageError(f"{path} is over the limit of 1 MB; shorten it.")
    try:
        loader = (yaml.BaseLoader if scalars_as_text else yaml.SafeLoader)(data)
        root = loader.get_single_node()
        if root is None:
            value: Any = {}
        else:
            _tidy(root, path, json.dumps(load_schema(schema)))
            value = loader.construct_document(root) or {}
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise UsageError(_syntax_message(path, error)) from error
    if found := violations(schema, value):
        problems = (f"line {_line_of(root, violation.path)}: {violation.message}" for violation in found[:10])
        raise UsageError(f"{path}, {'; '.join(problems)}.")
    return value


def _syntax_message(path: str, error: Exception) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return (
            f"{path}, line {error.problem_mark.line + 1}: not valid YAML ({error.problem}); "
            "indent with spaces, and quote a value that starts with * or holds a colon."
        )
    return f"{path} is not valid YAML ({error}); save it as UTF-8 text."


def _tidy(root: yaml.Node, path: str, schema_text: str) -> None:
    """Drops known keys left empty, and refuses repeated ones (YAML would keep the last) and runaway aliases."""
    waiting = [root]
    for _ in range(NODE_LIMIT):
        if not waiting:
            return
        node = waiting.pop()
        if isinstance(node, yaml.SequenceNode):
            waiting += node.value
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, _value in node.value:
                if not isinstance(key, yaml.ScalarNode):
                    raise UsageError(f"{path}, line {key.start_mark.line + 1}: a key must be plain text.")
                if key.value in seen:
                    raise UsageError(f"{path}, line {key.start_mark.line + 1}: '{key.value}' is set twice; keep one.")
                seen.add(key.value)
            node.value = [
                (key, value)
                for key, value in node.value
                if value.value != "" or value.style or f'"{key.value}":' not in schema_text
            ]
            waiting += (value for _key, value in node.value)
    raise UsageError(f"{path} expands to over {NODE_LIMIT} values; remove its aliases.")


def _line_of(node: yaml.Node | None, path: Sequence[str | int]) -> int:
    line = node.start_mark.line if node else 0
    for step in path:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            key, node = next((pair for pair in node.value if pair[0].value == str(step)), (node, None))
            line = key.start_mark.line
    return line + 1
