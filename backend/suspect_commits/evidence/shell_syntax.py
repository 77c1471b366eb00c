"""Shell text to a flat list of commands and the operators between them."""

import re
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from suspect_commits.evidence.shell_repairs import repaired_tree

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

TEXT_LIMIT = 1 << 19  # more than a model writes in one turn
_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", "&": "&"}
_FLAT = ("list", "pipeline", "program")
_BLOCKS = frozenset(
    "if_statement elif_clause else_clause for_statement c_style_for_statement while_statement do_group "
    "case_statement case_item negated_command ERROR".split()
)
_EXPANSIONS = ("command_substitution", "process_substitution")
# Most commands are bare or plainly quoted words joined by && and |, which need no grammar.
_PLAIN_WORD = r"""(?:[\w./:=@%+,^~*-]++|"[^"$`\\]*+"|'[^']*+')"""
_PLAIN = re.compile(rf"(?:(?:{_PLAIN_WORD}|&&|\|\|?|2>&1|2>/dev/null)(?: +|$))++")
_PLAIN_TOKEN = re.compile(r""""([^"]*)"|'([^']*)'|(\S+)""")


class Simple(NamedTuple):
    words: list[str]  # without quotes; expansions stay as typed
    assignments: list[tuple[str, str]]
    outputs: list[str]  # files that its output is redirected to
    substitutions: list["Group"]  # the `$(…)` that run before it
    stdin: str = ""  # a here-document


class Group(NamedTuple):
    items: list["Item"]
    is_subshell: bool
    keeps_status: bool  # False for a loop, a condition or a negation


class Item(NamedTuple):
    node: Simple | Group
    then: str = ";"  # the operator after it


def parse(text: str) -> list[Item]:
    if len(text) <= TEXT_LIMIT and _PLAIN.fullmatch(text) and (items := _parse_plain(text)):
        return items
    return parse_with_grammar(text)


def parse_with_grammar(text: str) -> list[Item]:
    items: list[Item] = []
    try:
        _statement(repaired_tree(_parser(), text[:TEXT_LIMIT].encode("utf-8", "replace")), items)
    except RecursionError:
        return []
    return _closed(items)


def _parse_plain(text: str) -> list[Item]:
    items: list[Item] = []
    words: list[str] = []
    for double, single, bare in [*_PLAIN_TOKEN.findall(text), ("", "", ";")]:
        if bare in ("&&", "||", "|", ";"):
            if not words or "=" in words[0] or words[0] in ("export", "if", "for", "while"):
                return []
            items.append(Item(Simple(words, [], [], []), bare))
            words = []
        elif not bare.startswith("2>"):
            words.append(double or single or bare)
    return items


@cache
def _parser() -> "Parser":
    import tree_sitter

    return tree_sitter.Parser(tree_sitter.Language(_grammar().language()))


def _grammar() -> ModuleType:
    """The compiled module alone. Its package imports importlib.resources, which takes a tenth of a report's time."""
    package = PathFinder.find_spec("tree_sitter_bash")
    spec = package and PathFinder.find_spec("tree_sitter_bash._binding", package.submodule_search_locations)
    return module_from_spec(spec) if spec else import_module("tree_sitter_bash")


def _closed(items: list[Item]) -> list[Item]:
    if items and items[-1].then not in (";", "&"):
        items[-1] = Item(items[-1].node)
    return items


def _statement(node: "Node", items: list[Item]) -> None:
    """Appends in the order of the text. The grammar's nesting is ignored: it binds redirects too widely."""
    kind = node.type
    if kind == "command" or kind == "declaration_command":
        items.append(Item(_simple(node.children, kind == "declaration_command")))
    elif kind in _OPERATORS:
        if items:
            items[-1] = Item(items[-1].node, _OPERATORS[kind])
    elif kind in _FLAT or kind == "redirected_statement":
        for child in node.children:
            _statement(child, items)
    elif kind in ("file_redirect", "heredoc_redirect", "herestring_redirect"):
        _redirect_last(node, items)
    elif kind in ("variable_assignment", "variable_assignments"):
        items.append(Item(_simple([node] if kind == "variable_assignment" else node.children, False)))
    elif kind == "test_command":
        items.append(Item(Simple(["test"], [], [], [])))
    elif kind in ("subshell", "compound_statement") or kind in _BLOCKS:
        items.append(Item(_group(node, kind == "subshell", kind not in _BLOCKS)))


def _group(node: "Node", is_subshell: bool, keeps_status: bool) -> Group:
    items: list[Item] = []
    for child in node.children:
        _statement(child, items)
    return Group(_closed(items), is_subshell, keeps_status)


def _simple(parts: list["Node"], declares: bool) -> Simple:
    simple = Simple([], [], [], [])
    for part in parts:
        kind = part.type
        if kind == "variable_assignment":
            name, value = part.child_by_field_name("name"), part.child_by_field_name("value")
            simple.assignments.append((_text(name), _word(value, simple) if value else ""))
        elif kind.endswith("_redirect"):
            simple = _redirect(part, simple)
        elif not declares:
            simple.words.append(_word(part.children[0] if kind == "command_name" else part, simple))
    return simple


def _redirect_last(node: "Node", items: list[Item]) -> None:
    if not items or items[-1].then != ";":
        items.append(Item(Simple([], [], [], [])))
    last = items[-1].node
    if isinstance(last, Simple):
        items[-1] = Item(_redirect(node, last))
    if node.type == "heredoc_redirect":  # the rest of the line sits inside this node
        for child in node.children:
            if not child.type.endswith("_redirect"):
                _statement(child, items)


def _redirect(node: "Node", simple: Simple) -> Simple:
    if node.type == "file_redirect":
        words = [_word(word, simple) for word in node.children_by_field_name("destination")]
        writes = any(child.type in (">", ">>", ">|", "&>", "&>>") for child in node.children)
        if words and writes and not words[0].startswith("/dev/"):
            simple.outputs.append(words[0])
        simple.words.extend(words[1:])
        return simple
    for child in node.children:
        if child.type == "heredoc_body":
            simple = simple._replace(stdin=_text(child))
        elif child.type == "file_redirect":
            simple = _redirect(child, simple)
    return simple


def _word(node: "Node", owner: Simple) -> str:
    kind, text = node.type, _text(node)
    if kind == "word":
        return re.sub(r"\\(.)", r"\1", text) if "\\" in text else text
    if kind == "raw_string":
        return text[1:-1]
    if kind == "ansi_c_string":
        return text[2:-1].replace("\\n", "\n").replace("\\t", "\t")
    if kind == "concatenation":
        return "".join(_word(child, owner) for child in node.children)
    if kind in _EXPANSIONS:
        return _substitute(node, owner)
    if kind != "string":
        return text
    if "$(" in text or "`" in text:
        values = [_substitute(child, owner) for child in node.children if child.type in _EXPANSIONS]
        if node.child_count == 3 and values:
            return values[0]
    return re.sub(r'\\([$`"\\])', r"\1", text[1:-1]) if "\\" in text else text[1:-1]


def _substitute(node: "Node", owner: Simple) -> str:
    """The value of `$(cat <<EOF …)`, as agents write commit messages; any other `$(…)` is run."""
    group = _group(node, True, False)
    first = group.items[0].node if len(group.items) == 1 else None
    if isinstance(first, Simple) and first.words == ["cat"] and first.stdin:
        return first.stdin.rstrip("\n")
    owner.substitutions.append(group)
    return _text(node)


def _text(node: "Node | None") -> str:
    return ((node and node.text) or b"").decode("utf-8", "replace")
