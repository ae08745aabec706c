"""Pydantic AI.

gated = SignoffAgent(so, agent)
result = gated.start("Refund order A1")  # Stops at a pause or the end.
result = gated.resume(result.id)  # Goes on, in any process.
"""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Unpack

from pydantic_ai import (
    Agent,
    AgentRunResult,
    ApprovalRequired,
    CallToolsNode,
    DeferredToolRequests,
    DeferredToolResults,
    FunctionToolset,
    RunContext,
    ToolDefinition,
)
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import ToolFailed, ToolFailedError, ToolRetryError
from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturn,
    UserPromptPart,
)

from signoff import Invalid, Paused, Run, Signoff
from signoff.adapters._base import Args, Message, Options, ToolCall, ToolError, as_json
from signoff.adapters._runner import Leg, Runner, RunOptions

__all__ = ["SignoffAgent"]

_ASKED = {"signoff": "The tool asked for approval, and stopped."}


class SignoffAgent(Runner[AgentRunResult[Any]]):
    """Gates every tool of an agent.

    `run_options` go to `agent.run`, such as `deps`: a dict, or a function of the `Run`.
    """

    def __init__(
        self,
        so: Signoff,
        agent: Agent[Any, Any],
        *,
        run_options: RunOptions | Callable[[Run], RunOptions] | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(so, agent.name, run_options, _names(agent), **options)
        self.agent, self.output_type = agent, agent.output_type

    def _store_prompt(self, prompt: Any) -> Any:
        # With a fixed time, since the same prompt must be stored the same.
        part = UserPromptPart(prompt, timestamp=datetime.fromtimestamp(0, UTC))
        return _dump([ModelRequest([part])])

    async def _advance(self, leg: Leg) -> tuple[Any, Any, AgentRunResult[Any]]:
        options = leg.run_options
        earlier = options.pop("message_history", ())
        history = [*(_load(leg.state) if leg.state else earlier)]
        prompt: Any = leg.prompt and _load(leg.prompt)[0].parts[0].content  # type: ignore[union-attr]
        gate = _Gate(leg, is_saved=not prompt)
        capabilities = [*options.pop("capabilities", ()), gate]
        result = await self.agent.run(
            prompt, message_history=history, capabilities=capabilities, **options
        )
        if isinstance(result.output, DeferredToolRequests):
            raise Invalid("Signoff cannot resume a call that is deferred to your own code.")
        return result.output, _dump(result.all_messages()), result


@dataclass
class _Gate(AbstractCapability[Any]):
    leg: Leg
    is_saved: bool
    """The history that this run began with ends in a batch of calls, which it comes to first."""
    pauses: list[Paused] = field(default_factory=list)

    def get_instructions(self) -> Any:
        async def directions(ctx: RunContext[Any]) -> str | None:
            return await self.leg.directions([])

        return directions

    async def before_node_run(self, ctx: RunContext[Any], *, node: Any) -> Any:
        if isinstance(node, CallToolsNode):
            calls = node.model_response.tool_calls
            said = _said(ctx.messages if calls else ctx.messages[:-1])
            await asyncio.to_thread(self.leg.record, said)
            if calls and not self.is_saved:
                await self.leg.before_batch(_dump(ctx.messages))
            self.is_saved = False
        return node

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: Any,
    ) -> Any:
        assert ctx.tool_manager
        await self.leg.declare(ctx.tool_manager.tools or ())
        tool, proposed = (ctx.tool_manager.tools or {})[call.tool_name], call.args_as_dict()

        async def execute(approved: Args) -> Any:
            # The handler takes what it is given, so an edit is made into the tool's types here.
            validate, context = tool.args_validator.validate_python, ctx.validation_context
            try:
                return await handler(
                    args if approved == proposed else validate(approved, context=context)
                )
            except ApprovalRequired:
                return _ASKED
            except (ToolRetryError, ToolFailedError) as error:
                if approved == proposed:
                    raise
                raise ToolError(str(error)) from error  # So that the model hears of the edit too.

        own = getattr(tool.toolset, "tools", {}).get(call.tool_name)
        reply = next((m for m in reversed(ctx.messages) if isinstance(m, ModelResponse)), None)
        asked = ToolCall(
            call.tool_name,
            proposed,
            (self.leg.batch, call.tool_call_id, ctx.tool_call_approved),
            tool_def.description,
            tool_def.parameters_json_schema,
            getattr(own, "function", None),
            needs_approval=ctx.tool_call_approved,
            ending=reply and reply.finish_reason,
        )
        try:
            outcome = await self.leg.acall(asked, execute, _read)
        except Paused as pause:
            if ctx.tool_call_approved:  # It was deferred once, and cannot be again.
                await self.leg.landed()
                raise
            self.pauses.append(pause)  # Deferred, so that the other calls of the batch go on.
            raise ApprovalRequired from None
        if outcome.call and outcome.call.result == _ASKED:
            raise ApprovalRequired
        if outcome.is_error:
            raise ToolFailed(outcome.text)
        if outcome.notice and isinstance(outcome.native, ToolReturn):
            return replace(outcome.native, return_value=outcome.text)
        return outcome.text if outcome.native is None or outcome.notice else outcome.native

    async def handle_deferred_tool_calls(
        self, ctx: RunContext[Any], *, requests: DeferredToolRequests
    ) -> DeferredToolResults:
        if self.pauses:
            raise self.pauses[0]
        # This is no consent: each call then comes to the gate, as one that needs a person.
        return DeferredToolResults(approvals={e.tool_call_id: True for e in requests.approvals})


def _names(agent: Agent[Any, Any]) -> list[str] | None:
    plain = [each for each in agent.toolsets if isinstance(each, FunctionToolset)]
    names = [name for each in plain for name in each.tools]
    return names if len(plain) == len(agent.toolsets) else None


def _read(result: Any) -> Any:
    return as_json(result.return_value if isinstance(result, ToolReturn) else result)


def _dump(messages: Sequence[ModelMessage]) -> Any:
    return ModelMessagesTypeAdapter.dump_json(list(messages)).decode()


def _load(stored: str) -> list[ModelMessage]:
    return ModelMessagesTypeAdapter.validate_json(stored)


def _said(messages: Sequence[ModelMessage]) -> list[Message]:
    def text(content: Any) -> str:
        parts = [content] if isinstance(content, str) else content
        return "\n".join(each for each in parts if isinstance(each, str))

    return [
        {
            "role": "assistant" if isinstance(part, TextPart) else "user",
            "content": text(part.content),
        }
        for message in messages
        for part in message.parts
        if isinstance(part, TextPart | UserPromptPart)
    ]
