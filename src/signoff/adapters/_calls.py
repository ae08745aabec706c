"""A call as an adapter describes it to the gate, and what the adapter gets back."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from signoff import Call, Cancelled, Conflict, Forbidden, Invalid, Paused, Unavailable
from signoff._executor.signals import Postponed, Refused, Rerouted, Suspended, ToolError
from signoff.adapters._values import Args, as_json, short_hash

__all__ = ["Postponed", "Refused", "Rerouted", "Suspended", "ToolError"]

T = TypeVar("T")

AGENT_MARK = "__signoff_agent__"
"""Set on a function that only runs a sub-agent."""

enclosing: ContextVar[Call | None] = ContextVar("signoff_enclosing", default=None)
"""The call that this code runs inside. An agent that starts here is a sub-agent."""


class Offer(NamedTuple):
    """A tool that the agent has. The fields are those of `ToolCall`."""

    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None
    function: object = None
    is_agent: bool = False


@dataclass(frozen=True)
class ToolCall:
    """`name`, `args` and `place` are the call as the model made it, and are its identity.

    The rest describes what would run.
    """

    name: str
    args: Args
    place: object
    """JSON that tells it from identical calls in the run, and is the same after a resume."""
    description: str | None = None
    parameters: dict[str, Any] | None = None
    function: object = None
    """The function behind the tool, if known. It may be decorated under another name."""
    is_agent: bool = False
    """The tool is an agent and nothing else, so it can be left at a pause and entered again."""
    needs_approval: bool = False
    """The framework's own setting asks for a person, and Signoff answers in its place."""
    ending: object = None
    """Why the model's reply ended, or the provider's own record of it, if the framework tells."""
    _: KW_ONLY
    validated: Args | None = None
    """The arguments after the framework's coercion and the application's hooks. These are judged.

    Without them, `args` are judged.
    """
    instead: str | None = None
    """The tool that a rewind has put in the place of `name`."""
    reason: str | None = None
    """What the model said beside the call."""
    retry: bool = False
    """It has just failed in this process, and the application's own code tries it again."""

    @property
    def key(self) -> str:
        """Models use a call's id again, and two racing resumes get different ones."""
        return short_hash(self.place, self.name, self.args)

    @property
    def judged(self) -> Args:
        return self.args if self.validated is None else self.validated

    @property
    def tool(self) -> Offer:
        about = self.description, self.parameters, self.function, self.is_agent
        return Offer(self.instead or self.name, *about)


@dataclass(frozen=True)
class Form(Generic[T]):
    """How a framework's own result is stored, and made again when its call is replayed."""

    read: Callable[[T], Any] = as_json
    """The JSON that rules and reviewers see. Raises `ToolError` if the result is a failure."""
    dump: Callable[[T], Any] | None = None
    """JSON for what `read` leaves out, such as an artifact or a change of state, or None."""
    load: Callable[[Any, Any], T] | None = None
    """From what `dump` and `read` gave. The first is None too if it could not be stored."""


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """What to give the model: `native` if that `stands`, else `text`."""

    text: str
    is_error: bool = False
    native: T | None = None
    """The tool's result in the framework's own form, from just now or from the store."""
    notice: str | None = None
    """Tells of an edit. `text` has it already, and `native` needs it added."""
    call: Call | None = None
    """None if the arguments did not fit or were cut off, so nothing was recorded."""
    stands: bool = False
    replaced: T | None = None
    """A result that a person has replaced with `text`. What no model sees of it still holds."""

    @property
    def is_overruled(self) -> bool:
        """Whether the gate or a person stopped, changed or answered the call.

        An answer that the model gave in the same reply is then out of date. A tool's own failure
        does not count.
        """
        call = self.call
        return not call or bool(call.edited or call.by) or call.status not in ("done", "failed")


class Rewrite(Exception):
    """A person sent the final answer back. The text is for the model."""


class Pending(Paused):
    """A pause at one call. `call.for_model()` words it for a model that cannot be paused."""

    def __init__(self, call: Call, pause: Paused) -> None:
        super().__init__(pause.reason, pause.run_id, pause.reviews)
        self.call = call


def stops_the_run(error: BaseException) -> bool:
    """Whether this is for the application to see, though its framework would tell the model."""
    return isinstance(error, Cancelled | Conflict | Forbidden | Invalid | Unavailable)
