"""The tools of an Agent Framework agent, its sub-agents, and what cannot be gated."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from agent_framework import (
    Agent,
    BackgroundAgentsProvider,
    ChatMiddlewareLayer,
    FunctionInvocationLayer,
    FunctionTool,
    normalize_tools,
)
from agent_framework._mcp import MCPTool

from signoff import Invalid, Signoff
from signoff.adapters._agent_framework.views import original
from signoff.adapters._calls import OfferedTool
from signoff.adapters._setup import Options, refuse_ungated
from signoff.adapters._values import Json


def functions(tools: Any) -> list[FunctionTool]:
    return [original(each) for each in normalize_tools(tools) if isinstance(each, FunctionTool)]


def offer(tool: FunctionTool) -> OfferedTool:
    return OfferedTool(
        tool.name, tool.description, tool.parameters(), tool.func, bool(sub_agent(tool))
    )


def sub_agent(tool: FunctionTool) -> Agent[Any] | None:
    """The agent behind a tool that `as_tool` made, if that agent can be gated."""
    agent = _wrapped(tool)
    return agent if isinstance(agent, Agent) and has_loop(agent.client) else None


def made_with(tool: FunctionTool) -> Json:
    """The options that `as_tool` was given, which the tool keeps nowhere else."""
    given = inspect.getclosurevars(tool.func).nonlocals if tool.func else {}
    try:
        return {name: given[name] for name in ("arg_name", "stream_callback", "propagate_session")}
    except KeyError:
        raise Invalid(
            f"Signoff cannot gate the agent behind {tool.name}. Give that agent a `SignoffAgent` "
            "of its own, and use the `as_tool()` of that."
        ) from None


def has_loop(client: Any) -> bool:
    """Whether the client runs tools in the framework's loop, with middleware at each request."""
    layers = [
        e for e in type(client).__mro__ if e in (FunctionInvocationLayer, ChatMiddlewareLayer)
    ]
    return layers == [FunctionInvocationLayer, ChatMiddlewareLayer]


def names(tools: Any, seen: tuple[object, ...] = ()) -> Iterator[str | None]:
    """The names of these tools and their sub-agents' tools. None stands for any not known yet."""
    for tool in normalize_tools(tools):
        yield None if isinstance(tool, MCPTool) else name_of(tool)
        if (agent := _wrapped(tool)) and agent not in seen:
            yield from names_of(agent, (*seen, agent))


def names_of(agent: Any, seen: tuple[object, ...] = ()) -> Iterator[str | None]:
    if not isinstance(agent, Agent) or agent.mcp_tools or agent.context_providers:
        yield None
    if isinstance(agent, Agent):
        yield from names(agent.default_options.get("tools"), seen)


def check(so: Signoff, options: Options, name: str, agent: Agent[Any], tools: Any) -> None:
    """Refuse any tool that a rule could stop but that would never come to the gate."""

    def refuse(whose: str | None, tools: Iterable[str | None], why: str) -> None:
        for tool in set(tools):
            refuse_ungated(so, options, whose, tool, why)

    settings = getattr(agent.client, "function_invocation_configuration", {"enabled": False})
    returned = [each.name for each in settings.get("additional_tools") or ()]
    for tool in normalize_tools(tools):
        if isinstance(tool, FunctionTool):
            if tool.declaration_only or not settings.get("enabled", True):
                returned.append(tool.name)
            elif (other := _wrapped(tool)) and not sub_agent(tool):
                why = f"{tool.name} runs tools in its own way. Make it an `Agent` with a client."
                refuse(other.name, names_of(other), why)
        elif not isinstance(tool, MCPTool) and _field(tool, "type") != "function":
            what = name_of(tool) or "A hosted MCP server"
            why = f"{what} runs at the model's provider. Offer a function or a local MCP tool."
            refuse(name, [name_of(tool)], why)
    refuse(name, returned, "The framework leaves it to the application. Give the tool a function.")
    for provider in agent.context_providers:
        if isinstance(provider, BackgroundAgentsProvider):
            for other in provider._agents.values():
                why = f"{other.name} would run in the background. Offer it with `as_tool()`."
                refuse(other.name, names_of(other), why)


def _wrapped(tool: Any) -> Any:
    return getattr(tool, "_wrapped_agent", None)


def _field(tool: Any, name: str) -> Any:
    return tool.get(name) if isinstance(tool, Mapping) else getattr(tool, name, None)


def name_of(tool: Any) -> str | None:
    if _field(tool, "server_label") or _field(tool, "type") == "mcp":
        return None
    name = _field(tool, "name") or _field(_field(tool, "function"), "name") or _field(tool, "type")
    return name if isinstance(name, str) else None
