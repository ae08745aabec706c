"""The calls of one reply of a LlamaIndex model, each from the framework's step to its tool."""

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
from signoff.adapters._arguments import CHANGED
from signoff.adapters._calls import (
    Refused,
    Suspended,
    ToolCall,
    ToolError,
    stops_the_run,
)
from signoff.adapters._helpers import with_value
from signoff.adapters._leg import Leg
from signoff.adapters._llamaindex.clock import Clock
from signoff.adapters._llamaindex.tools import (
    all_arguments,
    context_of,
    form,
    offer,
    told,
    without_context,
)
from signoff.adapters._values import Args, as_text, short_hash

Step = Callable[[CallEvent], Awaitable[ToolCallResult]]
"""The framework's `call_tool`, with whatever the application has put around it."""

_QUICK = 0.05
"""Seconds. Whether a quicker tool is overtaken is chance."""

_at_tool: ContextVar[Callable[[AsyncBaseTool, Args], Awaitable[ToolOutput]] | None]
_at_tool = ContextVar("signoff_llamaindex_call", default=None)


class _Stop(BaseException):
    """Passes the framework's `except Exception`, which would tell the model."""


class _Reached(BaseException):
    """Arguments have come through the application's hooks."""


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

    twin = copy.copy(tool)
    vars(twin).update(call=refuse, acall=acall)
    return twin


def identities(leg: Leg, calls: list[Any]) -> list[tuple[Any, ToolCall]]:
    """Each call of the latest reply, with what it is known by at the gate."""
    seen: Counter[str] = Counter()
    return [(e, ToolCall(e.tool_name, e.tool_kwargs, (leg.batch, _number(seen, e)))) for e in calls]


@dataclass
class _Slot:
    """One call of the model's, however often the framework enters its step."""

    event: CallEvent
    number: int
    failed: Args | None = None
    """The arguments with which it has just failed here."""
    successes: int = 0
    is_refused: bool = False
    is_in_line: bool = False
    has_waited: bool = False
    """Its tool has called `ctx.wait_for_event`."""
    delay_events: Callable[[], object] = lambda: None


class Batch:
    def __init__(
        self,
        leg: Leg,
        reply: AgentOutput,
        clock: Clock,
        reason: str,
        has_hooks: bool,
        is_old: bool,
    ) -> None:
        self._leg, self._reason, self._has_hooks, self._is_old = leg, reason, has_hooks, is_old
        self._clock = clock
        self._order = [_key(each) for each in reply.tool_calls]
        """A call that another overtakes is listed again."""
        self._seen: Counter[str] = Counter()
        self._left: dict[str, list[_Slot]] = defaultdict(list)
        self._histories: dict[str, ToolOutput] = {}
        self._overruled: set[str] = set()
        self._line = asyncio.Lock()
        self._ended = 0
        self.stop: BaseException | None = None
        """Raised once the rest of the batch is through."""

    async def take(
        self, event: CallEvent, step: Step, delay_events: Callable[[], object]
    ) -> ToolCallResult:
        left = self._left[_key(event)]
        # A hook may change the event in place.
        slot = left.pop() if left else _Slot(copy.deepcopy(event), _number(self._seen, event))
        slot.successes, slot.delay_events = 0, delay_events
        try:
            await self._join_line(slot)
            rerouted = await self._rerouted(slot)
            with with_value(_at_tool, partial(self._gate, slot, step, rerouted)):
                result = await step(rerouted or event)
        except _Stop as stop:
            if self.stop is None or isinstance(self.stop, Paused):
                self.stop = stop.args[0]
            nothing = ToolOutput(event.tool_name, raw_input={}, is_error=True)
            return ToolCallResult(**event.model_dump(), tool_output=nothing, return_direct=False)
        except Exception:  # The framework may enter the step again.
            left.append(slot)
            raise
        finally:
            self._leave_line(slot)
        if slot.is_refused:  # Else the history would have the refusal as the agent's answer.
            result.return_direct = False
        return result

    def sort(self, results: list[Any]) -> None:
        """As they would have come with no gate. Their own order depends on the store's speed."""
        places = {key: place for place, key in enumerate(self._order)}
        ids = {key.rpartition(" ")[0]: place for key, place in places.items()}
        results.sort(key=lambda each: places.get(_key(each), ids.get(each.tool_id, len(places))))

    def drop_stale_answers(self, results: list[ToolCallResult]) -> None:
        """A result beside an overruled call is no answer: the model hears of both, and goes on."""
        for each in results:
            if self._overruled - {each.tool_id} and each.tool_name != "handoff":
                each.tool_output = self.for_history(each).tool_output
                each.return_direct = False

    def for_history(self, result: ToolCallResult) -> ToolCallResult:
        output = self._histories.get(result.tool_id) if result.return_direct else None
        return result.model_copy(update={"tool_output": output}) if output else result

    @contextmanager
    def _keeping_order(self, slot: _Slot) -> Iterator[None]:
        began, ended = time.monotonic(), self._ended
        try:
            yield
        finally:
            if self._ended > ended and time.monotonic() - began > _QUICK:
                self._order.append(_key(slot.event))
            self._ended += 1

    async def _join_line(self, slot: _Slot) -> None:
        """Tools start in the order of their calls, unless one may wait here for a person."""
        if not self._leg.options.get("wait"):
            slot.is_in_line = await self._line.acquire()

    def _leave_line(self, slot: _Slot) -> None:
        if slot.is_in_line:
            slot.is_in_line = False
            self._line.release()

    async def _rerouted(self, slot: _Slot) -> CallEvent | None:
        event, leg = slot.event, self._leg
        if not leg.rewinds:
            return None
        asked = ToolCall(event.tool_name, event.tool_kwargs, (leg.batch, slot.number))
        call = await asyncio.to_thread(leg.find, asked)
        if call is None or call.tool == event.tool_name:
            return None
        return CallEvent(tool_name=call.tool, tool_kwargs=call.args, tool_id=event.tool_id)

    async def _gate(
        self, slot: _Slot, step: Step, rerouted: CallEvent | None, tool: AsyncBaseTool, given: Args
    ) -> ToolOutput:
        raised: list[Exception] = []

        async def execute(args: Args) -> ToolOutput:
            if args is not asked.judged and self._has_hooks:
                await _check(step, slot.event.tool_id, tool, args)
            self._leave_line(slot)
            token = _at_tool.set(None)
            try:
                passed = given if args is asked.judged else args | context_of(tool, given)
                with self._clock.waiting(-1), self._keeping_order(slot):
                    return await tool.acall(**passed)
            except WaitingForEvent as waiting:
                slot.has_waited = True
                raise Suspended(waiting) from None
            except Exception as error:
                if stops_the_run(error):
                    raise
                raised.append(error)
                raise ToolError(str(error), error) from error
            finally:
                _at_tool.reset(token)
                if slot.has_waited:
                    slot.delay_events()

        name = tool.metadata.get_name()
        try:
            asked = await self._describe(slot, tool, given, rerouted is not None)
            with self._clock.waiting():
                outcome = await self._leg.acall(asked, execute, form(name, asked.judged))
        except Suspended as suspended:
            raise suspended.original from None
        except (Paused, Exception) as stop:
            raise _Stop(stop) from None
        if outcome.is_overruled:
            self._overruled.add(slot.event.tool_id)
        has_failed = bool(raised) or (outcome.is_error and outcome.stands)
        slot.failed = asked.judged if has_failed else None
        slot.successes += not outcome.is_error
        slot.is_refused = outcome.is_error and not (
            outcome.call and outcome.call.status == "failed"
        )
        if raised and not (outcome.notice or slot.is_refused):
            raise raised[0]
        output = told(outcome, name, asked.judged)
        if outcome.is_error or not tool.metadata.return_direct or not outcome.call:
            return output
        self._histories[slot.event.tool_id] = output  # What people did is not for the user.
        bare = replace(outcome, notice=None, text=as_text(outcome.call.result))
        return told(bare, name, asked.judged)

    async def _describe(
        self, slot: _Slot, tool: AsyncBaseTool, given: Args, is_rerouted: bool
    ) -> ToolCall:
        about, event, leg = offer(tool), slot.event, self._leg
        judged = all_arguments(tool, given)
        slot.successes += slot.failed not in (None, judged)  # Other arguments are no retry.
        asked = ToolCall(
            event.tool_name if is_rerouted else about.name,
            event.tool_kwargs,
            (leg.batch, slot.number, *([slot.successes] if slot.successes else [])),
            about.description,
            about.parameters,
            about.function,
            ending=leg.saved.get("ending"),
            validated=None if judged == event.tool_kwargs else judged,
            instead=about.name if is_rerouted else None,
            reason=self._reason,
            retry=slot.failed == judged,
        )
        if self._is_old and asked.validated is not None:  # That format has what a hook gave.
            hooked = replace(asked, args=without_context(tool, given))
            return hooked if await asyncio.to_thread(leg.find, hooked) else asked
        return asked


async def _check(step: Step, id: str, tool: AsyncBaseTool, args: Args) -> None:
    """Have the application's hooks see an edit, and stop short of the tool."""

    async def arrive(reached: AsyncBaseTool, given: Args) -> ToolOutput:
        raise _Reached(reached.metadata.name, all_arguments(reached, given))

    name, token = tool.metadata.get_name(), _at_tool.set(arrive)
    try:
        result = await step(CallEvent(tool_name=name, tool_kwargs=copy.deepcopy(args), tool_id=id))
    except _Reached as reached:
        if reached.args != (name, all_arguments(tool, args)):
            raise Refused(CHANGED) from None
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
