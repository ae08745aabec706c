"""An agent's history, in segments that are never split when it is shortened."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from signoff._core.records import Guidance, Message, Note, Record

GOAL = "goal"
"""The key of an agent's first step."""
REPLY = "reply"
"""How the key of a model's reply begins."""

Failure = Literal["refused", "incomplete", "error"]
"""Why a model gave no reply: its provider would not take the conversation, or the reply was not
whole, or something else went wrong, such as an outage."""


class Segment(Record):
    """A message. For a model's reply, it includes the results of its calls."""

    run_id: str
    step: int
    kind: Literal["request", "calls", "answer", "left_out"] | Note
    message: Message
    """For an answer that a person edited or replaced, this is their version."""
    lead: Message | None = None
    """For a reply that waited while other turns went on, a note that says so."""
    following: list[Message] = Field(default_factory=list)
    """The result of each call. For an answer that was not sent, why not."""
    open: list[int] = Field(default_factory=list)
    """The places of the calls that have no outcome yet. `following` says what they wait for."""
    written: str | None = None
    """An answer as the model wrote it."""
    replaced_by: str | None = None
    secrets: list[str] = Field(default_factory=list)
    reach: tuple[str, int] | None = None
    """For a summary, the run and the step up to which it replaces the conversation."""

    @property
    def covered_run(self) -> str:
        """The run that this is from, or for a summary the last run that it covers."""
        return self.reach[0] if self.reach else self.run_id

    @property
    def messages(self) -> list[Message]:
        return [*([self.lead] if self.lead else []), self.message, *self.following]


class History(Record):
    """What an agent needs to take its next step."""

    segments: list[Segment]
    guidance: list[Guidance]
    steps: int
    """How many steps the run had when this was read."""
    rejected: dict[str, int] = Field(default_factory=dict)
    """The steps of the calls that a person rejected, by their digest."""
    can_withdraw: bool = False
    """Whether a call is pending in another turn. Known only if `first` is None."""
    first: int | None = None
    """The step at which `segments` begin. None if they are all that the model is to see."""


class Reply(Record):
    """A model's reply, as it is sent to the store."""

    seen: int
    """How many steps the run had when the model was asked."""
    message: Message
    secrets: list[str] = Field(default_factory=list)
    """The names of the secret arguments in its calls."""


def messages(segments: Iterable[Segment]) -> list[Message]:
    return [message for segment in segments for message in segment.messages]


def reply_key(seen: int) -> str:
    """A reply's key is the number of steps that its model saw."""
    return f"{REPLY}{seen}"


def call_key(reply: int, place: int) -> str:
    """A call's key is its position, since models reuse their own ids."""
    return f"{reply}.{place}"


def result(call: Message, content: str) -> Message:
    return {"role": "tool", "tool_call_id": call["id"], "content": content}


def is_pinned(segment: Segment, current_run: str) -> bool:
    """Whether no summary may replace it: this run's goal, or the note of a rewind."""
    return segment.run_id == current_run and segment.kind in ("request", "goal", "rewind")
