"""The parts of Codex's records that are decoded. `Raw` fields differ in type from record to record."""

from urllib.parse import unquote, urlparse

from msgspec import Raw, Struct
from msgspec.json import Decoder

NOTHING = Raw(b"null")
BOOKKEEPING = frozenset(
    "compacted world_state token_usage_record inter_agent_communication_metadata inter_agent_communication".split()
)


class Change(Struct, gc=False):
    type: str = ""
    content: str = ""
    unified_diff: str = ""
    move_path: str | None = None


class Item(Struct, gc=False):
    """A finished command or patch: an `item_completed` event's item, or the payload of an older event."""

    type: str = ""
    id: str | None = None
    call_id: str | None = None
    command: list[str] | str | None = None
    cwd: str | None = None
    exit_code: int | None = None
    aggregated_output: str | None = None
    changes: dict[str, Change] | None = None
    status: str | None = None
    success: bool | None = None
    content: Raw = NOTHING


class Payload(Item, gc=False):
    session_id: str | None = None
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    forked_from_ordinal_exclusive: int | None = None
    subagent_history_start_ordinal: int | None = None
    source: Raw = NOTHING
    turn_id: str | None = None
    model: str | None = None
    role: str | None = None
    name: str | None = None
    arguments: Raw = NOTHING
    action: Raw = NOTHING
    input: Raw = NOTHING
    output: Raw = NOTHING
    message: Raw = NOTHING
    item: Item | None = None
    started_at_ms: int | None = None


class Record(Struct, gc=False):
    timestamp: str = ""
    ordinal: int = 0
    type: str = ""
    payload: Payload | None = None


class Spawn(Struct):
    parent_thread_id: str = ""


class Subagent(Struct):
    thread_spawn: Spawn | None = None


class Source(Struct):
    subagent: Subagent | str | None = None


class Part(Struct, gc=False):
    text: str = ""


class Arguments(Struct, gc=False):
    cmd: str = ""
    command: list[str] | str = ""
    workdir: str | None = None
    working_directory: str | None = None
    input: str = ""
    session_id: int | str = ""
    chars: str = ""
    cell_id: int | str = ""


decode_record = Decoder(Record).decode
decode_arguments = Decoder(Arguments).decode
_decode_parts: Decoder[str | list[Part] | None] = Decoder(str | list[Part] | None)
_decode_source: Decoder[Source | str | None] = Decoder(Source | str | None)


def parts_of(content: Raw) -> list[str]:
    decoded = _decode_parts.decode(content) or ""
    return [decoded] if isinstance(decoded, str) else [part.text for part in decoded]


def text_of(content: Raw) -> str:
    return "\n".join(parts_of(content))


def parent_of(header: Payload) -> str:
    """The thread that spawned this one, if it is a subagent."""
    source = _decode_source.decode(header.source)
    if isinstance(source, Source) and isinstance(source.subagent, Subagent) and source.subagent.thread_spawn:
        return source.subagent.thread_spawn.parent_thread_id
    return header.parent_thread_id or ""


def folder_of(cwd: str) -> str:
    return unquote(urlparse(cwd).path) if cwd.startswith("file://") else cwd
