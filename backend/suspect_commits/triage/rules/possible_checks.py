"""What may have been a check, though the table of runners does not know it. It proves nothing, and it is a doubt."""

import re
from itertools import takewhile

from suspect_commits.evidence.facts import Fact, Prompt, Run
from suspect_commits.logs import mcp_tools
from suspect_commits.triage.folders import SCRATCH

HOOKS_BY_HAND = ("pre-commit run", "prek run", "lefthook run")
_VERBS = "test|build|compile|type-?check"
_TASK_NAMES = f"{_VERBS}|check|verify|validate|smoke|ci"  # a program's own `check` is most often a linter's
_NAME_A_THING = ("create", "new", "add", "remove", "rm", "delete")  # as in `box create test-agent`
_TASK_RUNNER = r"(?:make|just|task|mise|rake|pnpm|yarn|npm run|bun run) "
_SCRIPT = r"(?:\S*/)?(?:[a-z0-9]+[_-])*(?:verify|(?:tests?|build|type-?check)(?:[_-][\w-]+)?)\.\w+"
_ONLY_LINTS = r"(?:check|verify|validate)[:-](?:docs?|fmt|format|lint|links?|spell\w*|licen[sc]es?)|i18n:.*"
# An image's build may compile the code, or only copy it.
_IMAGE_BUILD = r"(?:docker|podman)(?:-compose)? (?:.* )?(?:--)?(?:build|bake)(?: |$)"
_BUILDING_DEPLOY = (
    r"(?!.* --(?:skip-push|image|prebuilt|no-build)\b)(?:\S*/)?"
    r"(?:kamal (?:deploy|redeploy|setup)|fly(?:ctl)? deploy|railway up|gcloud builds submit"
    r"|vercel(?: deploy| --prod|$)|netlify deploy .*--build)(?: |$)"
)
_FLAKE_TASK = r"nix run '?\.#(?:build|check|switch|test)|nix eval .*\.drvPath"


def could_be_a_check(fact: Fact) -> bool:
    """A command that is named or ends like a check and did not fail, or the user's word of a run."""
    if isinstance(fact, Prompt):
        return fact.reports_a_check
    if not isinstance(fact, Run) or fact.kind or fact.status == "failed":
        return False
    words = _leading_words(fact.words)
    is_throwaway = any(folder in fact.words.replace(fact.place.cwd, "") for folder in SCRATCH)
    return (
        fact.words.startswith(HOOKS_BY_HAND)
        or (bool(fact.summary) and not is_throwaway)
        or bool(re.match(f"{_IMAGE_BUILD}|{_BUILDING_DEPLOY}|{_FLAKE_TASK}", fact.words))
        or mcp_tools.could_be_check(fact.words)
        or _has_a_checks_name(words, bool(re.match(_TASK_RUNNER, fact.words)))
        or any(re.fullmatch(_SCRIPT, word) and not word.startswith(SCRATCH) for word in words[:2])
    )


def _has_a_checks_name(words: list[str], is_task: bool) -> bool:
    name = rf"(?:[\w-]+:)*(?:{_TASK_NAMES if is_task else _VERBS})(?:[:-][\w:-]+)?"
    subcommands = takewhile(lambda word: word not in _NAME_A_THING, words[1:])
    return any(re.fullmatch(name, word) and not re.fullmatch(_ONLY_LINTS, word) for word in subcommands)


def _leading_words(command: str) -> list[str]:
    """The program and its subcommands. An option after a subcommand ends them: `search --pattern test` is no test."""
    words: list[str] = []
    for word in command.partition("'")[0].split():
        if not word.startswith("-"):
            words.append(word)
        elif len(words) > 1:
            break
    return words[:3]
