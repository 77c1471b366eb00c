"""A script of package.json whose name says nothing, such as `validate`, has the kind of what it runs."""

import json
import os
import re

from suspect_commits.evidence.facts import Fact, Run
from suspect_commits.triage.rules.possible_checks import could_be_a_check

FILE = "package.json"
_CALL = r"\b(?:npm run|(?:pnpm|yarn|bun)(?: run)?)(?: -s| --silent)? ([\w:.-]+)"


def script_name(fact: Fact, root: str) -> str:
    """Empty unless this is an unrecognised script of the package at the root."""
    call = isinstance(fact, Run) and not fact.kind and re.match(_CALL, fact.words)
    return call[1] if call and os.path.realpath(fact.place.cwd) == root else ""


def with_script_kinds(facts: list[Fact], root: str, package: str) -> list[Fact]:
    try:
        scripts = {name: str(command) for name, command in json.loads(package)["scripts"].items()}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return facts
    return [_resolved(fact, scripts, root) if isinstance(fact, Run) else fact for fact in facts]


def _resolved(run: Run, scripts: dict[str, str], root: str) -> Run:
    from suspect_commits.evidence.checks import kinds_run_by, strongest

    names = [script_name(run, root)]
    for name in names:  # grows with the scripts that these call
        names += [called for called in re.findall(_CALL, scripts.get(name, "")) if called not in names]
    kinds = {kind for name in names for kind in kinds_run_by(scripts.get(name, ""))}
    if kind := strongest(kinds, ""):
        # No summary was seen, so a failure may be that of any step, such as a linter.
        return run._replace(kind=kind, status="passed" if run.status == "passed" else "unknown")
    # A script that is known to run no check raises no doubt, whatever its name.
    commands = (text.strip()[:200] for name in names for text in re.split(r"[&|;]+", scripts.get(name, "")))
    is_open = any(could_be_a_check(run._replace(words=command)) for command in commands if not re.match(_CALL, command))
    return run if is_open or names[0] not in scripts else run._replace(kind="lint")
