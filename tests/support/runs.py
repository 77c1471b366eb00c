"""The check runs that one command and its output amount to."""

from suspect_commits.evidence.commands import command_facts
from suspect_commits.evidence.facts import PROOF_KINDS, Run
from suspect_commits.logs.events import Command, Place


def facts_of(command, output="", exit_code=0, state="ended"):
    place = Place(0, 1, "call", "session", cwd="/home/dev/shop")
    return list(command_facts(Command(place, command, output, exit_code, 1, state)))


def outcomes(*arguments):
    """Such as "passed build, failed test"; "none" when no check ran."""
    runs = [fact for fact in facts_of(*arguments) if isinstance(fact, Run) and fact.kind in PROOF_KINDS]
    return ", ".join(f"{run.status} {run.kind}" for run in runs) or "none"
