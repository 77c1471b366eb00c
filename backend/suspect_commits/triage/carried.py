"""Logs that the repository carries. Not built yet: the verdicts pass through."""

from suspect_commits.triage.context import Context
from suspect_commits.triage.verdicts import Verdict


def with_carried_logs(context: Context, verdicts: dict[str, Verdict]) -> dict[str, Verdict]:
    return verdicts
