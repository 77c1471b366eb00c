"""What a commit's own files add to its case: hooks and scripts that run checks, and standing instructions."""

import re

from suspect_commits.evidence.facts import Prompt
from suspect_commits.git.repo import Repo, decode
from suspect_commits.triage import tracked_hooks, tracked_scripts
from suspect_commits.triage.rules.case import Case, Outcome

INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
FILES = (*INSTRUCTION_FILES, *tracked_hooks.FILES, tracked_scripts.FILE)
FILE_BYTES = 200_000
_ORDER, _BAN = r"\b(?:always|use|with)\b", r"\b(?:never|not|avoid|unless|without|only)\b|n['’]t|forbid|prohibit"


def could_change(case: Case, outcome: Outcome) -> bool:
    """Whether the files are worth reading."""
    if any(finding.reason == "hooks_bypassed" for finding in outcome.findings):
        return True
    return not outcome.proof and any(
        tracked_hooks.may_have_run_hooks(fact) or tracked_scripts.script_name(fact, case.root) for fact in case.after
    )


def read(repo: Repo, shas: list[str]) -> dict[str, dict[str, str]]:
    objects = repo.read_objects(f"{sha}:{name}" for sha in shas for name in FILES)
    return {
        sha: {name: decode(objects[key][:FILE_BYTES]) for name in FILES if (key := f"{sha}:{name}") in objects}
        for sha in shas
    }


def applied(case: Case, files: dict[str, str]) -> Case:
    after = tracked_scripts.with_script_kinds(case.after, case.root, files.get(tracked_scripts.FILE, ""))
    asked = [Prompt(case.start.place, allows_no_verify=True)] if _asks_to_skip_hooks(files) else []
    return case._replace(before=[*asked, *case.before], after=tracked_hooks.with_hook_runs(after, files))


def _asks_to_skip_hooks(files: dict[str, str]) -> bool:
    lines = (line.lower() for name in INSTRUCTION_FILES for line in files.get(name, "").splitlines())
    return any("--no-verify" in line and re.search(_ORDER, line) and not re.search(_BAN, line) for line in lines)
