"""Reads a git command for what it recorded, and for what it changed about the checkout."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from suspect_commits.evidence.exits import Exits
from suspect_commits.evidence.facts import GitStep, Status, Verb
from suspect_commits.evidence.output import Output
from suspect_commits.evidence.runs import quoted
from suspect_commits.evidence.shell import Step, resolve
from suspect_commits.logs.events import Place
from suspect_commits.text import one_line

COMMIT_LINE = re.compile(r"\n\[([^\s\]]+)(?: HEAD| \([^)\n]*\))? ([0-9a-f]{7,64})\] ([^\n]*)")
MERGES = frozenset({"merge", "cherry-pick", "rebase", "pull", "am", "apply", "revert"})
VERBS = MERGES | {"commit", "push", "switch", "checkout", "branch", "stash", "restore", "reset", "pull_request"}
_VALUED = ("-m", "--message", "-F", "--file", "-b", "-B", "-c", "-C", "--author", "--date", "--source", "-s")
_GITS_OWN_REFUSAL = (
    r"(?m)^(?:fatal: |error: (?!script|could not compile)|nothing |no changes added|Aborting commit"
    r"|The following paths are ignored)"
)
_PASSED_HOOK = r"(?m)^(?:(\S[^\n]*?)\.{3,}Passed$|[ │┃]*(?:✔️?|✓) +([\w:.-]+))"
_HOOK_COMPLAINT = r"(?im)^.*(?:\.{3}Failed$|\bhook\b.*\b(?:fail|exit)|husky - |pre-commit\b.*\bfail|🥊 +\w).*"
_HOOKS_OFF = (("HUSKY", "0"), ("LEFTHOOK", "0"), ("HK", "0"))


class GitCall(NamedTuple):
    step: Step
    cwd: str
    verb: str
    arguments: list[str]
    settings: list[str]  # of `git -c`

    def operands(self) -> list[str]:
        pairs = zip(["", *self.arguments], self.arguments, strict=False)
        return [word for before, word in pairs if before not in _VALUED and (word == "-" or word[:1] != "-")]

    def value(self, *flags: str) -> str:
        pairs = zip(self.arguments, self.arguments[1:], strict=False)
        return next((word for before, word in pairs if before in flags), "")

    def has(self, *flags: str) -> bool:
        return any(flag in self.arguments for flag in flags)


def git_call(step: Step) -> GitCall | None:
    if step.words[:3] in (["gh", "pr", "checkout"], ["gh", "pr", "create"]):
        return GitCall(step, step.cwd, "switch" if step.words[2] == "checkout" else "pull_request", step.words[3:], [])
    if step.name != "git":
        return None
    cwd, settings, words = step.cwd, [], iter(step.words[1:])
    for word in words:
        if word == "-C":
            cwd = resolve(cwd, next(words, ""))
        elif word == "-c":
            settings.append(next(words, ""))
        elif not word.startswith("-"):
            return GitCall(step, cwd, word, list(words), settings)
    return None


def match_commits(calls: list[GitCall], output: Output, exits: Exits) -> dict[int, re.Match[str]]:
    """The line `[branch sha] subject` that each commit printed, by step."""
    lines = list(COMMIT_LINE.finditer(output.text)) if calls else []
    matched = {}
    for call in calls:
        if call.verb == "commit" and lines:
            subject = _subject(call)
            line = next((line for line in lines if line[3].strip() == subject), lines[0])
            lines.remove(line)
            matched[call.step.index] = line
            exits.ran.add(call.step.index)
    return matched


def git_facts(
    call: GitCall, line: re.Match[str] | None, output: Output, exits: Exits, place: Place, ended: float
) -> Iterator[GitStep]:
    exit_status = exits.of(call.step)
    if call.has("--help", "-h", "--dry-run", "--abort") or exit_status in ("not_reached", "stopped"):
        return
    status: Status = "passed" if line or exit_status == "zero" else "failed" if exit_status == "nonzero" else "unknown"
    base = GitStep(place, "merge", status, ended, quoted(call.step.words[:8]))
    if call.verb == "commit":
        yield _commit(call, base, line, output, exits)
    elif call.verb == "pull_request":
        for number in re.findall(r"/pull/(\d+)", output.text)[-1:]:
            yield base._replace(verb="pull_request", target=number, command=f"gh pr create (#{number})")
    elif call.verb == "push":
        yield base._replace(verb="push", skips_hooks=_skips_hooks(call), hooks_passed=_hooks_passed(output.text, ""))
    elif (status != "failed" or call.verb in MERGES) and not exits.could_be_unreached(call.step):
        for verb, target in _moves(call):
            yield base._replace(verb=verb, target=one_line(target, 400))


def printed_commit(line: re.Match[str], command: str, place: Place, ended: float) -> GitStep:
    subject = one_line(line[3])
    return GitStep(place, "commit", "passed", ended, command, one_line(line[1]), line[2], subject)


def _commit(call: GitCall, base: GitStep, line: re.Match[str] | None, output: Output, exits: Exits) -> GitStep:
    base = base._replace(verb="commit", subject=one_line(_subject(call)))
    if line:
        base = printed_commit(line, base.command, base.place, base.ended)
        before = output.text[: line.start()]
        is_alone = all(step.name in ("git", "cd") for step in exits.steps[: call.step.index])
        base = base._replace(hooks_passed=_hooks_passed(before, before if is_alone else ""))
    elif re.search(_GITS_OWN_REFUSAL, output.text) and exits.chain_code(call.step):
        base = base._replace(status="failed")
    elif base.status != "passed" and (complaint := re.search(_HOOK_COMPLAINT, output.text[-20_000:])):
        base = base._replace(status="failed", hook_refusal=one_line(complaint[0], 120))
    elif base.status != "passed" and exits.chain_code(call.step) and _only_git(exits):
        base = base._replace(status="failed", hook_refusal=one_line(output.last_line(), 120))
    hides_output = bool(call.step.piped_to or call.step.simple.outputs) or not (line or call.has("-q", "--quiet"))
    return base._replace(hides_output=hides_output, amends=call.has("--amend"), skips_hooks=_skips_hooks(call))


def _only_git(exits: Exits) -> bool:
    return all(step.name in ("git", "cd") for step in exits.steps) and exits.steps[-1].words[1:2] == ["commit"]


def _subject(call: GitCall) -> str:
    short_flags = [word for word in call.arguments if re.fullmatch(r"-[a-z]*m", word)]
    joined = next((word[10:] for word in call.arguments if word.startswith("--message=")), "")
    message = call.value("--message", *short_flags) or joined or call.step.simple.stdin
    return " ".join(message.strip().partition("\n\n")[0].split())


def _skips_hooks(call: GitCall) -> bool:
    return (
        call.has("--no-verify")
        or (call.verb == "commit" and any(re.fullmatch(r"-[aqsv]*n[aqsv]*m?", word) for word in call.arguments))
        or any(setting.lower() == "core.hookspath=/dev/null" for setting in call.settings)
        or any(assignment in _HOOKS_OFF for assignment in call.step.simple.assignments)
    )


def _hooks_passed(text: str, unexplained: str) -> list[str]:
    """`unexplained` is output that only a hook can have printed."""
    names = [one_line(first or second, 60) for first, second in re.findall(_PASSED_HOOK, text[-20_000:])]
    says_something = any(not line.startswith(("warning:", "hint:")) for line in unexplained.strip().splitlines())
    return names[:30] or (["*"] if says_something and "skip" not in unexplained.lower() else [])


def _moves(call: GitCall) -> Iterator[tuple[Verb, str]]:
    operands = call.operands()
    if call.verb in MERGES:
        yield "merge", "".join(operands[:1])
    elif call.verb == "stash":
        action = operands[0] if operands else "push"
        if action in ("pop", "apply"):
            yield "unstash", ""
        elif action not in ("list", "show", "drop", "clear", "create") and not call.has("--keep-index", "-k"):
            yield "stash", ""
    elif call.verb == "branch":
        if call.arguments == operands and operands[1:] in ([], ["HEAD"]):  # any option lists, moves or deletes
            yield from (("branch", name) for name in operands[:1])
    elif call.verb == "reset":
        if call.has("--hard"):
            yield "discard", call.cwd
    elif created := call.value("-b", "-B", "-c", "-C"):
        yield ("switch" if operands and operands != ["HEAD"] else "branch"), created
    elif call.verb == "restore" or call.has("--", ".") or (call.verb == "checkout" and _names_files(operands)):
        if not call.has("--staged") or call.has("--worktree"):
            yield from (("discard", path) for operand in operands if (path := resolve(call.cwd, operand)))
    elif operands:
        yield "switch", operands[0]


def _names_files(operands: list[str]) -> bool:
    return len(operands) > 1 or any(re.search(r"\.[a-z]{1,5}$", operand) for operand in operands)
