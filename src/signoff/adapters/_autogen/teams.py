"""The agents behind an `AgentTool` or a `TeamTool`. Each of their replies is a child run.

A call runs on copies of them. So a pause leaves the application's own objects as they were, and
conversations share no history.
"""

import asyncio
import copy
import uuid
from collections import Counter
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine, Iterator, Sequence
from contextlib import aclosing
from contextvars import copy_context
from functools import partial
from typing import Any, Protocol

from autogen_agentchat.agents import (
    AssistantAgent,
    CodeExecutorAgent,
    MessageFilterAgent,
    SocietyOfMindAgent,
    UserProxyAgent,
)
from autogen_agentchat.base import Response
from autogen_agentchat.conditions import ExternalTermination, FunctionalTermination
from autogen_agentchat.messages import BaseChatMessage, TextMessage
from autogen_agentchat.teams import BaseGroupChat, RoundRobinGroupChat, Swarm
from autogen_core import CancellationToken, SingleThreadedAgentRuntime

from signoff import Paused
from signoff.adapters._autogen.messages import shallow_copy
from signoff.adapters._autogen.tools import Emit, Tool
from signoff.adapters._calls import enclosing_call, stops_the_run

GATE = "_signoff"
"""The attribute that holds the `SignoffAgent`, on both the gated agent and the adapter itself."""

_WRAPPERS = {SocietyOfMindAgent: "_team", MessageFilterAgent: "_wrapped_agent"}
_END = object()


class Answer(Protocol):
    def __call__(
        self,
        agent: AssistantAgent,
        clone: AssistantAgent,
        messages: Sequence[BaseChatMessage],
        token: CancellationToken,
        emit: Emit,
        *,
        number: int,
        memory: dict[str, Any],
    ) -> Awaitable[Response]:
        """Run an agent's turn, the `number`th in this call.

        `memory` is the state of its sub-agents.
        """


def runner_of(tool: Tool | None) -> Any:
    return getattr(tool, "_task_runner", None)


def assistant(agent: Any) -> AssistantAgent | None:
    inner = getattr(agent, GATE).agent if hasattr(agent, GATE) else agent
    return inner if isinstance(inner, AssistantAgent) else None


def members(runner: Any) -> Iterator[Any]:
    """The runner itself, and all the agents and teams inside it."""
    if runner is not None:
        yield runner
        inside = [getattr(runner, at) for kind, at in _WRAPPERS.items() if isinstance(runner, kind)]
        for each in runner._participants if isinstance(runner, BaseGroupChat) else inside:
            yield from members(each)


def ungated(runner: Any) -> Iterator[tuple[str, str | None, str]]:
    """For each member that acts without a tool call: its name, any tool name, and the reason."""
    for each in members(runner):
        if not (assistant(each) or isinstance(each, (BaseGroupChat, UserProxyAgent, *_WRAPPERS))):
            why = (
                f"The sub-agent {each.name} is a {type(each).__name__}, which acts without a tool "
                "call. Give that work to an AssistantAgent as a tool."
            )
            yield each.name, each.name if isinstance(each, CodeExecutorAgent) else None, why


def can_pause(runner: Any) -> bool:
    """Whether running it again reaches the same point. That fails if a model picks the speakers."""
    steady = RoundRobinGroupChat, Swarm, MessageFilterAgent
    return all(assistant(each) or type(each) in steady for each in members(runner))


def clone_of(agent: AssistantAgent) -> AssistantAgent:
    """The same agent, ungated, with a history of its own."""
    clone = copy.copy(agent)
    vars(clone).pop("on_messages_stream", None)
    clone._model_context = shallow_copy(agent._model_context)
    return clone


async def as_stream(
    work: Callable[[Emit], Coroutine[Any, Any, Any]],
    start: Callable[..., "asyncio.Task[Any]"] = asyncio.create_task,
) -> AsyncGenerator[Any, None]:
    """Yields each event that `work` emits, and finally its return value."""
    items: asyncio.Queue[Any] = asyncio.Queue()
    task = start(work(items.put_nowait))
    task.add_done_callback(lambda _: items.put_nowait(_END))
    try:
        while (item := await items.get()) is not _END:
            yield item
        yield task.result()
    finally:
        task.cancel()


class SubAgentCall:
    """One call of an `AgentTool` or a `TeamTool`. It replaces the tool inside the claimed call."""

    def __init__(self, tool: Tool, memory: dict[str, Any], answer: Answer) -> None:
        self._own, self._answer, self._context = tool, answer, copy_context()
        self.memory = copy.deepcopy(memory)
        """Its agents' `state`, if not the tool's own, and their sub-agents' under `below`."""
        self._turns: Counter[str] = Counter()
        self._stop: BaseException | None = None

    async def run(self, args: Any, token: CancellationToken) -> Any:
        tool = await self._begin()
        result = await type(tool).run(tool, args, token)
        await self._end(tool)
        return result

    async def run_stream(self, args: Any, token: CancellationToken) -> AsyncGenerator[Any, None]:
        tool = await self._begin()
        async for event in type(tool).run_stream(tool, args, token):
            if not self._stop:
                yield event
        await self._end(tool)

    async def _begin(self) -> Any:
        tool, runner = copy.copy(self._own), runner_of(self._own)
        clone = self._clone(runner)
        vars(tool).update({name: clone for name, each in vars(tool).items() if each is runner})
        vars(tool).pop("run", None), vars(tool).pop("run_stream", None)
        await tool.load_state_json(self.memory.get("state") or await self._own.save_state_json())
        return tool

    async def _end(self, tool: Tool) -> None:
        if self._stop:
            raise self._stop
        self.memory["state"] = await tool.save_state_json()

    def _clone(self, runner: Any) -> Any:
        if agent := assistant(runner):
            clone: Any = clone_of(agent)
            clone.on_messages_stream = partial(self._reply, agent, clone)
            return clone
        if isinstance(runner, BaseGroupChat):
            return self._team(runner)
        for kind, at in _WRAPPERS.items():
            if isinstance(runner, kind):
                setattr(clone := copy.copy(runner), at, self._clone(getattr(runner, at)))
                return clone
        return runner

    def _team(self, team: BaseGroupChat) -> BaseGroupChat:
        clone: Any = copy.copy(team)
        old, new = team._team_id, str(uuid.uuid4())  # A runtime identifies a team by its id.
        texts = {name: each for name, each in vars(team).items() if isinstance(each, str)}
        vars(clone).update({name: each.replace(old, new) for name, each in texts.items()})
        clone._participant_topic_types = [
            e.replace(old, new) for e in team._participant_topic_types
        ]
        clone._participants = [self._clone(each) for each in team._participants]
        clone._initialized = clone._is_running = False
        clone._output_message_queue = asyncio.Queue()
        if team._embedded_runtime:
            clone._runtime = SingleThreadedAgentRuntime(ignore_unhandled_exceptions=False)
        # Loading the team's state fills this context again.
        if context := getattr(team, "_model_context", None):
            clone._model_context = shallow_copy(context)
            clone._model_context._messages = list(context._initial_messages or [])
        stopped, own = FunctionalTermination(self._has_stopped), team._termination_condition
        clone._termination_condition = _condition(own) | stopped if own else stopped
        return clone  # type: ignore[no-any-return]

    def _has_stopped(self, messages: object) -> bool:
        return self._stop is not None

    async def _reply(
        self,
        agent: AssistantAgent,
        clone: AssistantAgent,
        messages: Sequence[BaseChatMessage],
        cancellation_token: CancellationToken,
    ) -> AsyncGenerator[Any, None]:
        self._turns[agent.name] += 1
        memory = self.memory.setdefault("below", {}).setdefault(agent.name, {})

        async def work(emit: Emit) -> Response:
            given = agent, clone, list(messages), cancellation_token, emit
            try:
                return await self._answer(*given, number=self._turns[agent.name], memory=memory)
            except (Paused, Exception) as error:
                if not (isinstance(error, Paused) or stops_the_run(error)):
                    raise
                # Keep it for later, since a team would hang on it or turn it into text.
                self._stop = self._stop or error
                return Response(chat_message=TextMessage(content="", source=agent.name))

        # A runtime that the application started itself lacks this call's context variables.
        is_inside = enclosing_call.get() is self._context[enclosing_call]
        start = partial(asyncio.create_task, context=None if is_inside else self._context.copy())
        async with aclosing(as_stream(work, start)) as events:
            async for event in events:
                yield event


def _condition(own: Any) -> Any:
    # Not copied, since the application keeps a reference to stop the team.
    if isinstance(own, ExternalTermination):
        return own
    clone = shallow_copy(own)
    if hasattr(own, "_conditions"):
        clone._conditions = tuple(map(_condition, own._conditions))
    return clone
