import json

import pytest
from mcp import Client

from support.cleanup import head, log, three_commits
from suspect_commits.server.app import RESULT_LIMIT, build_server
from suspect_commits.tools.review import TOOLS

pytestmark = pytest.mark.anyio


async def call(client, world, step, **arguments):
    reply = await client.call_tool(f"review_{step}", {"repo": str(world.repo), **arguments})
    assert not reply.is_error, reply.content[0].text
    assert len(json.dumps(reply.structured_content)) < RESULT_LIMIT
    return reply.structured_content


async def test_the_whole_flow_and_a_real_run_needs_the_digest(world):
    old = three_commits(world)[-1]
    async with Client(build_server(TOOLS)) as client:
        plan = (await call(client, world, "analyze"))["plan"]
        unapproved = await client.call_tool("review_apply", {"repo": str(world.repo), "plan": plan})
        assert unapproved.is_error and "digest" in unapproved.content[0].text and head(world) == old
        digest = (await call(client, world, "apply", plan=plan, dry_run=True))["digest"]
        await call(client, world, "apply", plan=plan, digest=digest)
        assert log(world) == ["Add the cart", "Add prices"]
        await call(client, world, "reset")
        await call(client, world, "undo")
        assert (await call(client, world, "validate", test_cmd="true"))["passed"]
        assert (await call(client, world, "finish", merge="ff", tag="v1"))["merged"] == "ff"
    assert world.git("rev-parse", "main") == head(world)


def many_commits(world, count):
    message = "Add more\n\n" + "Words of a long body.\n" * 30 + "\nCo-Authored-By: Claude <noreply@anthropic.com>\n"
    commit = f"commit refs/heads/work\ncommitter Dev <dev@example.com> 1788271300 +0000\ndata {len(message)}\n{message}"
    files = (f"M 100644 inline src/{number}.py\ndata 2\nx\n\n" for number in range(count))
    world.git(
        "fast-import", "--quiet", stdin=f"reset refs/heads/work\nfrom {head(world)}\n" + commit + commit.join(files)
    )
    world.git("reset", "-q", "--hard")


async def test_a_long_branch_fits_the_reply_and_its_plan_is_whole_or_absent(world):
    many_commits(world, 150)
    async with Client(build_server(TOOLS)) as client:
        analysis = await call(client, world, "analyze")
        assert len(analysis["plan"]["actions"]) == 150
        assert "to fit the reply" in analysis["notes"][-1]
        assert (
            "to fit the reply" in (await call(client, world, "apply", plan=analysis["plan"], dry_run=True))["notes"][-1]
        )
        assert "fix_plan" in (await call(client, world, "validate"))["notes"][-1]
        many_commits(world, 650)
        analysis = await call(client, world, "analyze")
        assert analysis["plan"] is None and "leaves out the plan" in analysis["notes"][-1]
        many_commits(world, 201)
        too_long = await client.call_tool("review_analyze", {"repo": str(world.repo)})
        assert too_long.is_error and "over 1000 commits" in too_long.content[0].text
