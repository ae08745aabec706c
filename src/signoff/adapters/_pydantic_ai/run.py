"""One `agent.run` behind the gate: its two capabilities, and what it saves for a resume."""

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
from signoff._executor.modes import in_thread
from signoff.adapters import _serialization
from signoff.adapters._helpers import with_value
from signoff.adapters._pydantic_ai import messages, outputs, tools
from signoff.adapters._pydantic_ai.batch import Batch, Progress
from signoff.adapters._pydantic_ai.patches import Gate, Output, at_output
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._setup import Options, refuse_ungated

USAGE = TypeAdapter(RunUsage)
_RUN_HERE = ("tool_search", "memory", "computer")
"""Native tools that do nothing at the provider, and only lead to a call of a local function."""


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
    def __init__(
        self, turn: ResumableTurn, output_functions: list[str], shares_usage: bool
    ) -> None:
        """With `shares_usage`, the run adds to its parent's usage, which is already restored."""
        self.turn, self.output_functions, self._shares_usage = turn, output_functions, shares_usage
        self.other_names = list(output_functions)
        self.progress = Progress.of(turn)
        self.progress.prompt = self.progress.prompt or turn.prompt
        self.batch = Batch(turn, self.progress, ModelResponse([]), is_resumed=False)
        self.is_resuming = turn.is_at_calls
        self.request = ModelRequestParameters()
        self.native: AgentRun[Any, Any] | None = None
        self.held: list[Callable[[], Awaitable[None]]] = []
        """Functions that each send the events held until the answer's release."""
        self._declared: set[str] | None = None
        self._is_in_batch = False

    def enter(self, native: AgentRun[Any, Any]) -> None:
        """Restore the saved usage and counters in a new run of Pydantic AI."""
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
        # Restore the history exactly, since a new run merges and sorts its messages.
        history[:-1] = messages.load(self.turn.state)[:-1]
        graph.state.run_step = saved.step
        # `new_messages` selects by this id.
        graph.state.run_id = reply.run_id or graph.state.run_id
        ids = [message.run_id for message in history]
        graph.deps.new_message_index = ids.index(reply.run_id)
        if here := graph.deps.tool_manager.ctx:
            here.retries.update(saved.retries)
            here.run_id = graph.state.run_id
        for queued, fields in saved.queued:
            pending = PendingMessage(messages.load(queued), **_serialization.unpack(fields))
            graph.state.pending_messages.append(pending)
        await self.declare()
        return CallToolsNode(reply)

    async def at_reply(self, ctx: RunContext[Any], reply: ModelResponse) -> None:
        self.batch = Batch(self.turn, self.progress, reply, self.is_resuming)
        assert self.native
        self.batch.submissions = self.native.ctx.deps.output_submissions
        self._is_in_batch, self.is_resuming = self.is_resuming, False
        if reply.tool_calls:
            await self.save_reply(ctx)
        else:  # The reply may be the answer, which is recorded only once it is released.
            await in_thread(self.turn.record, messages.said(ctx.messages[:-1]))

    async def save_reply(self, ctx: RunContext[Any]) -> None:
        if self._is_in_batch:
            return
        assert self.native
        graph, progress, self._is_in_batch = self.native.ctx, self.progress, True
        progress.finished, progress.submitted, progress.shown, progress.counted = {}, {}, [], 0
        progress.overridden = []
        progress.step, progress.output_retries = ctx.run_step, graph.state.output_retries_used
        progress.retries = dict(here.retries) if (here := graph.deps.tool_manager.ctx) else {}
        self.note_progress()
        called = self.batch.reply.tool_calls
        said = messages.said(ctx.messages if called else ctx.messages[:-1])
        await self.turn.before_batch(messages.dump(ctx.messages), said)

    def after_reply(self) -> None:
        self.batch.raise_if_stopped()
        if self._is_in_batch:
            self.note_progress()
        self._is_in_batch = False

    def note_progress(self) -> None:
        """Put the current counters in the turn's state, which its next save stores."""
        assert self.native
        state, progress = self.native.ctx.state, self.progress
        progress.usage = USAGE.dump_python(state.usage, mode="json")
        progress.queued = [
            (messages.dump(each.messages), _serialization.pack(_without_messages(each)))
            for each in state.pending_messages
        ]
        self.turn.saved["progress"] = asdict(progress)

    async def interrupted(self) -> None:
        await self.turn.wait_for_calls()
        if self._is_in_batch:
            self.note_progress()
        if self.turn.is_at_calls:
            # If this fails, a resume replays the calls from their own records.
            with suppress(SignoffError):
                await self.turn.save()

    async def declare(self) -> None:
        assert self.native
        turn, manager = self.turn, self.native.ctx.deps.tool_manager
        if self._declared != (names := set(manager.tools or ())):
            await turn.declare(tools.offers(manager), self.other_names)
            self._declared = names
        for name, tool in (manager.tools or {}).items():
            if tool.tool_def.kind == "external":
                why = (
                    f"{name} is an external tool, which the agent does not run. Make it a function."
                )
                await in_thread(refuse_ungated, turn.so, turn.options, turn.agent, name, why)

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
    """Comes after the application's hooks, and sees each step as they have left it."""

    def __init__(self, run: GatedRun) -> None:
        self.run = run

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")

    def get_instructions(self) -> Any:
        async def directions(ctx: RunContext[Any]) -> str | None:
            return None if self.run.is_resuming else await self.run.turn.directions([])

        return directions

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        turn, sent = self.run.turn, request_context.model_request_parameters
        self.run.request = sent
        await self.run.declare()
        if sent.native_tools:  # A model that lacks one may get a local tool in its place.
            _, sent = request_context.model.prepare_request(request_context.model_settings, sent)
            await in_thread(refuse_hosted, turn.so, turn.options, turn.agent, sent.native_tools)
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
        self.run.batch.unanswered.update(ids)
        return DeferredToolResults(approvals=dict.fromkeys(ids, True))
