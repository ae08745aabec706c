"""Hooks an `Execution` into the steps of a LlamaIndex agent or workflow."""

import functools
from typing import Any

from llama_index.core.agent.workflow import AgentWorkflow, CodeActAgent
from llama_index.core.llms import ChatMessage
from llama_index.core.tools import AsyncBaseTool, FunctionTool
from workflows import Context
from workflows.events import Event

from signoff import Invalid
from signoff.adapters._llamaindex import agents
from signoff.adapters._llamaindex.calls import guarded
from signoff.adapters._llamaindex.run import Execution, current


def install(flow: Any) -> None:
    """Gate the object in place, so that no existing reference can run it ungated."""
    for each in (flow, *agents.members(flow).values()):
        if not isinstance(each, agents.Gated):
            kind: type = type(each)
            object.__setattr__(each, "__class__", _gated(kind))


@functools.cache
def _gated(base: Any) -> type:
    def run(self: Any, *args: Any, **kwargs: Any) -> Any:
        execution = current.get()
        if execution is None or execution.flow is not self or execution.has_begun:
            raise _ungated(self)
        execution.has_begun = True
        return base.run(self, *args, **kwargs)

    async def get_tools(self: Any, *args: Any, **kwargs: Any) -> list[AsyncBaseTool]:
        tools = [*await base.get_tools(self, *args, **kwargs), *_added_tools(self)]
        return [guarded(tool) for tool in tools]

    async def take_step(self: Any, ctx: Context, llm_input: Any, tools: Any, memory: Any) -> Any:
        def step(messages: list[ChatMessage]) -> Any:
            return base.take_step(self, ctx, messages, tools, memory)

        return await _execution(self, ctx).take_step(ctx, llm_input, tools, step)

    async def handle_tool_call_results(self: Any, ctx: Context, results: Any, memory: Any) -> None:
        told = await _execution(self, ctx).results(ctx, results)
        await base.handle_tool_call_results(self, ctx, told, memory)

    hooks: list[Any] = [run, get_tools]
    hooks += [_around(base, name) for name in ("init_run", "call_tool", "aggregate_tool_results")]
    if not issubclass(base, AgentWorkflow):
        hooks += [take_step, handle_tool_call_results]
    names = {"__module__": base.__module__, "__qualname__": base.__qualname__}
    made = type(base)(base.__name__, (base, agents.Gated), names | {e.__name__: e for e in hooks})
    made._step_functions = base._step_functions  # Each class has its own, for `add_step`.
    return made  # type: ignore[no-any-return]


def _added_tools(flow: Any) -> list[AsyncBaseTool]:
    """A CodeActAgent gets none, since its code runs where only the application's functions are."""
    execution = current.get()
    if not (execution and execution.flow is flow and execution.turn.withdraw):
        return []
    if any(isinstance(each, CodeActAgent) for each in agents.members(flow).values()):
        return []
    return [FunctionTool.from_defaults(execution.turn.withdraw)]


def _around(base: Any, name: str) -> Any:
    """A step with the settings of the one that it wraps, such as its retry policy."""

    @functools.wraps(inner := getattr(base, name))
    async def step(self: Any, *args: Any, **kwargs: Any) -> Any:
        def again(event: Event) -> Any:
            named = {key: event if isinstance(e, Event) else e for key, e in kwargs.items()}
            return inner(self, *(event if isinstance(e, Event) else e for e in args), **named)

        event = next(each for each in (*args, *kwargs.values()) if isinstance(each, Event))
        ctx = Context.get_step_context()
        return await getattr(_execution(self, ctx), name)(ctx, event, again)

    return step


def _execution(part: Any, ctx: Context) -> Execution:
    """The current execution.

    This raises for a workflow that a tool starts, which inherits the context variable but is not
    part of it.
    """
    execution = current.get()
    flows = [execution.flow, *agents.members(execution.flow).values()] if execution else []
    if execution is None or not any(part is each for each in flows):
        raise _ungated(part)
    if execution.store is None:
        execution.store = ctx.store
    if execution.store is not ctx.store:
        raise _ungated(part)
    return execution


def _ungated(part: Any) -> Invalid:
    return Invalid(
        f"{agents.member(part, None).name} is gated, so it runs only through its `SignoffAgent`: "
        "use `start`, `astream` or `as_tool()`. To gate an AgentWorkflow, wrap the workflow."
    )
