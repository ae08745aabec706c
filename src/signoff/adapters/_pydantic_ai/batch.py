"""The calls of one reply, and what a run has used up by then."""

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
from signoff.adapters._calls import Outcome, Rerouted, ToolCall, enclosing, stops_the_run
from signoff.adapters._helpers import InFlight, with_value
from signoff.adapters._leg import Leg
from signoff.adapters._pydantic_ai import results
from signoff.adapters._pydantic_ai.patches import Handler, at_output
from signoff.adapters._values import NOTE, Args, short_hash

_made: ContextVar[Counter[str]] = ContextVar("signoff_made")


def identity(call: ToolCallPart, batch: int, is_approved: bool) -> ToolCall:
    """A tool that asks for approval is entered twice, and each time is a call."""
    return ToolCall(call.tool_name, call.args_as_dict(), (batch, call.tool_call_id, is_approved))


def output_identity(call: ToolCallPart | None, batch: int) -> ToolCall:
    """Without the arguments: a stream shows those, and they may be an answer that is held."""
    name, id = (call.tool_name, call.tool_call_id) if call else ("output", None)
    return ToolCall(name, {}, (batch, id, "output"))


def place_inside(*what: Any) -> str:
    """For a call or a run that the tool here starts. It is the same when that is entered again."""
    parent, made, mark = enclosing.get(), _made.get(Counter()), short_hash(*what)
    made[mark] += 1
    return short_hash(parent and (parent.run_id, parent.step), mark, made[mark])


@dataclass
class Progress:
    """What Pydantic AI would start afresh in another process. It is saved beside the messages."""

    usage: Any = None
    step: int = 1
    retries: dict[str, int] = field(default_factory=dict)
    output_retries: int = 0
    prompt: str | None = None
    queued: list[Any] = field(default_factory=list)
    """What tools have given to `ctx.enqueue`."""
    finished: dict[str, Any] = field(default_factory=dict)
    """What the batch's calls gave after all hooks, by key, so that no hook sees them twice."""
    submitted: dict[str, Any] = field(default_factory=dict)
    """What those calls gave to `ctx.submit_output`."""
    overruled: list[str] = field(default_factory=list)
    """The ids of those that did not go as the model asked."""
    counted: int = 0
    """How many of those will be counted in `usage` once more, when the batch is resumed."""
    shown: list[str] = field(default_factory=list)
    """The batch's events that the application has had."""
    rewinds: int = 0

    @classmethod
    def of(cls, leg: Leg) -> "Progress":
        saved = cls(**leg.saved.get("progress", {}))
        if saved.rewinds != leg.saved.get("rewinds", 0):
            saved.finished, saved.submitted, saved.shown, saved.queued = {}, {}, [], []
            saved.overruled = []
        saved.rewinds = leg.saved.get("rewinds", 0)
        return saved


class Batch:
    def __init__(
        self, leg: Leg, progress: Progress, reply: ModelResponse, is_resumed: bool
    ) -> None:
        self.leg, self.progress, self.reply, self.is_resumed = leg, progress, reply, is_resumed
        self.submissions: dict[str, OutputSubmission] = {}
        """The framework's own, by the id of the call."""
        self.unattended: set[str] = set()
        """The calls that need an approval which no handler of the application's gave."""
        self.unfit: dict[str, Exception] = {}
        """Why validation now refuses a call that it once let through to the gate."""
        self.stops: dict[str, BaseException] = {}
        """Pauses and the like, by the call's key. The application's hooks may swallow them."""
        self._in_flight = InFlight()

    async def gate(self, asked: ToolCall, execute: Handler) -> Outcome[Any]:
        async def inside(args: Args) -> Any:
            with with_value(_made, Counter()), with_value(at_output, None):
                try:
                    return await execute(args)
                except results.SIGNALS as signal:
                    return signal

        try:
            return await self.leg.acall(asked, inside, results.RESULT)
        except BaseException as error:
            is_stop = isinstance(error, Paused) or stops_the_run(error)
            if is_stop and not isinstance(error, Rerouted):
                self.stops[asked.key] = error
            raise

    def check_answer(self, ctx: RunContext[Any]) -> None:
        """Send back an answer beside an overruled call. A queued note makes the framework do so."""
        called = (e.tool_call_id for e in self.reply.tool_calls if e.tool_name in ctx.output_tools)
        if any(set(self.progress.overruled) - {id} for id in (*called, *self.submissions)):
            self.progress.overruled = []
            ctx.enqueue(f"{NOTE}A call did not go as you asked. Go by its result when you answer.")

    def stop_if_need_be(self) -> None:
        for stop in self.stops.values():
            raise stop

    @asynccontextmanager
    async def together(self) -> AsyncIterator[None]:
        """A pause lets the calls beside it come to the gate, where it would cancel them."""
        try:
            with self._in_flight.track():
                yield
        except Paused:
            around = enclosing.get()  # A tool that submits an output is itself one of those calls.
            if not (around and around.run_id == self.leg.id):
                await self._in_flight.wait()
            raise
