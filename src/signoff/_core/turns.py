"""What an adapter learns of the run that its framework is driving."""

from signoff._core.calls import Call
from signoff._core.records import Record, RunStatus


class Rewind(Record):
    note: str
    """For the model."""
    directions: str
    """All that people had told the run by then. The calls that it goes back to count as planned
    under these."""


class Standing(Record):
    """Where a run stands, without its history."""

    status: RunStatus
    directions: str | None
    """People's guidance, any new goal and any rewind, worded for the model."""
    rewinds: list[Rewind] = []


class Scrutiny(Record):
    """What the policy and a tool's own options could do to a call, whatever its arguments."""

    stops: bool
    """Deny it, or ask for approval."""
    verifies: bool
    reads_confidence: bool

    @property
    def holds(self) -> bool:
        return self.stops or self.verifies


class Lookup(Record):
    scrutiny: Scrutiny
    call: Call | None
    """None if the run has no such call yet."""
