"""One `agent.run` behind the gate: its two capabilities, and what it saves for a resume."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any

from pydantic import TypeAdapter
from pydantic_ai import (
    AgentRun,
    CallToolsNode,
    DeferredToolRequests,
    DeferredToolResults,
    RunContext,
    RunUsage,
    UserPromptNode,
)
from pydantic_ai._enqueue import PendingMessage
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import ModelRequestContext, ModelRequestParameters
from pydantic_ai.native_tools import AbstractNativeTool

from signoff import Signoff, SignoffError
from signoff.adapters import _typed
from signoff.adapters._helpers import with_value
from signoff.adapters._leg import Leg
from signoff.adapters._pydantic_ai import messages, outputs, tools
from signoff.adapters._pydantic_ai.batch import Batch, Progress
from signoff.adapters._pydantic_ai.patches import Gate, Output, at_output
from signoff.adapters._setup import Options, refuse_ungated

USAGE = TypeAdapter(RunUsage)
_RUN_HERE = ("tool_search", "memory", "computer")
"""Native tools that do nothing at the provider: what they lead to is a call of a function."""


def refuse_hosted(so: Signoff, options: Options, agent: str, native: Iterable[object]) -> None:
    for tool in native:
        if isinstance(tool, AbstractNativeTool) and tool.kind not in _RUN_HERE:
            why = f"The provider runs {tool.label} itself. Use a function tool or an MCPToolset."
            refuse_ungated(
                so, options, agent, None if tool.kind == "mcp_server" else tool.kind, why
            )


def _without_messages(pending: PendingMessage) -> dict[str, Any]:
    return {name: value for name, value in vars(pending).items() if name != "messages"}


class GatedRun:
    def __init__(self, leg: Leg, output_functions: list[str], shares_usage: bool) -> None:
        """`shares_usage`: the run counts in its parent's usage, which has been restored."""
        self.leg, self.output_functions, self._shares_usage = leg, output_functions, shares_usage
        self.other_names = list(output_functions)
        self.progress = Progress.of(leg)
        self.progress.prompt = self.progress.prompt or leg.prompt
        self.batch = Batch(leg, self.progress, ModelResponse([]), is_resumed=False)
        self.is_resuming = leg.is_at_calls
        self.request = ModelRequestParameters()
        self.native: AgentRun[Any, Any] | None = None
        self.held: list[Callable[[], Awaitable[None]]] = []
        """Each lets out events that wait for the answer's release."""
        self._declared: set[str] | None = None
        self._is_in_batch = False

    def enter(self, native: AgentRun[Any, Any]) -> None:
        """Give a new run of Pydantic AI's what the last one had used up."""
        self.native, state, saved = native, native.ctx.state, self.progress
        used = USAGE.validate_python(saved.usage or {})
        # The application's own object may have counted it already, in this process.
        if used.requests > state.usage.requests and not self._shares_usage:
            vars(state.usage).update(vars(used))
        if self.is_resuming:
            state.usage.tool_calls -= saved.counted
            state.run_step, state.output_retries_used = saved.step - 1, saved.output_retries
            native.ctx.deps.prompt = messages.load_prompt(saved.prompt)
            saved.counted = 0

    async def resume(self) -> CallToolsNode[Any, Any]:
        assert self.native
        graph, saved = self.native.ctx, self.progress
        history = graph.state.message_history
        reply = history[-1]
        assert isinstance(reply, ModelResponse)
        history[:-1] = messages.load(self.leg.state)[:-1]  # A new run merges and sorts them.
        graph.state.run_step = saved.step
        graph.state.run_id = reply.run_id or graph.state.run_id  # `new_messages` goes by it.
        ids = [message.run_id for message in history]
        graph.deps.new_message_index = ids.index(reply.run_id)
        if here := graph.deps.tool_manager.ctx:
            here.retries.update(saved.retries)
            here.run_id = graph.state.run_id
        for queued, fields in saved.queued:
            pending = PendingMessage(messages.load(queued), **_typed.unpack(fields))
            graph.state.pending_messages.append(pending)
        await self.declare()
        return CallToolsNode(reply)

    async def at_reply(self, ctx: RunContext[Any], reply: ModelResponse) -> None:
        self.batch = Batch(self.leg, self.progress, reply, self.is_resuming)
        assert self.native
        self.batch.submissions = self.native.ctx.deps.output_submissions
        self._is_in_batch, self.is_resuming = self.is_resuming, False
        if reply.tool_calls:
            await self.save_reply(ctx)
        else:  # It may be the answer, which reviewers see once it goes out.
            await asyncio.to_thread(self.leg.record, messages.said(ctx.messages[:-1]))

    async def save_reply(self, ctx: RunContext[Any]) -> None:
        if self._is_in_batch:
            return
        assert self.native
        graph, progress, self._is_in_batch = self.native.ctx, self.progress, True
        progress.finished, progress.submitted, progress.shown, progress.counted = {}, {}, [], 0
        progress.overruled = []
        progress.step, progress.output_retries = ctx.run_step, graph.state.output_retries_used
        progress.retries = dict(here.retries) if (here := graph.deps.tool_manager.ctx) else {}
        self.note_progress()
        called = self.batch.reply.tool_calls
        said = messages.said(ctx.messages if called else ctx.messages[:-1])
        await self.leg.before_batch(messages.dump(ctx.messages), said)

    def after_reply(self) -> None:
        self.batch.stop_if_need_be()
        if self._is_in_batch:
            self.note_progress()
        self._is_in_batch = False

    def note_progress(self) -> None:
        """The leg's next save stores it."""
        assert self.native
        state, progress = self.native.ctx.state, self.progress
        progress.usage = USAGE.dump_python(state.usage, mode="json")
        progress.queued = [
            (messages.dump(each.messages), _typed.pack(_without_messages(each)))
            for each in state.pending_messages
        ]
        self.leg.saved["progress"] = asdict(progress)

    async def interrupted(self) -> None:
        await self.leg.landed()
        if self._is_in_batch:
            self.note_progress()
        if self.leg.is_at_calls:
            with suppress(SignoffError):  # Then the calls are replayed from their own records.
                await self.leg.save()

    async def declare(self) -> None:
        assert self.native
        leg, manager = self.leg, self.native.ctx.deps.tool_manager
        if self._declared != (names := set(manager.tools or ())):
            await leg.declare(tools.offers(manager), self.other_names)
            self._declared = names
        for name, tool in (manager.tools or {}).items():
            if tool.tool_def.kind == "external":
                why = (
                    f"{name} is an external tool, which the agent does not run. Make it a function."
                )
                await asyncio.to_thread(refuse_ungated, leg.so, leg.options, leg.agent, name, why)

    def may_answer_with(self, called: set[str]) -> bool:
        """Whether a reply that calls these tools may be the answer as well."""
        assert self.native
        is_early = self.native.ctx.deps.end_strategy == "early" and self.request.output_object
        return bool(is_early or called & {tool.name for tool in self.request.output_tools})


class First(AbstractCapability[Any]):
    """Comes before the application's hooks, and sends each call through them to the gate."""

    def __init__(self, run: GatedRun) -> None:
        self.run = run

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="outermost", wraps=[AbstractCapability])

    async def wrap_tool_validate(
        self, ctx: RunContext[Any], *, call: Any, tool_def: Any, args: Any, handler: Any
    ) -> Any:
        return await tools.validate(self.run.batch, ctx, call, args, handler)

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: Any, tool_def: Any, args: Any, handler: Any
    ) -> Any:
        return await tools.execute(self.run.batch, ctx, call, args, handler)

    async def wrap_output_process(
        self, ctx: RunContext[Any], *, output_context: Any, output: Any, handler: Any
    ) -> Any:
        gate = Gate(ctx.run_id, partial(self._output_function, ctx, output_context))
        with with_value(at_output, gate):
            return await handler(output)

    async def _output_function(self, ctx: RunContext[Any], about: Any, output: Output) -> Any:
        await self.run.save_reply(ctx)
        return await outputs.execute(self.run.batch, ctx, about, output)


class Last(AbstractCapability[Any]):
    """Comes after the application's hooks, and sees what they have made of each step."""

    def __init__(self, run: GatedRun) -> None:
        self.run = run

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")

    def get_instructions(self) -> Any:
        async def directions(ctx: RunContext[Any]) -> str | None:
            return None if self.run.is_resuming else await self.run.leg.directions([])

        return directions

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        leg, sent = self.run.leg, request_context.model_request_parameters
        self.run.request = sent
        await self.run.declare()
        if sent.native_tools:  # A model that lacks one may get a local tool in its place.
            _, sent = request_context.model.prepare_request(request_context.model_settings, sent)
            await asyncio.to_thread(
                refuse_hosted, leg.so, leg.options, leg.agent, sent.native_tools
            )
        return request_context

    async def before_node_run(self, ctx: RunContext[Any], *, node: Any) -> Any:
        if isinstance(node, CallToolsNode):
            await self.run.at_reply(ctx, node.model_response)
        return node

    async def after_node_run(self, ctx: RunContext[Any], *, node: Any, result: Any) -> Any:
        if isinstance(node, UserPromptNode) and self.run.is_resuming:
            return await self.run.resume()
        if isinstance(node, CallToolsNode):
            self.run.after_reply()
        return result

    async def handle_deferred_tool_calls(
        self, ctx: RunContext[Any], *, requests: DeferredToolRequests
    ) -> DeferredToolResults:
        # This is no consent: each call then comes to the gate, as one that needs a person.
        ids = [call.tool_call_id for call in requests.approvals]
        self.run.batch.unattended.update(ids)
        return DeferredToolResults(approvals=dict.fromkeys(ids, True))
