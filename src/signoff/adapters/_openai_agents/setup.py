"""Gating the agents of the OpenAI Agents SDK in place, and refusing what cannot be gated."""

from functools import partial
from typing import Any

import agents
from agents import Agent, FunctionTool, Handoff, Tool
from agents.sandbox import SandboxAgent

from signoff import Invalid, Signoff
from signoff._core import withdrawing
from signoff._executor.modes import in_thread
from signoff.adapters._openai_agents import hooks, other_tools, tools
from signoff.adapters._openai_agents.run import current
from signoff.adapters._setup import Options, refuse_ungated

_ONLY_GATED = "_signoff_only_gated"
_UNGATEABLE = {
    agents.ComputerTool: "Its model cannot be told of a refusal. Offer function tools instead.",
    agents.LocalShellTool: "Use `ShellTool`, which has taken its place.",
}
_OTHERS: dict[type, Any] = {
    agents.CustomTool: other_tools.custom,
    agents.ShellTool: other_tools.shell,
    agents.ApplyPatchTool: other_tools.patch,
}
_ONLY_FIND_TOOLS = agents.ToolSearchTool, agents.ProgrammaticToolCallingTool


def team(agent: Agent[Any], with_tools: bool = True) -> list[Agent[Any]]:
    """The agent, those it hands off to, and those that any of them has as tools."""
    found = [agent]
    for member in found:
        as_tools = (getattr(each, "_agent_instance", None) for each in member.tools if with_tools)
        for other in (*map(_target, member.handoffs), *as_tools):
            if other and not any(other is each for each in found):
                found.append(other)
    return found


def gate(agent: Agent[Any], only_gated: bool = False) -> None:
    """Gate an agent in place.

    With `only_gated`, the SDK's own entry points refuse it from now on.
    """
    if isinstance(agent, SandboxAgent):
        raise Invalid(
            f"{agent.name} is a SandboxAgent, whose tools would run unchecked. Use an `Agent` "
            "with a `ShellTool` or function tools."
        )
    if only_gated:
        vars(agent).update({_ONLY_GATED: True, "clone": partial(_clone, agent)})
    if agent.hooks and not isinstance(agent.hooks, hooks.OfAgent):
        agent.hooks = hooks.OfAgent(agent.hooks)
    if not all(hasattr(each, other_tools.MARK) for each in agent.handoffs):
        agent.handoffs = list(map(_gated_handoff, agent.handoffs))
    if hasattr(agent.get_all_tools, other_tools.MARK):
        return
    plain = agent.get_all_tools

    async def get_all_tools(run_context: agents.RunContextWrapper[Any]) -> list[Tool]:
        """This sees every tool, those of MCP servers included, before each request."""
        if (run := current.get()) is None:
            if hasattr(agent, _ONLY_GATED):
                raise Invalid(
                    f"{agent.name} is gated, so run it with its `SignoffAgent`'s `start` or "
                    "`astream`."
                )
            return await plain(run_context)
        for member in team(agent, with_tools=False):  # The application may have added to them.
            gate(member)
        found = await plain(run_context)
        if run.turn.withdraw and all(each.name != withdrawing.NAME for each in found):
            found = [*found, agents.function_tool(run.turn.withdraw)]
        await in_thread(check, run.root.so, run.team.options(agent.name), agent.name, found)
        if agent.name == run.agent:
            run.member, run.tools, run.usage = agent, found, run_context.usage
            run.offers = [tools.offer(each) for each in found if isinstance(each, FunctionTool)]
        return [_gated(each) for each in found]

    setattr(get_all_tools, other_tools.MARK, True)
    agent.get_all_tools = get_all_tools  # type: ignore[method-assign]


def names(agent: Agent[Any]) -> set[str]:
    """Every name by which a rule may refer to its tools and handoffs."""
    found = {each.tool_name for each in agent.handoffs if isinstance(each, Handoff)}
    for tool in agent.tools:
        found |= {name for name in _names(tool) if name}
    return found


def check(so: Signoff, options: Options, agent: str, offered: list[Tool]) -> None:
    """Refuse the tools that cannot come to the gate."""
    for tool in offered:
        for kind, why in _UNGATEABLE.items():
            if isinstance(tool, kind):
                raise Invalid(f"{tool.name} is a {kind.__name__}, which would run unchecked. {why}")
        if _is_hosted(tool):
            why = (
                f"{agent} has {tool.name}, which the model's provider runs. Use a function tool, "
                "or a server in `mcp_servers`."
            )
            for name in _names(tool):
                refuse_ungated(so, options, agent, name, why)


def _clone(agent: Agent[Any], **changes: Any) -> Agent[Any]:
    """Clone a gated agent, and gate the clone if it shares any tools.

    Otherwise a change of model or instructions would leave them ungated.
    """
    made = type(agent).clone(agent, **changes)
    own = {id(each) for each in (*agent.tools, *agent.mcp_servers)}
    if any(id(each) in own for each in (*made.tools, *made.mcp_servers)):
        gate(made, only_gated=True)
    return made


def _names(tool: Tool) -> list[str | None]:
    """None stands for names that are not known."""
    if isinstance(tool, agents.HostedMCPTool):
        listed: Any = tool.tool_config.get("allowed_tools")
        return list((listed.get("tool_names") if isinstance(listed, dict) else listed) or [None])
    return [tool.qualified_name if isinstance(tool, FunctionTool) else tool.name]


def _is_hosted(tool: Tool) -> bool:
    if isinstance(tool, agents.ShellTool):
        return tool.executor is None
    return not isinstance(tool, (FunctionTool, *_OTHERS, *_ONLY_FIND_TOOLS))


def _gated(tool: Tool) -> Any:
    if isinstance(tool, FunctionTool):
        return tools.gated(tool)
    for kind, wrap in _OTHERS.items():
        if isinstance(tool, kind) and not _is_hosted(tool):
            return wrap(tool)
    return tool


def _target(handoff: Any) -> Any:
    if isinstance(handoff, Agent):
        return handoff
    if not (target := handoff._agent_ref and handoff._agent_ref()):
        raise Invalid(f"Make the handoff to {handoff.agent_name} with `agents.handoff`.")
    return target


def _gated_handoff(each: Any) -> Any:
    if hasattr(each, other_tools.MARK):
        return each
    return other_tools.handoff(
        agents.handoff(each) if isinstance(each, Agent) else each, _target(each)
    )
