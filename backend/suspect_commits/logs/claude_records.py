"""The parts of Claude Code's records that are decoded. `Raw` fields are decoded only when they matter."""

from msgspec import Raw, Struct
from msgspec.json import Decoder

from suspect_commits.logs.edits import SIZE_LIMIT

NOTHING = Raw(b"null")
BOOKKEEPING = frozenset(
    "system summary call-started api-request api-request-route api-request-shape api-request-blob tools-used "
    "last-prompt atis-latch cost-state mode permission-mode worktree-state file-history-snapshot pr-link "
    "file-history-delta custom-title ai-title agent-name agent-color agent-setting tag bridge-session "
    "attribution-snapshot relocated frame-link".split()
)


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Raw = NOTHING
    tool_use_id: str = ""
    content: Raw = NOTHING
    is_error: bool | None = None


class Message(Struct, gc=False):
    model: str | None = None
    content: str | list[Block] = ""


class Attachment(Struct, gc=False):
    type: str = ""
    prompt: Raw = NOTHING


class Progress(Struct, rename="camel", gc=False):
    type: str = ""
    agent_id: str | None = None
    message: Raw = NOTHING


class Record(Struct, rename="camel", gc=False):
    type: str = ""
    uuid: str | None = None
    parent_uuid: str | None = None
    timestamp: str = ""
    session_id: str = ""
    agent_id: str | None = None
    cwd: str | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    message: Message | None = None
    tool_use_result: Raw = NOTHING
    data: Progress | None = None
    attachment: Attachment | None = None
    content: Raw = NOTHING


class Replacement(Struct, gc=False):
    old_string: str = ""
    new_string: str = ""


class Arguments(Replacement, gc=False):
    command: str = ""
    file_path: str = ""
    notebook_path: str = ""
    content: str = ""
    edits: list[Replacement] = []
    task_id: str = ""
    bash_id: str = ""
    shell_id: str = ""


class Hunk(Struct, gc=False):
    lines: Raw


class FileDiff(Struct, rename="camel", gc=False):
    file_path: str
    hunks: list[Hunk] | None = None


class ShellDiff(Struct, gc=False):
    files: list[FileDiff] | None = None


class Details(Struct, rename="camel", gc=False):
    structured_patch: list[Hunk] | None = None
    interrupted: bool | None = None
    background_task_id: str | None = None
    return_code_interpretation: str | None = None
    persisted_output_path: str | None = None
    stdout: Raw = NOTHING
    bash_edit_diff: ShellDiff | None = None


decode_record = Decoder(Record).decode
decode_arguments = Decoder(Arguments).decode
_decode_details: Decoder[Details | str | list[Raw] | None] = Decoder(Details | str | list[Raw] | None)
_decode_lines = Decoder(list[str]).decode
_decode_content: Decoder[str | list[Block] | None] = Decoder(str | list[Block] | None)


def details_of(record: Record) -> Details:
    """`toolUseResult` is an object on success, a string on failure, and missing in a subagent's log."""
    details = _decode_details.decode(record.tool_use_result)
    return details if isinstance(details, Details) else Details()


def lines_of(hunks: list[Hunk]) -> list[str] | None:
    """None for a patch that is too large to decode within the memory limit, and for git to compare."""
    if sum(len(hunk.lines) for hunk in hunks) > SIZE_LIMIT:
        return None
    return [line for hunk in hunks for line in _decode_lines(hunk.lines)]


def text_of(content: Raw) -> str:
    decoded = _decode_content.decode(content) or ""
    return decoded if isinstance(decoded, str) else "\n".join(block.text for block in decoded)
