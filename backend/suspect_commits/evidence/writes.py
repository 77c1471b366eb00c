"""The files that a shell step writes: redirects, here-documents, `sed -i`, moves, patches and inline scripts."""

import re
from collections.abc import Iterator
from itertools import pairwise

from suspect_commits.evidence.git_steps import GitCall
from suspect_commits.evidence.shell import Step, resolve
from suspect_commits.logs import edits
from suspect_commits.logs.events import FileEdit, Place

WRITERS = frozenset({"tee", "sed", "gsed", "perl", "mv", "cp", "rm", "touch", "apply_patch", "applypatch", "patch"})
_WRITE_CALL = r"""\.write(?:_text|lines)?\(|writeFileSync\(|File\.write\("""
_STRING = r'''(?s)(r?)(?:"""(.*?)"""|\'\'\'(.*?)\'\'\'|"((?:[^"\\\n]|\\.)*+)"|'((?:[^'\\\n]|\\.)*+)'|`([^`]*+)`)'''
_FILE_NAME = r"[\w./~@-]*[\w-]\.[A-Za-z]\w{0,7}"
_UNESCAPED = {"n": "\n", "t": "\t", "\n": ""}


def shell_edits(step: Step, git: GitCall | None, place: Place) -> Iterator[FileEdit]:
    """Paths are as typed, from the place's cwd."""
    name = step.name
    for path in [*step.simple.outputs, *(_operands(step.words) if name == "tee" else ())]:
        content = _printed(step.piped_from if name == "tee" and not step.simple.stdin else step)
        yield edits.touched(place, path) if content is None else edits.written(place, path, content)
    if git:
        if git.verb in ("mv", "rm") and not git.has("--cached"):
            yield from _file_operation(git.verb, git.operands(), place)
        elif git.verb == "apply":
            yield from _unified_patch(step.simple.stdin, place)
    elif name in ("apply_patch", "applypatch"):
        yield from edits.applied_patch(place, step.simple.stdin or "".join(step.words[1:2]))
    elif name == "patch":
        yield from _unified_patch(step.simple.stdin, place)
    elif name in ("sed", "gsed", "perl"):
        yield from (edits.touched(place, path) for path in _edited_in_place(step.words))
    elif name in ("mv", "cp", "rm"):
        yield from _file_operation(name, _operands(step.words), place)
    elif name.startswith(("python", "node", "ruby", "bun")):
        yield from _script_edits(step.simple.stdin or max(step.words, key=len), place)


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


def _edited_in_place(words: list[str]) -> list[str]:
    if not any(re.match(r"-[0-9a-zE]*i|--in-place", word) for word in words[1:] if word.startswith("-")):
        return []
    pairs = list(pairwise(words))
    scripts = [word for before, word in pairs if re.fullmatch(r"-[0-9a-z]*e|-f|--expression", before)]
    operands = [word for word in _operands(words) if word not in scripts and word != ".bak"]
    return operands if scripts else operands[1:]


def _file_operation(verb: str, operands: list[str], place: Place) -> Iterator[FileEdit]:
    paths = [] if verb == "cp" else operands if verb == "rm" else operands[:-1]
    if verb != "rm" and len(operands) > 1:
        *sources, target = operands
        is_folder = len(sources) > 1 or target.endswith(("/", "."))
        paths += [f"{target}/{source.rpartition('/')[2]}" for source in sources] if is_folder else [target]
    return (edits.touched(place, path) for path in paths)


def _unified_patch(patch: str, place: Place) -> Iterator[FileEdit]:
    for path, hunks in re.findall(r"(?ms)^\+\+\+ (?:b/)?([^\t\n]+)[^\n]*\n(.*?)(?=^--- |^diff |\Z)", patch):
        yield edits.patched(place, path, hunks.split("\n"))


def _script_edits(script: str, place: Place) -> Iterator[FileEdit]:
    """An inline script that writes files. Its strings hold their names, the old text and the new."""
    if not re.search(_WRITE_CALL, script):
        return
    texts: dict[str, list[str]] = {}
    lines: list[str] = []
    for raw, *bodies in re.findall(_STRING, script):
        text = "".join(bodies)
        if re.fullmatch(_FILE_NAME, text[:300]) and ("/" in text or not texts):
            lines = texts.setdefault(text, [] if texts else lines)
        elif len(text) > 5:
            plain = text if raw else re.sub(r"(?s)\\([nt\n\\'\"])", lambda m: _UNESCAPED.get(m[1], m[1]), text)
            lines += plain.split("\n")
    for path, lines in texts.items():
        yield ScriptEdit(place, path, lines, lines, loose=len(texts) == 1 and len(lines) <= 4)


class ScriptEdit(FileEdit):
    """Each of its lines was either added or removed; the script does not say which."""
