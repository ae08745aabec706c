"""What `start` and `resume` give the application."""

from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from signoff import Review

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
