"""Checks a plan against its range, and turns it into the commits to build."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from suspect_commits.errors import UsageError
from suspect_commits.git.hunks import changed_paths
from suspect_commits.git.repo import decode
from suspect_commits.review.history import History
from suspect_commits.text import one_line

Plan = dict[str, Any]  # schemas/review_plan.schema.json
Action = dict[str, Any]
FOLDS = ("fixup", "squash")
LISTED_PROBLEMS = 12
_FIELDS = {  # (required, optional)
    "pick": ((), ("new_message", "drop_trailers")),
    "reword": (("new_message",), ("drop_trailers",)),
    "fixup": ((), ("target", "drop_trailers")),
    "squash": (("new_message",), ("target", "drop_trailers")),
    "drop": ((), ()),
    "edit": (("split_into",), ("drop_trailers",)),
}


class Step(NamedTuple):
    """One commit to build."""

    sources: tuple[str, ...]  # the first gives its author; the others are folded in
    message: str | None = None
    paths: tuple[bytes, ...] = ()  # of a split's part
    drop_trailers: tuple[str, ...] = ()


class Outline(NamedTuple):
    steps: list[Step]
    actions: dict[str, str]  # by commit, oldest first

    @property
    def drops(self) -> list[str]:
        return [sha for sha, action in self.actions.items() if action == "drop"]


def check_plan(plan: Plan, history: History) -> Outline:
    """`plan` fits its schema. Raises UsageError, listing what is wrong with it."""
    checker = _Checker(history)
    for action in plan["actions"]:
        checker.take(action)
    if missing := [sha for sha in history.shas if sha not in checker.actions]:
        listed = ", ".join(map(history.label, missing[:5])) + (", …" if len(missing) > 5 else "")
        checker.problems.append(f"it leaves out {listed} (list every commit; only `drop` removes one)")
    if problems := checker.problems:
        more = f"; and {len(problems) - LISTED_PROBLEMS} more" if len(problems) > LISTED_PROBLEMS else ""
        raise UsageError(f"The plan was rejected and nothing changed: {'; '.join(problems[:LISTED_PROBLEMS])}{more}.")
    return Outline(checker.steps, {sha: checker.actions[sha] for sha in history.shas})


class _Checker:
    def __init__(self, history: History) -> None:
        self.history = history
        self.steps: list[Step] = []
        self.actions: dict[str, str] = {}
        self.problems: list[str] = []
        self._step_of: dict[str, int] = {}

    def take(self, action: Action) -> None:
        if not (sha := self._find(action["hash"])):
            return
        if sha in self.actions:
            self.problems.append(f"{sha[:8]} is listed twice")
            return
        kind = self.actions[sha] = action["action"]
        self.problems += (f"`{kind}` of {sha[:8]} {fault}" for fault in _field_faults(action))
        step = Step((sha,), action.get("new_message"), (), tuple(action.get("drop_trailers", ())))
        if kind in FOLDS:
            self._fold(step, action.get("target"))
        elif kind == "edit" and "split_into" in action:
            self._split(step, action["split_into"])
        elif kind != "drop":
            self._step_of[sha] = len(self.steps)
            self.steps.append(step)

    def _find(self, prefix: str) -> str | None:
        found = [sha for sha in self.history.shas if sha.startswith(prefix.lower())]
        if len(found) == 1:
            return found[0]
        self.problems.append(f"{prefix} {'fits several commits' if found else 'is not a commit of the range'}")
        return None

    def _fold(self, folded: Step, named: str | None) -> None:
        [sha] = folded.sources
        target = self._find(named) if named else self.steps[-1].sources[0] if self.steps else None
        if not target:
            self.problems += [] if named else [f"{sha[:8]} has no commit before it to fold into"]
        elif target not in self._step_of:
            why = {"drop": "is dropped", "edit": "is split"}.get(
                self.actions.get(target, ""), "is not listed before it"
            )
            self.problems.append(f"{sha[:8]} folds into {target[:8]}, which {why}")
        else:
            place = self._step_of[sha] = self._step_of[target]
            root = self.steps[place]
            if root.message and folded.message:
                self.problems.append(f"the result of {root.sources[0][:8]} has two new messages (keep one)")
            unwanted = root.drop_trailers + folded.drop_trailers
            self.steps[place] = Step((*root.sources, sha), folded.message or root.message, (), unwanted)

    def _split(self, whole: Step, parts: list[dict[str, Any]]) -> None:
        [sha] = whole.sources
        changes = changed_paths(self.history.repo, self.history.parent(sha), sha)
        by_name = {decode(path): change for change in changes for path in change}
        chosen = [{by_name[name] for name in part["files"] if name in by_name} for part in parts]
        uses = Counter(change for part in chosen for change in part)
        faults = {
            "names paths that it does not change": [n for part in parts for n in part["files"] if n not in by_name],
            "leaves out": [decode(change[-1]) for change in changes if not uses[change]],
            "has in two parts (a rename stays whole)": [decode(change[-1]) for change in changes if uses[change] > 1],
            "separates a file from the folder that replaces it, at": list(_torn_folders(chosen)),
        }
        self.problems += (
            f"the split of {sha[:8]} {fault} {one_line(', '.join(names))}" for fault, names in faults.items() if names
        )
        for part, own in zip(parts, chosen, strict=True):
            paths = tuple(sorted(path for change in own for path in change))
            self.steps.append(whole._replace(message=part["message"], paths=paths))


def _field_faults(action: Action) -> Iterator[str]:
    required, optional = _FIELDS[action["action"]]
    yield from (f"needs {name}" for name in required if name not in action)
    yield from (f"takes no {name}" for name in action if name not in ("hash", "action", *required, *optional))
    messages = [part["message"] for part in action.get("split_into", ())]
    messages += [action["new_message"]] if "new_message" in action else []
    if not all(map(str.strip, messages)):
        yield "has an empty message (write one)"
    if any(char == "\0" or "\ud800" <= char <= "\udfff" for message in messages for char in message):
        yield "has a message with a NUL or a broken character"


def _torn_folders(parts: list[set[tuple[bytes, ...]]]) -> Iterator[str]:
    part_of = {path: number for number, part in enumerate(parts) for change in part for path in change}
    for path, number in part_of.items():
        while path := path.rpartition(b"/")[0]:
            if part_of.get(path, number) != number:
                yield decode(path)
