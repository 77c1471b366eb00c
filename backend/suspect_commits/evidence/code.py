"""Tells code from prose, comments, lock files, and CI or editor configuration."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, starmap, zip_longest
from operator import eq

_PROSE_SUFFIXES = frozenset(
    "md mdx mdc markdown rst adoc tex bib typ txt text org prompt pdf png jpg jpeg gif svg ico webp bmp avif mp4 mov "
    "webm mp3 wav ogg ttf otf woff woff2 log 1 code-workspace iml drawio excalidraw mmd puml".split()
)
_PROSE_NAMES = frozenset("license licence copying notice authors contributors changelog readme codeowners".split())
_CODE_NAMES = ("cmakelists.txt", "requirements", "constraints")
_LOCK_NAMES = frozenset(
    "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum go.work.sum "
    "packages.lock.json package.resolved".split()
)
# Besides these, a name that starts with a dot configures a tool, an editor or CI.
_SETTINGS_NAMES = tuple(
    ". azure-pipelines.y jenkinsfile lefthook.y renovate.json codecov.y prek.toml hk.pkl deny.toml "
    "clippy.toml rustfmt.toml ruff.toml typos.toml cliff.toml biome.json eslint.config. prettier.config. "
    "commitlint.config. mkdocs.y release-please sonar-project.".split()
)
# These hidden files are programs, which a shell runs when it starts.
_START_UP_SCRIPTS = frozenset(".bashrc .bash_profile .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin".split())
_CI_FOLDERS = (".git", ".circleci/", ".buildkite/", ".ci/", ".husky/", ".devcontainer/", ".vscode/")
_SCRIPT_SUFFIXES = (".py", ".sh", ".js", ".mjs", ".ts")
_DOCUMENT_FOLDERS = ("docs/", "doc/", "_bmad-output/")  # the BMAD method's agents keep their plans in the last
_DOCUMENT_SUFFIXES = (".yaml", ".yml", ".json", ".feature", ".html", ".csv")
_RECORD_SUFFIXES = (".jsonl", ".ndjson", ".diff")  # what a program or an agent wrote down, unless a test reads it
_TEST_FOLDER = r"(?:test|spec|fixture|eval).*/"
_SLASHES = ("//", "/*", "* ", "*/", "{/*")
_COMMENT_MARKS = {
    suffix: marks
    for marks, suffixes in {
        _SLASHES: "c h cc cpp cxx hpp cs go rs java kt kts scala swift js jsx mjs cjs ts tsx mts cts dart groovy "
        "gradle proto zig jsonc scss less css m mm kdl fx hlsl glsl",
        (*_SLASHES, "# "): "php tf",
        (*_SLASHES, "<!--"): "vue svelte astro",
        ("#",): "py pyi rb sh bash zsh fish pl r ex exs yaml yml toml ini cfg conf mk cmake nix ps1 makefile "
        "dockerfile justfile gd env example",
        ("--",): "sql lua hs elm",
        ("<!--",): "html xml csproj props targets xaml",
    }.items()
    for suffix in suffixes.split()
}
_INDENTED = frozenset({"py", "pyi", "yaml", "yml", "gd", "makefile"})
_DIRECTIVES = ("//go:", "#!", "// +build")
# A line of a docstring or block comment: plain words, with nothing that code would have.
_SENTENCE = r'''(?:[rR]?""")?(?:[\w'’`*/<>-]+[.,;:]? |\([^()=]*\)[.,;:]? |[—–→] ){3,}[^=({\[]*'''
_STATEMENT = r"(?:return|if|elif|for|while|import|from|assert|raise|with|yield|await|del|and|or|not|except|def|class)\b"


@lru_cache(maxsize=256)
def _name_and_suffix(path: str) -> tuple[str, str]:
    name = path.rpartition("/")[2].lower()
    return name, name.rpartition(".")[2]


def is_lock_file(path: str) -> bool:
    name, suffix = _name_and_suffix(path)
    return name in _LOCK_NAMES or suffix in ("lock", "lockb", "lockfile")


@lru_cache(maxsize=4096)
def is_code_file(path: str) -> bool:
    """By the file's name alone."""
    name, suffix = _name_and_suffix(path)
    if name in _START_UP_SCRIPTS:
        return True
    if suffix in _PROSE_SUFFIXES:
        return suffix == "txt" and name.startswith(_CODE_NAMES)
    return not (name in _PROSE_NAMES or name.startswith(_SETTINGS_NAMES) or is_lock_file(path))


def is_code_path(path: str) -> bool:
    """For a path from the repository's root. A hidden folder holds settings, but for scripts outside CI and hooks."""
    is_script = path.endswith(_SCRIPT_SUFFIXES) or _name_and_suffix(path)[0] in _START_UP_SCRIPTS
    if path.startswith(".") and (path.startswith(_CI_FOLDERS) or not is_script):
        return False
    if path.endswith(_RECORD_SUFFIXES) and not re.search(_TEST_FOLDER, path.lower()):
        return False
    holds_documents = path.startswith(_DOCUMENT_FOLDERS) or "/tmp/" in f"/{path}"
    return is_code_file(path) and not (holds_documents and path.endswith(_DOCUMENT_SUFFIXES))


def comment_marks(path: str) -> tuple[str, ...]:
    return _COMMENT_MARKS.get(_name_and_suffix(path)[1], ("# ", "// "))


def changes_code(path: str, added: Iterable[str], removed: Iterable[str]) -> bool:
    """Whether anything but comments and layout differs between the two sides."""
    if not is_code_file(path):
        return False
    new, old = _statements(path, added), _statements(path, removed)
    for ours, theirs in zip_longest(new, old, fillvalue=""):
        if ours != theirs:
            return not _is_rewrapped(ours, theirs, new, old)
    return False


def _is_rewrapped(ours: str, theirs: str, more_of_ours: Iterable[str], more_of_theirs: Iterable[str]) -> bool:
    """Whether the same text is only broken into lines differently, from two lines that differ onwards."""
    ours, theirs = ours.strip(), theirs.strip()
    if ours == theirs or not (ours.startswith(theirs) or theirs.startswith(ours)):
        return False
    new, old = chain(ours, _characters(more_of_ours)), chain(theirs, _characters(more_of_theirs))
    return all(starmap(eq, zip_longest(new, old)))


def _characters(lines: Iterable[str]) -> Iterator[str]:
    return chain.from_iterable(map(str.strip, lines))


def _statements(path: str, lines: Iterable[str]) -> Iterator[str]:
    marks, suffix = comment_marks(path), _name_and_suffix(path)[1]
    for line in lines:
        text = line.strip()
        if not text or text == "*" or (text.startswith(marks) and not text.startswith(_DIRECTIVES)):
            continue
        if suffix == "py" and _is_docstring(text):
            continue
        code, mark, comment = text.partition(" " + marks[0])
        if mark and (code.count('"') % 2 or code.count("'") % 2):
            code += mark + comment  # the mark is inside a string
        indent = line[: len(line) - len(line.lstrip())] if suffix in _INDENTED else ""
        yield indent + "".join(code.split()).replace(",", "").replace("'", '"').removesuffix(";")


def _is_docstring(text: str) -> bool:
    if text == '"""' or (text.startswith('"""') and "=" not in text):
        return True
    return not re.match(_STATEMENT, text) and " if " not in text and bool(re.fullmatch(_SENTENCE, text[:300]))
