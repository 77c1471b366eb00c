"""A checked plan on its way to the branch: built, shown, and only then carried out."""

import hashlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from suspect_commits.config import load_config
from suspect_commits.review import revalidate
from suspect_commits.review.history import History
from suspect_commits.review.landing import Dependent, Landing, dependents, land, side_branch
from suspect_commits.review.messages import AUTOSQUASH, message_of, shown_trailers
from suspect_commits.review.plan import Plan, check_plan
from suspect_commits.review.replay import Built, replay_trees, require_same_tree, with_message, write_commits
from suspect_commits.review.styles import choose_style, style_problems
from suspect_commits.text import counted, one_line
from suspect_commits.triage.verdicts import Verdict

WORST_FIRST = ("suspect", "unknown", "proven")


class Rewrite:
    """`current` is the branch as it is: `history` itself, unless the user carried the plan out by hand."""

    def __init__(self, plan: Plan, branch: str, history: History, current: History, move_others: bool = False) -> None:
        self.branch, self.history, self.current, self.move_others = branch, history, current, move_others
        self.config = load_config(history.repo.root)
        self.outline = check_plan(plan, history)
        self.style = choose_style(history.repo, self.config, plan.get("style"), history.head).name
        self.warnings: list[str] = []
        self._planned = self._replay() if current is history else self._adopt()
        self.built = write_commits(history, self._planned, history.base, sign=False)
        self.tip = self.built[-1].commit.sha if self.built else history.base
        kept = {one.commit.sha for one in self.built}
        self.rewritten = [sha for sha in current.shas if sha not in kept]

    @property
    def digest(self) -> str:
        """Of what the plan means, so that its layout and the length of its hashes do not matter."""
        meaning = self.branch, self.history.base, self.current.head, self.outline, self.move_others
        return hashlib.sha256(ascii(meaning).encode()).hexdigest()[:16]

    @cached_property
    def verdicts(self) -> dict[str, Verdict] | None:
        if all(len(step.sources) == 1 for step in self.outline.steps):
            return None
        from suspect_commits.triage.pipeline import triage

        return {
            verdict.commit.sha: verdict for verdict in triage(self.history.repo, self.history.newest_first).verdicts
        }

    def seal(self) -> None:
        """Gives the commits their final ids, signing them if git is set to."""
        if self.rewritten and self.history.settings.signs_commits:
            self.built = write_commits(self.history, self._planned, self.history.base, sign=True)
            self.tip = self.built[-1].commit.sha if self.built else self.history.base
        revalidate.require_as_planned(self._planned, self.built)

    def carry_out(self) -> dict[str, Any]:
        """After `seal`."""
        result = self.preview("applied")
        is_by_hand = self.current is not self.history and self.current.head != self.history.head
        if not (self.rewritten or is_by_hand):
            return result | {"outcome": "unchanged"}
        moves = [one.move for one in self._dependents() if one.move]
        landing = Landing(
            self.history, self.branch, self.current.head, self.history.base, self.built, self.verdicts,
            self.outline.drops, moves,
        )  # fmt: skip
        backup, warnings = land(landing, "suspect review apply")
        return result | {"backup": f"{backup.prefix}/old", "warnings": result["warnings"] + warnings}

    def preview(self, outcome: str = "dry_run") -> dict[str, Any]:
        history, is_real = self.history, outcome != "dry_run"
        return {
            "schema_version": 1,
            "outcome": outcome,
            "branch": one_line(self.branch),
            "base": history.base,
            "old_head": self.current.head,
            "new_head": self.tip if is_real else None,
            "digest": self.digest,
            "backup": None,
            "before": [
                {"sha": sha, "subject": one_line(history.subjects[sha]), "action": action}
                for sha, action in self.outline.actions.items()
            ],
            "after": [self._entry(one) | {"sha": one.commit.sha if is_real else None} for one in self.built],
            "dropped": [{"sha": sha, "kept_on": side_branch(sha)} for sha in self.outline.drops],
            "dependent_branches": [
                {"name": one_line(one.name), "moved": bool(one.move), "note": one.note} for one in self._dependents()
            ],
            "warnings": [*self.warnings, *self._fold_warnings(), *self._loss_warnings()],
            "notes": ["the pre-commit hook does not run on the new commits"] if self.rewritten else [],
        }

    def _replay(self) -> list[Built]:
        history, steps = self.history, self.outline.steps
        trees = [history.tree(history.base), *replay_trees(history, steps, history.tree(history.base))]
        require_same_tree(history, trees[-1], self.outline.drops)
        return [
            with_message(history, self.config, step, history.objects.commit(step.sources[0])._replace(tree=tree))
            for step, tree in zip(steps, trees[1:], strict=True)
        ]

    def _adopt(self) -> list[Built]:
        history, steps = self.history, self.outline.steps
        made = revalidate.counterparts(history, steps, self.current)
        self.warnings += revalidate.drifts(history, steps, made)
        if not self.outline.drops and history.tree(history.head) != history.tree(self.current.head):
            self.warnings.append(f"the rebase by hand changed the final content; see `git diff {history.head[:12]}`")
        return [with_message(history, self.config, step, commit) for step, commit in zip(steps, made, strict=True)]

    def _dependents(self) -> list[Dependent]:
        move = self.move_others and self.current is self.history
        return dependents(self.current, self.branch, self.built, self.rewritten, move)

    def _entry(self, one: Built) -> dict[str, Any]:
        step, message = one.step, message_of(one.commit)
        is_reworded = one.commit.message != self.history.objects.commit(step.sources[0]).message
        change = "split" if step.paths else "folded" if step.sources[1:] else "reworded" if is_reworded else "kept"
        entry = message.as_json() | {
            "sources": list(step.sources),
            "change": change,
            "removed_trailers": shown_trailers(one.removed_trailers),
            "style_problems": style_problems(message, self.style),
            "empty": self._is_empty(one.commit.sha),
        }
        if change == "folded":
            entry["verdict"] = min(self._standings(step.sources).values(), key=WORST_FIRST.index, default=None)
        return entry

    def _standings(self, shas: tuple[str, ...]) -> dict[str, str]:
        verdicts = self.verdicts or {}
        return {sha: verdicts[sha].standing for sha in shas if sha in verdicts}

    def _fold_warnings(self) -> Iterator[str]:
        label = self.history.label
        for step in (step for step in self.outline.steps if step.sources[1:]):
            standings = self._standings(step.sources)
            worst = min(standings.values(), key=WORST_FIRST.index, default=None)
            if worst == "suspect" or (worst == "unknown" and "proven" in standings.values()):
                culprits = ", ".join(label(sha) for sha, standing in standings.items() if standing == worst)
                yield f"{culprits} is {worst}, so the fold into {step.sources[0][:8]} is {worst} as a whole"
            for sha in step.sources[1:] if not step.message else ():
                if message_of(self.history.objects.commit(sha)).body and not AUTOSQUASH.match(
                    self.history.subjects[sha]
                ):
                    yield f"the body of {label(sha)} is not kept; `squash` with a new_message can keep what it says"

    def _loss_warnings(self) -> Iterator[str]:
        for one in self.built:
            if self._is_empty(one.commit.sha) and not all(map(self._is_empty, one.step.sources)):
                yield f"{self.history.label(one.step.sources[0])} becomes empty and is kept; `drop` removes it"
        signed = sum(self.current.objects.commit(sha).is_signed for sha in self.rewritten)
        if signed and not self.history.settings.signs_commits:
            yield f"{counted(signed, 'signature')} will be lost; set commit.gpgSign to sign the new commits"

    def _is_empty(self, sha: str) -> bool:
        return self.history.tree(sha) == self.history.tree(self.history.parent(sha))
