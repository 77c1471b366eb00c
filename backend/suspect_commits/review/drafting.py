"""Tries folds out before they are offered, and builds a plan from the findings and clusters accepted."""

import re
from collections.abc import Iterator, Mapping, Sequence

from suspect_commits.errors import SuspectError, UsageError
from suspect_commits.review.history import History
from suspect_commits.review.messages import Message, message_of
from suspect_commits.review.pairs import Finding
from suspect_commits.review.plan import FOLDS, Action, Plan, Step
from suspect_commits.review.replay import ReplayConflict, replay_trees
from suspect_commits.review.structure import Cluster

HASH_LENGTH = 12
Folds = Mapping[str, str]  # each folded commit's target


def tried(history: History, pairs: Sequence[Finding]) -> Iterator[Finding]:
    """Each fold is replayed together with the selected ones before it, so that the draft plan applies."""
    selected: dict[str, str] = {}
    for pair in pairs:
        target, sha = pair.commits[0], pair.commits[-1]
        if pair.action in FOLDS and (obstacle := _obstacle(history, selected | {sha: target}, sha)):
            pair = pair._replace(action="pick", selected=False, evidence=f"{pair.evidence}; but {obstacle}")
        if pair.selected:
            selected[sha] = target
        yield pair


def draft_plan(history: History, findings: Sequence[Finding], clusters: Sequence[Cluster]) -> Plan:
    """Drops first, then splits, pairs and clusters. A message that someone must write is left empty."""
    actions: dict[str, Action] = {sha: {"action": "pick"} for sha in history.shas}
    folds = {finding.commits[-1]: finding.commits[0] for finding in findings if finding.action in FOLDS}
    clashes = []
    for finding in sorted(findings, key=lambda finding: finding.action != "drop"):
        sha = finding.commits[-1]
        if finding.action in ("drop", "edit") and actions[sha]["action"] != "pick":
            clashes.append(f"{sha[:8]} is both dropped and split")
        elif finding.action == "drop":
            actions[sha] = {"action": "drop"}
        elif finding.action == "edit":
            parts = [{"files": list(files), "message": ""} for files in finding.parts]
            actions[sha] = {"action": "edit", "split_into": parts}
    collapsed = [[sha for sha in cluster.commits if actions[sha]["action"] != "drop"] for cluster in clusters]
    clashes += _clashes(actions, folds, collapsed)
    if clashes:
        raise UsageError(f"These choices contradict each other: {'; '.join(clashes)}; accept fewer.")
    for root, *rest in filter(None, collapsed):
        folds |= dict.fromkeys(rest, root)
        actions[root]["new_message"] = ""
    for root, *rest in _groups(history.shas, folds):
        actions |= {sha: {"action": "fixup", "target": root[:HASH_LENGTH]} for sha in rest}
        if "new_message" not in actions[root] and (message := _autosquashed(history, root, rest)):
            actions[rest[-1]] |= {"action": "squash", "new_message": message}
    listed = [{"hash": sha[:HASH_LENGTH], **action} for sha, action in actions.items()]
    return {"base": history.base, "head": history.head, "actions": listed}


def plain_text(message: Message) -> str:
    """For a plan, which holds only whole characters."""
    return re.sub("[\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", message.prose)


def _clashes(actions: Mapping[str, Action], folds: Folds, collapsed: Sequence[Sequence[str]]) -> Iterator[str]:
    members = [sha for run in collapsed for sha in run]
    for sha in dict.fromkeys([*folds, *folds.values(), *members]):
        if actions[sha]["action"] != "pick":
            yield f"{sha[:8]} is both folded and {'dropped' if actions[sha]['action'] == 'drop' else 'split'}"
    if len(set(members)) < len(members):
        yield "two clusters hold the same commits"
    for run in collapsed:
        yield from (f"{sha[:8]} is in a cluster but folds out of it" for sha in run if folds.get(sha, sha) not in run)


def _groups(shas: Sequence[str], folds: Folds) -> list[list[str]]:
    """Each surviving commit with those folded into it, directly or through a chain."""
    groups: list[list[str]] = []
    group_of: dict[str, list[str]] = {}
    for sha in shas:
        if sha not in folds:
            groups.append([])
        group_of[sha] = group_of[folds[sha]] if sha in folds else groups[-1]
        group_of[sha].append(sha)
    return groups


def _obstacle(history: History, folds: Folds, last: str) -> str | None:
    groups = _groups(history.shas[: history.shas.index(last) + 1], folds)
    try:
        start = history.tree(history.base)
        trees = [start, *replay_trees(history, [Step(tuple(group)) for group in groups], start)]
    except ReplayConflict as conflict:
        return f"folding it conflicts in {conflict.files}"
    except SuspectError as error:
        return f"the fold could not be tried: {error.sentence()}"
    if trees[-1] != history.tree(last):
        return "folding it would change the final content"
    place = next(number for number, group in enumerate(groups) if last in group)
    is_marked = history.subjects[last].startswith(("fixup!", "squash!", "amend!"))
    return "it undoes that commit entirely" if trees[place] == trees[place + 1] and not is_marked else None


def _autosquashed(history: History, root: str, folded: Sequence[str]) -> str | None:
    """The message that git makes from the user's own `squash!` and `amend!` commits, if it differs."""
    text = original = plain_text(message_of(history.objects.commit(root)))
    for sha in folded:
        subject, _, body = plain_text(message_of(history.objects.commit(sha))).partition("\n")
        if body.strip() and subject.startswith("amend! "):
            text = body.strip()
        elif body.strip() and subject.startswith("squash! "):
            text += "\n\n" + body.strip("\n")
    return text if text != original else None
