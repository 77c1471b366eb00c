"""Works around the places where tree-sitter-bash 0.25 reads valid shell wrongly."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

ATTEMPTS = 4
_STDERR_AFTER_HEREDOC = rb"(<<-? ?(['\"]?)\w+\2) 2>(?:&1|/dev/null)"


def repaired_tree(parser: "Parser", source: bytes) -> "Node":
    if b"<<" in source:  # a redirect between a here-document and a pipe hides the pipe
        source = re.sub(_STDERR_AFTER_HEREDOC, rb"\1", source)
    root = parser.parse(source).root_node
    for _ in range(ATTEMPTS):
        ends = list(_missed_line_ends(root, source)) if source.count(b"|") > 1 else []
        if not ends:
            break
        source = b";".join(source[start:end] for start, end in pairwise([0, *ends, len(source)]))
        root = parser.parse(source).root_node
    return root


def _missed_line_ends(node: "Node", source: bytes) -> Iterator[int]:
    """After `a | b | c`, the next line can be taken for more arguments of `c`."""
    if source.find(b"\n", node.start_byte, node.end_byte) < 0:
        return
    children = [child for child in node.children if child.type != "comment"]
    is_one_line = node.type in ("command", "file_redirect")
    for child, following in pairwise([*children, node]):
        yield from _missed_line_ends(child, source)
        gap = source[child.end_byte : following.start_byte] if is_one_line else b""
        if b"\n" in gap.replace(b"\\\n", b""):
            yield child.end_byte
