"""Finds an AutoGen agent's tools, sub-agents and tool states, and refuses what cannot be gated."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import Any

from autogen_agentchat.agents import AssistantAgent
from autogen_core.tools import StaticWorkbench

from signoff import Invalid, Signoff
from signoff.adapters._autogen import teams
from signoff.adapters._autogen.models import searches_the_web
from signoff.adapters._autogen.tools import tools_of
from signoff.adapters._setup import Options, refuse_ungated
from signoff.adapters._values import as_json

_PARTS = "_workbench", "_handoff_tools", "_handoffs", "_model_client", "_model_context", "_memory"


def check(agent: object) -> None:
    if not isinstance(agent, AssistantAgent):
        raise Invalid(
            f"Signoff gates an AssistantAgent, not {type(agent).__name__}. Gate each agent of a "
            "team by itself. To gate code, give an AssistantAgent a PythonCodeExecutionTool."
        )
    if missing := {*_PARTS, "_max_tool_iterations"} - vars(agent).keys():
        raise Invalid(
            f"This version of AutoGen has no `AssistantAgent.{min(missing)}`, which the gate "
            "needs. Install autogen-agentchat 0.7.5."
        )


def sub_agents(agent: AssistantAgent) -> list[AssistantAgent]:
    """The sub-agents that have no adapter of their own, and so use this agent's options."""
    found = [teams.assistant(each) for runner in _runners(agent) for each in teams.members(runner)]
    return [each for each in found if each and not hasattr(each, teams.GATE)]


def names(agent: AssistantAgent) -> list[str] | None:
    """The names of its tools and its sub-agents' tools, or None if a workbench has to be asked."""
    below = [names(each) for each in sub_agents(agent)]
    if None in below or any(not _is_plain(each) for each in agent._workbench):
        return None
    own = [name for each in agent._workbench for name in tools_of(each)]
    return [*own, *agent._handoffs, *(name for each in below for name in each or ())]


async def names_below(agent: AssistantAgent) -> list[str]:
    found = []
    for each in sub_agents(agent):
        found += [tool["name"] for bench in each._workbench for tool in await bench.list_tools()]
        found += [*each._handoffs, *await names_below(each)]
    return found


def refuse(so: Signoff, options: Options, agent: AssistantAgent) -> None:
    if searches_the_web(agent._model_client):
        why = "With `web_search_options`, the provider searches by itself. Use a tool for that."
        refuse_ungated(so, options, agent.name, "web_search", why)
    for runner in _runners(agent):
        for member, tool, why in teams.ungated(runner):
            refuse_ungated(so, options, member, tool, why)


async def states(agent: AssistantAgent) -> dict[str, Any]:
    found = {}
    for name, save, _ in _holders(agent):
        with suppress(NotImplementedError):
            found[name] = as_json(await save())
    return found


async def restore(agent: AssistantAgent, saved: dict[str, Any]) -> None:
    for name, _, load in _holders(agent):
        if name in saved:
            await load(saved[name])


def _holders(
    agent: AssistantAgent,
) -> Iterator[tuple[str, Callable[[], Awaitable[Any]], Callable[[Any], Awaitable[None]]]]:
    """Each workbench or tool that has a state, with its save and load functions.

    Sub-agents are left out, since their state is kept for each conversation.
    """
    for number, bench in enumerate(agent._workbench):
        if not (tools := tools_of(bench)):
            yield f"workbench {number}", bench.save_state, bench.load_state
        for name, tool in tools.items():
            if not teams.runner_of(tool):
                yield name, tool.save_state_json, tool.load_state_json


def _runners(agent: AssistantAgent) -> list[Any]:
    tools = [tool for each in agent._workbench for tool in tools_of(each).values()]
    return [runner for tool in tools if (runner := teams.runner_of(tool))]


def _is_plain(bench: object) -> bool:
    return type(bench).list_tools is StaticWorkbench.list_tools  # type: ignore[attr-defined]
