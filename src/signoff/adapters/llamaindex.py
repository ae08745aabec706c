"""LlamaIndex's `FunctionAgent` and `ReActAgent`.

gated = SignoffAgent(so, agent)
result = gated.start("Refund order A1")  # Stops at a pause or the end.
result = gated.resume(result.id)  # Goes on, in any process.
"""

import copy
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Unpack

from llama_index.core.agent.workflow import AgentOutput, FunctionAgent, ReActAgent
from llama_index.core.llms import ChatMessage, TextBlock
from llama_index.core.memory import BaseMemory
from llama_index.core.tools import AsyncBaseTool, BaseTool, ToolOutput
from workflows import Context
from workflows.context.serializers import JsonSerializer

from signoff import Invalid, Paused, Run, Signoff
from signoff._model import endings
from signoff.adapters._base import (
    NOTE,
    Args,
    Options,
    Outcome,
    ToolCall,
    ToolError,
    as_json,
    short_hash,
    stops_the_run,
)
from signoff.adapters._runner import Leg, Runner, RunOptions

__all__ = ["SignoffAgent"]

_JSON = JsonSerializer()


@dataclass
class _Pass:
    leg: Leg
    batch: dict[str, Any] | None
    """What was saved of a batch of calls, to come to before the model is asked."""
    state: Any = None
    seen: Counter[str] = field(default_factory=Counter)
    stop: BaseException | None = None


_passing: ContextVar[_Pass] = ContextVar("signoff_llamaindex")


class _Stop(Exception):
    """Ends the workflow, which lets only an `Exception` out."""


class SignoffAgent(Runner[AgentOutput]):
    """Gates every tool of an agent.

    `run_options` go to `agent.run`, such as `max_iterations`: a dict, or a function of the `Run`.
    """

    def __init__(
        self,
        so: Signoff,
        agent: FunctionAgent | ReActAgent,
        *,
        run_options: RunOptions | Callable[[Run], RunOptions] | None = None,
        **options: Unpack[Options],
    ) -> None:
        if not isinstance(agent, FunctionAgent | ReActAgent):
            raise Invalid(
                f"Signoff gates a FunctionAgent or a ReActAgent, not {type(agent).__name__}. For "
                "several agents, gate each and give one the others with `as_tool()`."
            )
        tools = None if agent.tool_retriever else _names(agent.tools or ())
        super().__init__(so, agent.name, run_options, tools, **options)
        self.agent, self._gated_type = agent, _gated(type(agent))
        self.output_type = agent.output_cls or str

    def _store_prompt(self, prompt: Any) -> Any:
        return _JSON.serialize(ChatMessage(prompt) if isinstance(prompt, str) else prompt)

    async def _advance(self, leg: Leg) -> tuple[Any, Any, AgentOutput]:
        # `Context.to_dict` leaves the memory out, so the parts are saved one by one.
        kept = _JSON.deserialize(leg.state) if leg.state else {}
        fields = {name: getattr(self.agent, name) for name in type(self.agent).model_fields}
        fields["initial_state"] = copy.deepcopy(kept.get("state", self.agent.initial_state))
        agent = self._gated_type(**fields)
        options = leg.run_options | ({"chat_history": kept["messages"]} if kept else {})
        token = _passing.set(passing := _Pass(leg, None if leg.prompt else kept))
        try:
            handler = agent.run(leg.prompt and _JSON.deserialize(leg.prompt), **options)
            output: AgentOutput = await handler
        except Exception:
            if passing.stop:
                raise passing.stop from None
            raise
        finally:
            _passing.reset(token)
        answer = self._restored(output.structured_response or output.response.content)
        return answer, passing.state, output


def _gated(base: Any) -> Any:
    class Gated(base):  # type: ignore[misc]
        async def take_step(
            self,
            ctx: Context,
            llm_input: list[ChatMessage],
            tools: Sequence[AsyncBaseTool],
            memory: BaseMemory,
        ) -> Any:
            passing = _passing.get()
            batch, passing.batch, leg = passing.batch, None, passing.leg
            passing.seen.clear()
            await leg.declare(_names(tools))
            if batch:
                for key, value in batch["store"].items():
                    await ctx.store.set(key, value)
                return batch["output"]
            said = [{"role": m.role.value, "content": m.content or ""} for m in llm_input]
            if directions := await leg.directions([m for m in said if m["role"] != "system"]):
                llm_input = [*llm_input, ChatMessage(f"{NOTE}{directions}")]
            output = await super().take_step(ctx, llm_input, tools, memory)
            if output.tool_calls:
                keys = [
                    getattr(self, "scratchpad_key", None) or self.reasoning_key,
                    "num_iterations",
                ]
                store = {key: await ctx.store.get(key) for key in keys}
                leg.saved["ending"] = "incomplete" if endings.is_cut(output.raw) else None
                step = output.model_copy(update={"raw": None})
                await leg.before_batch(await _kept(ctx, memory, store=store, output=step))
            return output

        async def _call_tool(self, ctx: Context, tool: AsyncBaseTool, tool_input: Args) -> Any:
            run = super()._call_tool
            try:
                return await _call(tool, tool_input, lambda args: run(ctx, tool, args))
            except (Paused, Exception) as stop:  # Raised once the rest of the batch is through.
                _passing.get().stop = stop
                return _output(tool, tool_input, str(stop), is_error=True)

        async def handle_tool_call_results(self, *given: Any) -> None:
            if _passing.get().stop:
                raise _Stop
            await super().handle_tool_call_results(*given)

        async def finalize(self, ctx: Context, output: AgentOutput, memory: BaseMemory) -> Any:
            output = await super().finalize(ctx, output, memory)
            _passing.get().state = await _kept(ctx, memory)
            return output

    return Gated


def _names(tools: Iterable[Any]) -> list[str]:
    return [each.metadata.get_name() for each in tools if isinstance(each, BaseTool)]


async def _kept(ctx: Context, memory: BaseMemory, **more: Any) -> str:
    state = await ctx.store.get("state", default={})
    return _JSON.serialize({"messages": await memory.aget_all(), "state": state} | more)


async def _call(tool: AsyncBaseTool, args: Args, execute: Callable[[Args], Any]) -> ToolOutput:
    passing, about = _passing.get(), tool.metadata
    passing.seen[same := short_hash(about.name, args)] += 1
    asked = ToolCall(
        about.get_name(),
        args,
        (passing.leg.batch, passing.seen[same]),
        # It puts the function's signature on the first line.
        about.description.split("\n", 1)[-1].strip()
        if about.description.startswith(f"{about.name}(")
        else about.description,
        about.get_parameters_dict(),
        getattr(tool, "real_fn", None),
        ending=passing.leg.saved.get("ending"),
    )
    outcome: Outcome[ToolOutput] = await passing.leg.acall(asked, execute, _read)
    if outcome.native is None:
        return _output(tool, args, outcome.text, outcome.is_error)
    if outcome.notice:
        outcome.native.blocks.insert(0, TextBlock(text=outcome.notice))
    return outcome.native


def _read(output: ToolOutput) -> Any:
    if output.exception and stops_the_run(output.exception):
        raise output.exception
    if output.is_error:
        raise ToolError(output.content)
    is_data = isinstance(output.raw_output, dict | list | int | float)
    return as_json(output.raw_output) if is_data else output.content


def _output(tool: AsyncBaseTool, args: Args, text: str, is_error: bool) -> ToolOutput:
    name = tool.metadata.get_name()
    return ToolOutput(name, content=text, raw_input=args, raw_output=text, is_error=is_error)
