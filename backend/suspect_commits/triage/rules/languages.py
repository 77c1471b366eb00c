"""In a repository of several languages, a check of one says nothing about a commit in another."""

import re
from collections.abc import Callable

from suspect_commits.evidence.facts import Fact, Run
from suspect_commits.triage.folders import is_within

OTHER_LANGUAGE = "other_language"  # the kind that such a run is given
_SUFFIXES = {
    "python": ("py", "pyi"),
    "javascript": ("js", "jsx", "mjs", "cjs", "ts", "tsx", "vue", "svelte", "css", "scss"),
    "go": ("go",),
    "rust": ("rs",),
    "ruby": ("rb", "erb", "rake"),
    "swift": ("swift",),
    "dotnet": ("cs", "fs", "razor", "csproj"),
    "jvm": ("java", "kt", "kts", "scala"),
    "php": ("php",),
    "elixir": ("ex", "exs", "heex"),
    "shell": ("sh", "bash"),
    "terraform": ("tf", "tfvars"),
}
_BY_SUFFIX = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes}
# Browser tests, Rails's tests, build tools and task runners are left out, since they can exercise anything.
_BY_RUNNER = {
    **dict.fromkeys(("pytest", "unittest", "django", "mypy", "pyright"), "python"),
    **dict.fromkeys(("jest", "vitest", "mocha", "bun-test", "deno-test", "tsc", "bundlers"), "javascript"),
    **dict.fromkeys(("hugo", "jekyll"), "javascript"),  # a site has scripts and styles, and no other code
    **dict.fromkeys(("go-test", "go-build"), "go"),
    **dict.fromkeys(("cargo-test", "cargo-build"), "rust"),
    **dict.fromkeys(("swift-test", "swift-build"), "swift"),
    **dict.fromkeys(("dotnet-test", "dotnet-build"), "dotnet"),
    **dict.fromkeys(("mix-test", "mix-compile"), "elixir"),
    "phpunit": "php",
    "terraform": "terraform",
}
# Tests in a scripting language often drive these, as a library or a program, and shell scripts too.
_COMPILED = {"go", "rust", "swift", "dotnet", "jvm"}


def with_other_languages_marked(facts: list[Fact], files: list[str], is_used: Callable[[str], bool]) -> list[Fact]:
    """`files` are the absolute paths of the commit's code; `is_used` says whether the repository has a language."""
    own = {language_of(name) for name in files}
    if own <= {None}:
        return facts

    def is_other(run: Run) -> bool:
        if None in own and not _is_beside(run, files):  # it may well read a file of no language, such as a schema
            return False
        language = _checked_language(run, files)
        could_drive_it = run.kind == "test" and language not in _COMPILED and bool(own & {*_COMPILED, "shell"})
        return language is not None and language not in own and not could_drive_it and is_used(language)

    return [fact._replace(kind=OTHER_LANGUAGE) if isinstance(fact, Run) and is_other(fact) else fact for fact in facts]


def language_of(path: str) -> str | None:
    return _BY_SUFFIX.get(path.rpartition(".")[2])


def _checked_language(run: Run, files: list[str]) -> str | None:
    if run.kind not in ("test", "build"):
        return None
    if not run.runner and re.match(r"(?:npm|pnpm|yarn|bun) (?!.*(?:e2e|integration))", run.words):
        # A script at the root can run anything. One in a folder that the commit leaves alone is that package's.
        return "javascript" if _is_beside(run, files) else None
    return _BY_RUNNER.get(run.runner)


def _is_beside(run: Run, files: list[str]) -> bool:
    return bool(run.place.cwd) and not any(is_within(name, run.place.cwd) for name in files)
