"""Finds commits that mix concerns, commits apart from the rest, and runs that could be one commit."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from suspect_commits.git.hunks import FileDiff
from suspect_commits.review.areas import area, by_concern, concern, is_test
from suspect_commits.review.pairs import Finding, paths_in
from suspect_commits.text import one_line

MIN_RUN = 4
Diffs = Mapping[str, Sequence[FileDiff]]


class Cluster(NamedTuple):
    kind: str
    commits: list[str]
    directory: str | None
    confidence: str
    recommended: bool


def find_non_atomic(diffs: Diffs) -> Iterator[Finding]:
    for sha, files in diffs.items():
        paths = {file.path for file in files}  # a rename belongs where it ends up
        concerns = sorted(set(filter(None, map(concern, paths))))
        if len(concerns) > 1:
            groups = by_concern(paths)
            parts = [groups.pop(name) for name in concerns]
            parts[-1] += [path for rest in groups.values() for path in rest]
            yield Finding(
                "non-atomic", [sha], "edit", "medium", f"it spans {one_line(', '.join(concerns))}", False, parts
            )


def find_unrelated(diffs: Diffs, paired: set[str]) -> Iterator[Finding]:
    paths = {sha: paths_in(files) for sha, files in diffs.items()}
    areas = {sha: set(map(area, own)) for sha, own in paths.items()}
    weights = Counter(name for own in areas.values() for name in own)
    most = max(weights.values(), default=0)
    main = sorted(name for name, weight in weights.items() if weight == most)
    touches = Counter(path for own in paths.values() for path in own)
    for sha, own in paths.items():
        is_apart = all(touches[path] == 1 for path in own) and not areas[sha].intersection(main)
        if most > 1 and is_apart and sha not in paired and not all(map(is_test, own)):
            evidence = f"no other commit touches its files, which lie outside {one_line(', '.join(main))}"
            yield Finding("unrelated", [sha], "drop", "low", evidence)


def find_clusters(
    shas: list[str], diffs: Diffs, findings: Sequence[Finding], on_trunk: bool
) -> tuple[list[Cluster], list[str]]:
    """The clusters, and why a kind is absent."""
    targets = {finding.commits[0] for finding in findings if finding.kind == "pair" and finding.selected}
    runs = [(name, list(run)) for name, run in groupby(shas, lambda sha: _directory(diffs.get(sha, ()))) if name]
    long_runs = [(name, run) for name, run in runs if len(run) >= MIN_RUN]
    clusters = [Cluster("path", run, name, "high", True) for name, run in long_runs if not targets.intersection(run)]
    notes = []
    if not clusters:
        why = (
            "each run holds the target of a selected fold"
            if long_runs
            else f"no {MIN_RUN} commits in a row keep to one directory"
        )
        notes.append(f"no path cluster: {why}")
    if on_trunk or len(shas) < 2:
        notes.append(f"no branch cluster: {'this is trunk' if on_trunk else 'it takes two commits'}")
    elif clusters and clusters[0].commits == shas:
        clusters = [clusters[0]._replace(kind="branch")]
    else:
        concerns = {concern(file.path) for files in diffs.values() for file in files} - {None}
        is_one_thing = len(concerns) < 2 and all(finding.kind == "pair" for finding in findings)
        clusters.insert(0, Cluster("branch", shas, None, "medium", is_one_thing))
    if not clusters:
        notes.append("to group commits anyway, give them `fixup` or `squash` in the plan")
    return clusters, notes


def _directory(files: Sequence[FileDiff]) -> str:
    """The one directory that holds all of them; empty for several, or the root."""
    parents = {path.rpartition("/")[0] for path in paths_in(files)}
    return parents.pop() if len(parents) == 1 else ""
