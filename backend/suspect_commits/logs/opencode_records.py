"""The parts of opencode's sessions, messages and parts that are decoded. They are the same in all its stores."""

from typing import Annotated

from msgspec import Meta, Raw, Struct, field
from msgspec.json import Decoder

from suspect_commits.logs.documents import NOTHING

Milliseconds = Annotated[float, Meta(ge=0, le=1e14)]
BOOKKEEPING = frozenset("reasoning step-start step-finish snapshot patch file agent retry compaction subtask".split())


class Session(Struct, gc=False):
    id: str
    parent: str | None = field(default=None, name="parentID")
    directory: str = ""


class Created(Struct, gc=False):
    created: Milliseconds


class Folders(Struct, gc=False):
    cwd: str = ""


class Message(Struct, gc=False):
    role: str
    time: Created
    model_id: str = field(default="", name="modelID")
    path: Folders | None = None
    summary: Raw = NOTHING  # true on compaction's summary; on a user's message, the turn's diffs


class Span(Struct, gc=False):
    start: Milliseconds = 0
    end: Milliseconds | None = None


class State(Struct, gc=False):
    status: str
    input: Raw = NOTHING
    output: Raw = NOTHING
    error: str = ""
    metadata: Raw = NOTHING
    time: Span | None = None


class Part(Struct, gc=False):
    type: str
    text: str = ""
    synthetic: bool | None = None
    time: Span | None = None
    tool: str = ""
    call_id: str = field(default="", name="callID")
    state: State | None = None


class Replacement(Struct, rename="camel", gc=False):
    old_string: str = ""
    new_string: str = ""


class Input(Replacement, gc=False):
    command: str = ""
    workdir: str | None = None
    file_path: str = ""
    content: str = ""
    edits: list[Replacement] = []
    patch_text: str = ""


class Metadata(Struct, gc=False):
    exit: int | None = None
    output: str = ""
    diff: str = ""


class ExportedMessage(Struct, gc=False):
    info: Raw = NOTHING
    parts: list[Raw] = []


class Export(Struct, gc=False):
    """What `opencode export` prints."""

    info: Session
    messages: list[ExportedMessage]


decode_session = Decoder(Session).decode
decode_message = Decoder(Message).decode
decode_part = Decoder(Part).decode
decode_input = Decoder(Input).decode
decode_export = Decoder(Export).decode
_output: Decoder[str | None] = Decoder(str | None)
_metadata: Decoder[Metadata | None] = Decoder(Metadata | None)


def output_of(state: State) -> str:
    return _output.decode(state.output) or ""


def metadata_of(state: State) -> Metadata:
    return _metadata.decode(state.metadata) or Metadata()
