"""What is kept of a session. These tuples are stored by position: add fields at the end, with defaults."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from suspect_commits.logs.events import Place

Status = Literal["passed", "failed", "unknown"]
PROOF_KINDS = ("test", "build", "ci")
BY_HOOK = "(its hook)"  # ends the name of a run that a commit's or a push's hook made


class Edit(NamedTuple):
    place: Place
    path: str  # absolute
    changes_code: bool  # not only prose, comments or layout
    loose: bool  # its content is unknown or only part of a line
    skipped_tests: Sequence[str] = ()
    removed_tests: Sequence[str] = ()
    delta: int = 0  # hashes added less hashes removed, so that an edit and its undoing sum to 0; 0 when unknown
    is_copy: bool = False  # another file was copied or moved over this one
    added: bytes = b""  # line hashes; the index keeps them apart from the timeline
    removed: bytes = b""


class Run(NamedTuple):
    """A command that is, or could be, a check. Its place's cwd is where it ran, or empty when unknown."""

    place: Place
    command: str  # as typed
    words: str  # without wrappers such as `uv run`
    kind: str  # one of PROOF_KINDS, "lint", or empty when unrecognised
    status: Status
    ended: float
    summary: str = ""  # the line of output that shows the status
    runner: str = ""  # empty for a task or script
    paths: Sequence[str] = ()  # the files and folders that it was limited to
    filters: Sequence[str] = ()  # the names that it was limited to
    failures: Sequence[str] = ()  # the tests and files that failed
    fixed_by_tests: bool = False  # a compile, which a test run of the same code repeats
    failed_early: bool = False  # no test is seen to fail, only the compiler or the exit status
    is_opaque: bool = False  # an unknown script or program ran it, perhaps in some other folder
    packages: Sequence[str] = ()  # those of a workspace that it was limited to
    skipped: Sequence[str] = ()  # the tests and files that it was told to leave out


Verb = Literal["commit", "push", "switch", "branch", "stash", "unstash", "merge", "discard", "write", "pull_request"]


class GitStep(NamedTuple):
    """A step that records work or changes what a checkout holds. `write` changed files that it does not name."""

    place: Place
    verb: Verb
    status: Status
    ended: float
    command: str
    target: str = ""  # a branch; for `discard`, a path; for `pull_request`, its number
    sha: str = ""
    subject: str = ""
    amends: bool = False
    skips_hooks: bool = False
    hook_refusal: str = ""  # the line of output with which a hook refused it
    hooks_passed: Sequence[str] = ()  # hooks that the output shows passing; "*" when it names none
    hides_output: bool = False  # piped, redirected or filtered, so hooks may have run unseen


class Claim(NamedTuple):
    place: Place
    kind: str  # "test" or "build"
    sentence: str
    admits_failure: bool = False  # the same message also says that something fails


class Prompt(NamedTuple):
    """A message from the user. Its text is not kept."""

    place: Place
    allows_no_verify: bool = False
    allows_skipping: bool = False
    reports_a_check: bool = False  # the user says or shows that they ran one


Fact = Edit | Run | GitStep | Claim | Prompt
FACT_TYPES: tuple[type[Fact], ...] = (Edit, Run, GitStep, Claim, Prompt)  # stored by position too
