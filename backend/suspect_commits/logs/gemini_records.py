"""The parts of Gemini CLI's records that are decoded."""

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from suspect_commits.logs.documents import NOTHING


class Response(Struct, gc=False):
    output: str = ""
    error: str = ""


class FunctionResponse(Struct, gc=False):
    response: Response | None = None


class Result(Struct, rename="camel", gc=False):
    function_response: FunctionResponse | None = None


class Text(Struct, gc=False):
    text: str = ""
    thought: bool = False


class ToolCall(Struct, rename="camel", gc=False):
    name: str
    status: str
    id: str = ""
    timestamp: str = ""
    args: Raw = NOTHING
    result: Raw = NOTHING
    result_display: Raw = NOTHING


class Record(Struct, rename="camel", gc=False):
    """A header, a message, or an instruction to change the history."""

    session_id: str = ""
    project_hash: str = ""
    kind: str = ""
    messages: list[Raw] | None = None  # in the older format, one document
    id: str = ""
    type: str = ""
    timestamp: str = ""
    model: str | None = None
    content: str | Text | list[str | Text] | None = None
    tool_calls: list[ToolCall] = []
    set: Raw = field(default=NOTHING, name="$set")
    patch: Raw = field(default=NOTHING, name="$patch")
    rewind_to: Raw = field(default=NOTHING, name="$rewindTo")

    def changes_history(self) -> bool:
        return not (self.set is self.patch is self.rewind_to)

    def text(self) -> str:
        parts = self.content if isinstance(self.content, list) else [self.content or ""]
        return "".join(part if isinstance(part, str) else "" if part.thought else part.text for part in parts)


class Arguments(Struct, gc=False):
    command: str = ""
    dir_path: str | None = None
    directory: str | None = None  # its name in older releases
    file_path: str = ""
    content: str = ""
    old_string: str = ""
    new_string: str = ""
    pid: int = 0


class Display(Struct, rename="camel", gc=False):
    file_path: str = ""
    file_diff: str = ""


class Projects(Struct, gc=False):
    projects: dict[str, str]


decode_record = Decoder(Record).decode
decode_arguments = Decoder(Arguments).decode
decode_projects = Decoder(Projects).decode
_result: Decoder[str | Result | list[str | Result] | None] = Decoder(str | Result | list[str | Result] | None)
_display: Decoder[str | Display | list[Raw] | None] = Decoder(str | Display | list[Raw] | None)


def result_of(call: ToolCall) -> str:
    """What the model was told."""
    result = _result.decode(call.result)
    for part in result if isinstance(result, list) else [result]:
        if isinstance(part, str):
            return part
        if part and part.function_response and (response := part.function_response.response):
            return response.output or response.error
    return ""


def display_of(call: ToolCall) -> str | Display:
    """What the user was shown. A terminal's styled cells, which come as a list, are left out."""
    display = _display.decode(call.result_display)
    return display if isinstance(display, str | Display) else ""
