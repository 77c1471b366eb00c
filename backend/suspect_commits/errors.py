"""Expected failures. Each message is one sentence that names the cause and the cure."""

from typing import Any

from suspect_commits.text import one_line

MESSAGE_LIMIT = 2000


class SuspectError(Exception):
    """The call was right, but the work could not be done."""

    code = "failure"
    exit_status = 1

    def sentence(self) -> str:
        return one_line(str(self), MESSAGE_LIMIT)

    def as_json(self) -> dict[str, Any]:
        return {"schema_version": 1, "error": {"code": self.code, "message": self.sentence()}}


class UsageError(SuspectError):
    """The call was wrong: a bad option, ref, path or file."""

    code = "usage"
    exit_status = 2


def as_failure(error: Exception) -> SuspectError:
    """Any exception as one that a front end can show."""
    if isinstance(error, SuspectError):
        return error
    if isinstance(error, OSError):
        return SuspectError(f"The system refused an operation ({error}); fix that and try again.")
    return SuspectError(
        f"suspect has a bug ({type(error).__name__}: {error}); set SUSPECT_DEBUG=1 for a traceback to report."
    )
