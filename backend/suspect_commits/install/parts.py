"""The three things that install puts into a file: a file of the skill, the server's entry, and the hook."""

import os
from typing import Any, ClassVar, NamedTuple, Protocol

from suspect_commits.install import hook_text
from suspect_commits.install.entries import Entry
from suspect_commits.install.files import ByHand
from suspect_commits.install.receipts import Receipt


class Edit(NamedTuple):
    text: str
    details: dict[str, Any]  # for the receipt
    new_mode: int = 0o666
    moves_to: str = ""  # where the file that is there now goes


class Part(Protocol):
    name: ClassVar[str]
    path: str
    lines: str  # to add by hand if the file is left alone

    def is_in(self, text: str, is_recorded: bool) -> bool: ...
    def added_to(self, text: str | None) -> Edit: ...


class SkillFile:
    name: ClassVar[str] = "skill"
    lines = ""

    def __init__(self, path: str, text: str) -> None:
        self.path, self._text = _followed(path), text

    def is_in(self, text: str, is_recorded: bool) -> bool:
        return text.splitlines() == self._text.splitlines()  # git may check a committed copy out with CRLF

    def added_to(self, text: str | None) -> Edit:
        if text is not None:
            raise ByHand("it differs from this version's skill; to replace it, delete it and install again")
        _check_not_dangling(self.path)
        return Edit(self._text, {})


class Server:
    name: ClassVar[str] = "server"

    def __init__(self, entry: Entry, is_private: bool) -> None:
        self.path, self.lines = _followed(entry.file), entry.snippet()
        self._entry, self._mode = entry, 0o600 if is_private else 0o666

    def is_in(self, text: str, is_recorded: bool) -> bool:
        return self._entry.is_in(text)

    def added_to(self, text: str | None) -> Edit:
        _check_not_dangling(self.path)
        details = {"entry": self._entry._asdict(), "existing_parents": self._entry.existing_parents(text or "")}
        return Edit(self._entry.added_to(text or ""), details, self._mode)


class Hook:
    name: ClassVar[str] = "hook"

    def __init__(self, folder: str, is_shared: bool) -> None:
        self.path = os.path.join(folder, "pre-push")
        self.lines = hook_text.sharing_stdin('suspect pre-push "$@"')
        self._script = hook_text.hook_script(is_shared)

    def is_in(self, text: str, is_recorded: bool) -> bool:
        is_in = hook_text.body_of(self._script) in text if is_recorded else hook_text.runs_suspect(text)
        if is_in and not os.access(self.path, os.X_OK):
            self.lines = ""
            raise ByHand("it calls suspect, but git ignores it because it is not executable; run `chmod +x` on it")
        return is_in

    def added_to(self, text: str | None) -> Edit:
        if others := _links_to(self.path):
            self.lines = ""
            raise ByHand(f"{others[0]} links to it and would change too; replace that link with a copy, and try again")
        earlier, is_link = earlier_hook(self.path), os.path.islink(self.path)
        if text is None and not is_link:
            return Edit(hook_text.wrapper(self._script) if os.path.lexists(earlier) else self._script, {}, 0o777)
        if text and not is_link and os.access(self.path, os.X_OK) and hook_text.takes_a_block(text):
            return Edit(hook_text.with_block(text, self._script), {})
        if os.path.lexists(earlier):
            raise ByHand(f"it cannot be moved aside, since {hook_text.EARLIER_HOOK} holds an older hook")
        if os.path.exists(os.path.join(os.path.dirname(self.path), ".git")):
            raise ByHand("the hooks folder is a whole checkout, which is too much to copy for each push")
        return Edit(hook_text.wrapper(self._script), {}, 0o777, moves_to=earlier)


def earlier_hook(path: str) -> str:
    return os.path.join(os.path.dirname(path), hook_text.EARLIER_HOOK)


def taken_out(receipt: Receipt, text: str | None) -> str | None:
    """The file without what install put there; None when that leaves no file."""
    if text is None:
        return None
    if receipt.matches(text):
        return receipt.earlier(text)
    if receipt.part == "server":
        entry = Entry(**receipt.details["entry"])
        text = entry.removed_from(text, receipt.details["existing_parents"])
        return None if receipt.undo is None and entry.is_blank(text) else text
    if receipt.part == "hook" and not hook_text.runs_suspect(text := hook_text.without_block(text)):
        return text
    raise ByHand("it was edited after the install; delete what you no longer want")


def _links_to(hook: str) -> list[str]:
    """One script often serves as every hook."""
    folder = os.path.dirname(hook)
    paths = [os.path.join(folder, name) for name in sorted(os.listdir(folder))] if os.path.isdir(folder) else []
    targets = {path: os.path.join(folder, os.readlink(path)) for path in paths if os.path.islink(path)}
    return [os.path.basename(path) for path, target in targets.items() if os.path.normpath(target) == hook]


def _followed(path: str) -> str:
    """Where the file really is. A link to nothing is not followed: a cloned repository can aim one anywhere."""
    return path if os.path.islink(path) and not os.path.exists(path) else os.path.realpath(path)


def _check_not_dangling(path: str) -> None:
    if os.path.islink(path):
        raise ByHand("it is a link to a file that does not exist")
