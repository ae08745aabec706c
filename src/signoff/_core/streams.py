"""What the stream of a turn yields."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from signoff._core.values import Args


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
    result: Any = None
    """At the `end`, what `start` returns: a `Run`, or an adapter's `Result`.

    What could show a held answer is left out: a run's `steps` and `messages`, a result's `reviews`.
    """
    run_id: str | None = None
    step: int | None = None
    """The step of the call in the run `run_id`, for a `call`, a `result` and a `review`."""


Listener = Callable[[StreamEvent], None]
