"""AutoGen's `AssistantAgent`.

agent = SignoffAgent(so, AssistantAgent(...))  # Use it alone or in a team, as before.
await agent.run(task="Refund order A1")  # Waits at a call that needs a person.
"""

import asyncio
import copy
import inspect
import secrets
from collections.abc import AsyncGenerator, Mapping, Sequence
from functools import partial
from typing import Any, Unpack, cast

from autogen_agentchat.agents import AssistantAgent, BaseChatAgent
from autogen_agentchat.base import Response
from autogen_agentchat.messages import (
    BaseAgentEvent,
    BaseChatMessage,
    TextMessage,
    ToolCallRequestEvent,
)
from autogen_core import CancellationToken
from autogen_core.models import ChatCompletionClient, CreateResult, UserMessage
from autogen_core.tools import StaticWorkbench, TextResultContent, ToolResult, ToolSchema, Workbench

from signoff import Invalid, Signoff
from signoff.adapters._base import (
    NOTE,
    Args,
    Options,
    Rewrite,
    ToolCall,
    ToolError,
    as_json,
    as_text,
    declare,
    from_text,
)
from signoff.adapters._waiting import Stay

__all__ = ["SignoffAgent"]


class SignoffAgent(BaseChatAgent):
    """Stands in for an agent, whose tools and workbenches it gates in place.

    `about` are the options of `so.run`. Each reply is a run, and by default all those until a
    reset are one conversation.
    """

    def __init__(
        self,
        so: Signoff,
        agent: AssistantAgent,
        *,
        about: Mapping[str, Any] | None = None,
        **options: Unpack[Options],
    ) -> None:
        if not isinstance(agent, AssistantAgent):
            raise Invalid(f"Signoff gates an AssistantAgent, not {type(agent).__name__}.")
        super().__init__(agent.name, agent.description)
        declare(so, options, agent.name, _names(agent._workbench))
        self.agent, self._so, self._options, self._about = agent, so, options, dict(about or {})
        self._conversation = f"chat-{secrets.token_hex(8)}"
        self._turn: Stay | None = None
        agent._workbench = [_Gate(self, each) for each in agent._workbench]
        self._model = _Model(agent._model_client)
        agent._model_client = cast(ChatCompletionClient, self._model)

    @property
    def produced_message_types(self) -> Sequence[type[BaseChatMessage]]:
        return self.agent.produced_message_types

    async def on_messages(
        self, messages: Sequence[BaseChatMessage], cancellation_token: CancellationToken
    ) -> Response:
        events = [each async for each in self.on_messages_stream(messages, cancellation_token)]
        return next(each for each in events if isinstance(each, Response))

    async def on_messages_stream(
        self, messages: Sequence[BaseChatMessage], cancellation_token: CancellationToken
    ) -> AsyncGenerator[BaseAgentEvent | BaseChatMessage | Response, None]:
        about = {"conversation": self._conversation} | self._about | {"agent": self.name}
        said = [
            m.to_text() if m.source == "user" else f"{m.source}: {m.to_text()}" for m in messages
        ]
        tools = [tool["name"] for each in self.agent._workbench for tool in await each.list_tools()]
        await asyncio.to_thread(declare, self._so, self._options, self.name, tools)
        begin = partial(Stay, self._so, "\n\n".join(said), about, **self._options)
        self._turn = turn = await asyncio.to_thread(begin)
        with turn.failing():
            while True:
                async for event in self.agent.on_messages_stream(messages, cancellation_token):
                    turn.check()
                    if cancellation_token.is_cancelled():  # Its review waits for the next try.
                        raise asyncio.CancelledError
                    if isinstance(event, ToolCallRequestEvent):
                        turn.note_reply()
                    if isinstance(event, Response):
                        response = event
                    else:
                        yield event
                draft = as_json(getattr(response.chat_message, "content", None))
                try:
                    released = await asyncio.to_thread(turn.conclude, draft)
                    break
                except Rewrite as why:
                    messages = [TextMessage(content=str(why), source="user")]
        self._turn = None
        if released != draft:
            words = as_text(released)
            told = f"{NOTE}A person replaced your last answer with: {words}"
            await self.agent.model_context.add_message(UserMessage(content=told, source="user"))
            answer = TextMessage(content=words, source=self.name)
            response = Response(chat_message=answer, inner_messages=response.inner_messages)
        yield response

    async def on_reset(self, cancellation_token: CancellationToken) -> None:
        self._conversation = f"chat-{secrets.token_hex(8)}"
        await self.agent.on_reset(cancellation_token)

    async def save_state(self) -> Mapping[str, Any]:
        return {**await self.agent.save_state(), "signoff_conversation": self._conversation}

    async def load_state(self, state: Mapping[str, Any]) -> None:
        self._conversation = state.get("signoff_conversation", self._conversation)
        await self.agent.load_state(state)

    async def close(self) -> None:
        await self.agent.close()


class _Model:
    """Notes why each reply ended, which the agent does not pass on to its tools."""

    def __init__(self, inner: ChatCompletionClient) -> None:
        self._inner = inner
        self.ending: str | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_inner"), name)

    async def create(self, *args: Any, **kwargs: Any) -> CreateResult:
        reply = await self._inner.create(*args, **kwargs)
        self.ending = reply.finish_reason
        return reply

    async def create_stream(
        self, *args: Any, **kwargs: Any
    ) -> AsyncGenerator[str | CreateResult, None]:
        async for part in self._inner.create_stream(*args, **kwargs):
            if isinstance(part, CreateResult):
                self.ending = part.finish_reason
            yield part


class _Gate(Workbench):
    def __init__(self, owner: SignoffAgent, inner: Workbench) -> None:
        self._owner, self._inner = owner, inner
        self._functions: dict[str, object] = {}
        if isinstance(inner, StaticWorkbench):
            self._functions = {each.name: getattr(each, "_func", None) for each in inner._tools}
            self._inner = inner = copy.copy(inner)
            inner._tools = [_in_context(each) for each in inner._tools]

    async def list_tools(self) -> list[ToolSchema]:
        return await self._inner.list_tools()

    async def call_tool(
        self,
        name: str,
        arguments: Mapping[str, Any] | None = None,
        cancellation_token: CancellationToken | None = None,
        call_id: str | None = None,
    ) -> ToolResult:
        async def execute(args: Args) -> ToolResult:
            return await self._inner.call_tool(name, args, cancellation_token, call_id)

        if (turn := self._owner._turn) is None:
            return _result(name, f"{name} did not run: run the agent as its SignoffAgent.", True)
        if not isinstance(arguments or {}, Mapping):
            return _result(name, "The arguments are not a JSON object. Nothing ran.", True)
        schema: Any = next((each for each in await self.list_tools() if each["name"] == name), {})
        about = schema.get("description"), schema.get("parameters"), self._functions.get(name)
        asked = ToolCall(
            name, dict(arguments or {}), None, *about, ending=self._owner._model.ending
        )
        waiting = asyncio.ensure_future(turn.agate(asked, execute, _read))
        if cancellation_token:
            cancellation_token.link_future(waiting)
        try:
            outcome = await waiting
        except asyncio.CancelledError:  # Any exception from here would hang the agent.
            if not (cancellation_token and cancellation_token.is_cancelled()):
                raise
            return _result(name, f"{name} has no result: the agent was cancelled.", True)
        return outcome.native or _result(name, outcome.text, outcome.is_error)

    async def start(self) -> None:
        await self._inner.start()

    async def stop(self) -> None:
        await self._inner.stop()

    async def reset(self) -> None:
        await self._inner.reset()

    async def save_state(self) -> Mapping[str, Any]:
        return await self._inner.save_state()

    async def load_state(self, state: Mapping[str, Any]) -> None:
        await self._inner.load_state(state)


def _names(benches: Sequence[Workbench]) -> list[str] | None:
    plain = [e for e in benches if isinstance(e, StaticWorkbench) and not e._tool_overrides]
    names = [tool.name for each in plain for tool in each._tools]
    return names if len(plain) == len(benches) else None


def _in_context(tool: Any) -> Any:
    """AutoGen runs a sync function in a thread that does not know which call it is in."""
    function = getattr(tool, "_func", None)
    if function is None or inspect.iscoroutinefunction(function):
        return tool

    async def threaded(**args: Any) -> Any:
        return await asyncio.to_thread(function, **args)

    tool = copy.copy(tool)
    tool._func = threaded
    return tool


def _read(result: ToolResult) -> Any:
    if result.is_error:
        raise ToolError(result.to_text())
    return from_text(result.to_text(replace_image="[image]"))


def _result(name: str, text: str, is_error: bool) -> ToolResult:
    return ToolResult(name=name, result=[TextResultContent(content=text)], is_error=is_error)
