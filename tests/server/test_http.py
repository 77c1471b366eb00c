import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager

import httpx
import httpx2
import pytest
import uvicorn
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from uvicorn import Server

from support.claude_session import code
from support.world import suspect
from suspect_commits.cli.main import main
from suspect_commits.server import http

pytestmark = pytest.mark.anyio

TOKEN = "a-long-secret"
HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}},
}


@pytest.fixture
def serve(world, monkeypatch):
    """Runs `suspect mcp --http` in a thread, on a free loopback port, and returns its URL."""

    @contextmanager
    def running(*options):
        started, found = threading.Event(), {}

        class Observed(Server):
            def run(self, sockets):
                found.update(server=self, port=sockets[0].getsockname()[1])
                started.set()
                super().run(sockets)

        monkeypatch.setattr(uvicorn, "Server", Observed)
        words = ["mcp", "--http", "--port", "0", "--repo", *map(str, (world.repo, *options))]
        thread = threading.Thread(target=main, args=[words], daemon=True)
        thread.start()
        assert started.wait(60)
        try:
            yield f"http://127.0.0.1:{found['port']}/mcp"
        finally:
            found["server"].should_exit = True
            thread.join(60)
            assert not thread.is_alive()

    with ExitStack() as stack:
        yield lambda *options: stack.enter_context(running(*options))


@pytest.fixture
def post():
    with httpx.Client(trust_env=False, headers={"Accept": "application/json, text/event-stream"}, timeout=60) as client:
        yield lambda url, body=HELLO, **headers: client.post(
            url, json=body, headers={name.replace("_", "-"): value for name, value in headers.items()}
        )


def flagged_session(world, name, cwd=None):
    session = world.claude(cwd)
    session.write(f"{name}.py", code(name))
    session.tests_fail(f"pytest tests/{name}")
    session.commit(f"Add {name}", paths=[f"{name}.py"])
    return session


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, {name: str(value) for name, value in arguments.items()})
    assert result.is_error
    return result.content[0].text


async def test_a_real_process_serves_a_client_with_the_token_and_stops_when_told(world):
    flagged_session(world, "cart")
    command = [sys.executable, "-m", "suspect_commits", "mcp", "--http", "--port", "0", "--repo", world.repo]
    with subprocess.Popen(command, env=os.environ | {"SUSPECT_MCP_TOKEN": TOKEN}, stderr=subprocess.PIPE) as server:
        try:
            url = server.stderr.readline().split()[-1].decode()
            assert url.startswith("http://127.0.0.1:")
            for options in ({}, {"mode": "legacy"}):
                async with (
                    httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, timeout=60) as web,
                    Client(streamable_http_client(url, http_client=web), **options) as client,
                ):
                    result = await client.call_tool("suspect_commits", {"repo": "."})
                assert result.structured_content["counts"]["suspect"] == 1
        finally:
            server.send_signal(signal.SIGTERM)
        assert server.stderr.read() == b""


def test_once_a_token_is_set_every_request_needs_it(serve, post, monkeypatch):
    monkeypatch.setenv("SUSPECT_MCP_TOKEN", TOKEN + "\n")
    url = serve()
    opened = post(url, Authorization=f"bearer {TOKEN}", Host="tunnel.example")
    assert opened.status_code == 200
    for wrong in ("", "Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é".encode()):
        answer = post(url, Authorization=wrong, Mcp_Session_Id=opened.headers["mcp-session-id"])
        assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")
    for method in ("GET", "DELETE"):
        assert httpx.request(method, url, trust_env=False).status_code == 401
    assert httpx.get(url.replace("/mcp", "/healthz"), trust_env=False).json() == {"status": "ok"}
    assert post(url, Authorization=f"Bearer {TOKEN}", Origin="https://site.example").status_code == 403
    assert "SUSPECT_MCP_TOKEN" not in os.environ


def test_without_a_token_only_local_and_listed_names_are_served(serve, post):
    url = serve("--allow-host", "Dev.example", "--allow-origin", "https://app.example/")
    for host in ("localhost", "LOCALHOST:1", "[::1]:8787", "dev.example:443"):
        assert post(url, Host=host).status_code == 200
    for host in ("site.example", "localhost.site.example", "localhost:1@site.example"):
        assert post(url, Host=host).status_code == 403
    for origin in ("http://localhost:6274", "https://app.example"):
        assert post(url, Origin=origin).status_code == 200
    for origin in ("null", "http://app.example", "https://dev.example", "http://localhost.site.example"):
        assert post(url, Origin=origin).status_code == 403


def test_listed_hosts_also_bind_a_client_with_the_token(serve, post, monkeypatch):
    monkeypatch.setenv("SUSPECT_MCP_TOKEN", TOKEN)
    url = serve("--allow-host", "dev.example")
    assert post(url, Authorization=f"Bearer {TOKEN}", Host="dev.example").status_code == 200
    assert post(url, Authorization=f"Bearer {TOKEN}", Host="site.example").status_code == 403


def test_an_unknown_session_and_a_large_body(serve, post):
    url = serve()
    assert post(url, Mcp_Session_Id="0" * 32).status_code == 404
    assert post(url, HELLO | {"id": "x" * http.BODY_LIMIT}).status_code == 413


def test_stateless_needs_no_session(serve, post):
    url = serve("--stateless")
    assert "mcp-session-id" not in post(url).headers
    assert "suspect_commits" in post(url, {"jsonrpc": "2.0", "id": 2, "method": "tools/list"}).text


@pytest.mark.parametrize(
    ("options", "variables", "cause"),
    [
        (["--http", "--repo", "shop", "--host", "0.0.0.0"], {}, "set SUSPECT_MCP_TOKEN"),
        (["--http", "--repo", "shop", "--host", "[::]"], {"SUSPECT_MCP_TOKEN": " "}, "set SUSPECT_MCP_TOKEN"),
        (["--http", "--repo", "shop", "--host", ""], {}, "set SUSPECT_MCP_TOKEN"),
        (["--http", "--repo", "shop", "--host", "localhost.example"], {}, "set SUSPECT_MCP_TOKEN"),
        (["--http", "--repo", "shop"], {"SUSPECT_MCP_TOKEN": TOKEN, "GH_TOKEN": TOKEN}, "your GitHub token"),
        (["--http"], {}, "add --repo"),
        (["--http", "--repo", "home"], {}, "not a git checkout"),
        (["--http", "--repo", "shop", "--port", "70000"], {}, "not a port"),
        (["--repo", "shop"], {}, "add --http"),
    ],
)
def test_it_refuses_to_start(world, monkeypatch, options, variables, cause):
    monkeypatch.setattr(http, "_listen", lambda *address: pytest.fail("it would have listened"))
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    ran = suspect("mcp", *options)
    assert ran.status == 2 and cause in ran.err


def test_a_port_that_is_taken(world):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = world.suspect("mcp", "--http", "--port", taken.getsockname()[1])
    assert ran.status == 1 and "another --port" in ran.err


async def test_only_the_named_repositories_are_served(world, serve, tmp_path):
    private, second = world.new_repo("shop-private"), world.new_repo("second")
    nested = world.new_repo("shop/vendor/nested")
    (world.repo / "link").symlink_to(private)
    (tmp_path / "alias").symlink_to(world.repo)
    async with Client(serve("--repo", second)) as client:
        world.git("worktree", "add", "-q", tmp_path / "linked")
        for repo in (world.repo / "vendor", tmp_path / "alias", tmp_path / "linked", second, "second"):
            assert not (await client.call_tool("suspect_commits", {"repo": str(repo)})).is_error
        outside = [private, nested, world.repo / "link", world.repo / "../shop-private", tmp_path / "absent"]
        for repo in (*outside, "shop-private", "~", ".", "/\0"):
            assert "does not name a served" in await refusal(client, "suspect_commits", repo=repo)
            assert "does not name a served" in await refusal(client, "session_get", session_id="0", repo=repo)


async def test_only_their_sessions_are_served(world, serve):
    private = world.new_repo("private")
    own, other = flagged_session(world, "cart"), flagged_session(world, "payroll", private)
    own.cwd = private
    own.write("salaries.py", code("salaries"))
    own.tests_pass("pytest tests/salaries")
    async with Client(serve()) as client:
        timeline = (await client.call_tool("session_get", {"session_id": "0"})).content[0].text
        assert "tests/cart" in timeline and "salaries" not in timeline
        assert "No session starts with" in await refusal(client, "session_get", session_id=other.id)
        widened = await client.call_tool("session_get", {"session_id": other.id, "within": ["/"]})
        assert "unknown key 'within'" in widened.content[0].text


async def test_no_result_names_another_project_s_logs(world, home, serve):
    session = world.claude(world.new_repo("private"))
    session.cwd = world.repo
    session.write("cart.py", code("cart"))
    session.commit()
    session.log.with_name("lost.jsonl").symlink_to("nowhere")
    assert "private" in json.dumps(world.report()["not_checked"])
    async with Client(serve()) as client:
        report = (await client.call_tool("suspect_commits", {"repo": "."})).structured_content
        timeline = (await client.call_tool("session_get", {"session_id": session.id})).structured_content
        doctor = (await client.call_tool("doctor", {})).structured_content
    assert report["not_checked"] == ["1 log could not be read"]
    assert doctor["problems"][0]["problem"].startswith("claude_code: (path) could not be read")
    assert doctor["hook"]["path"] == str(world.repo / ".git/hooks/pre-push")
    assert report["suspect"][0]["sessions"][0]["evidence"][0]["log"] == session.log.name
    assert not re.search(r"-private|\.claude|index\.db", json.dumps([report, timeline, doctor]))


async def test_tools_that_run_commands_or_move_refs_are_off_until_allowed(world, serve):
    world.commit("Name the tests", {".suspect.yaml": "test: touch .git/ran\n"})
    arguments = {"repo": ".", "command": "touch .git/ran"}
    async with Client(serve()) as client:
        assert all(tool.annotations.read_only_hint for tool in (await client.list_tools()).tools)
        assert "There is no tool" in await refusal(client, "verify", **arguments)
    assert not (world.repo / ".git/ran").exists()
    async with Client(serve("--allow-write")) as client:
        assert not (await client.call_tool("verify", arguments)).is_error
    assert (world.repo / ".git/ran").exists()


async def test_no_tool_leaves_the_served_repositories(world, serve):
    private = str(world.new_repo("private"))
    plan = {"base": "main", "head": "work", "actions": [{"hash": "abcd", "action": "pick"}]}
    async with Client(serve("--allow-write")) as client:
        for tool in (await client.list_tools()).tools:
            # A new argument that names a file must be confined as `repo` is.
            assert not any(re.search("path|file|folder|dir|result", name) for name in tool.input_schema["properties"])
            needed = {name: plan if name == "plan" else "0" for name in tool.input_schema.get("required", ())}
            result = await client.call_tool(tool.name, needed | {"repo": private})
            assert "does not name a served" in result.content[0].text
