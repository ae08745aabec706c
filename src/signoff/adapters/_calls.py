"""How an adapter describes a call to the gate, and the outcome that it gets back."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from signoff import Call, Cancelled, Conflict, Forbidden, Invalid, Paused, Unavailable
from signoff._executor.exceptions import Postponed, Refused, Rerouted, Suspended, ToolError
from signoff.adapters._values import Args, as_json, short_hash

__all__ = ["Postponed", "Refused", "Rerouted", "Suspended", "ToolError"]

T = TypeVar("T")

AGENT_MARK = "__signoff_agent__"
"""An attribute that marks a function whose only job is to run a sub-agent."""

enclosing_call: ContextVar[Call | None] = ContextVar("signoff_enclosing", default=None)
"""The call that this code runs inside. An agent that starts here is a sub-agent."""


class OfferedTool(NamedTuple):
    """A tool that the agent offers to its model. The fields mean the same as in `ToolCall`."""

    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None
    function: object = None
    is_agent: bool = False


@dataclass(frozen=True)
class ToolCall:
    """A tool call that a framework is about to make.

    `name`, `args` and `place` are the call as the model made it, and identify it. The other fields
    describe what would really run.
    """

    name: str
    args: Args
    place: object
    """JSON that distinguishes it from identical calls in the run, and stays the same on resume."""
    description: str | None = None
    parameters: dict[str, Any] | None = None
    function: object = None
    """The function behind the tool, if known. It may be decorated under another name."""
    is_agent: bool = False
    """The tool only runs a sub-agent, so it is safe to leave it at a pause and call it again."""
    needs_approval: bool = False
    """The framework's own setting requires approval, which Signoff then asks for."""
    ending: object = None
    """The finish reason of the model's reply, or the provider's metadata that has it, if known."""
    _: KW_ONLY
    validated: Args | None = None
    """The arguments after the framework's coercion and the application's hooks.

    The policy judges these, or `args` if they are None.
    """
    instead: str | None = None
    """The name of the tool that a rewind has chosen to run instead of `name`."""
    reason: str | None = None
    """The text that the model wrote in the same reply as the call."""
    retry: bool = False
    """The call has just failed in this process, and the application's own code is retrying it."""

    @property
    def key(self) -> str:
        """Identifies the call.

        The model's own id will not do, since models reuse ids, and two resumes that race get
        different ones.
        """
        return short_hash(self.place, self.name, self.args)

    @property
    def judged(self) -> Args:
        return self.args if self.validated is None else self.validated

    @property
    def tool(self) -> OfferedTool:
        about = self.description, self.parameters, self.function, self.is_agent
        return OfferedTool(self.instead or self.name, *about)


@dataclass(frozen=True)
class ResultCodec(Generic[T]):
    """Converts a framework's result to JSON for the store, and back when its call is replayed."""

    read: Callable[[T], Any] = as_json
    """The JSON that rules and reviewers see. Raises `ToolError` if the result is a failure."""
    dump: Callable[[T], Any] | None = None
    """JSON for what `read` leaves out, such as an artifact or a change of state, or None."""
    load: Callable[[Any, Any], T] | None = None
    """Rebuilds the result from the values of `dump` and `read`.

    The first is None if there was none, or if it could not be stored.
    """


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """What to give the model for a call: `native` if `use_native` is set, and otherwise `text`."""

    text: str
    is_error: bool = False
    native: T | None = None
    """The tool's result in the framework's own type, either fresh or rebuilt from the store."""
    notice: str | None = None
    """Tells the model that a person edited the call. `text` includes it, and `native` does not."""
    call: Call | None = None
    """None if the arguments did not fit or were cut off, so nothing was recorded."""
    use_native: bool = False
    replaced: T | None = None
    """The original result, if a person replaced it with `text`.

    Its parts that the model never sees, such as a change of state, still apply.
    """

    @property
    def is_overridden(self) -> bool:
        """Whether the gate or a person stopped, changed or answered the call.

        An answer that the model gave in the same reply is then out of date. A tool's own failure
        does not count.
        """
        call = self.call
        return not call or bool(call.edited or call.by) or call.status not in ("done", "failed")


class Rewrite(Exception):
    """A person sent the final answer back. The text is for the model."""


class Pending(Paused):
    """A pause at one call. `call.for_model()` describes it to a model that cannot be paused."""

    def __init__(self, call: Call, pause: Paused) -> None:
        super().__init__(pause.reason, pause.run_id, pause.reviews)
        self.call = call


def stops_the_run(error: BaseException) -> bool:
    """Whether this error must reach the application, instead of being reported to the model."""
    return isinstance(error, Cancelled | Conflict | Forbidden | Invalid | Unavailable)
