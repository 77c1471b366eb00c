"""`suspect mcp`."""

import argparse

from suspect_commits.errors import UsageError
from suspect_commits.tools import Tool, checkup, review, triage
from suspect_commits.tools.scout import TOOLS as SCOUT_TOOLS

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8787
HTTP_OPTIONS = ("repo", "host", "port", "allow_host", "allow_origin", "allow_write", "stateless")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--http", action="store_true", help="serve Streamable HTTP, not stdio")
    parser.add_argument("--scout", action="store_true", help="also offer the tools that judge GitHub issues")
    http = parser.add_argument_group("with --http", "Clients must send SUSPECT_MCP_TOKEN, if set, as a Bearer token.")
    http.add_argument("--repo", action="append", metavar="PATH", help="a repository to serve; required, repeatable")
    http.add_argument("--host", help=f"the address; any but loopback needs the token (default: {DEFAULT_HOST})")
    http.add_argument("--port", type=int, metavar="N", help=f"0 takes a free one (default: {DEFAULT_PORT})")
    http.add_argument("--allow-host", action="append", metavar="NAME", help="accept this Host header; repeatable")
    http.add_argument("--allow-origin", action="append", metavar="URL", help="accept this Origin header; repeatable")
    http.add_argument(
        "--allow-write", action="store_true", default=None, help="offer the tools that run commands or move refs"
    )
    http.add_argument("--stateless", action="store_true", default=None, help="keep no sessions between requests")


def run(args: argparse.Namespace) -> int:
    if args.http:
        _serve_http(args)
        return 0
    if given := next((name for name in HTTP_OPTIONS if getattr(args, name) is not None), None):
        raise UsageError(f"--{given.replace('_', '-')} only applies over HTTP; add --http, or leave it out.")
    from suspect_commits.server.app import serve_stdio

    serve_stdio(served_tools(args.scout))
    return 0


def served_tools(scout: bool = False) -> list[Tool]:
    return [*triage.TOOLS, *checkup.TOOLS, *review.TOOLS, *(SCOUT_TOOLS if scout else ())]


def _serve_http(args: argparse.Namespace) -> None:
    from suspect_commits.server import app, confinement, guards, http

    host = DEFAULT_HOST if args.host is None else args.host.strip("[]")
    port = DEFAULT_PORT if args.port is None else args.port
    token = http.take_token(host)
    if not args.repo:
        raise UsageError("Over HTTP only named repositories are served; add --repo PATH for each.")
    if not 0 <= port <= 65535:
        raise UsageError(f"{port} is not a port; pass a number from 0 to 65535.")
    # Scout writes only to its own ledger, which is no reason to let clients run commands.
    tools = [tool for tool in served_tools(args.scout) if tool.read_only or args.allow_write or tool in SCOUT_TOOLS]
    server = app.build_server(tools, confinement.Confinement(args.repo).run)
    rules = guards.Guards(token, http.in_url(host), args.allow_host or (), args.allow_origin or ())
    http.serve_http(server, host, port, rules, bool(args.stateless))
