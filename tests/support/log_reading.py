"""Drives a reader the way the index does, and checks what every reader of a growing file must guarantee."""

import json
import random
from collections import Counter
from datetime import UTC, datetime
from typing import NamedTuple

from support.recordings import RECORDINGS
from suspect_commits.index.digest import digest
from suspect_commits.logs.agents import AGENTS, find_logs, reader_for
from suspect_commits.logs.events import Command, FileEdit

START = 1788271200
SECRET = "only-in-the-log"


class Result(NamedTuple):
    events: list
    unfinished: list
    skipped: int
    calls: int
    problem: str

    def of(self, kind):
        return [event for event in self.events + self.unfinished if isinstance(event, kind)]

    @property
    def commands(self):
        return [(command.text, command.exit_code, command.state) for command in self.of(Command)]

    @property
    def edits(self):
        return [(edit.path, [*filter(None, edit.added)], [*filter(None, edit.removed)]) for edit in self.of(FileEdit)]


class Lines:
    """The records of a log that a test writes, and its clock."""

    def __init__(self):
        self.records, self.now = [], START

    def tick(self):
        self.now += 1
        return datetime.fromtimestamp(self.now, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def data(self):
        return b"".join(json.dumps(record).encode() + b"\n" for record in self.records)


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else json.dumps(data, indent=2).encode())
    return path


def found(adapter):
    problems = {}
    logs = find_logs(next(agent for agent in AGENTS if agent.adapter == adapter), problems)
    assert problems == {}
    return sorted(log.path for log in logs)


def recorded(pattern):
    paths = sorted(RECORDINGS.glob(pattern))
    assert paths
    return paths


def read_whole(adapter, path):
    events = []
    return _result(events, reader_for(adapter).read(str(path), None, events.append))


def read_copy(adapter, data):
    events = []
    reading = reader_for(adapter).read_copy(data, events.append)
    return reading and _result(events, reading)


def _result(events, reading):
    return Result(events, list(reading.unfinished), reading.skipped, reading.calls, reading.problem)


def assert_pieces_equal_whole(adapter, path, data, rng, pieces=25):
    events, cursor, counts = [], None, Counter()
    for end in [*sorted(rng.sample(range(len(data)), pieces)), len(data)]:
        reading = reader_for(adapter).read(str(put(path, data[:end])), cursor, events.append)
        assert reading.from_start == (cursor is None)
        counts.update(skipped=reading.skipped, calls=reading.calls)
        cursor = json.loads(json.dumps(reading.cursor))
        assert SECRET not in str(cursor)
    assert _result(events, reading._replace(**counts)) == read_whole(adapter, path)


def mutated(data, rng):
    """Damage to the bytes, or a value of another type, which gets past the JSON parser."""
    data = bytearray(data)
    for _ in range(rng.randint(1, 6)):
        at = rng.randrange(len(data) + 1)
        start = data.find(b'":', at) + 2
        if rng.random() < 0.5:
            data[at : at + rng.randint(0, 9)] = rng.choice([rng.randbytes(3), b"", b"\\ud83d", b"\n", b"[" * 2000])
        else:
            value = rng.choice([b"null", b"[]", b"{}", b"-1", b"1e300", b'""', b"true", b'"\\u0000"', b"9" * 30])
            data[start:start] = value + b',"was":'
    return bytes(data)


def assert_damage_is_survived(adapter, path, logs, rounds=120):
    """Through the extraction of facts too, which is where an odd value would do its harm."""
    rng, noticed, reader = random.Random(7), 0, reader_for(adapter)
    for _ in range(rounds):
        data = mutated(rng.choice(logs), rng)
        put(path, data)
        reading = digest(lambda emit: reader.read(str(path), None, emit)).reading
        reader.read_copy(data, lambda event: None)
        noticed += bool(reading.skipped or reading.problem)
    assert noticed > rounds / 2
