"""One run of a LlamaIndex workflow, as far as a pause or its answer."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack
from contextvars import ContextVar
from typing import Any

from llama_index.core.agent.workflow import (
    AgentOutput,
    CodeActAgent,
    ReActAgent,
    ToolCall,
    ToolCallResult,
)
from llama_index.core.base.llms.types import ThinkingBlock
from llama_index.core.llms import ChatMessage
from llama_index.core.memory import BaseMemory
from llama_index.core.tools import AsyncBaseTool
from workflows import Context
from workflows.events import StopEvent

from signoff import Invalid, Paused
from signoff._executor.modes import in_thread
from signoff.adapters._helpers import with_value
from signoff.adapters._llamaindex import agents
from signoff.adapters._llamaindex.calls import Batch, identities
from signoff.adapters._llamaindex.clock import Clock
from signoff.adapters._llamaindex.events import Events, OnEvent
from signoff.adapters._llamaindex.memory import HeldMemory, fill_memory, write_unsent
from signoff.adapters._llamaindex.state import State
from signoff.adapters._llamaindex.tools import codec, offer, tool_output
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._values import NOTE, Message, chat_message

log = logging.getLogger("signoff")

Step = Callable[[Any], Awaitable[Any]]

current: ContextVar["Execution | None"] = ContextVar("signoff_llamaindex", default=None)


class _Stopped(Exception):
    """A call of the batch has no result."""


class Execution:
    def __init__(self, turn: ResumableTurn, flow: Any, on_event: OnEvent | None) -> None:
        self.turn, self.flow, self.state = turn, flow, State.load(turn.state)
        self.batch: Batch | None = None
        self.has_begun = False
        self.store: object = None
        self.memory: BaseMemory | None = None
        """The application's own, if it gave one."""
        reacting = {n for n, each in agents.members(flow).items() if isinstance(each, ReActAgent)}
        self.events = Events(turn, self.state, on_event, reacting)
        self._clock = Clock(flow)

    async def run(self, prompt: ChatMessage | None) -> AgentOutput:
        options = dict(self.turn.run_options)
        if self.state.messages:
            options.pop("chat_history", None)
        with with_value(current, self):
            handler = self.flow.run(user_msg=prompt, **options)
        try:
            async with self._clock.running():
                await self.events.read(handler)
                output: AgentOutput = await handler
            if self.batch and self.batch.stop:
                if isinstance(self.batch.stop, Paused) and self.state.announced:
                    await self.turn.save(state=self.state.dump())
                raise self._checked(self.batch.stop)
            await self._end(handler.ctx, output)
        finally:
            if not handler.is_done():
                await handler.cancel_run()
            await self._reset_context(handler.ctx)
        return output

    async def init_run(self, ctx: Context, event: Any, step: Step) -> Any:
        turn, state = self.turn, self.state
        is_used = await ctx.store.get("memory", default=None) is not None
        # Otherwise the application's own `ctx` already has the state.
        if not (is_used and turn.prompt):
            await state.write_store(ctx, self.flow.initial_state)
            if state.lost:
                log.warning(
                    "Run %s goes on without %s, which cannot be stored.", turn.id, state.lost
                )
        counted = {key: await ctx.store.get(key, None) for key in _RESET}
        await self.flow._init_context(ctx, event)
        memory = await ctx.store.get("memory")
        await fill_memory(memory, state)
        if {"memory", "ctx"}.isdisjoint(turn.run_options) or state.run != turn.id:
            await write_unsent(memory, state)
        if not {"memory", "ctx"}.isdisjoint(turn.run_options):
            self.memory = memory
        if state.unsent:
            await self._hold_memory(ctx)
        if turn.prompt:
            first = await step(event)
            known = state.said if state.run == turn.id else []
            new = [event.get("user_msg")] if state.messages else await memory.aget_all()
            state.said = [*known, *(_said(each) for each in new if each.role != "system")]
            state.run = turn.id
            return first
        asked = [each.content for each in state.messages if each.role == "user"]
        await ctx.store.set("user_msg_str", state.get("user_msg_str", asked and asked[-1]))
        for key, value in counted.items():
            await ctx.store.set(key, value)
        assert state.output
        self._begin_batch(state.output)
        return state.output

    async def take_step(
        self,
        ctx: Context,
        llm_input: list[ChatMessage],
        tools: Sequence[AsyncBaseTool],
        step: Step,
    ) -> AgentOutput:
        turn, state = self.turn, self.state
        state.run, check = turn.id, agents.refuse_ungated_tools
        await turn.declare(map(offer, tools), agents.tool_names(self.flow))
        await in_thread(check, turn.so, turn.options, turn.agent, self.flow)
        if directions := await turn.directions(state.said):
            llm_input = [*llm_input, ChatMessage(f"{NOTE}{directions}")]
        if turn.may_hold_answer:
            await self._hold_memory(ctx)
        state.output = None
        reply: AgentOutput = await step(llm_input)
        is_cut = await self.events.end_reply(ctx, reply)
        said = _said(reply.response)
        if reply.tool_calls:
            state.said.append(said | {"content": self._reason(reply)})
            turn.saved["ending"] = "incomplete" if is_cut else None
            state.output = reply
            await self._read(ctx)
            await turn.before_batch(state.dump(), state.said)
            self._begin_batch(reply)
        elif "reasoning" in said:
            state.said.append(said | {"content": ""})
            await in_thread(turn.record, state.said)
        return reply

    async def call_tool(self, ctx: Context, event: ToolCall, step: Step) -> ToolCallResult:
        if self.batch is None:
            raise Invalid("Signoff gates the calls that `take_step` returns, and this is none.")
        with ExitStack() as stack:
            result = await self.batch.take(
                event, step, lambda: stack.enter_context(self.events.delayed())
            )
            await self._keep_writes(ctx)
        return result

    async def aggregate_tool_results(self, ctx: Context, event: Any, step: Step) -> Any:
        try:
            return await step(event)
        except _Stopped:
            return StopEvent()

    async def results(self, ctx: Context, results: list[ToolCallResult]) -> list[ToolCallResult]:
        assert self.batch
        if self.batch.stop:
            raise _Stopped
        self.batch.sort(results)
        self.batch.drop_stale_answers(results)
        (await ctx.store.get("current_tool_calls"))[-len(results) :] = results
        return [self.batch.for_history(each) for each in results]

    def _begin_batch(self, reply: AgentOutput) -> None:
        about = self._reason(reply), agents.has_hooks(self.flow), self.state.run is None
        self.batch = Batch(self.turn, reply, self._clock, *about)

    def _reason(self, reply: AgentOutput) -> str:
        text = reply.response.content or ""
        if isinstance(agents.member(self.flow, reply.current_agent_name), ReActAgent):
            return text.partition("Action:")[0].removeprefix("Thought:").strip()
        return text.partition("<execute>")[0].strip()

    async def _hold_memory(self, ctx: Context) -> None:
        memory = await ctx.store.get("memory")
        if self.memory and not isinstance(memory, HeldMemory):
            await ctx.store.set("memory", HeldMemory(memory=memory, state=self.state))

    async def _keep_writes(self, ctx: Context) -> None:
        """Save what a call wrote to `ctx.store`, since it will not run again on resume."""
        before = self.state.store
        await self.state.read_store(ctx, self.flow.initial_state)
        # The framework has counted this reply since the save, and will count it again on resume.
        self.state.store["num_iterations"] = before["num_iterations"]
        if self.state.store != before:
            await self.turn.save(state=self.state.dump())

    async def _read(self, ctx: Context) -> None:
        self.state.messages = list(await (await ctx.store.get("memory")).aget_all())
        await self.state.read_store(ctx, self.flow.initial_state)

    async def _end(self, ctx: Context, output: AgentOutput) -> None:
        state = self.state
        await self._read(ctx)
        keys = {agents.notes_key(each) for each in agents.members(self.flow).values()}
        if not self.memory and any(map(state.get, keys)):  # `max_iterations` has stopped it.
            state.messages[-1:-1] = await close_calls(self.turn, self.flow, state)
        state.output = None
        for key in keys:
            state.set(key, [])
        if state.unsent:
            state.drafts.append((len(state.unsent) - 1, output.response.content or ""))

    async def _reset_context(self, ctx: Context) -> None:
        """Remove our changes from `ctx`, since the application may use it again."""
        if isinstance(memory := await ctx.store.get("memory", None), HeldMemory):
            await ctx.store.set("memory", memory.memory)
        for key in (
            "current_tool_calls",
            *map(agents.notes_key, agents.members(self.flow).values()),
        ):
            await ctx.store.set(key, [])

    def _checked(self, stop: BaseException) -> BaseException:
        if not (self.state.lost and isinstance(stop, Paused)):
            return stop
        return Invalid(
            f"Run {self.turn.id!r} cannot pause, since a tool put a value in `ctx.store` that "
            f"cannot be stored: `{self.state.lost[0]}`. Keep plain data there, put that value in "
            "`initial_state`, or give the adapter `wait=True`."
        )


_RESET = "num_iterations", "formatted_input_with_state"
"""The framework resets these as a run begins."""


async def close_calls(turn: ResumableTurn, flow: Any, state: State) -> list[ChatMessage]:
    """The calls and results of an interrupted turn, which the memory gets only at a turn's end."""
    reply, state.output = state.output, None
    agent, results = agents.member(flow, state.get("current_agent_name")), []
    for call, asked in identities(turn, reply.tool_calls if reply else []):
        outcome = await in_thread(turn.outcome_so_far, asked, codec(asked.name, asked.args))
        results.append((call.tool_id, tool_output(outcome, asked.name, asked.args)))
    notes = state.get(key := agents.notes_key(agent), [])
    state.set(key, [])
    state.set("current_tool_calls", [])
    if handed_to := state.get("next_agent"):
        state.set("current_agent_name", handed_to)
        state.set("next_agent", None)
    if isinstance(agent, ReActAgent):
        lines = [each.get_content() for each in notes]
        lines += [f"Observation: {output.content}" for _, output in results]
        return [ChatMessage("\n".join(lines), role="assistant")]
    role = "user" if isinstance(agent, CodeActAgent) else "tool"
    closing = [
        ChatMessage(role=role, blocks=output.blocks, additional_kwargs={"tool_call_id": id})
        for id, output in results
    ]
    return [*notes, *closing]


def _said(message: ChatMessage) -> Message:
    thoughts = [e.content for e in message.blocks if isinstance(e, ThinkingBlock) and e.content]
    return chat_message(message.role.value, message.content or "", "\n".join(thoughts))
