"""The order in which evidence is applied: local logs, a repository's logs, folds, then passes of verify."""

from collections.abc import Iterable

from suspect_commits.git.diffs import Changes
from suspect_commits.index.queries import Sessions
from suspect_commits.triage.agent_hints import with_agent_hints
from suspect_commits.triage.carried import with_carried_logs
from suspect_commits.triage.context import Context
from suspect_commits.triage.folds import with_folds
from suspect_commits.triage.judging import Judge
from suspect_commits.triage.receipts import with_receipts
from suspect_commits.triage.scanning import Scanner
from suspect_commits.triage.verdicts import Verdict


def all_verdicts(context: Context, scanner: Scanner, changes: Iterable[Changes]) -> list[Verdict]:
    with context.store.snapshot():
        judge = Judge(context.repo, Sessions(context.store.db), context.config, context.window)
        verdicts = judge.verdicts(context.commits, changes)
    context.not_checked.extend(scanner.notes())
    for amend in (with_carried_logs, with_folds, with_receipts, with_agent_hints):
        verdicts = amend(context, verdicts)
    return [verdicts[commit.sha] for commit in context.commits if commit.sha in verdicts]
