"""Judges the commits that no local session touches against the logs that their trailers point to."""

import re
import time
from collections.abc import Iterable, Iterator

from suspect_commits.errors import SuspectError
from suspect_commits.evidence.facts import Run
from suspect_commits.index.queries import Family, Sessions, Timeline
from suspect_commits.text import counted, one_line
from suspect_commits.triage.context import Context
from suspect_commits.triage.judging import Judge
from suspect_commits.triage.scanning import Scanner
from suspect_commits.triage.verdicts import Verdict

CARRIES_LOG = "Entire-Checkpoint:"
# A squash has those of all its commits, perhaps indented, and not only in its last paragraph.
_TRAILER = rf"(?m)^[ \t]*{CARRIES_LOG}[ \t]*([0-9a-f]{{12}}|[0-9A-HJKMNP-TV-Z]{{26}})\b"
COMPARISON_LIMIT = 2_000_000


class _BoundedSessions(Sessions):
    """The rules compare each failed run with every later one, which a forged log could make endless."""

    def timeline(self, family: Family) -> Timeline:
        timeline = super().timeline(family)
        if len(timeline.facts) ** 2 > COMPARISON_LIMIT:
            failures = sum(isinstance(fact, Run) and fact.status == "failed" for fact in timeline.facts)
            if failures * len(timeline.facts) > COMPARISON_LIMIT:
                raise SuspectError(f"session {one_line(min(family), 40)} has too many failed runs to judge")
        return timeline


def with_carried_logs(context: Context, verdicts: dict[str, Verdict]) -> dict[str, Verdict]:
    pointers = {
        sha: checkpoints
        for sha, verdict in verdicts.items()
        if not verdict.sessions and CARRIES_LOG in verdict.commit.body
        if (checkpoints := set(re.findall(_TRAILER, verdict.commit.body)))
    }
    if not pointers:
        return verdicts
    try:
        return verdicts | _amended(context, verdicts, pointers)
    # Anyone who can push chooses what is in these logs. Whatever they provoke must not cost the local answer.
    except (SuspectError, OSError, ValueError, LookupError, TypeError, ArithmeticError, RecursionError) as error:
        context.not_checked.append(f"the logs that the repository carries could not be used ({one_line(str(error))})")
        return verdicts


def _amended(context: Context, verdicts: dict[str, Verdict], pointers: dict[str, set[str]]) -> dict[str, Verdict]:
    from suspect_commits.git.checkpoints import BRANCH, REFS, find_copies
    from suspect_commits.triage.carried_choice import MISSING, read_fullest

    wanted = {checkpoint for checkpoints in pointers.values() for checkpoint in checkpoints}
    copies, has_branch, is_whole = find_copies(context.repo, wanted)
    choice = read_fullest(context, copies)
    if context.budget and time.monotonic() >= context.budget.needed_until:  # the rest is for printing local verdicts
        context.not_checked.append("the logs that the repository carries were left for the next run, for lack of time")
        return {}
    absent = wanted - {copy.checkpoint for copy in copies}
    judged = _judged(context, choice.logs) if choice.logs else {}
    amended = {}
    for sha, checkpoints in pointers.items():
        verdict = judged[sha] if checkpoints & choice.read else verdicts[sha]
        causes = {cause for checkpoint in checkpoints for cause in choice.unread.get(checkpoint, ())}
        causes |= {MISSING} if checkpoints & absent else set()
        if causes and verdict.lines_attributed < verdict.lines_changed:  # an unread log may have written the rest
            verdict = verdict._replace(is_explained=False)
        amended[sha] = verdict._replace(agent_hint="entire_checkpoint") if MISSING in causes else verdict
    if sessions := {session for log in choice.logs.values() for session in log.sessions}:
        stores = " and ".join(sorted({REFS if copy.path.startswith(REFS) else BRANCH for copy in copies}))
        context.checked.append(f"{stores}: {counted(len(sessions), 'session')} (source: repository)")
    context.not_checked.extend([*_absences(absent, has_branch, is_whole), *choice.notes])
    return amended


def _judged(context: Context, log_names: Iterable[str]) -> dict[str, Verdict]:
    """Of the whole range, since a later commit's fix can prove an earlier one."""
    repo, store, commits = context.repo, context.store, context.commits
    with store.snapshot():
        judge = Judge(repo, _BoundedSessions(store.db, list(log_names)), context.config, context.window)
        return judge.verdicts(commits, Scanner(repo, context.config).changes(commits))


def _absences(absent: set[str], has_branch: bool, is_whole: bool) -> Iterator[str]:
    from suspect_commits.git.checkpoints import BRANCH, BRANCH_ID_LENGTH, REFS

    older = {name for name in absent if len(name) == BRANCH_ID_LENGTH}
    if not is_whole:
        causes = [(absent, "went unread: the folders of logs are too large to list, or not all in this clone")]
    else:
        behind = f"had no log on {BRANCH}; fetch that branch if it is behind"
        causes = [
            (older, behind if has_branch else f"went unread: this clone has no branch {BRANCH}; fetch it"),
            (absent - older, f"had no log in this clone; run `git fetch origin '{REFS}/*:{REFS}/*'`"),
        ]
    return (f"{counted(len(names), 'checkpoint')} named by these commits {why}" for names, why in causes if names)
