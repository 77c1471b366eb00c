"""What a run found, what it examined and what it could not. A stranger's words go only into `quote`."""

from collections.abc import Iterator
from contextlib import contextmanager

from suspect_commits.scout.decision import TABLE
from suspect_commits.scout.limits import Unavailable
from suspect_commits.text import one_line
from suspect_commits.tools import Result

URL_LIMIT, QUOTE_LIMIT, NOTE_LIMIT = 300, 240, 400


def link(url: str) -> str:
    return one_line(url, URL_LIMIT)


class Report:
    """Steps run side by side, so all is sorted on the way out."""

    def __init__(self) -> None:
        self._findings: dict[str, tuple[str, str | None]] = {}
        self._evidence: set[tuple[str, str, str, str]] = set()
        self._checked: set[str] = set()
        self._gaps: set[tuple[int, str]] = set()

    @property
    def codes(self) -> list[str]:
        return [code for code in TABLE if code in self._findings]

    @property
    def failed(self) -> bool:
        return "check_failed" in self._findings

    def find(self, code: str, message: str, url: str | None = None) -> None:
        """The first finding of a kind is the reason; the others remain as evidence."""
        self._findings.setdefault(code, (one_line(message, NOTE_LIMIT), url and link(url)))

    def show(self, kind: str, summary: str, url: str, quote: str = "") -> None:
        self._evidence.add((kind, one_line(summary, NOTE_LIMIT), link(url), one_line(quote, QUOTE_LIMIT)))

    def checked(self, what: str) -> None:
        self._checked.add(one_line(what, NOTE_LIMIT))

    def fail(self, what: str, error: Unavailable) -> None:
        """A step that failed. It forces VERIFY."""
        self._gaps.add((0, one_line(f"{what}: {error.cause}; {error.cure}", NOTE_LIMIT)))
        self.find("check_failed", "A part of the check failed.")

    def truncated(self, what: str) -> None:
        """Linked work that was out of reach. It prevents ACT."""
        self._gaps.add((1, one_line(what, NOTE_LIMIT)))
        self.find("linkage_truncated", "Some of the work linked to this issue was out of reach.")

    def note(self, what: str) -> None:
        """A cap, a blind spot or an omitted step. It leaves the verdict alone."""
        self._gaps.add((2, one_line(what, NOTE_LIMIT)))

    @contextmanager
    def attempt(self, what: str) -> Iterator[None]:
        try:
            yield
        except Unavailable as error:
            self.fail(what, error)

    def reasons(self) -> list[Result]:
        found = ((code, *self._findings[code]) for code in self.codes)
        return [
            {"code": code, "strength": TABLE[code].strength, "message": message, "url": url}
            for code, message, url in found
        ]

    def fields(self) -> Result:
        return {
            "evidence": [
                {"kind": kind, "summary": summary, "url": url, "quote": quote or None}
                for kind, summary, url, quote in sorted(self._evidence)
            ],
            "checked": sorted(self._checked),
            "not_checked": [what for _, what in sorted(self._gaps)],
        }
