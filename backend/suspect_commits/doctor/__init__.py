"""`suspect doctor`: what suspect can see on this machine, what is wrong, and the cure."""

from typing import NamedTuple


class Problem(NamedTuple):
    area: str  # as in schemas/doctor.output.schema.json
    problem: str
    cure: str
