"""Inspects a LlamaIndex agent or workflow, and refuses the tools that its hooks would not see."""

import inspect
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from llama_index.core.agent.workflow import (
    AgentWorkflow,
    BaseWorkflowAgent,
    CodeActAgent,
    FunctionAgent,
    ReActAgent,
)
from llama_index.core.tools import BaseTool

from signoff import Signoff
from signoff._tools.tool import MARK
from signoff.adapters._setup import Options, refuse_ungated

Agent = FunctionAgent | ReActAgent | CodeActAgent
Flow = Agent | AgentWorkflow


class Gated:
    """An agent or a workflow that runs only behind the gate."""


def members(flow: Any) -> dict[str, Any]:
    return flow.agents if isinstance(flow, AgentWorkflow) else {flow.name: flow}


def member(flow: Any, name: str | None) -> Any:
    """The agent of that name, or else the one that begins."""
    agents = members(flow)
    return agents.get(name or "") or agents[getattr(flow, "root_agent", None) or flow.name]


def notes_key(agent: Any) -> str:
    """The key in `ctx.store` under which an agent keeps the calls and results of its turn."""
    return str(agent.reasoning_key if isinstance(agent, ReActAgent) else agent.scratchpad_key)


def tool_names(flow: Any) -> list[str]:
    names = ["handoff"] if len(members(flow)) > 1 else []
    return names + [
        tool.metadata.get_name() for agent in members(flow).values() for tool in _tools(agent)
    ]


def has_hooks(flow: Any) -> bool:
    """Whether the application overrides a step between the model's call and its tool."""
    return any(
        name in vars(kind)
        for kind in type(flow).__mro__
        if kind not in (BaseWorkflowAgent, AgentWorkflow) and Gated not in kind.__bases__
        for name in ("call_tool", "_call_tool")
    )


def refuse_ungated_tools(so: Signoff, options: Options, name: str, flow: Any) -> None:
    for agent in members(flow).values():
        for tool, why in [*_hosted(agent.llm), *_called_from_code(agent), *_of_sub_agents(agent)]:
            refuse_ungated(so, options, name, tool, why)


def _tools(agent: Any) -> list[BaseTool]:
    """The agent's tools, and all that its retriever could supply, if those can be listed."""
    mapping = getattr(agent.tool_retriever, "object_node_mapping", None)
    tools = [*(agent.tools or ()), *getattr(mapping, "_tools", {}).values()]
    return [tool for tool in tools if isinstance(tool, BaseTool)]


def _hosted(llm: Any) -> Iterator[tuple[str | None, str]]:
    """The model's hosted tools, found by the fields of the OpenAI, Anthropic and Google clients."""
    for field in ("built_in_tools", "built_in_tool", "tools", "mcp_servers"):
        given = getattr(llm, field, None) or getattr(llm, "additional_kwargs", {}).get(field) or []
        for tool in given if isinstance(given, list | tuple) else [given]:
            about = tool if isinstance(tool, dict) else {}
            is_server = field == "mcp_servers" or about.get("type") == "mcp"
            if about.get("type") != "function":
                name = None if is_server else about.get("name") or about.get("type")
                why = f"The provider runs the model's `{field}`. Give the agent a tool instead."
                yield name, why


def _called_from_code(agent: Any) -> Iterator[tuple[str, str]]:
    for tool in _tools(agent) if isinstance(agent, CodeActAgent) else ():
        name = tool.metadata.get_name()
        if name != "execute" and not hasattr(getattr(tool, "real_fn", None), MARK):
            yield name, f"A CodeActAgent's code calls {name} itself. Decorate it with `so.tool`."


def _of_sub_agents(agent: Any) -> Iterator[tuple[str | None, str]]:
    """The tools of ungated sub-agents.

    In LlamaIndex, a sub-agent is a function that calls its `run`.
    """
    for tool in _tools(agent):
        for value in _named_by(getattr(tool, "real_fn", None)):
            if isinstance(value, BaseWorkflowAgent | AgentWorkflow) and not isinstance(
                value, Gated
            ):
                why = (
                    f"{tool.metadata.name} runs an agent that is not gated. Wrap that one in a "
                    "`SignoffAgent` first, and use its `as_tool()` or `astart`."
                )
                for inner in members(value).values():
                    for each in _tools(inner):
                        if not hasattr(getattr(each, "real_fn", None), MARK):
                            yield each.metadata.name, why


def _named_by(function: Any) -> list[object]:
    """The objects that a function's own code refers to directly."""
    found = [*getattr(function, "args", ()), *getattr(function, "keywords", {}).values()]
    function = getattr(function, "func", function)
    owner = getattr(function, "__self__", None)
    # It is not a Python function, or refers to a name that is not set yet.
    with suppress(TypeError, ValueError):
        code = inspect.unwrap(function)
        names = inspect.getclosurevars(code)
        own = getattr(owner, "__dict__", {})
        found += [*names.nonlocals.values(), *names.globals.values()]
        found += [own[name] for name in code.__code__.co_names if name in own]
    groups = [e.values() if type(e) is dict else e for e in found if type(e) in (dict, list, tuple)]
    return [owner, *found, *(each for group in groups for each in group)]
