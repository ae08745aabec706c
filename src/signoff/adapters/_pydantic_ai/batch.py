"""The calls of one reply, and the run's counters at that point."""

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from pydantic_ai import RunContext
from pydantic_ai._output import OutputSubmission
from pydantic_ai.messages import ModelResponse, ToolCallPart

from signoff import Paused
from signoff.adapters._calls import Outcome, Rerouted, ToolCall, enclosing_call, stops_the_run
from signoff.adapters._helpers import InFlight, with_value
from signoff.adapters._pydantic_ai import results
from signoff.adapters._pydantic_ai.patches import Handler, at_output
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._values import NOTE, Args, short_hash

_made: ContextVar[Counter[str]] = ContextVar("signoff_made")


def identity(call: ToolCallPart, batch: int, is_approved: bool) -> ToolCall:
    """Identify a call.

    A tool that asks for approval is entered twice, and each entry is its own call.
    """
    return ToolCall(call.tool_name, call.args_as_dict(), (batch, call.tool_call_id, is_approved))


def output_identity(call: ToolCallPart | None, batch: int) -> ToolCall:
    """Identify an output function's call.

    Its arguments are left out, since a stream shows them, and they may be a held answer.
    """
    name, id = (call.tool_name, call.tool_call_id) if call else ("output", None)
    return ToolCall(name, {}, (batch, id, "output"))


def place_inside(*what: Any) -> str:
    """A place for a call or a run that the current tool starts.

    It is the same when the tool runs again.
    """
    parent, made, mark = enclosing_call.get(), _made.get(Counter()), short_hash(*what)
    made[mark] += 1
    return short_hash(parent and (parent.run_id, parent.step), mark, made[mark])


@dataclass
class Progress:
    """The state that Pydantic AI would reset in another process.

    It is saved beside the messages.
    """

    usage: Any = None
    step: int = 1
    retries: dict[str, int] = field(default_factory=dict)
    output_retries: int = 0
    prompt: str | None = None
    queued: list[Any] = field(default_factory=list)
    """What tools have given to `ctx.enqueue`."""
    finished: dict[str, Any] = field(default_factory=dict)
    """The results of the batch's calls after all hooks, by key, so that no hook sees them twice."""
    submitted: dict[str, Any] = field(default_factory=dict)
    """What those calls gave to `ctx.submit_output`."""
    overridden: list[str] = field(default_factory=list)
    """The ids of the calls that the gate or a person stopped, changed or answered."""
    counted: int = 0
    """How many finished calls will be counted in `usage` again when the batch is resumed."""
    shown: list[str] = field(default_factory=list)
    """The batch's events that the application has already received."""
    rewinds: int = 0

    @classmethod
    def of(cls, turn: ResumableTurn) -> "Progress":
        saved = cls(**turn.saved.get("progress", {}))
        if saved.rewinds != turn.saved.get("rewinds", 0):
            saved.finished, saved.submitted, saved.shown, saved.queued = {}, {}, [], []
            saved.overridden = []
        saved.rewinds = turn.saved.get("rewinds", 0)
        return saved


class Batch:
    def __init__(
        self, turn: ResumableTurn, progress: Progress, reply: ModelResponse, is_resumed: bool
    ) -> None:
        self.turn, self.progress, self.reply, self.is_resumed = turn, progress, reply, is_resumed
        self.submissions: dict[str, OutputSubmission] = {}
        """The framework's own output submissions, by call id."""
        self.unanswered: set[str] = set()
        """The calls that need an approval which no handler of the application's gave."""
        self.invalid: dict[str, Exception] = {}
        """For a stored call whose arguments now fail validation, the error, by the call's key."""
        self.stops: dict[str, BaseException] = {}
        """Pauses and errors that stop the run, by key.

        They are kept since hooks may swallow them.
        """
        self._in_flight = InFlight()

    async def gate(self, tool_call: ToolCall, execute: Handler) -> Outcome[Any]:
        async def inside(args: Args) -> Any:
            with with_value(_made, Counter()), with_value(at_output, None):
                try:
                    return await execute(args)
                except results.SIGNALS as signal:
                    return signal

        try:
            return await self.turn.acall(tool_call, inside, results.CODEC)
        except BaseException as error:
            is_stop = isinstance(error, Paused) or stops_the_run(error)
            if is_stop and not isinstance(error, Rerouted):
                self.stops[tool_call.key] = error
            raise

    def check_answer(self, ctx: RunContext[Any]) -> None:
        """Have the model answer again if its answer came with an overridden call.

        Queuing a note makes the framework do that.
        """
        called = (e.tool_call_id for e in self.reply.tool_calls if e.tool_name in ctx.output_tools)
        if any(set(self.progress.overridden) - {id} for id in (*called, *self.submissions)):
            self.progress.overridden = []
            ctx.enqueue(f"{NOTE}A call did not go as you asked. Go by its result when you answer.")

    def raise_if_stopped(self) -> None:
        for stop in self.stops.values():
            raise stop

    @asynccontextmanager
    async def with_siblings(self) -> AsyncIterator[None]:
        """If a call pauses, let the parallel calls reach the gate before they are cancelled."""
        try:
            with self._in_flight.track():
                yield
        except Paused:
            # A tool that submits an output is itself in flight, and must not wait for itself.
            around = enclosing_call.get()
            if not (around and around.run_id == self.turn.id):
                await self._in_flight.wait()
            raise
