"""The files that a shell step writes: redirects, here-documents, `sed -i`, moves, patches and inline scripts."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from suspect_commits.evidence.git_steps import GitCall
from suspect_commits.evidence.shell import Step, resolve
from suspect_commits.logs import edits
from suspect_commits.logs.events import FileEdit, Place

WRITERS = frozenset({"tee", "sed", "gsed", "perl", "mv", "cp", "rm", "touch", "apply_patch", "applypatch", "patch"})
_WRITE_CALL = r"""\.write(?:_text|lines)?\(|writeFileSync\(|File\.write\("""
_STRING = r'''(?s)(r?)(?:"""(.*?)"""|\'\'\'(.*?)\'\'\'|"((?:[^"\\\n]|\\.)*+)"|'((?:[^'\\\n]|\\.)*+)'|`([^`]*+)`)'''
_FILE_NAME = r"(?:[\w./~@-]|(?<=/)\(\w+\)|(?<=/)\[[\w.]+\])*[\w\]-]\.[A-Za-z]\w{0,7}"
_FILE_LIST = r"""\[\s*+(?:['"][\w./-]{1,300}+['"],\s*+)++(?:['"][\w./-]{1,300}+['"]\s*+)?\]"""
_LOOP = r"\b(?:for|forEach|while|map|each)\b"
_SUBSTITUTION = r"[\d,]*s([/|#@])((?:\\.|(?!\1).)*+)\1((?:\\.|(?!\1).)*+)\1\w*"
_UNESCAPED = {"n": "\n", "t": "\t", "\n": ""}


class Write(NamedTuple):
    edit: FileEdit  # its path is as typed, from the place's cwd
    is_copy: bool = False
    script_strings: Sequence[str] = ()  # of an inline script, which does not say which are old and which new


def shell_writes(step: Step, git: GitCall | None, place: Place) -> Iterator[Write]:
    name = step.name
    for path in [*step.simple.outputs, *(_operands(step.words) if name == "tee" else ())]:
        content = _printed(step.piped_from if name == "tee" and not step.simple.stdin else step)
        yield Write(edits.touched(place, path) if content is None else edits.written(place, path, content))
    if git:
        if git.verb in ("mv", "rm") and not git.has("--cached"):
            yield from _file_operation(git.verb, git.operands(), place)
        elif git.verb == "apply" and not git.has("--cached", "--check"):
            yield from map(Write, _unified_patch(step.simple.stdin, place))
    elif name in ("apply_patch", "applypatch"):
        yield from map(Write, edits.applied_patch(place, step.simple.stdin or "".join(step.words[1:2])))
    elif name == "patch":
        yield from map(Write, _unified_patch(step.simple.stdin, place))
    elif name in ("sed", "gsed", "perl"):
        yield from map(Write, _in_place_edits(step.words, place))
    elif name in ("mv", "cp", "rm"):
        yield from _file_operation(name, _operands(step.words), place)
    elif name.startswith(("python", "node", "ruby", "bun")):
        yield from _script_writes(step.simple.stdin or max(step.words, key=len), place)


def anchored(edit: FileEdit) -> str:
    """The edit's absolute path; empty when a variable or a missing working directory hides it."""
    return resolve(edit.place.cwd, edit.path) if edit.path else ""


def _operands(words: list[str]) -> list[str]:
    return [word for word in words[1:] if word and not word.startswith("-")]


def _printed(step: Step | None) -> str | None:
    """What the step prints, where the command itself spells that out."""
    if step and step.name in ("cat", "tee") and step.simple.stdin:
        return step.simple.stdin
    if step and step.name in ("echo", "printf") and not step.simple.substitutions:
        words = [word for word in step.words[1:] if word not in ("-e", "-n", "%s", "%s\\n")]
        return ("\n" if step.name == "printf" else " ").join(words).replace("\\n", "\n")
    return None


def _in_place_edits(words: list[str], place: Place) -> list[FileEdit]:
    if not any(re.match(r"-[0-9a-zE]*i|--in-place", word) for word in words[1:] if word.startswith("-")):
        return []
    scripts = [word for before, word in pairwise(words) if re.fullmatch(r"-[0-9a-z]*e|-f|--expression", before)]
    paths = [word for word in _operands(words) if word not in scripts and word != ".bak"]
    if not scripts:
        scripts, paths = paths[:1], paths[1:]
    substitution = re.fullmatch(_SUBSTITUTION, scripts[0][:2000]) if len(scripts) == 1 else None
    old, new = ([text.replace("\\", "").strip("^$")] for text in substitution.group(2, 3)) if substitution else ([], [])
    return [FileEdit(place, path, added=new, removed=old, loose=True) for path in paths]


def _file_operation(verb: str, operands: list[str], place: Place) -> Iterator[Write]:
    if verb != "cp":
        yield from (Write(edits.touched(place, path)) for path in (operands if verb == "rm" else operands[:-1]))
    if verb != "rm" and len(operands) > 1:
        *sources, target = operands
        is_folder = len(sources) > 1 or target.endswith(("/", "."))
        targets = [f"{target}/{source.rpartition('/')[2]}" for source in sources] if is_folder else [target]
        yield from (Write(edits.touched(place, path), is_copy=True) for path in targets)


def _unified_patch(patch: str, place: Place) -> Iterator[FileEdit]:
    for path, hunks in re.findall(r"(?ms)^\+\+\+ (?:b/)?([^\t\n]+)[^\n]*\n(.*?)(?=^--- |^diff |\Z)", patch):
        yield edits.patched(place, path, hunks.split("\n"))


def _script_writes(script: str, place: Place) -> Iterator[Write]:
    """An inline script that writes files. Its strings hold their names, the old text and the new."""
    if not re.search(_WRITE_CALL, script):
        return
    if not re.search(_LOOP, script):  # nothing goes through a list of files, so it is data
        script = re.sub(_FILE_LIST, "[]", script)
    by_path: dict[str, list[str]] = {}
    strings: list[str] = []
    for raw, *bodies in re.findall(_STRING, script):
        text = "".join(bodies)
        if re.fullmatch(_FILE_NAME, text[:300]) and ("/" in text or not by_path):
            strings = by_path.setdefault(text, [] if by_path else strings)
        elif len(text) > 5:
            strings.append(text if raw else re.sub(r"(?s)\\([nt\n\\'\"])", lambda m: _UNESCAPED.get(m[1], m[1]), text))
    for path, strings in by_path.items():
        lines = "\n".join(strings).split("\n") if strings else []
        edit = FileEdit(place, path, lines, lines, loose=len(by_path) == 1 and len(lines) <= 4)
        yield Write(edit, script_strings=strings)
