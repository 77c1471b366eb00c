import re
from pathlib import Path

import yaml

from suspect_commits.cli.review import STEPS
from suspect_commits.contracts import load_schema, violations
from suspect_commits.review.messages import parse
from suspect_commits.review.styles import style_problems
from suspect_commits.tools.review import TOOLS

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/review.md").read_text("utf-8")


def reference(name):
    return (ROOT / "skill/references" / name).read_text("utf-8")


def test_the_manual_has_every_option_and_setting_and_its_plan_is_valid():
    options = {option for _, listed in STEPS.values() for option in listed.split()}
    settings = load_schema("config")["properties"]["review"]["properties"]
    assert [name for name in (*options, *settings) if name not in MANUAL] == []
    [example] = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
    assert violations("review_plan", yaml.load(example, yaml.BaseLoader)) == []


def test_the_skill_names_every_tool_and_no_field_that_the_schemas_lack():
    schemas = str([load_schema(f"{tool.name}.{side}") for tool in TOOLS for side in ("input", "output")])
    named = set(re.findall(r"`([a-z]+(?:_[a-z]+)+)\b", reference("cleanup.md") + reference("commit-messages.md")))
    assert named >= {tool.name for tool in TOOLS}
    assert [name for name in named if not re.search(rf"'{name}['.]", schemas)] == []


def test_the_example_messages_follow_their_styles():
    examples = re.findall(r"^## (\w+)\n.*?```text\n(.*?)```", reference("commit-messages.md"), re.DOTALL | re.MULTILINE)
    problems = {style: style_problems(parse(text), style) for style, text in examples}
    assert problems == {"classic": [], "conventional": []}
