"""What `start`, `resume` and `stream` give the application."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from signoff import Review
from signoff.adapters._values import Args

N = TypeVar("N")


@dataclass(frozen=True)
class Result(Generic[N]):
    """Where a run stands. While it is not `finished`, `resume(result.id)` goes on with it."""

    id: str
    status: Literal["finished", "paused", "held", "busy"]
    output: Any = None
    """The final answer, as a person let it through."""
    reviews: list[Review] = field(default_factory=list, repr=False)
    """What the run waits for, as its reviewers see it. That includes an answer that is held."""
    native: N | None = None
    """The framework's own result, if the model gave its answer just now and it stands."""


@dataclass(frozen=True)
class StreamEvent:
    """A piece of the model's `text`, a `call`, its `result`, a `review`, or the `end`."""

    type: Literal["text", "call", "result", "review", "end"]
    text: str | None = None
    """The piece, or for a `result` what the model is told."""
    tool: str | None = None
    args: Args | None = None
    """As the model gave them, with secrets masked."""
    review_id: str | None = None
    result: Result[Any] | None = None
    """At the `end`, what `start` returns, without `reviews`: those show what is held back."""


Listener = Callable[[StreamEvent], None]
