"""What can keep a script that calls `suspect pre-push` from reaching it."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress

from suspect_commits.folders import with_tilde
from suspect_commits.install import files
from suspect_commits.install.hook_text import runs_suspect

Fault = tuple[str, str]  # what is wrong, and the cure


def text_of(path: str) -> str:
    with suppress(OSError, files.ByHand):
        return files.read(path) or ""
    return ""


def script_faults(path: str) -> Iterator[Fault]:
    text, shown = text_of(path), with_tilde(path)
    if "\r\n" in text:
        yield (
            f"{shown} has CRLF line ends, which break shell scripts.",
            "Save it with LF line ends; if it is committed, give it `eol=lf` in .gitattributes.",
        )
    elif missing := _missing_interpreter(path):
        yield f"{shown} starts with {missing}, which is not there.", "Correct its first line."
    # Only a line that is not indented is sure to be reached.
    ending = re.search(r"^(?:exit\b|exec +[^\s<>\d]).*", text, re.MULTILINE)
    if ending and runs_suspect(text) and not runs_suspect(text[: ending.end()]):
        yield f"{shown} ends at `{ending[0]}`, before it calls suspect.", "Move the call above that line."


def lookup_faults(caller: str, root: str) -> Iterator[Fault]:
    """`caller` is the script or the config that holds the call."""
    if re.search(r"^[^#\n]*(?:uvx|\w run|\w exec) [^\n]*\bsuspect pre-push", caller, re.MULTILINE):
        return  # a launcher such as `uv run` brings its own PATH
    places = [os.path.join(root, os.path.expanduser(os.path.expandvars(place))) for place in _places(caller)]
    program = next((place for place in places if os.path.isfile(place) and os.access(place, os.X_OK)), None)
    if not program:
        yield (
            "The hook cannot find the `suspect` program.",
            "Put it on PATH, or write its present path into the hook with `suspect install --hook-only`.",
        )
    elif missing := _missing_interpreter(program):
        yield f"The hook finds {with_tilde(program)}, whose interpreter {missing} is gone.", "Install suspect again."


def _places(caller: str) -> list[str]:
    """Where the caller looks for the program, in order."""
    on_path = shutil.which("suspect") or ""
    if shipped := re.search(r"""^\s*installed_at=['"]?(.*?)['"]?\s*$""", caller, re.MULTILINE):
        return [on_path, shipped[1].replace("""'"'"'""", "'"), "~/.local/bin/suspect"]
    named = re.search(r"""(?:"([^"\n]*/suspect)"|'([^'\n]*/suspect)'|([^\s"']*/suspect)) pre-push""", caller)
    return [named[1] or named[2] or named[3]] if named else [on_path]


def _missing_interpreter(path: str) -> str | None:
    shebang = re.match(r"#! *(\S+)", text_of(path))
    return shebang[1] if shebang and os.name == "posix" and not os.path.exists(shebang[1]) else None
