"""Parses a shell command into its steps, and works out what its exit status says about each."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from suspect_commits.evidence.shell_syntax import Group, Item, Simple, parse

SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh"})
NESTING_LIMIT = 8
_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|(\w+))")
_REPOSITORY_ROOT = re.compile(r"\$\(git rev-parse --show-toplevel\)|\$\(pwd\)|\$\{?PWD\}?")

Unwrap = Callable[[list[str]], tuple[list[str], str]]  # words -> (the command inside wrappers, its folder)


class Step:
    """One simple command."""

    __slots__ = (
        "chain",
        "cwd",
        "decides",
        "gate",
        "index",
        "name",
        "piped_from",
        "piped_to",
        "simple",
        "typed",
        "words",
    )

    def __init__(self, index: int, simple: Simple, typed: list[str], words: list[str], cwd: str) -> None:
        self.index, self.simple, self.cwd = index, simple, cwd  # cwd is empty when unknown
        self.typed, self.words = typed, words  # with and without wrappers
        self.name = words[0].rpartition("/")[2] if words else ""
        self.chain = 0  # which of the script's `;`-separated commands holds it
        self.decides = True  # a zero status of that chain means that this step ran and succeeded
        self.gate = index  # each step up to this index runs only if this one succeeded
        self.piped_from: Step | None = None
        self.piped_to: Step | None = None


class Script(NamedTuple):
    steps: list[Step]
    last_chain: int  # the one whose status is the script's


def parse_script(text: str, cwd: str, unwrap: Unwrap) -> Script:
    walk = _Walk(cwd, unwrap)
    return Script(walk.steps, walk.sequence(parse(text), depth=0))


class _Walk:
    def __init__(self, cwd: str, unwrap: Unwrap) -> None:
        self.cwd, self.unwrap = cwd, unwrap
        self.previous_cwd = cwd
        self.steps: list[Step] = []
        self.variables: dict[str, str] = {}
        self.pipefail = self.errexit = False
        self.chains = 0

    def sequence(self, items: list[Item], depth: int) -> int:
        """Walks `a && b; c`, and returns the number of the chain that gives its status."""
        start = 0
        chain = self._new_chain()
        for position, item in enumerate(items):
            if item.then in (";", "&"):
                if start and not self.errexit:
                    chain = self._new_chain()
                self._and_or(items[start : position + 1], chain, depth)
                start = position + 1
        return chain

    def _new_chain(self) -> int:
        self.chains += 1
        return self.chains

    def _and_or(self, items: list[Item], chain: int, depth: int) -> None:
        spans = [self._node(item.node, chain, depth) for item in items]
        gate, reaches_end = len(self.steps) - 1, items[-1].then != "&"
        for position in reversed(range(len(items))):
            then, span = items[position].then, spans[position]
            if then == "||" and not _exits(items[position + 1].node):
                gate, reaches_end = span.stop - 1, False
            shown = then != "|" or self.pipefail
            is_alternative = position > 0 and items[position - 1].then == "||"
            for step in self.steps[span.start : span.stop]:
                if step.chain == chain:
                    if shown and step.decides and then != "||":
                        step.gate = gate
                    step.decides = step.decides and shown and reaches_end and not is_alternative
            if then == "|" and span and spans[position + 1]:
                source, sink = self.steps[span[-1]], self.steps[spans[position + 1][0]]
                source.piped_to, sink.piped_from = sink, source

    def _node(self, node: Simple | Group, chain: int, depth: int) -> range:
        start = len(self.steps)
        if isinstance(node, Group):
            self._group(node, chain, depth)
        else:
            self._simple(node, chain, depth)
        return range(start, len(self.steps))

    def _group(self, group: Group, chain: int, depth: int) -> None:
        start, saved = len(self.steps), (self.cwd, self.pipefail, self.errexit)
        last = self.sequence(group.items, depth)
        for step in self.steps[start:]:
            if step.chain == last and group.keeps_status:
                step.chain = chain
        if group.is_subshell:
            self.cwd, self.pipefail, self.errexit = saved

    def _simple(self, simple: Simple, chain: int, depth: int) -> None:
        for substitution in simple.substitutions:
            self._group(substitution._replace(keeps_status=not simple.words), chain, depth)
        if not simple.words:
            self.variables.update((name, self._expand(value)) for name, value in simple.assignments)
            if not simple.outputs:
                return
        typed = [self._expand(word) for word in simple.words]
        words, folder = self.unwrap(typed)
        if simple.outputs:
            simple = simple._replace(outputs=[self._expand(path) for path in simple.outputs])
        step = Step(len(self.steps), simple, typed, words, resolve(self.cwd, folder))
        if step.name in SHELLS and depth < NESTING_LIMIT and (script := _inline_script(step)):
            outer_cwd, self.cwd = self.cwd, step.cwd
            self._group(Group(parse(script), True, True), chain, depth + 1)
            self.cwd = outer_cwd
            return
        step.chain = chain
        self.steps.append(step)
        self._apply_builtin(step)

    def _apply_builtin(self, step: Step) -> None:
        name, arguments = step.name, step.words[1:]
        if name == "popd" or (name == "cd" and arguments == ["-"]):
            self.cwd, self.previous_cwd = self.previous_cwd, self.cwd
        elif name in ("cd", "pushd"):
            self.cwd, self.previous_cwd = resolve(self.cwd, arguments[-1] if arguments else "~"), self.cwd
        elif name == "set":
            self.pipefail |= "pipefail" in arguments and not arguments[0].startswith("+")
            for word in arguments:
                if word[:1] in ("-", "+") and "e" in word:
                    self.errexit = word[0] == "-"

    def _expand(self, word: str) -> str:
        if "$" not in word or len(word) > 1000:
            return word
        word = _REPOSITORY_ROOT.sub(lambda found: self.cwd or found[0], word)
        return _VARIABLE.sub(lambda found: self.variables.get(found[1] or found[2], found[0]), word)


def resolve(cwd: str, path: str) -> str:
    """`path` from `cwd`; empty when the log does not show where that is."""
    if not path:
        return cwd
    if "$" in path or "`" in path:
        return ""
    if path.startswith("~"):
        path = os.path.expanduser(path[:1]) + path[1:] if path[1:2] in ("", "/") else path
    return os.path.normpath(os.path.join(cwd, path)) if cwd or os.path.isabs(path) else ""


def _inline_script(step: Step) -> str:
    for flag, script in zip(step.words[1:], step.words[2:], strict=False):
        if flag.startswith("-") and not flag.startswith("--") and "c" in flag:
            return script
    return step.simple.stdin if all(word.startswith("-") for word in step.words[1:]) else ""


def _exits(node: Simple | Group) -> bool:
    """Whether this is the `exit 1` of `check || exit 1`."""
    if isinstance(node, Group):
        return bool(node.items) and _exits(node.items[-1].node)
    return node.words[:1] == ["exit"] and node.words[1:] != ["0"]
