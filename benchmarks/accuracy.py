"""Counts how many verdicts agree with the model-labelled commits in labels.tsv; docs/accuracy.md has the method.

python benchmarks/accuracy.py REPORT... [--sample NAME]

Each REPORT is the output of `suspect --json` on one of the labelled repositories.
"""

import argparse
import csv
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

LABELS = Path(__file__).with_name("labels.tsv")
RANKS = ("proven", "low", "medium", "high")
NOT_MISSED = "proven or low, and deserved no more"


def read_labels(sample: str | None = None) -> dict[str, str]:
    """By the first 12 characters of a commit's hash."""
    with LABELS.open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {row["commit"]: row["label"] for row in rows if sample in (None, row["sample"])}


def scores(commit: dict[str, Any], verdict: str, label: str) -> Iterator[tuple[str, bool]]:
    """The rows that one commit counts in, and whether it is right in each."""
    if verdict in ("proven", "low"):
        yield NOT_MISSED, label in ("proven", "low")
    if verdict == "proven":
        yield verdict, label == "proven"
    elif verdict != "low":
        is_right = RANKS.index(label) >= RANKS.index(verdict)
        evidence = (item for session in commit["sessions"] for item in session["evidence"])
        yield verdict, is_right
        yield from {(f"{verdict}: {item['reason']}", is_right) for item in evidence if item["severity"] == verdict}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("reports", nargs="+", type=Path, metavar="REPORT")
    parser.add_argument("--sample", help="count only this sample's commits")
    args = parser.parse_args()
    labels = read_labels(args.sample)
    counts: Counter[tuple[str, bool]] = Counter()
    for path in args.reports:
        report = json.loads(path.read_bytes())
        for commit in (*report["suspect"], *report["proven"]):
            if label := labels.pop(commit["sha"][:12], None):
                counts.update(scores(commit, commit.get("severity", "proven"), label))
    for name in sorted({name for name, _ in counts}):
        right, total = counts[name, True], counts[name, True] + counts[name, False]
        print(f"{name:<40}{right:>5} of {total:<5}{right / total:>5.0%}")
    print(f"{len(labels)} labelled commits are unknown, or in none of these reports")


if __name__ == "__main__":
    main()
