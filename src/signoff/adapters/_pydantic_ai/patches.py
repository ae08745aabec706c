"""Patches the three places where the gate must be and Pydantic AI has no hook.

No hook comes after a wrapper toolset, none lies between an output function and its hooks, and none
reports that an agent has started. Each patch only forwards its call, unless the gate has set a
context variable for it or has taken over the agent.
"""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from functools import cache, partial, wraps
from typing import Any, NamedTuple

from pydantic_ai import AbstractToolset, Agent, RunContext, ToolsetTool, _output
from pydantic_ai.agent import AbstractAgent

from signoff.adapters._helpers import with_value
from signoff.adapters._values import Args

Handler = Callable[[Args], Awaitable[Any]]
WrapStart = Callable[[Any, str, Any], Any]
"""Takes an agent, and the name and value of a method that starts it, and returns a replacement."""

OWNER = "_signoff_agent"
"""Set on an agent that a `SignoffAgent` has taken over."""


class ToolEntry(NamedTuple):
    """A call that has passed every hook, and is about to enter its tool."""

    toolset: AbstractToolset[Any]
    args: Args
    run: Handler
    name: str
    is_renamed: bool = False
    """A hook has named another tool of an MCP server."""


class Output(NamedTuple):
    """A call about to enter an output function, or a `Choice`'s action, which has no `schema`."""

    function: Any
    schema: Any
    args: Args
    run: Handler


class Gate(NamedTuple):
    run_id: str | None
    """The framework's id of the run, since a hook may run another agent that is not gated here."""
    take: Callable[[Any], Awaitable[Any]]


at_tool: ContextVar[Gate | None] = ContextVar("tool", default=None)
at_output: ContextVar[Gate | None] = ContextVar("out", default=None)
at_agent: ContextVar[WrapStart | None] = ContextVar("agent", default=None)


@cache
def install() -> None:
    """Apply the patches, once.

    If a later release lacks a name, this raises, so no agent is half gated.
    """
    function, action = _output.execute_output_function, _output.execute_choice_action

    async def execute_function(schema: Any, *, args: Args, run_context: Any, **more: Any) -> Any:
        if (gate := _gate(at_output, run_context)) is None:
            return await function(schema, args=args, run_context=run_context, **more)
        run = partial(schema.call, ctx=run_context)
        return await gate(Output(schema.function, schema, args, run))

    async def execute_action(chosen: Any) -> Any:
        if (gate := at_output.get()) is None:
            return await action(chosen)
        return await gate.take(Output(chosen, None, {}, lambda _: action(chosen)))

    vars(_output).update(
        execute_output_function=execute_function, execute_choice_action=execute_action
    )
    # Every other way to start an agent goes through one of these.
    for kind, name in (AbstractAgent, "run"), (AbstractAgent, "realtime"), (Agent, "iter"):
        setattr(kind, name, _Entry(name, getattr(kind, name)))
    compact = AbstractAgent.compact_history

    @wraps(compact)
    async def compact_history(*given: Any, **options: Any) -> Any:
        with with_value(at_agent, lambda agent, name, own: own):  # This run calls no tool.
            return await compact(*given, **options)

    AbstractAgent.compact_history = compact_history  # type: ignore[method-assign]


def watch(toolset: AbstractToolset[Any]) -> None:
    """Patch a toolset in place, since `visit_and_replace` would copy its stateful wrappers."""
    # This hook may change an MCP call, so the gate goes after it.
    if hook := getattr(toolset, "process_tool_call", None):
        if getattr(hook, "func", None) is not _process_call:
            vars(toolset)["process_tool_call"] = partial(_process_call, toolset, hook)
    elif getattr(toolset.call_tool, "func", None) is not _call_tool:
        vars(toolset)["call_tool"] = partial(_call_tool, toolset, toolset.call_tool)


def _gate(place: ContextVar[Gate | None], ctx: RunContext[Any]) -> Any:
    gate = place.get()
    return gate.take if gate and gate.run_id == ctx.run_id else None


async def _call_tool(
    toolset: Any, own: Any, name: str, tool_args: Args, ctx: RunContext[Any], tool: ToolsetTool[Any]
) -> Any:
    if (gate := _gate(at_tool, ctx)) is None:
        return await own(name, tool_args, ctx, tool)
    return await gate(ToolEntry(toolset, tool_args, lambda args: own(name, args, ctx, tool), name))


async def _process_call(
    toolset: Any, hook: Any, ctx: RunContext[Any], send: Any, asked: str, given: Args
) -> Any:
    if (gate := _gate(at_tool, ctx)) is None:
        return await hook(ctx, send, asked, given)

    async def gated(name: str, args: Args, **more: Any) -> Any:
        run = partial(send, name, **more)
        return await gate(ToolEntry(toolset, args, run, name, is_renamed=name != asked))

    return await hook(ctx, gated, asked, given)


class _Entry:
    """Wraps a method as a descriptor.

    That adds no stack frame, which matters since Pydantic AI names an agent from its caller's
    frame.
    """

    def __init__(self, name: str, function: Any) -> None:
        self._name, self._function = name, function

    def __get__(self, agent: Any, kind: type) -> Any:
        own = self._function.__get__(agent, kind)
        if agent is None:
            return own
        owner = vars(agent).get(OWNER)
        wrap_start = at_agent.get() or (owner and owner._wrap_start)
        return wrap_start(agent, self._name, own) if wrap_start else own
