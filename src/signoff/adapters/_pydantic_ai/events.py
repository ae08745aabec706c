"""Filters a run's events: each is sent once, and those of a held answer are delayed."""

from collections.abc import AsyncIterable, AsyncIterator
from typing import Any

from pydantic_ai import RunContext
from pydantic_ai import messages as m
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering

from signoff.adapters._pydantic_ai.run import GatedRun

_OF_THE_MODEL = (m.PartStartEvent, m.PartDeltaEvent, m.PartEndEvent, m.FinalResultEvent)
_OF_THE_ANSWER = (m.OutputToolCallEvent, m.OutputToolResultEvent, m.ModelResponseRejectedEvent)
_OF_APPROVALS = (m.DeferredToolRequestsEvent, m.DeferredToolResultsEvent)


class Events(AbstractCapability[Any]):
    """This capability makes the model stream, so a run has it only if something listens."""

    def __init__(self, run: GatedRun, handler: Any, answers_for: GatedRun | None) -> None:
        """`answers_for` is the run that has handed over to this one, by an output function."""
        self._run, self._handler = run, handler
        self._holder = answers_for if answers_for and answers_for.turn.may_hold_answer else run
        self._holder.held.append(self._release)
        self._held: list[tuple[RunContext[Any], list[m.AgentStreamEvent]]] = []
        self._is_released = False

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")

    async def wrap_run_event_stream(
        self, ctx: RunContext[Any], *, stream: AsyncIterable[m.AgentStreamEvent]
    ) -> AsyncIterator[m.AgentStreamEvent]:
        held: list[m.AgentStreamEvent] = []
        async for event in stream:
            if self._is_released:
                yield event
            elif self._holder.turn.may_hold_answer and isinstance(
                event, _OF_THE_MODEL + _OF_THE_ANSWER
            ):
                held.append(event)
            elif self._is_new(event):
                yield self._told(event)
        if self._is_only_calls(held):
            for event in held:
                yield self._told(event)
        elif held:
            self._held.append((ctx, held))

    async def _release(self) -> None:
        """Send the held events through the usual handlers, now that the answer is released."""
        self._is_released = True
        for ctx, held in self._held:
            assert ctx.root_capability
            events = ctx.root_capability.wrap_run_event_stream(ctx, stream=_each(held))
            if self._handler:
                await self._handler(ctx, events)
            async for _ in events:
                pass

    def _is_only_calls(self, events: list[m.AgentStreamEvent]) -> bool:
        parts = [each.part for each in events if isinstance(each, m.PartEndEvent)]
        called = {part.tool_name for part in parts if isinstance(part, m.ToolCallPart)}
        return bool(called) and not self._run.may_answer_with(called)

    def _is_new(self, event: m.AgentStreamEvent) -> bool:
        """False for an event that was sent before a pause, since a resumed batch starts over."""
        if isinstance(event, m.ToolCallEvent | m.ToolResultEvent):
            mark = f"{event.event_kind} {event.tool_call_id}"
        elif isinstance(event, _OF_APPROVALS):
            mark = event.event_kind
        else:
            return True
        batch = self._run.batch
        if batch.is_resumed and mark in batch.progress.shown:
            return False
        batch.progress.shown.append(mark)
        return True

    def _told(self, event: m.AgentStreamEvent) -> m.AgentStreamEvent:
        match event:
            case m.PartStartEvent(part=m.TextPart(content=piece)):
                self._run.turn.text(piece)
            case m.PartDeltaEvent(delta=m.TextPartDelta(content_delta=piece)):
                self._run.turn.text(piece)
        return event


async def _each(events: list[m.AgentStreamEvent]) -> AsyncIterator[m.AgentStreamEvent]:
    for event in events:
        yield event
