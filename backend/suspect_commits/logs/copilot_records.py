"""The parts of Copilot CLI's events that are decoded, and of the JSON document that came before them."""

from msgspec import Raw, Struct
from msgspec.json import Decoder

from suspect_commits.logs.documents import NOTHING

# There are over a hundred kinds of event. Outside `tool.`, a new one under a known prefix is bookkeeping.
BOOKKEEPING = tuple(
    "session. assistant. model. system. subagent. hook. permission. skill. user_input. elicitation. sampling. mcp "
    "ui. external_tool. command capabilities. pending_messages. auto_mode_switch. exit_plan_mode. workflow. "
    "session_limits_exhausted. tool_search. tool.execution_progress tool.execution_partial_result".split()
)


class Record(Struct, rename="camel", gc=False):
    type: str
    timestamp: str = ""
    id: str = ""
    agent_id: str | None = None
    data: Raw = NOTHING


class Context(Struct, gc=False):
    cwd: str = ""


class Result(Struct, rename="camel", gc=False):
    content: str = ""
    detailed_content: str | None = None
    message: str = ""  # of an error


class Shell(Struct, rename="camel", gc=False):
    shell_id: str = ""
    exit_code: int | None = None


class Data(Struct, rename="camel", gc=False):
    session_id: str = ""
    context: Context | None = None
    cwd: str = ""
    model: str | None = None
    selected_model: str | None = None
    new_model: str | None = None
    content: str | None = None
    source: str | None = None
    parent_tool_call_id: str | None = None
    tool_call_id: str = ""
    tool_name: str = ""
    mcp_server_name: str | None = None
    arguments: Raw = NOTHING
    success: bool = False
    result: Result | None = None
    error: Result | None = None
    shell_execution: Shell | None = None
    kind: Shell | None = None  # of a notification
    legacy_session: Raw = NOTHING


class Arguments(Struct, gc=False, rename={"shell_id": "shellId", "session_id": "sessionId"}):
    command: str = ""
    path: str = ""
    file_text: str = ""
    old_str: str = ""
    new_str: str | None = None
    input: str = ""
    patch: str = ""
    shell_id: str | int | None = None
    session_id: str | int | None = None  # the shell's, in older releases


class LegacySession(Struct, rename="camel", gc=False):
    session_id: str
    timeline: list[Raw]
    selected_model: str | None = None


class LegacyResult(Struct, gc=False):
    type: str
    log: str = ""


class LegacyEntry(Struct, rename="camel", gc=False):
    type: str
    timestamp: str
    id: str = ""
    text: str = ""
    call_id: str = ""
    name: str = ""
    arguments: Raw = NOTHING
    result: LegacyResult | None = None


decode_record = Decoder(Record).decode
decode_data = Decoder(Data).decode
decode_legacy_session = Decoder(LegacySession).decode
decode_legacy_entry = Decoder(LegacyEntry).decode
_arguments: Decoder[Arguments | str] = Decoder(Arguments | str)


def arguments_of(raw: Raw) -> Arguments:
    """`apply_patch` takes a bare string."""
    arguments = _arguments.decode(raw)
    return Arguments(patch=arguments) if isinstance(arguments, str) else arguments
