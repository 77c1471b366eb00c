"""Puts parts into files and takes them out, one file at a time, and keeps the account of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from suspect_commits.install import files
from suspect_commits.install.files import ByHand
from suspect_commits.install.parts import Edit, Part, earlier_hook, taken_out
from suspect_commits.install.receipts import Receipt, Receipts
from suspect_commits.text import printable


class Changes:
    def __init__(self, receipts: Receipts, dry_run: bool) -> None:
        self.receipts, self.dry_run = receipts, dry_run
        self.files: dict[str, dict[str, Any]] = {}  # by path; `files` in the schemas
        self.notes: list[str] = []

    def put(self, part: Part, scope: str, agent: str) -> None:
        with self._attempt(part.name, part.path, part):
            if part.path not in self.files:  # agents share a folder of skills
                self._put(part)
            if self.receipts.get(part.path):
                self.receipts.claim(scope, agent, part.path)

    def take_out(self, scope: str, agent: str, path: str) -> None:
        recorded = self.receipts.get(path)
        with self._attempt(recorded.part if recorded else "", path):
            if receipt := self.receipts.release(scope, agent, path):
                self._take_out(path, receipt)

    def record(self, part: str, path: str, action: str, why: ByHand | None = None) -> None:
        row = {"path": printable(path), "part": part, "action": action}
        if why:
            row |= {"reason": why.reason} | ({"lines": why.lines} if why.lines else {})
        self.files[path] = row

    def _put(self, part: Part) -> None:
        path, receipt = part.path, self.receipts.get(part.path)
        current = files.read(path)
        if current is not None and part.is_in(current, receipt is not None):
            self.record(part.name, path, "unchanged")
            return
        earlier = taken_out(receipt, current) if receipt else current
        edit = part.added_to(earlier)
        if not edit.moves_to:
            files.check_writable(path)
        written = Receipt.of(part.name, None if edit.moves_to else earlier, edit.text, edit.details)
        self.receipts.save(path, written, files.missing_folders(path))
        existed = os.path.lexists(path)
        if not self.dry_run:
            _write(path, edit)
        if edit.moves_to:
            self.record(part.name, edit.moves_to, "created")
            self.notes.append(f"The earlier pre-push hook still runs, as {os.path.basename(edit.moves_to)}.")
        self.record(part.name, path, "updated" if existed else "created")

    def _take_out(self, path: str, receipt: Receipt) -> None:
        current = files.read(path)
        earlier, moved = taken_out(receipt, current), earlier_hook(path)
        was_moved = receipt.part == "hook" and os.path.lexists(moved)
        if earlier is None and was_moved:
            if not self.dry_run:
                os.replace(moved, path)
            self.record("hook", moved, "removed")
            self.record("hook", path, "restored")
        elif earlier != current:
            self._replace(path, earlier)
            self.record(receipt.part, path, "removed" if earlier is None else "restored")
        if earlier is not None and was_moved:
            self.record("hook", moved, "by_hand", ByHand("it is your earlier hook, and pre-push has changed since"))
        if not self.dry_run:
            self.receipts.remove_folders_above(path)

    def _replace(self, path: str, text: str | None) -> None:
        files.check_writable(path)
        if self.dry_run:
            return
        if text is None:
            os.unlink(path)
        else:
            files.write(path, text)

    @contextmanager
    def _attempt(self, name: str, path: str, part: Part | None = None) -> Iterator[None]:
        """A file and its receipt change together or not at all, and one file's trouble stops no other."""
        try:
            with self.receipts.transaction():
                yield
        except (ByHand, OSError) as error:
            reason = error.reason if isinstance(error, ByHand) else f"the system refused ({error.strerror})"
            self.record(name, path, "by_hand", ByHand(reason, part.lines if part else ""))


def _write(path: str, edit: Edit) -> None:
    if edit.moves_to:
        os.rename(path, edit.moves_to)
    try:
        files.write(path, edit.text, edit.new_mode)
    except BaseException:
        if edit.moves_to:
            os.replace(edit.moves_to, path)
        raise
