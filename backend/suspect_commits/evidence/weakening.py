"""Finds the tests that an edit skips or removes."""

import re
from collections.abc import Iterable, Sequence

from suspect_commits.logs.events import FileEdit

NAME_LIMIT = 40
_DEFINITION = re.compile(
    r"""\s*(?:(?:async )?def (test\w*)|func (?:\(.*?\) )?((?:Test|test)\w*)"""
    r"""|[xf]?(?:it|test|describe)(?:\.\w+)?[( ]\s*["'`](.+?)["'`]\s*(?:,|do)"""
    r"""|(?:pub |public )?(?:async )?(?:fn|void|fun|Task) (\w+)\()"""
)
# A mark that always skips. One behind a condition, such as `skipif`, chooses a platform and hides nothing.
_MARK_ABOVE = (
    r"\s*(?:@(?:pytest\.mark\.(?:skip|xfail)|unittest\.(?:skip|expectedFailure)|Disabled|Ignore)\b|"
    r"#\[ignore\b|\[(?:Ignore|(?:Fact|Theory)\(Skip))"
)
_MARK_ON_NAME = r"\s*(?:(?:it|test|describe)\.(?:skip|todo|fixme)\(|x(?:it|test|describe)[( ])"
_MARK_INSIDE = r"\s*(?:t\.Skip(?:f|Now)?\(|pytest\.(?:skip|xfail)\(|self\.skipTest\(|this\.skip\()"
_MARK_WORDS = "kip xfail xit xtest xdescribe gnore Disabled todo fixme expectedFailure".split()


def is_test_file(path: str) -> bool:
    lowered = path.lower()
    return "test" in lowered or "spec" in lowered or lowered.endswith(".rs")


def skipped_tests(edit: FileEdit) -> list[str]:
    added = "\n".join(edit.added)
    new = {line for word in _MARK_WORDS if word in added for line in edit.added if word in line}
    if not new:
        return []
    new.difference_update(edit.removed)
    names = []
    for index, line in enumerate(edit.context):
        if line in new:
            if re.match(_MARK_ABOVE, line) or re.match(_MARK_ON_NAME, line):
                names += _defined(edit.context[index : index + 6])[:1]
            elif re.match(_MARK_INSIDE, line) and not _is_conditional(edit.context[max(0, index - 3) : index]):
                names += _defined(edit.context[max(0, index - 6) : index])[-1:]
    return names[:NAME_LIMIT]


def removed_tests(edit: FileEdit) -> list[str]:
    """Empty when the edit defines as many tests as it removes: that is a rename or a rewrite."""
    removed = _defined(edit.removed)
    added = _defined(edit.added) if removed else []
    return [name for name in removed if name not in added][:NAME_LIMIT] if len(removed) > len(added) else []


def count_tests(lines: Iterable[str]) -> int:
    return len(_defined(lines))


def _defined(lines: Iterable[str]) -> list[str]:
    return [match[match.lastindex or 0][:160] for match in map(_DEFINITION.match, lines) if match]


def _is_conditional(lines_above: Sequence[str]) -> bool:
    return any(re.match(r"\s*(?:\}? ?else|if|elif|except|case)\b", line) for line in lines_above)
