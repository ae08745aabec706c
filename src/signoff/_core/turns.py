"""What the store tells an adapter about the run that its framework is driving."""

from datetime import datetime
from typing import Any

from signoff._core.calls import Call
from signoff._core.records import Message, Record, RunStatus


class Rewind(Record):
    note: str
    """What the model is told about the rewind."""
    directions: str
    """All that people had told the run by then. The calls that it goes back to count as planned
    under these directions."""


class TurnStatus(Record):
    """A run's status and directions, without its history."""

    status: RunStatus
    directions: str | None
    """People's guidance, any new goal and any rewind, worded for the model."""
    rewinds: list[Rewind] = []


class PossibleActions(Record):
    """What the policy and a tool's own options could do to a call, whatever its arguments."""

    stops: bool
    """It could deny the call, or ask for approval."""
    verifies: bool
    reads_confidence: bool

    @property
    def holds(self) -> bool:
        return self.stops or self.verifies


class Lookup(Record):
    possible_actions: PossibleActions
    call: Call | None
    """None if the run has no such call yet."""


class TurnView(TurnStatus):
    """The answer to an adapter's update of its run, with all that the adapter asked about."""

    applied: bool
    """False if the adapter's copy of the run was out of date, so that nothing was stored."""
    state_version: int
    state: Any = None
    """The saved state. It is sent only if the update was not applied."""
    has_later_turn: bool = False
    """Whether its conversation has gone on to a newer turn. It is sent with the saved state."""
    possible_actions: list[PossibleActions] = []
    """For each tool that the adapter asked about, in the same order."""
    call: Call | None = None


class TurnSummary(Record):
    """One run of a conversation, with its saved state and without its steps."""

    id: str
    agent: str | None
    parent_id: str | None
    created_at: datetime
    status: RunStatus
    rewinds: list[Rewind]
    state_version: int
    state: Any = None


def since_last_prompt(messages: list[Message]) -> list[Message]:
    """The messages from the user's last prompt on. Earlier turns have runs of their own."""
    start = max((i for i, each in enumerate(messages) if each["role"] == "user"), default=0)
    while start and messages[start - 1]["role"] == "user":
        start -= 1
    return messages[start:]
