"""A conversation in the order in which it happened, for whoever shows it to its user."""

from datetime import datetime
from typing import Any, Literal

from signoff._core.calls import Call, Watch
from signoff._core.records import Record, RunStatus


class TurnState(Record):
    id: str
    status: RunStatus
    busy: bool
    """A process is working in it."""
    due: bool
    """Resuming it now could take it further."""
    scheduled: bool = False
    """It is paused with a time to be resumed, as it is while a worker gets ready to enter it."""
    answer_for_requester: bool = False
    """It waits for its requester to confirm an answer, which no entry shows."""
    error: str | None = None


class ConversationEntry(Record):
    """A user's message, what the agent said before a call, a call, or a released answer."""

    type: Literal["user", "text", "call", "answer"]
    turn: str
    run_id: str
    """The turn's own id, or that of the sub-agent's run that made the call."""
    step: int
    """0 for an answer."""
    content: Any = None
    images: list[str] = []
    """Those of a user's message, as URLs."""
    call: Call | None = None
    """As it stands now. Its secrets are not masked, and it has the reviewers' comments.

    A result that may be an answer which was not released is left out.
    """
    at: datetime


class Conversation(Record):
    id: str
    requested_by: str | None
    """Whoever began it."""
    tenant: str | None = None
    is_foreign: bool = False
    """Its first run is no turn of this agent. A turn would still share its grants and totals."""
    turns: list[TurnState]
    entries: list[ConversationEntry]
    watches: list[Watch]
    """One of these is met when an unfinished turn changes or becomes due."""
