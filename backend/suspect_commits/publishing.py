"""Takes this machine's paths out of text that leaves it."""

import re

PATH = "(path)"

_START = r"(?:(?<![\w.*/>)\]}~-])(?<!:(?=//))(?:~/|/(?=[^\s/]+/))|(?<!\w)[A-Za-z]:[\\/](?!/)|\\\\(?=\w)|file://)"
_REST = r"""[^\s,;"'`)]*"""


def without_paths(text: str) -> str:
    return re.sub(_START + _REST, PATH, text)


def note_without_paths(note: str) -> str:
    """For suspect's own notes. Their paths are unquoted and can hold anything, so all goes up to the last slash."""
    note = re.sub(r"(?<=could not be read): .*", "", note)
    return re.sub(rf"{_START}(?:.*[/\\])?{_REST}", PATH, note)
