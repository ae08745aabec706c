"""Wraps an AutoGen model client, to add directions and see reasoning and finish reasons."""

import re
from collections.abc import AsyncGenerator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from autogen_core.models import (
    AssistantMessage,
    ChatCompletionClient,
    CreateResult,
    LLMMessage,
    SystemMessage,
)

from signoff._core import finish_reasons
from signoff.adapters._autogen.messages import from_user, note
from signoff.adapters._helpers import with_value
from signoff.adapters._values import Message

_THINKING = re.compile(r"\s*<think>(.*?)(?:</think>|$)(.*)", re.DOTALL)

_choices: ContextVar[list[Any] | None] = ContextVar("signoff_choices", default=None)


@dataclass(frozen=True)
class ModelReply:
    result: CreateResult
    ending: str | None
    reasoning: str | None = None

    @classmethod
    def of(cls, result: CreateResult, ending: str | None, reasoning: str | None) -> "ModelReply":
        thinking = _THINKING.match(result.thought or "")
        ending = ending if finish_reasons.is_cut(ending) else result.finish_reason
        return cls(result, ending, thinking[1].strip() if thinking else reasoning)

    @property
    def words(self) -> str:
        """The text beside its calls. AutoGen keeps that in `thought`, with any reasoning."""
        thinking = _THINKING.match(thought := self.result.thought or "")
        return thinking[2].strip() if thinking else thought


class Listener(Protocol):
    def replay(self) -> ModelReply | None:
        """A saved reply to return after a pause, without asking the model again."""

    async def before_request(self) -> str | None:
        """Returns people's directions."""

    def on_text(self, piece: str) -> None: ...

    async def on_reply(self, said: ModelReply) -> None: ...


class Model:
    def __init__(self, client: ChatCompletionClient, listener: Listener) -> None:
        self._client, self._listener = client, listener

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_client"), name)

    async def create(self, messages: Sequence[LLMMessage], **options: Any) -> CreateResult:
        if said := self._listener.replay():
            return said.result
        messages = _directed(messages, await self._listener.before_request())
        await self._listener.on_reply(said := await _create(self._client, messages, **options))
        return said.result

    async def create_stream(
        self, messages: Sequence[LLMMessage], **options: Any
    ) -> AsyncGenerator[str | CreateResult, None]:
        if said := self._listener.replay():
            yield said.result
            return
        messages = _directed(messages, await self._listener.before_request())
        reasoning, is_thinking = "", False
        async for part in self._client.create_stream(messages, **options):
            if isinstance(part, CreateResult):
                thinking = _THINKING.match(reasoning)
                await self._listener.on_reply(ModelReply.of(part, None, thinking and thinking[1]))
            elif is_thinking or part.startswith("<think>"):
                thought, end, rest = part.partition("</think>")
                reasoning, is_thinking = reasoning + thought, not end
                self._listener.on_text(rest)
            else:
                self._listener.on_text(part)
            yield part


async def explain(
    client: ChatCompletionClient, system: Sequence[SystemMessage], messages: list[Message]
) -> str:
    asked = [
        AssistantMessage(content=each["content"], source="assistant")
        if each["role"] == "assistant"
        else from_user(each["content"])
        for each in messages
    ]
    said = await _create(client, [*system, *asked])
    is_whole = isinstance(said.result.content, str) and not finish_reasons.is_cut(said.ending)
    return str(said.result.content) if is_whole else ""


def searches_the_web(client: ChatCompletionClient) -> bool:
    return getattr(_innermost(client), "_create_args", {}).get("web_search_options") is not None


async def _create(client: ChatCompletionClient, messages: Any, **options: Any) -> ModelReply:
    _watch(_innermost(client))
    choices: list[Any] = []
    with with_value(_choices, choices):
        result = await client.create(messages, **options)
    if not choices:
        return ModelReply.of(result, None, None)
    extra = choices[-1].message.model_extra or {}
    reasoning = extra.get("reasoning_content") or extra.get("reasoning")
    reasoning = reasoning if isinstance(reasoning, str) else None
    return ModelReply.of(result, choices[-1].finish_reason, reasoning)


def _innermost(client: Any) -> Any:
    """The real client, behind any `ChatCompletionCache`."""
    inner = getattr(client, "client", None)
    return _innermost(inner) if isinstance(inner, ChatCompletionClient) else client


def _watch(client: Any) -> None:
    """Capture the provider's own finish reason.

    Unless it streams, AutoGen's OpenAI client reports every reply with calls as complete.
    """
    api = getattr(getattr(getattr(client, "_client", None), "chat", None), "completions", None)
    if api and getattr(api.create, "func", None) is not _noting:
        api.create = partial(_noting, api.create)


async def _noting(create: Any, /, *given: Any, **options: Any) -> Any:
    completion = await create(*given, **options)
    if (choices := _choices.get()) is not None:
        choices += (getattr(completion, "choices", None) or [])[:1]
    return completion


def _directed(messages: Sequence[LLMMessage], directions: str | None) -> Sequence[LLMMessage]:
    """Add directions to the system message, or as a user message if there is none.

    Some models accept only one system message, and some accept none.
    """
    if not directions:
        return messages
    if messages and isinstance(first := messages[0], SystemMessage):
        return [SystemMessage(content=f"{first.content}\n\n{directions}"), *messages[1:]]
    return [*messages, note(directions)]
