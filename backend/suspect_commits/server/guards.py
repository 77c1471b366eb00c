"""Who may send a request to the HTTP server."""

import hmac
import re
from collections.abc import Sequence
from typing import NamedTuple

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

LOCAL_HOSTS = ("localhost", "127.0.0.1", "[::1]")
HEALTH_PATH = "/healthz"


class Guards(NamedTuple):
    token: str
    bound: str  # the address that the server listens on, as a URL has it
    hosts: Sequence[str]
    origins: Sequence[str]

    def refusal(self, headers: Headers) -> Response | None:
        if self.token and not self._has_token(headers.get("authorization", "")):
            return _refuse(401, "Send the server's token as a Bearer token.", {"WWW-Authenticate": "Bearer"})
        if not self._allows_host(headers.get("host", "").lower()):
            return _refuse(403, "This Host is not allowed; start the server with --allow-host.")
        if not all(self._allows_origin(origin.lower()) for origin in headers.getlist("origin")):
            return _refuse(403, "This Origin is not allowed; start the server with --allow-origin.")
        return None

    def _has_token(self, authorization: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode("latin-1"), self.token.encode())

    def _allows_host(self, host: str) -> bool:
        """Without a token, this is what stops a web page whose name has been pointed at this machine."""
        if self.token and not self.hosts:
            return True
        allowed = {*LOCAL_HOSTS, self.bound, *(name.lower() for name in self.hosts)}
        return host in allowed or _without_port(host) in allowed

    def _allows_origin(self, origin: str) -> bool:
        scheme, _, host = origin.partition("://")
        is_local = scheme in ("http", "https") and _without_port(host) in LOCAL_HOSTS
        return is_local or origin in (allowed.lower().rstrip("/") for allowed in self.origins)


def guarded(app: ASGIApp, guards: Guards) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp | None = None
        if scope["type"] != "lifespan":
            is_health_check = scope["path"] == HEALTH_PATH
            answer = JSONResponse({"status": "ok"}) if is_health_check else guards.refusal(Headers(scope=scope))
        await (answer or app)(scope, receive, send)

    return serve


def _without_port(host: str) -> str:
    return re.sub(r":\d+\Z", "", host)


def _refuse(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": message}, status, headers)
