"""What `start`, `resume` and `stream` give the application."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from signoff import Review
from signoff.adapters._values import Args

N = TypeVar("N")


@dataclass(frozen=True)
class Result(Generic[N]):
    """The state of a run. Until it is `finished`, `resume(result.id)` continues it."""

    id: str
    status: Literal["finished", "paused", "held", "busy"]
    output: Any = None
    """The final answer, with any change that a person made to it."""
    reviews: list[Review] = field(default_factory=list, repr=False)
    """What the run waits for, as its reviewers see it. That includes an answer that is held."""
    native: N | None = None
    """The framework's own result, if the model answered just now and nobody changed that."""


@dataclass(frozen=True)
class StreamEvent:
    """A piece of the model's `text`, a `call`, its `result`, a `review`, or the `end`."""

    type: Literal["text", "call", "result", "review", "end"]
    text: str | None = None
    """The piece of text, or for a `result` the text that the model is given."""
    tool: str | None = None
    args: Args | None = None
    """The call's arguments as the model gave them, with secrets masked."""
    review_id: str | None = None
    result: Result[Any] | None = None
    """At the `end`, what `start` returns.

    Its `reviews` are left out, since they show held answers.
    """


Listener = Callable[[StreamEvent], None]
