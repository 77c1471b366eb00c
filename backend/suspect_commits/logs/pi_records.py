"""The parts of pi's entries that are decoded."""

from msgspec import Raw, Struct
from msgspec.json import Decoder

from suspect_commits.logs.documents import NOTHING

BOOKKEEPING = frozenset(
    "model_change thinking_level_change compaction branch_summary custom custom_message label session_info usage "
    "context_edit".split()
)
OTHER_ROLES = frozenset("system custom hookMessage branchSummary compactionSummary".split())


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    arguments: Raw = NOTHING


class NestedCall(Struct, gc=False):
    name: str
    status: str
    arguments: Raw = NOTHING  # left out when large
    error: str = ""  # its first 500 characters


class NestedCalls(Struct, gc=False):
    calls: list[NestedCall] = []


class Message(Struct, rename="camel", gc=False):
    role: str
    content: str | list[Block] = ""
    model: str = ""
    stop_reason: str = ""
    tool_call_id: str = ""
    is_error: bool = False
    details: Raw = NOTHING
    nested_calls: NestedCalls | None = None
    command: str = ""
    output: str = ""
    exit_code: int | None = None
    cancelled: bool = False

    def text(self) -> str:
        if isinstance(self.content, str):
            return self.content
        return "\n".join(block.text for block in self.content if block.type == "text")


class Entry(Struct, rename="camel", gc=False):
    type: str
    id: str = ""
    timestamp: str = ""
    cwd: str = ""
    parent_session: str | None = None
    branched_from: str | None = None
    message: Message | None = None


class Replacement(Struct, rename="camel", gc=False):
    old_text: str = ""
    new_text: str = ""


class Arguments(Replacement, gc=False):
    command: str = ""
    path: str = ""
    content: str = ""
    edits: list[Replacement] | str = []  # some models send the list as JSON text, which pi accepts

    def replacements(self) -> list[Replacement]:
        listed = _decode_replacements(self.edits) if isinstance(self.edits, str) else self.edits
        return [*listed, self] if self.old_text else listed


class Details(Struct, gc=False):
    diff: str = ""


decode_entry = Decoder(Entry).decode
decode_arguments = Decoder(Arguments).decode
_details: Decoder[Details | None] = Decoder(Details | None)
decode_details = _details.decode
_decode_replacements = Decoder(list[Replacement]).decode
