"""Edits that were undone again. Agents break their own code on purpose, to see a test catch it."""

from suspect_commits.evidence.facts import Edit, Fact, GitStep, Run
from suspect_commits.triage.folders import is_within


class _History:
    """One file's edits since the last commit, as positions in the timeline."""

    def __init__(self) -> None:
        self.edits: list[int] = []
        self.sums = [0]  # of the deltas, before the first edit and after each

    def add(self, position: int, edit: Edit) -> list[int]:
        """The edits that cancel out with this one, if it brings the file back to an earlier state."""
        total = self.sums[-1] + (edit.delta or hash(edit.place))  # an unknown change never cancels
        self.edits.append(position)
        if total in self.sums:
            return self.undo_from(self.sums.index(total))
        self.sums.append(total)
        return []

    def undo_from(self, index: int) -> list[int]:
        undone = self.edits[index:]
        del self.edits[index:], self.sums[index + 1 :]
        return undone


def without_experiments(facts: list[Fact]) -> list[Fact]:
    """`facts` without the edits that were undone, and without the failures seen while those were in place."""
    dropped: set[int] = set()
    files: dict[str, _History] = {}
    last_run = last_pass = -1
    for position, fact in enumerate(facts):
        undone: list[int] = []
        if isinstance(fact, Edit):
            history = files.setdefault(fact.path, _History())
            if fact.is_copy and history.edits and last_run > history.edits[-1]:  # a backup is put back
                since = last_pass if 0 <= last_pass < history.edits[-1] else history.edits[-1]
                undone = [*_undo_since(history, since), position]
            else:
                undone = history.add(position, fact)
        elif isinstance(fact, Run) and fact.kind in ("test", "build"):
            last_run, last_pass = position, position if fact.status == "passed" else last_pass
        elif isinstance(fact, GitStep) and fact.verb == "discard":
            discarded = (history for path, history in files.items() if is_within(path, fact.target))
            undone = sorted(edit for history in discarded for edit in _undo_since(history, last_pass))
        elif isinstance(fact, GitStep) and fact.verb == "commit" and fact.status != "failed":
            files.clear()
        if undone:
            dropped.update(undone)
            dropped.update(seen for seen in range(undone[0], position) if _is_failure(facts[seen]))
    return [fact for position, fact in enumerate(facts) if position not in dropped] if dropped else facts


def _undo_since(history: _History, position: int) -> list[int]:
    return history.undo_from(sum(edit < position for edit in history.edits))


def _is_failure(fact: Fact) -> bool:
    return isinstance(fact, Run) and fact.status == "failed"
