"""The results of `suspect review`, for a terminal."""

from collections.abc import Iterable, Iterator

from suspect_commits.cli.output import Line
from suspect_commits.text import counted, one_line, printable
from suspect_commits.tools import Result

SUBJECT_WIDTH = 72
BODY_LINES, BODY_WIDTH = 2, 80
_COLOURS = {"passed": "green", "failed": "bold red", "warning": "yellow", "skipped": "dim", "suspect": "red"}
_OFFERS = {"fixup": "fold", "squash": "fold", "edit": "split", "drop": "drop?", "pick": "keep"}


def analysis(result: Result, full: bool, plan_file: str | None) -> Iterator[Line]:
    where = f"on {result['branch'] or 'a detached HEAD'} after {result['base'][:8]}"
    yield (
        f"{counted(result['commit_count'], 'commit')} {where}; messages in the {result['style']['name']} style.",
        "bold",
    )
    for commit in result["commits"]:
        verdict = commit["verdict"] or ""
        yield f"  {commit['sha'][:8]}  {verdict:<7}  {_subject(commit, full)}", _COLOURS.get(verdict, "")
        yield from _message(commit, full, " " * 21)
        yield from _each("                     note: ", [commit["note"]] if "note" in commit else [], "yellow")
    if result["commits"]:
        yield from _findings(result)
    if graph := result.get("graph"):
        yield f"Code graph: {graph['reason']}; refresh: {graph['refresh']}."
    yield from _each("Before applying: ", result["blockers"], "yellow")
    yield from _each("Not checked: ", result["not_checked"], "dim")
    yield from _each("Note: ", result["notes"], "dim")
    if plan_file:
        yield f"Edit {printable(plan_file)}, then run `suspect review apply` on it."
    elif result["commits"]:
        yield "--plan FILE writes the plan: the findings marked *, or those given with --accept."


def preview(result: Result, full: bool) -> Iterator[Line]:
    yield "Before:", "bold"
    yield from (f"  {one['sha'][:8]}  {one['action']:<8}  {_subject(one, full)}" for one in result["before"])
    yield "After:", "bold"
    for one in result["after"]:
        sources = f"  ({' + '.join(sha[:8] for sha in one['sources'])})" if one["change"] in ("folded", "split") else ""
        yield f"  {(one['sha'] or '')[:8]:<8}  {one['change']:<8}  {_subject(one, full)}{sources}"
        if full or one["change"] != "kept":
            yield from _message(one, full, " " * 22)
        yield from _each(f"{' ' * 22}removed: ", one["removed_trailers"], "yellow")
        yield from _each(f"{' ' * 22}style: ", one["style_problems"], "dim")
    yield from (f"Dropped {one['sha'][:8]} is kept on the branch {one['kept_on']}." for one in result["dropped"])
    yield from (f"Branch {one['name']}: {one['note'] or 'it moves along'}." for one in result["dependent_branches"])
    yield from _each("Warning: ", result["warnings"], "yellow")
    yield from _each("Note: ", result["notes"], "dim")
    endings = {
        "dry_run": f"Nothing was changed. Digest: {result['digest']}",
        "unchanged": "The branch already is as the plan says.",
        "applied": f"{result['branch']} is at {(result['new_head'] or '')[:8]}; `suspect review undo` takes it back.",
    }
    yield endings[result["outcome"]], "bold"


def groups(result: Result) -> Iterator[Line]:
    if not result["backup"]:
        yield "There are no commits to reset."
        return
    yield (
        f"{result['branch']} is back at {result['base'][:8]}, with your files as they were and nothing staged.",
        "bold",
    )
    yield from _each("Found: ", result["findings"], "")
    for group in result["groups"]:
        yield f"{group['name']}:", "bold"
        yield from (f"  {printable(path)}" for path in group["files"])
    yield from _each("Next: ", result["notes"], "")
    yield "`suspect review undo` brings the old commits back."


def undone(result: Result) -> Iterator[Line]:
    yield f"{result['branch']} is back at {result['new_head'][:8]}; it was at {result['old_head'][:8]}."
    yield from _each("Note: ", result["notes"], "dim")


def validation(result: Result) -> Iterator[Line]:
    for check in result["checks"]:
        yield f"  {check['status']:<8} {check['name']:<20} {check['summary']}", _COLOURS[check["status"]]
        yield from _each(" " * 13, check["details"], "")
    if result["fix_plan"]:
        yield "`suspect review validate --plan FILE` writes a plan that removes the AI co-authors."
    yield from _each("Note: ", result["notes"], "dim")
    yield f"{result['base'][:8]}..{result['head'][:8]} {'passed' if result['passed'] else 'failed'} validation.", "bold"


def finished(result: Result) -> Iterator[Line]:
    yield from validation(result["validation"])
    done = (
        (result["outcome"] == "validation_failed", "Nothing was merged, tagged or deleted."),
        (result["merged"], f"{result['trunk']} is now at {result['head'][:8]}. Nothing was pushed."),
        (result["tag"], f"Tagged {printable(result['tag'] or '')}."),
        (result["worktree_removed"], f"Removed the worktree {printable(result['worktree_removed'] or '')}."),
        (result["branch_deleted"], f"Deleted {result['branch']}."),
        (result["outcome"] == "branch_kept", f"{result['branch']} was not deleted."),
    )
    yield from (sentence for happened, sentence in done if happened)
    yield from _each("Note: ", result["notes"], "yellow")


def _findings(result: Result) -> Iterator[Line]:
    yield "Findings:" if result["findings"] else "No findings.", "bold"
    for one in result["findings"]:
        mark = "*" if one["selected"] else " "
        yield f" {mark}{one['id']:<4} {_OFFERS[one['action']]:<5} {one['commits'][-1][:8]}: {one['evidence']}"
    yield "Clusters:" if result["clusters"] else "No clusters.", "bold"
    for one in result["clusters"]:
        span = f"{one['commits'][0][:8]} to {one['commits'][-1][:8]}"
        what = "the whole branch" if one["kind"] == "branch" else f"all in {one['directory']}"
        yield f"  {one['id']:<4} collapse {span}, {what}{' (recommended)' * one['recommended']}"
    yield from _each("  ", result["cluster_notes"], "dim")


def _subject(commit: Result, full: bool) -> str:
    return commit["subject"] if full else one_line(commit["subject"], SUBJECT_WIDTH)


def _message(commit: Result, full: bool, indent: str) -> Iterator[Line]:
    lines = commit["body"].splitlines()
    shown = (
        [*lines, *commit["trailers"]]
        if full
        else [one_line(line, BODY_WIDTH) for line in lines if line.strip()][:BODY_LINES]
    )
    return _each(indent, shown, "dim")


def _each(prefix: str, lines: Iterable[str], style: str) -> Iterator[Line]:
    return ((prefix + line, style) for line in lines)
