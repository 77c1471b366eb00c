"""Fits a result into an MCP reply. A plan is whole or absent, and `notes` names every cut."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

Result = dict[str, Any]
Cut = tuple[str, Callable[[Result], Result]]  # what is left out, and how
NOTE_ROOM = 500
SUMMARY = 160


def shorten_analysis(result: Result, limit: int) -> Result:
    plan_fits = _size(result["plan"]) < limit * 0.8
    cuts: list[Cut] = [
        *([] if plan_fits else [("the plan (`analyze --plan FILE` writes it whole)", _without("plan"))]),
        ("all but the start of each body", _in_each("commits", _summary)),
        ("all but 5 files of each commit", _in_each("commits", lambda one: {"files": one["files"][:5]})),
        ("bodies, trailers and files", _in_each("commits", lambda _: {"body": "", "trailers": [], "files": []})),
        ("unselected findings", _except("findings", "selected", False)),
        *_halvings("commits"), *_halvings("clusters"), *_halvings("findings"),
    ]  # fmt: skip
    return _fit(result, limit, cuts, "suspect review analyze --json")


def shorten_preview(result: Result, limit: int) -> Result:
    cuts: list[Cut] = [
        ("all but the start of each body", _in_each("after", _summary)),
        ("commits that are only picked, from `before`", _except("before", "action", "pick")),
        ("commits that are only kept, from `after`", _except("after", "change", "kept")),
        *_halvings("before"), *_halvings("after"), *_halvings("dependent_branches"), *_halvings("dropped"),
        *_halvings("warnings"),
    ]  # fmt: skip
    return _fit(result, limit, cuts, "suspect review apply --dry-run --json")


def shorten_groups(result: Result, limit: int) -> Result:
    cuts: list[Cut] = [
        *_halvings("findings"),
        (
            "all but 20 files and commits of each group",
            _in_each("groups", lambda one: {key: one[key][:20] for key in ("files", "commits")}),
        ),
        *_halvings("groups"),
    ]
    return _fit(result, limit, cuts, "git status")


def shorten_validation(result: Result, limit: int) -> Result:
    cuts: list[Cut] = [
        ("all but 10 details of each check", _in_each("checks", lambda one: {"details": one["details"][:10]})),
        ("fix_plan", _without("fix_plan")),
        ("the details", _in_each("checks", lambda _: {"details": []})),
    ]
    return _fit(result, limit, cuts, "suspect review validate --json")


def shorten_finish(result: Result, limit: int) -> Result:
    validation = shorten_validation(result["validation"], limit * 3 // 4)
    return _fit(result | {"validation": validation}, limit, _halvings("notes"), "git log")


def _fit(result: Result, limit: int, cuts: Iterable[Cut], command: str) -> Result:
    if _size(result) < limit:
        return result
    made = []
    for what, cut in cuts:
        if _size(result) + NOTE_ROOM >= limit and (shorter := cut(result)) != result:
            result = shorter
            made.append(what)
    note = f"to fit the reply, this leaves out {'; '.join(dict.fromkeys(made))}; see `{command}`"
    return result | {"notes": [*result["notes"], note]}


def _in_each(key: str, change: Callable[[Result], Result]) -> Callable[[Result], Result]:
    return lambda result: result | {key: [one | change(one) for one in result[key]]}


def _except(key: str, field: str, value: object) -> Callable[[Result], Result]:
    return lambda result: result | {key: [one for one in result[key] if one[field] != value]}


def _without(key: str) -> Callable[[Result], Result]:
    return lambda result: result | {key: None}


def _halvings(key: str) -> list[Cut]:
    return [(f"the later entries of `{key}`", partial(_halved, key))] * 16


def _halved(key: str, result: Result) -> Result:
    return result | {key: result[key][: len(result[key]) // 2]}


def _summary(commit: Result) -> Result:
    return {"body": commit["body"][:SUMMARY]}


def _size(value: object) -> int:
    return len(json.dumps(value))
