"""Runs one reply of an `AssistantAgent` with its own loop, and with a gate at each of its tools."""

import asyncio
import copy
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from functools import partial
from typing import Any, Protocol

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.base import Response
from autogen_agentchat.messages import BaseChatMessage
from autogen_core import CancellationToken
from autogen_core.models import FunctionExecutionResultMessage, LLMMessage
from autogen_core.tools import (
    StaticStreamWorkbench,
    StaticWorkbench,
    TextResultContent,
    ToolResult,
    ToolSchema,
)

from signoff import Paused
from signoff.adapters._autogen import teams
from signoff.adapters._autogen.calls import Execute, GatedCall, offer
from signoff.adapters._autogen.messages import CallResult, text_for_model
from signoff.adapters._autogen.models import Model, ModelReply
from signoff.adapters._autogen.tools import Emit, Route, Tool, routes
from signoff.adapters._calls import Outcome, ToolCall
from signoff.adapters._turn import Turn
from signoff.adapters._values import Message, chat_message, short_hash


class Owner(Protocol):
    async def _check(self, turn: Turn, known: list[Route]) -> None: ...

    def _sub_agent_answerer(self, turn: Turn, must_wait: bool) -> teams.Answer: ...


class Reply(ABC):
    def __init__(self, owner: Owner, agent: AssistantAgent, turn: Turn) -> None:
        self.name, self.turn, self._owner, self._agent = agent.name, turn, owner, agent
        self.said: list[Message] = []
        """The turn as reviewers see it."""
        self.memory: dict[str, Any] = {}
        """The state of its sub-agents, by the names of their tools."""
        self.held: list[Any] = []
        """Events that may contain an answer that a person has to see first."""
        self.may_hold_answer = False
        self.stop: BaseException | None = None
        """A pause or an error, kept until the batch ends: AutoGen hangs if a workbench raises."""
        self.response: Response | None = None
        self._latest: ModelReply | None = None
        self._releasable, self._is_over = 0, False
        self._seen: Counter[str] = Counter()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._handoffs = dict(agent._handoffs)

    @abstractmethod
    async def gate(self, tool_call: ToolCall, execute: Execute) -> Outcome[CallResult]: ...

    @abstractmethod
    async def directions(self) -> str | None:
        """Record `said`, set `may_hold_answer`, and return people's directions for the model."""

    @abstractmethod
    async def before_batch(self, said: ModelReply) -> None: ...

    async def with_place(self, tool_call: ToolCall, repeats: int) -> ToolCall:
        return tool_call

    async def add(self, message: LLMMessage) -> None:
        """Put a message in the agent's history."""
        await self._agent._model_context.add_message(message)

    async def remember(self, route: Route, memory: dict[str, Any]) -> None:
        self.memory[route.name] = memory

    def replay(self) -> ModelReply | None:
        return None

    def on_text(self, piece: str) -> None:
        return

    async def events(
        self, messages: Sequence[BaseChatMessage], token: CancellationToken
    ) -> AsyncGenerator[Any, None]:
        """Yields the events that may be shown at once.

        The rest are left in `held` and `response`.
        """
        agent: Any = copy.copy(self._agent)
        vars(agent).pop("on_messages_stream", None)
        agent._workbench, agent._handoffs = [_Bench(self, token)], self._handoffs
        agent._handoff_tools = [self._handoff(each, token) for each in agent._handoff_tools]
        agent._model_client = Model(agent._model_client, self)
        agent._model_context = _History(self, agent._model_context)
        before = dict(vars(agent))
        await self._owner._check(self.turn, await self._routes())
        try:
            async with aclosing(agent.on_messages_stream(messages, token)) as stream:
                async for event in stream:
                    if self.stop and self._is_over:
                        raise self.stop
                    if isinstance(event, Response):
                        self.response = event
                    else:
                        self.held.append(event)
                    while self.held and (not self.may_hold_answer or self._releasable > 0):
                        self._releasable -= 1
                        yield self.held.pop(0)
        finally:
            self._is_over = True
            # Their reviews keep waiting, but this process starts none of these calls.
            for task in self._tasks:
                task.cancel()
            own = {n: each for n, each in vars(agent).items() if each is not before.get(n, self)}
            # Keep the attributes that a subclass sets in one reply for the next.
            vars(self._agent).update(own)

    async def before_request(self) -> str | None:
        # The model is asked again, so the held events were not the answer.
        self._releasable = len(self.held)
        return await self.directions()

    async def on_reply(self, said: ModelReply) -> None:
        self.turn.note_reply()
        if isinstance(said.result.content, str):
            return
        self.begin_batch(said)
        self.said.append(chat_message("assistant", said.words, said.reasoning))
        await self._owner._check(self.turn, await self._routes())
        await self.before_batch(said)

    def begin_batch(self, said: ModelReply) -> None:
        self._latest = said
        self._seen.clear()
        self._handoffs.update(self._agent._handoffs)
        # The 1 is for the event that announces the calls.
        self._releasable = len(self.held) + bool(said.result.thought) + 1

    def sub_call(self, route: Route) -> teams.SubAgentCall:
        assert route.tool
        answer = self._owner._sub_agent_answerer(self.turn, must_wait=not offer(route).is_agent)
        return teams.SubAgentCall(route.tool, self.memory.get(route.name, {}), answer)

    async def call(
        self, name: str, args: Any, token: CancellationToken, id: str | None, emit: Emit
    ) -> ToolResult:
        self._tasks.add(task := asyncio.create_task(self._call(name, args, token, id, emit)))
        try:
            outcome = await token.link_future(task)
        except (Paused, Exception, asyncio.CancelledError) as error:
            if self.stop is None or isinstance(self.stop, Paused):
                self.stop = error
            outcome = Outcome("", is_error=True)
        finally:
            self._tasks.discard(task)
        if outcome.is_error or not (outcome.use_native or outcome.replaced):
            # Otherwise the agent would hand off even though the call failed or was refused.
            self._handoffs.pop(name, None)
        content = TextResultContent(content=text_for_model(outcome))
        return ToolResult(name=name, result=[content], is_error=outcome.is_error)

    async def _call(
        self, name: str, args: Any, token: CancellationToken, id: str | None, emit: Emit
    ) -> Outcome[CallResult]:
        if self._is_over:
            raise asyncio.CancelledError
        if not isinstance(args := args or {}, Mapping):
            return Outcome("The arguments are not a JSON object. Nothing ran.", is_error=True)
        self._seen[same := short_hash(name, args)] += 1
        tool_call = await self.with_place(ToolCall(name, dict(args), None), self._seen[same] - 1)
        if tool_call.instead:
            self._handoffs.pop(name, None)
        wanted = tool_call.instead or name
        if not (route := next((e for e in await self._routes() if e.name == wanted), None)):
            return Outcome(f"Error: tool '{wanted}' not found in any workbench", is_error=True)
        assert self._latest
        tool_call = ToolCall(
            *(name, tool_call.args, tool_call.place, *offer(route)[1:]),
            ending=self._latest.ending,
            validated=tool_call.validated,
            instead=tool_call.instead,
            reason=self._latest.words,
        )
        outcome = await GatedCall(self, route, token, id, emit).take(tool_call)
        if (ran := outcome.native or outcome.replaced) and ran.memory:
            await self.remember(route, ran.memory)
        return outcome

    async def _routes(self) -> list[Route]:
        handoffs = StaticWorkbench(self._agent._handoff_tools)
        return await routes([*self._agent._workbench, handoffs])

    def _handoff(self, tool: Tool, token: CancellationToken) -> Tool:
        """Gate a handoff tool, which the agent runs directly and not through a workbench."""

        async def run_json(args: Any, _: object, call_id: str | None = None) -> str:
            return (await self.call(tool.name, args, token, call_id, lambda _: None)).to_text()

        clone = copy.copy(tool)
        vars(clone).update(run_json=run_json, return_value_as_string=str)
        return clone


class _Bench(StaticStreamWorkbench):
    """The gated workbench.

    The agent streams a tool's events only from a `StaticStreamWorkbench`.
    """

    def __init__(self, reply: Reply, token: CancellationToken) -> None:
        super().__init__([])
        self._reply, self._token = reply, token

    async def list_tools(self) -> list[ToolSchema]:
        return [tool for each in self._reply._agent._workbench for tool in await each.list_tools()]

    async def call_tool(
        self,
        name: str,
        arguments: Mapping[str, Any] | None = None,
        cancellation_token: CancellationToken | None = None,
        call_id: str | None = None,
    ) -> ToolResult:
        token = cancellation_token or self._token
        return await self._reply.call(name, arguments, token, call_id, lambda _: None)

    def call_tool_stream(
        self,
        name: str,
        arguments: Mapping[str, Any] | None = None,
        cancellation_token: CancellationToken | None = None,
        call_id: str | None = None,
    ) -> AsyncGenerator[Any, None]:
        token = cancellation_token or self._token
        return teams.as_stream(partial(self._reply.call, name, arguments, token, call_id))


class _History:
    def __init__(self, reply: Reply, context: Any) -> None:
        self._reply, self._context = reply, context

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_context"), name)

    async def add_message(self, message: LLMMessage) -> None:
        """Add a message, but not the placeholder results of a batch that was stopped."""
        if self._reply.stop and isinstance(message, FunctionExecutionResultMessage):
            self._reply._is_over = True
        else:
            await self._reply.add(message)
