"""Serves over Streamable HTTP."""

import ipaddress
import os
import socket
import sys
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.transport_security import TransportSecuritySettings

from suspect_commits.errors import SuspectError, UsageError
from suspect_commits.server.guards import Guards, guarded

TOKEN_VARIABLE = "SUSPECT_MCP_TOKEN"
BODY_LIMIT = 1 << 20
SHUTDOWN_SECONDS = 2  # a client's open stream would hold the server for ever


def take_token(host: str) -> str:
    """Takes it out of the environment, which a project's tests would inherit."""
    token = os.environ.pop(TOKEN_VARIABLE, "").strip()
    if not token and not _is_loopback(host):
        raise UsageError(f"Other machines could reach '{host}'; set {TOKEN_VARIABLE} to a long secret, or drop --host.")
    if token and token in (os.environ.get("GITHUB_TOKEN"), os.environ.get("GH_TOKEN")):
        raise UsageError(f"{TOKEN_VARIABLE} is your GitHub token, which every client would get; make a new secret.")
    return token


def in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def serve_http(server: Server[Any], host: str, port: int, guards: Guards, stateless: bool) -> None:
    app = server.streamable_http_app(
        stateless_http=stateless,
        max_request_body_size=BODY_LIMIT,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),  # the guards do that
    )
    config = uvicorn.Config(
        guarded(app, guards), log_level="warning", ws="none", timeout_graceful_shutdown=SHUTDOWN_SECONDS
    )
    with _listen(host, port) as listener:
        print(f"suspect: serving http://{in_url(host)}:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
        uvicorn.Server(config).run([listener])


def _is_loopback(host: str) -> bool:
    """No other name is looked up, since it could point anywhere by the time it is bound."""
    try:
        return ipaddress.ip_address(_address(host)).is_loopback
    except ValueError:
        return False


def _address(host: str) -> str:
    return "127.0.0.1" if host.lower() == "localhost" else host


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((_address(host), port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SuspectError(
            f"Cannot listen on {in_url(host)}:{port} ({error}); pass another --port or --host."
        ) from error
