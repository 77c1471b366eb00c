"""A loopback HTTP server that keeps what it was asked, and can be told to fail."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, unquote_plus, urlsplit


@dataclass
class Reply:
    status: int = 200
    body: object = None  # bytes are sent as they are
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes
    reply: Reply | None = None
    faulted: bool = False


HANG, HANG_UP = object(), object()


def refusal(status, message="Not Found", **headers):
    named = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return Reply(status, {"message": message, "documentation_url": "https://docs.example"}, named)


class Server:
    """Serves `pages`, by path, unless a subclass answers."""

    def __init__(self):
        self.requests, self.pages, self._faults = [], {}, []
        self._closing, self._lock = threading.Event(), threading.Lock()
        handler = type("Handler", (_Handler,), {"owner": self})
        listener = type("Listener", (ThreadingHTTPServer,), {"request_queue_size": 64, "daemon_threads": False})
        self._http = listener(("127.0.0.1", 0), handler)
        self.origin = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=[0.005], daemon=True).start()

    def close(self):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def fail(self, pattern, reply, times=1000):
        """`reply` answers requests whose address matches. A function gets the request, and may return None."""
        self._faults.append([pattern, reply, times])

    def heal(self):
        self._faults.clear()

    def asked(self, pattern):
        return [request for request in self.requests if re.search(pattern, request.path)]

    def answer(self, request):
        return Reply(200, self.pages[request.path]) if request.path in self.pages else refusal(404)

    def _reply(self, request, address):
        with self._lock:
            self.requests.append(request)
            fault = next((one for one in self._faults if one[2] and re.search(one[0], address)), None)
            if fault:
                fault[2] -= 1
        reply = fault and (fault[1](request) if callable(fault[1]) else fault[1])
        request.faulted = bool(reply)
        if reply is HANG:
            self._closing.wait()
        return None if reply in (HANG, HANG_UP) else reply or self.answer(request)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, headers = urlsplit(self.path), {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        request = Request(self.command, unquote(url.path), dict(parse_qsl(url.query)), headers, body)
        request.reply = reply = self.owner._reply(request, f"{unquote_plus(self.path)} {body.decode()}".strip())
        if not reply:
            return
        raw = isinstance(reply.body, bytes)
        data = reply.body if raw else b"" if reply.body is None else json.dumps(reply.body).encode()
        kind = "application/octet-stream" if raw else "application/json; charset=utf-8"
        try:
            self.send_response(reply.status)
            for name, value in {"content-type": kind, "content-length": len(data), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            pass  # the client gave up

    do_POST = do_GET

    def log_message(self, *args):
        pass
