"""Checks inputs and outputs against the JSON Schemas in `schemas/`."""

import difflib
import json
import os
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from suspect_commits.errors import SuspectError, UsageError
from suspect_commits.folders import shipped
from suspect_commits.text import one_line

SUFFIX = ".schema.json"


class Violation(NamedTuple):
    path: Sequence[str | int]
    message: str


def schema_names() -> list[str]:
    return sorted(name.removesuffix(SUFFIX) for name in os.listdir(shipped("schemas")) if name.endswith(SUFFIX))


@cache
def load_schema(name: str) -> dict[str, Any]:
    with open(shipped("schemas", name + SUFFIX), "rb") as file:
        schema: dict[str, Any] = json.load(file)
    return schema


def violations(name: str, value: Any) -> list[Violation]:
    errors = Draft202012Validator(load_schema(name)).iter_errors(value)
    return [_explain(best_match([error]) or error) for error in errors]


def check_input(name: str, value: object) -> None:
    if found := violations(name, value):
        raise UsageError(f"Wrong arguments: {'; '.join(violation.message for violation in found[:5])}.")


def check_output(name: str, value: object) -> None:
    if found := violations(name, value):
        raise SuspectError(f"The result does not fit its schema ({found[0].message}); please report this bug.")


def _explain(error: ValidationError) -> Violation:
    path = list(error.absolute_path)
    if error.validator == "additionalProperties" and isinstance(error.schema, dict):
        known = list(error.schema.get("properties", ()))
        given: Any = error.instance
        key = next(key for key in given if key not in known)
        close = difflib.get_close_matches(str(key), known, n=1)
        cure = f"did you mean '{close[0]}'?" if close else f"known keys: {', '.join(known) or 'none'}"
        return Violation([*path, key], f"unknown key '{one_line(str(key), 60)}' ({cure})")
    place = ".".join(map(str, path))
    return Violation(path, (f"{place}: " if place else "") + one_line(error.message, 300))
