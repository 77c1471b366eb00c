"""What became of each commit: whether a descendant reverted it, or fixed its lines in time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from suspect_commits.git.history import Commit
from suspect_commits.git.repo import Repo
from suspect_commits.triage.calibration import messages
from suspect_commits.triage.calibration.lineage import Lineage, members
from suspect_commits.triage.calibration.patches import Patch, patch_of, removals, without_survivors
from suspect_commits.triage.scanning import Scanner


class Fate(NamedTuple):
    """Of one change, taking all its copies together."""

    original: str  # the oldest studied copy, which stands for the others
    size: int
    is_readable: bool
    is_followed: bool  # its descendants span the whole window
    reverts: list[Commit]
    fixes: list[Commit]


def fates_of(repo: Repo, scanner: Scanner, studied: Sequence[Commit], window: float) -> dict[str, Fate]:
    if not studied:
        return {}
    lineage = Lineage(repo, studied)
    chosen = sorted(lineage.position[commit.sha] for commit in studied)
    patches = _read_patches(scanner, lineage, chosen, window)
    original = _originals(lineage, patches, chosen)
    fates = {
        first: Fate(lineage.commits[first].sha, patches[first].size, patches[first].is_whole, False, [], [])
        for first in set(original.values())
    }
    followed_until = lineage.followed_until()
    for copy, first in original.items():
        if followed_until[copy] >= lineage.commits[copy].author_time + window:
            fates[first] = fates[first]._replace(is_followed=True)
    for later, target in _reverts(lineage, patches):
        if target in original:
            fates[original[target]].reverts.append(lineage.commits[later])
    for later, target in _fixes(repo, lineage, patches, original, window):
        fates[original[target]].fixes.append(lineage.commits[later])
    return {lineage.commits[position].sha: fates[original[position]] for position in chosen}


def _label(commit: Commit) -> tuple[int, str]:
    """What a rebase, an amend and a cherry-pick keep."""
    return commit.author_time, messages.plain_subject(commit.subject)


def _read_patches(scanner: Scanner, lineage: Lineage, chosen: list[int], window: float) -> dict[int, Patch]:
    """Of the chosen commits, their namesakes, and what followed them or their parents early enough to count."""
    labels = {_label(lineage.commits[position]) for position in chosen}
    seeds = [commit for commit in lineage.commits if _label(commit) in labels]
    # A squashed copy descends from the parent only.
    roots = {sha for commit in seeds for sha in (commit.sha, *commit.parents) if sha in lineage.position}
    behind = sum(1 << lineage.position[sha] for sha in roots)
    end = max(time for time, _ in labels) + window
    wanted = [
        commit
        for commit, ancestors in zip(lineage.commits, lineage.ancestors, strict=True)
        if len(commit.parents) < 2 and commit.author_time <= end and (ancestors & behind or _label(commit) in labels)
    ]
    return {lineage.position[changes.sha]: patch_of(changes) for changes in scanner.changes(wanted[::-1])}


def _originals(lineage: Lineage, patches: dict[int, Patch], chosen: list[int]) -> dict[int, int]:
    """For each chosen commit and each copy of one, the oldest chosen commit with that label or that patch."""
    firsts: dict[object, int] = {}
    original: dict[int, int] = {}
    for is_chosen, positions in ((True, chosen), (False, sorted(patches.keys() - set(chosen)))):
        for position in positions:
            marks = _label(lineage.commits[position]), patches[position].identity
            # A change that is made again further down the same branch is a new change.
            twins = [firsts[m] for m in marks if m in firsts and not lineage.ancestors[position] >> firsts[m] & 1]
            if twins or is_chosen:
                original[position] = min(twins, default=position)
                firsts.update(dict.fromkeys(marks, original[position]))
    return original


def _reverts(lineage: Lineage, patches: dict[int, Patch]) -> Iterator[tuple[int, int]]:
    """(The revert, an ancestor that it undoes): by id, else by quoted subject, else by being its exact inverse."""
    named: dict[object, int] = {}
    for position, commit in enumerate(lineage.commits):
        ancestors, patch = lineage.ancestors[position], patches.get(position)
        targets = [
            target
            for sha in messages.reverted_ids(commit)
            for target in members(named.get(sha[:7], 0) & ancestors)
            if lineage.commits[target].sha.startswith(sha)
        ]
        for clue in (messages.reverted_subject(commit), patch and patch.inverse):
            if not targets and (earlier := named.get(clue, 0) & ancestors):
                targets = [earlier.bit_length() - 1]
        yield from ((position, undone) for target in targets for undone in members(lineage.brought_in_by(target)))
        for name in filter(None, (commit.sha[:7], messages.plain_subject(commit.subject), patch and patch.identity)):
            named[name] = named.get(name, 0) | 1 << position


def _fixes(
    repo: Repo, lineage: Lineage, patches: dict[int, Patch], original: dict[int, int], window: float
) -> list[tuple[int, int]]:
    """(The fix, an ancestor whose line it changed)."""
    commits = lineage.commits
    fixing = {position for position in patches if messages.is_fix(commits[position])}
    found = [
        removal
        for removal in removals(lineage, patches)
        if removal.remover in fixing
        and removal.adder in original
        and commits[removal.remover].author_time <= commits[removal.adder].author_time + window
    ]
    return sorted({(removal.remover, removal.adder) for removal in without_survivors(repo, lineage, found)})
