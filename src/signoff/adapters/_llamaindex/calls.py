"""Gates the calls of one LlamaIndex reply, between the framework's step and each tool."""

import asyncio
import copy
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from llama_index.core.agent.workflow import AgentOutput, ToolCallResult
from llama_index.core.agent.workflow import ToolCall as CallEvent
from llama_index.core.tools import AsyncBaseTool, ToolOutput
from workflows.runtime.types.results import WaitingForEvent

from signoff import Invalid, Paused
from signoff._executor.modes import in_thread
from signoff.adapters._arguments import CHANGED_AFTER_APPROVAL
from signoff.adapters._calls import (
    Refused,
    Suspended,
    ToolCall,
    ToolError,
    stops_the_run,
)
from signoff.adapters._helpers import with_value
from signoff.adapters._llamaindex.clock import Clock
from signoff.adapters._llamaindex.tools import (
    all_arguments,
    codec,
    context_of,
    offer,
    tool_output,
    without_context,
)
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._values import Args, as_text, short_hash

Step = Callable[[CallEvent], Awaitable[ToolCallResult]]
"""The framework's `call_tool`, with whatever the application has put around it."""

_QUICK = 0.05
"""Seconds. If a tool is quicker than this, the order in which it finishes is only chance."""

_at_tool: ContextVar[Callable[[AsyncBaseTool, Args], Awaitable[ToolOutput]] | None]
_at_tool = ContextVar("signoff_llamaindex_call", default=None)


class _Stop(BaseException):
    """Wraps a pause or an error to pass `except Exception`, which would report it to the model."""


class _Reached(BaseException):
    """Raised when checked arguments have come through the application's hooks."""


def guarded(tool: AsyncBaseTool) -> AsyncBaseTool:
    """A copy whose `acall` is the gate, so that no hook can come after it."""

    def refuse(*_: Any, **__: Any) -> Any:
        raise Invalid(
            f"Signoff cannot gate this call of {tool.metadata.name}. Call it in the agent's "
            "`call_tool` step, as `await tool.acall(**arguments)`."
        )

    async def acall(*unnamed: Any, **given: Any) -> Any:
        gate = _at_tool.get()
        return await gate(tool, given) if gate and not unnamed else refuse()

    clone = copy.copy(tool)
    vars(clone).update(call=refuse, acall=acall)
    return clone


def identities(turn: ResumableTurn, calls: list[Any]) -> list[tuple[Any, ToolCall]]:
    """Each call of the latest reply, paired with the `ToolCall` that identifies it at the gate."""
    seen: Counter[str] = Counter()
    return [
        (e, ToolCall(e.tool_name, e.tool_kwargs, (turn.batch, _number(seen, e)))) for e in calls
    ]


@dataclass
class _CallState:
    """The state of one call of the model's, however often the framework enters its step."""

    event: CallEvent
    number: int
    failed: Args | None = None
    """The arguments with which it has just failed here."""
    successes: int = 0
    is_refused: bool = False
    holds_start_lock: bool = False
    has_waited: bool = False
    """Its tool has called `ctx.wait_for_event`."""
    delay_events: Callable[[], object] = lambda: None


class Batch:
    def __init__(
        self,
        turn: ResumableTurn,
        reply: AgentOutput,
        clock: Clock,
        reason: str,
        has_hooks: bool,
        is_old: bool,
    ) -> None:
        self._turn, self._reason, self._has_hooks, self._is_old = turn, reason, has_hooks, is_old
        self._clock = clock
        self._order = [_key(each) for each in reply.tool_calls]
        """The order of the results. A call that finishes after a later one is listed again."""
        self._seen: Counter[str] = Counter()
        self._left: dict[str, list[_CallState]] = defaultdict(list)
        self._histories: dict[str, ToolOutput] = {}
        self._overridden: set[str] = set()
        self._start_lock = asyncio.Lock()
        self._ended = 0
        self.stop: BaseException | None = None
        """A pause or an error to raise once the rest of the batch has finished."""

    async def take(
        self, event: CallEvent, step: Step, delay_events: Callable[[], object]
    ) -> ToolCallResult:
        left = self._left[_key(event)]
        # A hook may change the event in place.
        state = left.pop() if left else _CallState(copy.deepcopy(event), _number(self._seen, event))
        state.successes, state.delay_events = 0, delay_events
        try:
            await self._wait_to_start(state)
            rerouted = await self._rerouted(state)
            with with_value(_at_tool, partial(self._gate, state, step, rerouted)):
                result = await step(rerouted or event)
        except _Stop as stop:
            if self.stop is None or isinstance(self.stop, Paused):
                self.stop = stop.args[0]
            nothing = ToolOutput(event.tool_name, raw_input={}, is_error=True)
            return ToolCallResult(**event.model_dump(), tool_output=nothing, return_direct=False)
        except Exception:  # The framework may enter the step again.
            left.append(state)
            raise
        finally:
            self._let_next_start(state)
        if state.is_refused:  # Otherwise the history would have the refusal as the agent's answer.
            result.return_direct = False
        return result

    def sort(self, results: list[Any]) -> None:
        """Sort results as they would come with no gate, since the store's speed affects that."""
        places = {key: place for place, key in enumerate(self._order)}
        ids = {key.rpartition(" ")[0]: place for key, place in places.items()}
        results.sort(key=lambda each: places.get(_key(each), ids.get(each.tool_id, len(places))))

    def drop_stale_answers(self, results: list[ToolCallResult]) -> None:
        """If a call was overridden, do not return another call's result directly as the answer.

        The model sees both results, and continues.
        """
        for each in results:
            if self._overridden - {each.tool_id} and each.tool_name != "handoff":
                each.tool_output = self.for_history(each).tool_output
                each.return_direct = False

    def for_history(self, result: ToolCallResult) -> ToolCallResult:
        output = self._histories.get(result.tool_id) if result.return_direct else None
        return result.model_copy(update={"tool_output": output}) if output else result

    @contextmanager
    def _keeping_order(self, state: _CallState) -> Iterator[None]:
        began, ended = time.monotonic(), self._ended
        try:
            yield
        finally:
            if self._ended > ended and time.monotonic() - began > _QUICK:
                self._order.append(_key(state.event))
            self._ended += 1

    async def _wait_to_start(self, state: _CallState) -> None:
        """Tools start in the order of their calls, unless one may wait here for a person."""
        if not self._turn.options.get("wait"):
            state.holds_start_lock = await self._start_lock.acquire()

    def _let_next_start(self, state: _CallState) -> None:
        if state.holds_start_lock:
            state.holds_start_lock = False
            self._start_lock.release()

    async def _rerouted(self, state: _CallState) -> CallEvent | None:
        event, turn = state.event, self._turn
        if not turn.rewinds:
            return None
        tool_call = ToolCall(event.tool_name, event.tool_kwargs, (turn.batch, state.number))
        call = await in_thread(turn.find, tool_call)
        if call is None or call.tool == event.tool_name:
            return None
        return CallEvent(tool_name=call.tool, tool_kwargs=call.args, tool_id=event.tool_id)

    async def _gate(
        self,
        state: _CallState,
        step: Step,
        rerouted: CallEvent | None,
        tool: AsyncBaseTool,
        given: Args,
    ) -> ToolOutput:
        raised: list[Exception] = []

        async def execute(args: Args) -> ToolOutput:
            if args is not tool_call.judged and self._has_hooks:
                await _check(step, state.event.tool_id, tool, args)
            self._let_next_start(state)
            token = _at_tool.set(None)
            try:
                passed = given if args is tool_call.judged else args | context_of(tool, given)
                with self._clock.waiting(-1), self._keeping_order(state):
                    return await tool.acall(**passed)
            except WaitingForEvent as waiting:
                state.has_waited = True
                raise Suspended(waiting) from None
            except Exception as error:
                if stops_the_run(error):
                    raise
                raised.append(error)
                raise ToolError(str(error), error) from error
            finally:
                _at_tool.reset(token)
                if state.has_waited:
                    state.delay_events()

        name = tool.metadata.get_name()
        try:
            tool_call = await self._describe(state, tool, given, rerouted is not None)
            with self._clock.waiting():
                outcome = await self._turn.acall(tool_call, execute, codec(name, tool_call.judged))
        except Suspended as suspended:
            raise suspended.original from None
        except (Paused, Exception) as stop:
            raise _Stop(stop) from None
        if outcome.is_overridden:
            self._overridden.add(state.event.tool_id)
        has_failed = bool(raised) or (outcome.is_error and outcome.use_native)
        state.failed = tool_call.judged if has_failed else None
        state.successes += not outcome.is_error
        state.is_refused = outcome.is_error and not (
            outcome.call and outcome.call.status == "failed"
        )
        if raised and not (outcome.notice or state.is_refused):
            raise raised[0]
        output = tool_output(outcome, name, tool_call.judged)
        if outcome.is_error or not tool.metadata.return_direct or not outcome.call:
            return output
        # The notice of a person's change is for the history, and not for the user.
        self._histories[state.event.tool_id] = output
        bare = replace(outcome, notice=None, text=as_text(outcome.call.result))
        return tool_output(bare, name, tool_call.judged)

    async def _describe(
        self, state: _CallState, tool: AsyncBaseTool, given: Args, is_rerouted: bool
    ) -> ToolCall:
        about, event, turn = offer(tool), state.event, self._turn
        judged = all_arguments(tool, given)
        # A call with other arguments is a new call, and not a retry.
        state.successes += state.failed not in (None, judged)
        tool_call = ToolCall(
            event.tool_name if is_rerouted else about.name,
            event.tool_kwargs,
            (turn.batch, state.number, *([state.successes] if state.successes else [])),
            about.description,
            about.parameters,
            about.function,
            ending=turn.saved.get("ending"),
            validated=None if judged == event.tool_kwargs else judged,
            instead=about.name if is_rerouted else None,
            reason=self._reason,
            retry=state.failed == judged,
        )
        # The first release identified a call by its arguments after the hooks.
        if self._is_old and tool_call.validated is not None:
            hooked = replace(tool_call, args=without_context(tool, given))
            return hooked if await in_thread(turn.find, hooked) else tool_call
        return tool_call


async def _check(step: Step, id: str, tool: AsyncBaseTool, args: Args) -> None:
    """Put an edit through the application's hooks, without running the tool."""

    async def arrive(reached: AsyncBaseTool, given: Args) -> ToolOutput:
        raise _Reached(reached.metadata.name, all_arguments(reached, given))

    name, token = tool.metadata.get_name(), _at_tool.set(arrive)
    try:
        result = await step(CallEvent(tool_name=name, tool_kwargs=copy.deepcopy(args), tool_id=id))
    except _Reached as reached:
        if reached.args != (name, all_arguments(tool, args)):
            raise Refused(CHANGED_AFTER_APPROVAL) from None
    except Exception as error:
        raise Refused(str(error)) from None
    else:
        raise Refused(result.tool_output.content)
    finally:
        _at_tool.reset(token)


def _number(seen: Counter[str], call: Any) -> int:
    seen[same := short_hash(call.tool_name, call.tool_kwargs)] += 1
    return seen[same]


def _key(call: Any) -> str:
    return f"{call.tool_id} {short_hash(call.tool_name, call.tool_kwargs)}"
