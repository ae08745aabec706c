"""Wraps the application's hooks in the OpenAI Agents SDK.

They get each event only once across resumes, and get an answer only once it is released.
"""

from functools import partial
from typing import Any

from agents import Agent, AgentHooks, ModelResponse, RunHooks

from signoff.adapters._openai_agents.items import has_calls
from signoff.adapters._openai_agents.run import Event, current


class _HookWrapper:
    def __init__(self, hooks: Any) -> None:
        self.__wrapped__ = hooks

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "__wrapped__"), name)

    async def on_llm_start(self, *given: Any, **named: Any) -> None:
        if not _is_replayed():
            await self.__wrapped__.on_llm_start(*given, **named)

    async def on_handoff(self, *given: Any, **named: Any) -> None:
        await self.__wrapped__.on_handoff(*given, **named)

    async def on_llm_end(self, context: Any, agent: Any, response: ModelResponse) -> None:
        if not _is_replayed():
            event = partial(self.__wrapped__.on_llm_end, context, agent, response)
            await _send(event, not has_calls(response))

    async def on_tool_start(self, context: Any, agent: Any, tool: Any) -> None:
        await self._once("on_tool_start", False, context, agent, tool)

    async def on_tool_end(self, context: Any, agent: Any, tool: Any, result: Any) -> None:
        await self._once("on_tool_end", may_end_at_a_tool(agent), context, agent, tool, result)

    async def _once(self, name: str, is_answer: bool, context: Any, *more: Any) -> None:
        event = partial(getattr(self.__wrapped__, name), context, *more)
        call = getattr(context, "tool_call_id", "")
        if (run := current.get()) is None:
            await event()
        elif run.is_first_time(f"{type(self).__name__} {name} {more[1].name} {call}"):
            with run.in_flight.track():
                await _send(event, is_answer)

    async def _start(self, name: str, *given: Any) -> None:
        if (run := current.get()) is None or not run.is_resumed:
            await getattr(self.__wrapped__, name)(*given)


class OfRun(_HookWrapper, RunHooks[Any]):
    async def on_agent_start(self, context: Any, agent: Any) -> None:
        await self._start("on_agent_start", context, agent)

    async def on_agent_end(self, context: Any, agent: Any, output: Any) -> None:
        await _send(partial(self.__wrapped__.on_agent_end, context, agent, output), True)


class OfAgent(_HookWrapper, AgentHooks[Any]):
    async def on_start(self, context: Any, agent: Any) -> None:
        await self._start("on_start", context, agent)

    async def on_end(self, context: Any, agent: Any, output: Any) -> None:
        await _send(partial(self.__wrapped__.on_end, context, agent, output), True)


def may_end_at_a_tool(agent: Agent[Any] | object) -> bool:
    return getattr(agent, "tool_use_behavior", "run_llm_again") != "run_llm_again"


def _is_replayed() -> bool:
    return bool((run := current.get()) and run.known_reply)


async def _send(event: Event, is_answer: bool) -> None:
    if is_answer and (run := current.get()) and run.may_hold_answer:
        run.held.append(event)
    else:
        await event()
