"""The README, the docs and the skill name only what exists, and leave nothing out."""

import argparse
import re
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import pytest

from suspect_commits import tools
from suspect_commits.cli.main import COMMANDS, build_parser
from suspect_commits.triage.rules.severity import SEVERITY

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("skill/**/*.md"))]
OTHER_PROGRAMS_FLAGS = {"--assume-unchanged", "--skip-worktree", "--session-dir", "--no-verify", "--collect-only"}
# Of another MCP server, which the skill can use.
CODE_GRAPH_NAMES = set(
    "get_architecture index_repository list_projects search_graph trace_call_path trace_path".split()
)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@cache
def flags_by_command():
    """`()` is the report, and `("review", "apply")` a subcommand."""

    def walk(words, parser):
        yield words, {flag for action in parser._actions for flag in action.option_strings if flag.startswith("--")}
        for action in parser._actions:
            if isinstance(action, argparse._SubParsersAction):
                for name, child in action.choices.items():
                    yield from walk((*words, name), child)

    parsers = {(): build_parser(None)} | {(name,): build_parser(name) for name in COMMANDS}
    return {words: flags for start, parser in parsers.items() for words, flags in walk(start, parser)}


@cache
def words_of_the_product():
    files = [*ROOT.glob("backend/**/*.py"), *ROOT.glob("backend/**/*.yaml"), *ROOT.glob("schemas/*.json")]
    return {word for file in files for word in re.findall(r"\w+", file.read_text("utf-8"))}


def code_in(text):
    """Each inline code span, and each line of a shell block."""
    blocks = re.findall(r"(?ms)^ *```(?:sh|console|bash)\n(.*?)^ *```", text)
    spans = re.findall(r"`([^`]+)`", re.sub(r"(?ms)^ *```.*?^ *```", "", text))
    return [" ".join(code.split()) for code in (*spans, *"\n".join(blocks).splitlines())]


def invented_names(text):
    commands = flags_by_command()
    for code in code_in(text):
        if call := re.match(r"(?:\$ )?suspect((?: [a-z][a-z-]*(?= |$))*)(?= |$)([^|>#;&]*)", code):
            words = tuple(call[1].split())
            command = max((known for known in commands if words[: len(known)] == known), key=len)
            if words != command and any(known[:-1] == command for known in commands if known):
                yield " ".join(words)
            steps = [flags for known, flags in commands.items() if command and known[:-1] == command]
            typed = re.findall(r"(?<!\S)--[\w-]+", re.sub(r"\".*?\"|'.*?'", "", call[2]))
            yield from set(typed) - commands[command].union(*steps)
        elif flag := re.match(r"--[\w-]+", code):
            yield from {flag[0]} - OTHER_PROGRAMS_FLAGS.union(*commands.values())
        elif name := re.match(r"[a-z]+(?:_[a-z]+)+(?=$|\(|:)", code):
            yield from {name[0]} - words_of_the_product() - CODE_GRAPH_NAMES


@each_page
def test_a_page_names_only_commands_flags_tools_and_reasons_that_exist(page):
    assert list(invented_names(page.read_text("utf-8"))) == []


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Run `suspect triage`.", "triage"),
        ("```sh\nsuspect review squash\n```", "review squash"),
        ("Run `suspect verify --since 3d`.", "--since"),
        ("Pass `--force-clean`.", "--force-clean"),
        ("Call `session_fetch`.", "session_fetch"),
        ("It is `tests_missing`.", "tests_missing"),
    ],
)
def test_an_invented_name_is_caught(text, name):
    assert list(invented_names(text)) == [name]


def test_every_command_flag_and_tool_is_documented():
    code = "\n".join(code for page in PAGES if "skill" not in page.parts for code in code_in(page.read_text("utf-8")))
    written = set(re.findall(r"[\w-]+", code))
    modules = [import_module(f"{tools.__name__}.{module.name}") for module in iter_modules(tools.__path__)]
    served = {tool.name for module in modules for tool in getattr(module, "TOOLS", ())}
    commands = flags_by_command()
    assert [name for name in COMMANDS if f"suspect {name}" not in code] == []
    assert {word for words in commands for word in words}.union(served, *commands.values()) - written <= {"--help"}


def test_every_reason_is_documented_with_its_severity():
    rows = re.findall(r"(?m)^\| `(\w+)` \| (high|medium|low) \|", (ROOT / "docs/reasons.md").read_text("utf-8"))
    assert dict(rows) == SEVERITY


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
