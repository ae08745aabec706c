"""A LlamaIndex workflow's events, which must not show an answer before it is released."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from llama_index.core.agent.workflow import (
    AgentInput,
    AgentOutput,
    AgentStream,
    AgentStreamStructuredOutput,
    ToolCall,
    ToolCallResult,
)
from workflows import Context
from workflows.events import Event, InputRequiredEvent, StopEvent
from workflows.handler import WorkflowHandler

from signoff import Invalid
from signoff._core import finish_reasons
from signoff.adapters._helpers import awaited
from signoff.adapters._llamaindex.state import State
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._values import short_hash

OnEvent = Callable[[Event, Context], object]

_WORDS = AgentInput, AgentStream, AgentOutput, AgentStreamStructuredOutput, StopEvent


class _ReplyEnded(Event):
    pass


class _DelayEnded(Event):
    pass


class Events:
    """Reads a workflow's stream, for the caller's own stream and for `on_event`."""

    def __init__(
        self, turn: ResumableTurn, state: State, on_event: OnEvent | None, reacting: set[str]
    ) -> None:
        self._turn, self._state, self._on_event, self._reacting = turn, state, on_event, reacting
        self._repeats, self._delays = Counter(state.announced), 0
        self._held: list[tuple[Event, Context]] = []
        self._is_read = asyncio.Event()
        self._written, self._is_cut = "", False

    async def read(self, handler: WorkflowHandler) -> None:
        unread: list[Event] = []
        async for event in handler.stream_events():
            if isinstance(event, _ReplyEnded):
                self._is_read.set()
            elif isinstance(event, _DelayEnded):
                self._delays -= 1
            elif not (type(event) is StopEvent and event.result is None):
                # An empty stop event is our own pause.
                unread.append(event)
            while unread and (not self._delays or isinstance(event, StopEvent)):
                await self._take(unread.pop(0), handler.ctx)

    @contextmanager
    def delayed(self) -> Iterator[None]:
        """Keep a tool's question from the application until the tool's step has ended.

        The gate's writes come between the two. A reply in that time would be lost if the tool has
        begun to wait, and would start the tool again if it has finished.
        """
        self._delays += 1
        try:
            yield
        finally:
            Context.get_step_context().write_event_to_stream(_DelayEnded())

    async def end_reply(self, ctx: Context, reply: AgentOutput) -> bool:
        """Wait until the reply's events have been read. Returns whether the reply was cut off."""
        self._is_read.clear()
        ctx.write_event_to_stream(_ReplyEnded())
        await self._is_read.wait()
        self._repeats, self._state.announced = Counter(), []
        was_cut, self._written, self._is_cut = self._is_cut, "", False
        return was_cut or _is_cut(reply.raw) or _is_cut(reply.response.additional_kwargs)

    async def release(self) -> None:
        while self._held:
            await self._send(*self._held.pop(0))

    async def _take(self, event: Event, ctx: Context) -> None:
        turn = self._turn
        if isinstance(event, AgentStream):
            # The last piece may have only the usage, so check every piece.
            self._is_cut |= _is_cut(event.raw)
            turn.text(self._piece(event))
        elif isinstance(event, ToolCall):  # A call follows, so the held text was not the answer.
            await self.release()
        elif isinstance(event, InputRequiredEvent) and not (
            self._on_event or "ctx" in turn.run_options
        ):
            raise Invalid(
                "A tool waits for an event, and nothing listens. Give `SignoffAgent` an "
                "`on_event(event, ctx)` that answers with `ctx.send_event`."
            )
        # The input quotes the drafts that were sent back.
        if isinstance(event, AgentInput) and turn.saved["drafts"]:
            return
        is_direct = isinstance(event, ToolCallResult) and event.return_direct
        if turn.may_hold_answer and (is_direct or isinstance(event, _WORDS)):
            self._held.append((event, ctx))
        else:
            await self._send(event, ctx)

    async def _send(self, event: Event, ctx: Context) -> None:
        if self._on_event is None or self._is_repeat(event):
            return
        await awaited(self._on_event(event, ctx))

    def _is_repeat(self, event: Event) -> bool:
        """Whether this event was sent before a pause.

        A resume announces each call of the batch again.
        """
        if not isinstance(event, ToolCall | ToolCallResult):
            return False
        result = event.tool_output.content if isinstance(event, ToolCallResult) else None
        key = short_hash(event.tool_id, event.tool_name, event.tool_kwargs, result)
        self._repeats[key] -= 1
        if self._repeats[key] < 0:
            self._state.announced.append(key)
        return self._repeats[key] >= 0

    def _piece(self, event: AgentStream) -> str:
        """The answer's part of a streamed piece.

        A ReAct model writes its thoughts and calls in the same text as its answer.
        """
        if event.current_agent_name not in self._reacting:
            return event.delta
        before = _answer_in(self._written)
        self._written += event.delta
        return _answer_in(self._written)[len(before) :]


def _answer_in(text: str) -> str:
    before, _, answer = text.partition("Answer:")
    return "" if "Action:" in before else answer.lstrip()


def _is_cut(raw: object) -> bool:
    """Anthropic's stream has the reason under `delta`, and OpenAI's Responses under `response`."""
    if not isinstance(raw, dict):
        return False
    parts = raw, raw.get("delta"), raw.get("response")
    return any(isinstance(part, dict) and finish_reasons.is_cut(part) for part in parts)
