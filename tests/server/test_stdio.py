import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from support.claude_session import code
from support.recordings import expected, restore
from suspect_commits.contracts import load_schema
from suspect_commits.server.app import RESULT_LIMIT, build_server
from suspect_commits.tools.triage import SCAN, TOOLS

pytestmark = pytest.mark.anyio


def over_stdio(*options, **client_options):
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "suspect_commits", "mcp", *options], env=dict(os.environ)
    )
    return Client(command, **client_options)


async def test_the_tool_list(snapshot, request):
    async with over_stdio() as client:
        tools = (await client.list_tools()).tools
    for tool in tools:
        assert tool.input_schema == load_schema(f"{tool.name}.input")
        assert tool.output_schema == load_schema(f"{tool.name}.output")
    listed = [tool.model_dump(include={"name", "description", "annotations"}, exclude_none=True) for tool in tools]
    snapshot.snapshot_dir = request.path.parent / "snapshots"
    snapshot.assert_match(json.dumps(listed, indent=2) + "\n", "tools.json")


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}], ids=["current", "legacy"])
async def test_a_flag_leads_into_its_session(home, options):
    repo, script = restore("claude-code", home), expected("claude-code")
    async with over_stdio(**options) as client:
        result = await client.call_tool("suspect_commits", {"repo": str(repo), "base": script["seed_commit"]})
        report = result.structured_content
        [flag] = [entry for entry in report["suspect"] if entry["subject"] == "Use a seasonal discount percentage"]
        arguments = {"session_id": flag["sessions"][0]["session_id"][:8], "commit": flag["sha"]}
        timeline = (await client.call_tool("session_get", arguments)).structured_content
    assert json.loads(result.content[0].text) == report
    assert report["counts"] == {"suspect": 7, "proven": 7, "unknown": 0}
    assert [event["kind"] for event in timeline["events"] if event.get("deciding")] == [
        "edit",
        "check",
        "claim",
        "commit",
    ]
    assert timeline["commit"]["verdict"] == "suspect"


async def test_wrong_calls_are_errors_that_name_the_cause_and_the_server_goes_on(world):
    repo = str(world.repo)
    wrong = [
        ("suspect_commits", {}, "'repo' is a required property"),
        ("suspect_commits", {"repo": repo, "brnch": "x"}, "did you mean 'branch'?"),
        ("suspect_commits", {"repo": repo, "window_hours": "24"}, "window_hours"),
        ("suspect_commits", {"repo": str(world.home)}, "not a git checkout"),
        ("suspect_commits", {"repo": repo, "base": "a\0b"}, "character"),
        ("session_get", {"session_id": "nobody"}, "No session starts with 'nobody'"),
        ("push", {}, "There is no tool 'push'"),
    ]
    async with over_stdio() as client:
        for name, arguments, cause in wrong:
            result = await client.call_tool(name, arguments)
            assert result.is_error
            assert cause in result.content[0].text
        assert not (await client.call_tool("suspect_commits", {"repo": repo})).is_error


async def test_an_output_that_fails_its_schema_is_never_sent(monkeypatch):
    async with Client(build_server([SCAN])) as client:
        assert not (await client.call_tool("scan", {})).is_error
        monkeypatch.setattr("suspect_commits.index.scan.with_tilde", lambda path: 7)
        result = await client.call_tool("scan", {})
    assert (result.is_error, result.structured_content) == (True, None)
    assert "does not fit its schema" in result.content[0].text


async def test_a_long_report_is_shortened_with_true_counts(world):
    session = world.claude()
    for number in range(70):
        session.write(f"part{number}.py", code(f"part{number}"))
        if number < 45:
            session.tests_pass()
        session.commit(f"Add part {number} " + "of the shop " * 12)
    world.commit("Bump version", {"VERSION": "2\n"})
    async with Client(build_server(TOOLS)) as client:
        result = await client.call_tool("suspect_commits", {"repo": str(world.repo)})
    report = result.structured_content
    assert len(result.content[0].text) < RESULT_LIMIT
    assert report["counts"] == {"suspect": 25, "proven": 45, "unknown": 1}
    assert (len(report["suspect"]), len(report["unknown"])) == (25, 1)
    assert f"lists only {len(report['proven'])} of 45 proven" in report["not_checked"][-1]


async def test_a_long_timeline_comes_in_pages(world):
    session = world.claude()
    for number in range(400):
        session.tests_pass(f"pytest tests/{'deep/' * 20}test_{number}.py")
    lines, offset = [], 0
    async with Client(build_server(TOOLS)) as client:
        while offset is not None:
            result = await client.call_tool("session_get", {"session_id": session.id, "offset": offset, "limit": 1000})
            assert len(result.content[0].text) < RESULT_LIMIT
            lines += [event["log_line"] for event in result.structured_content["events"]]
            offset = result.structured_content["next_offset"]
    assert lines == [1, *range(2, 802, 2)]
