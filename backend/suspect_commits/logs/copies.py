"""Reads a file that holds a copy of some agent's log, taken from a repository. Anyone may have written it."""

import os
import re

from suspect_commits.logs.agents import AGENTS, reader_for
from suspect_commits.logs.events import Command, Cursor, Emit, Event, FileEdit, Kin, Reading

EVENT_LIMIT = 30_000
LATEST_TIME = 1 << 33  # the year 2242
FOLDER_DEPTH = 100
ID_LENGTH = 200
_HOME = re.compile(r"/(Users|home)/[\w.@-]+")


class Implausible(Exception):
    """No agent wrote this. It is not a ValueError, which a reader would take for one bad record."""


def read(path: str, cursor: Cursor | None, emit: Emit) -> Reading:
    """The cursor that it returns names the agent."""
    with open(path, "rb") as file:
        data = file.read()
    checked = _Checked(emit)
    for adapter in dict.fromkeys(agent.adapter for agent in AGENTS):
        if reading := reader_for(adapter).read_copy(data, checked.emit):
            return reading._replace(
                cursor={"adapter": adapter}, unfinished=list(map(checked.admit, reading.unfinished))
            )
    return Reading({"adapter": ""}, problem="in no format that suspect knows")


class _Checked:
    def __init__(self, emit: Emit) -> None:
        self._emit, self._events = emit, 0

    def emit(self, event: Event) -> None:
        self._emit(self.admit(event))

    def admit(self, event: Event) -> Event:
        self._events += 1
        if self._events > EVENT_LIMIT:
            raise Implausible(f"over {EVENT_LIMIT} events")
        if isinstance(event, Kin):
            return event
        place = event.place
        if not all(0 <= at < LATEST_TIME for at in (place.at, event.ended if isinstance(event, Command) else 0)):
            raise Implausible("a time out of range")
        if place.cwd.count(os.sep) > FOLDER_DEPTH or "\0" in place.cwd or len(place.session) > ID_LENGTH:
            raise Implausible("an impossible folder or session id")
        return _anonymous(event._replace(place=place._replace(cwd=_without_user(place.cwd))))


def _anonymous(event: Event) -> Event:
    """A home folder is named after its owner, who is most likely the commit's author."""
    if isinstance(event, FileEdit):
        return event._replace(path=_without_user(event.path))
    if isinstance(event, Command):
        return event._replace(text=_without_user(event.text), output=_without_user(event.output))
    return event if isinstance(event, Kin) else event._replace(text=_without_user(event.text))


def _without_user(text: str) -> str:
    return _HOME.sub(r"/\1/user", text)
