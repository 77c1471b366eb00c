"""A plan as the YAML file that a person edits."""

import re
from collections.abc import Mapping
from typing import Any

import yaml

from suspect_commits.errors import UsageError
from suspect_commits.yaml_files import load_checked

HEADER = """\
# Edit, then run: suspect review apply FILE --dry-run
# List every commit once, oldest first. Actions:
#   pick, reword (new_message), fixup (target), squash (target, new_message),
#   edit (split_into: files, message), drop
# Quote a message that holds a colon or a #, or write it indented below `new_message: |`.
"""
# YAML takes the `#12` of `Fix #12` for a comment.
_CUT_MESSAGE = re.compile(rb"^[ -]*(?:new_)?message:(?: +[^\s\"'|>#].*)? +#\S", re.MULTILINE)


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def read_plan(path: str) -> dict[str, Any]:
    plan: dict[str, Any] = load_checked(path, "review_plan", scalars_as_text=True)
    with open(path, "rb") as file:
        data = file.read()
    if cut := _CUT_MESSAGE.search(data):
        line = data.count(b"\n", 0, cut.start()) + 1
        raise UsageError(f"{path}, line {line}: YAML would cut this message at its #; put the message in quotes.")
    return plan


def plan_text(plan: Mapping[str, Any], subjects: Mapping[str, str]) -> str:
    """`subjects`, by full id, are printable single lines. Each becomes a comment beside its hash."""

    def annotated(found: re.Match[str]) -> str:
        subject = next((text for sha, text in subjects.items() if sha.startswith(found[1])), "")
        return f"{found[0]}  # {subject}" if subject else found[0]

    fields = {name: plan[name] for name in ("base", "head", "style", "actions") if name in plan}
    text = yaml.dump(fields, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)
    return HEADER + re.sub(r"^- hash: '?(\w+)'?$", annotated, text, flags=re.MULTILINE)
