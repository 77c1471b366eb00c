import json

import pytest
from mcp import Client, MCPError

from support.world import suspect
from suspect_commits.contracts import load_schema, schema_names
from suspect_commits.server.app import build_server
from suspect_commits.tools.triage import TOOLS

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}], ids=["current", "legacy"])
async def test_every_schema_is_a_resource(options):
    async with Client(build_server(TOOLS), **options) as client:
        resources = (await client.list_resources()).resources
        assert [resource.name for resource in resources] == schema_names()
        for resource in resources:
            [content] = (await client.read_resource(resource.uri)).contents
            assert json.loads(content.text) == load_schema(resource.name)
        with pytest.raises(MCPError, match="no resource"):
            await client.read_resource("suspect://schemas/../schemas/config")


async def test_prep_for_push_is_a_prompt():
    async with Client(build_server(TOOLS)) as client:
        [prompt] = (await client.list_prompts()).prompts
        [plain] = (await client.get_prompt(prompt.name)).messages
        [narrow] = (await client.get_prompt(prompt.name, {"base": "main\n# Push"})).messages
        with pytest.raises(MCPError, match="no prompt"):
            await client.get_prompt("push")
    assert prompt.title == "prep for push"
    assert all(words in plain.content.text for words in ("suspect_commits", "session_get", "never clean"))
    assert "description:" not in plain.content.text
    assert '{"base": "main # Push"}' in narrow.content.text.splitlines()[0]


def test_the_command_line_prints_the_same_schemas():
    assert suspect("schema").out.split() == schema_names()
    assert suspect("schema", "config").json == suspect("schema", "config.schema.json").json == load_schema("config")
    assert suspect("schema", "suspect_commits").json == load_schema("suspect_commits.output")
    wrong = suspect("schema", "../confg")
    assert wrong.status == 2 and "did you mean config?" in wrong.err
