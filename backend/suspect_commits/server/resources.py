"""What the server offers besides tools: the schemas as resources, and "prep for push" as a prompt."""

import json
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext

from suspect_commits.contracts import load_schema, schema_names
from suspect_commits.folders import shipped
from suspect_commits.text import one_line, printable

SCHEMAS = "suspect://schemas/"
SCHEMA_TYPE = "application/schema+json"
PREP_FOR_PUSH = types.Prompt(
    name="prep_for_push",
    title="prep for push",
    description="Find the commits that their agent session never proved, and follow up each flag.",
    arguments=[
        types.PromptArgument(name="repo", description="The repository. Default: the one being worked on."),
        types.PromptArgument(name="base", description="Leave out the commits that this has. Default: the upstream."),
    ],
)
Context = ServerRequestContext[Any]


async def list_resources(ctx: Context, params: object) -> types.ListResourcesResult:
    return types.ListResourcesResult(resources=[_resource(name) for name in schema_names()])


async def read_resource(ctx: Context, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
    names = {SCHEMAS + name: name for name in schema_names()}
    if params.uri not in names:
        raise MCPError(types.INVALID_PARAMS, f"There is no resource '{one_line(params.uri)}'; list the resources.")
    text = json.dumps(load_schema(names[params.uri]), indent=2)
    return types.ReadResourceResult(
        contents=[types.TextResourceContents(uri=params.uri, mime_type=SCHEMA_TYPE, text=text)]
    )


async def list_prompts(ctx: Context, params: object) -> types.ListPromptsResult:
    return types.ListPromptsResult(prompts=[PREP_FOR_PUSH])


async def get_prompt(ctx: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    if params.name != PREP_FOR_PUSH.name:
        raise MCPError(types.INVALID_PARAMS, f"There is no prompt '{one_line(params.name)}'; use {PREP_FOR_PUSH.name}.")
    given = {name: printable(value) for name in ("repo", "base") if (value := (params.arguments or {}).get(name))}
    scope = f" Call `suspect_commits` with {json.dumps(given, ensure_ascii=False)}." if given else ""
    text = f"Prep for push.{scope}\n\n{_skill_body()}"
    message = types.PromptMessage(role="user", content=types.TextContent(text=text))
    return types.GetPromptResult(description=PREP_FOR_PUSH.description, messages=[message])


def _resource(name: str) -> types.Resource:
    description = load_schema(name).get("description")
    return types.Resource(uri=SCHEMAS + name, name=name, description=description, mime_type=SCHEMA_TYPE)


def _skill_body() -> str:
    """A host without skills gets the same steps."""
    with open(shipped("skill", "SKILL.md"), encoding="utf-8") as file:
        return file.read().split("---\n", 2)[2].strip()
