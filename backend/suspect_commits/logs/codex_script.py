"""Finds the shell calls in the JavaScript of Codex's code mode, and their results in what it printed."""

import json
import re
from typing import NamedTuple

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`)"""
_TOKENS = re.compile(
    rf"""(?:\b|["'])(cmd|command|workdir|chars|session_id)["']?\s*[:=]\s*({_STRING}|[\w.]+)|({_STRING})""",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_STATUS = re.compile(r"(?:Process exited with code|Exit code:) (-?\d+)|Process running with session ID (\d+)")
_PRINTED_STATUS = re.compile(
    r"""(?i)(?:\bexit(?:[_ ]?code)?["']?[:= ] ?(-?\d+)|\bsession(?:[_ ]?id)?["']?[:= ] ?(\d+))\b"""
)


class Request(NamedTuple):
    """A command to start, or a poll of the process `session`."""

    command: str = ""
    workdir: str = ""
    session: str = ""
    interrupts: bool = False


class Response(NamedTuple):
    output: str
    exit_code: int | None = None
    session: str = ""  # set while the process runs on


def requests_in(script: str) -> list[Request]:
    if not any(tool in script for tool in ("exec_command", "write_stdin", "shell_command")):
        return []
    requests: list[Request] = []
    strings, workdir, computed = [], "", ""
    for key, value, string in _TOKENS.findall(script):
        is_literal = value[:1] in ("'", '"', "`")
        if string:
            strings.append(string)
        elif key in ("cmd", "command"):
            if is_literal:
                requests.append(Request(_unquote(value)))
            else:
                computed = value
        elif key == "session_id" and value.isdigit():
            requests.append(Request(session=value))
        elif key == "workdir" and is_literal:
            workdir = _unquote(value)
            if requests and not requests[-1].workdir:
                requests[-1] = requests[-1]._replace(workdir=workdir)
        elif key == "chars" and requests and is_literal and "\x03" in _unquote(value):
            requests[-1] = requests[-1]._replace(interrupts=True)
    if not requests and (computed or re.search(r"[{,]\s*cmd\s*[,}]", script)):
        # The commands sit in a variable or a list; a label or separator among them runs nothing known.
        requests = [Request(text) for text in map(_unquote, strings) if " " in text.strip()]
    return [request._replace(workdir=request.workdir or workdir) for request in requests]


def responses_in(parts: list[str], expected: int) -> list[Response] | None:
    """One response for each request, or None when what was printed cannot be told apart."""
    structured = [response for part in parts for response in _structured(part)]
    if len(structured) == expected:
        return structured
    if expected == 1:
        return [merged(parts)]
    return [_printed(part) for part in parts] if len(parts) == expected else None


def merged(parts: list[str]) -> Response:
    responses = [response for part in parts for response in _structured(part) or [_printed(part)]]
    output = "\n".join(response.output for response in responses)
    exit_code = next((r.exit_code for r in reversed(responses) if r.exit_code is not None), None)
    return Response(output, exit_code, next((r.session for r in reversed(responses) if r.session), ""))


def direct_response(text: str) -> Response | None:
    """The result of a tool that the model called itself; None when the call was refused."""
    if text.startswith("{"):
        return next(iter(_structured(text)), None)
    header, found, output = text.partition("Output:\n")
    status = _STATUS.search(header.rpartition("Chunk ID:")[2])
    if not (status and (found or text.endswith("Output:"))):
        return None
    return Response(output, int(status[1]) if status[1] else None, status[2] or "")


def _structured(part: str) -> list[Response]:
    if not part.startswith(("{", "[")):
        return []
    try:
        return _results(json.loads(part))
    except ValueError:
        return []


def _results(value: object) -> list[Response]:
    if isinstance(value, dict):
        if isinstance(value.get("output"), str):
            status = value["metadata"] if isinstance(value.get("metadata"), dict) else value
            exit_code = status.get("exit_code")
            session = str(value.get("session_id") or "")
            return [Response(value["output"], exit_code if isinstance(exit_code, int) else None, session)]
        value = list(value.values())
    return [result for item in value for result in _results(item)] if isinstance(value, list) else []


def _printed(part: str) -> Response:
    """Bare output. The script may have added the status in words of its own, on a short last line."""
    if part.startswith(("Exit code:", "Chunk ID:")) and (response := direct_response(part)):
        return response
    ending = [line for line in part.rstrip()[-200:].split("\n")[-2:] if len(line) < 60 and "rror" not in line]
    found = _PRINTED_STATUS.findall("\n".join(ending))
    exit_code = next((int(code) for code, _ in found if code), None)
    return Response(part, exit_code, next((session for _, session in found if session), ""))


def _unquote(literal: str) -> str:
    def unescape(match: re.Match[str]) -> str:
        code = match[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)

    return _ESCAPE.sub(unescape, literal[1:-1])
