"""Knows at a glance most commands that leave no fact, which are half of all that agents run.

This is only a shortcut: a command that it does not know is parsed, with the same result.
"""

import re

PROGRAMS = "base64 cat cd cut echo find grep head jq ls nl pwd rg sleep sort tail true uniq wc".split()
GIT_VERBS = "add blame cat-file diff fetch grep log ls-files ls-tree merge-base remote rev-parse show status".split()
GH_COMMANDS = ("api", "auth", "issue", "pr comment", "pr diff", "pr list", "repo")

# Nothing in a word runs a command, redirects or starts a comment.
_WORD = r"""(?:[^\s"'`$\\<>()&|;#]++|'[^']*+'|"(?:[^"`$\\]++|\\.|\$(?!\())*+"|\\.)++"""
_NAME = "|".join([*PROGRAMS, rf"git (?:-C [\w./-]++ )?(?:{'|'.join(GIT_VERBS)})", *(f"gh {c}" for c in GH_COMMANDS)])
_PRINTED_LINES = r"sed -n '[\d,;p]++'(?: [\w./][\w./-]*+)?"
_COMMAND = rf"(?:{_NAME})(?: ++(?:2>&1|2>/dev/null|{_WORD}))*+|{_PRINTED_LINES}"
_LOOKING = re.compile(rf"(?:(?:{_COMMAND}) *+(?:&&|\|\|?|;|\n|\Z)\s*+)++", re.DOTALL | re.ASCII)


def only_looks(command: str) -> bool:
    return bool(_LOOKING.fullmatch(command))
