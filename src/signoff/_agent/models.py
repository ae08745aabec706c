"""Calling a model, and normalizing its reply to the form that is stored."""

import json
from collections.abc import Mapping
from typing import Any

from signoff._agent import names, replies
from signoff._agent.providers.anthropic import Anthropic
from signoff._agent.providers.functions import Function
from signoff._agent.providers.functions import ModelFunction as ModelFunction
from signoff._agent.providers.openai import OpenAI
from signoff._agent.providers.pieces import OnText
from signoff._agent.providers.sdk import Sdk
from signoff._core import model_text, values
from signoff._core.errors import Invalid
from signoff._core.records import Message
from signoff._core.values import Limits
from signoff._executor.modes import Mode

_SDKS: dict[str, type[Sdk]] = {"openai": OpenAI, "anthropic": Anthropic}


class Model:
    def __init__(
        self, given: str | ModelFunction, options: Mapping[str, Any] | None, limits: Limits
    ) -> None:
        prefix, _, name = given.partition(":") if isinstance(given, str) else ("", "", "")
        self._provider: Function | Sdk
        if callable(given):
            self._provider = Function(given)
        elif (sdk := _SDKS.get(prefix.strip().lower())) and name.strip():
            self._provider = sdk(name.strip(), options or {})
        else:
            raise Invalid(
                f'The model is {given!r}. Give "openai:NAME", for any OpenAI-compatible server, '
                '"anthropic:NAME", or a function of the messages and the tools that returns an '
                "assistant message."
            )
        self._limits, options = limits, options or {}
        self._most_tokens = options.get("max_completion_tokens", options.get("max_tokens"))
        self.is_async = self._provider.is_async

    async def reply(
        self,
        mode: Mode,
        messages: list[Message],
        tools: list[dict[str, Any]],
        on_text: OnText | None = None,
    ) -> Message:
        """Raises `IncompleteReply` if the reply was cut off or filtered."""
        show = on_text and (lambda piece: on_text(_storable(piece)))
        return self._stored(await self._ask(mode, messages, tools, show))

    async def text(self, mode: Mode, messages: list[Message]) -> str | None:
        """The model's reply when it is offered no tool. A refusal raises `FilteredReply`."""
        given = await self._ask(mode, messages, [], None)
        if isinstance(given, Mapping) and given.get("refusal"):
            raise replies.FilteredReply("The model's reply was a refusal")
        return self._stored(given)["content"] or None

    async def _ask(
        self,
        mode: Mode,
        messages: list[Message],
        tools: list[dict[str, Any]],
        on_text: OnText | None,
    ) -> Any:
        sent = (
            [names.renamed(m, names.safe) for m in messages] if tools else _calls_as_text(messages)
        )
        given = await self._provider.ask(mode, sent, tools, on_text)
        return replies.whole_message(given, self._most_tokens)

    def _stored(self, given: Any) -> Message:
        made: Message = values.plain(self._normalized(given), "the reply", self._limits, "result")
        return made

    def _normalized(self, given: Any) -> Message:
        """Fields that we do not know are kept: some servers want their own sent back."""
        if not isinstance(given, Mapping) or not isinstance(given.get("tool_calls") or [], list):
            raise Invalid(
                f"The model returned {values.shorten(repr(given), 200)}. It must return an "
                'assistant message, such as {"role": "assistant", "content": "Done."}.'
            )
        message = {name: value for name, value in given.items() if value not in (None, [])}
        content = message.get("content") or message.pop("refusal", None)
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content if isinstance(part, dict))
        calls = _with_unique_ids([_normalized_call(call) for call in message.get("tool_calls", ())])
        text = _storable(content) if content else None if calls else ""
        message |= {"role": "assistant", "content": text}
        return message | {"tool_calls": calls} if calls else message


def _calls_as_text(messages: list[Message]) -> list[Message]:
    """Bedrock, and the gateways to it, refuse calls and results in a request with no tools."""
    converted: list[Message] = []
    called: dict[str, str] = {}
    for place, message in enumerate(messages):
        if calls := message.get("tool_calls"):
            called = {call["id"]: call["function"]["name"] for call in calls}
            made = (
                f"(I called {called[c['id']]} with {c['function']['arguments']})" for c in calls
            )
            words = "\n".join(filter(None, [message["content"], *made]))
            converted.append({"role": "assistant", "content": words})
        elif message["role"] == "tool":
            words = model_text.quoted_result(called[message["tool_call_id"]], message["content"])
            if messages[place - 1]["role"] == "tool":
                words = f"{converted.pop()['content']}\n{words}"
            converted.append({"role": "user", "content": words})
        else:
            converted.append(message)
    return converted


def _normalized_call(call: Any) -> Message:
    call = call if isinstance(call, dict) else {}
    function = call["function"] if isinstance(call.get("function"), dict) else {}
    arguments = function.get("arguments", "")
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False, default=str)
    named = {
        "name": _storable(function.get("name") or "unnamed"),
        "arguments": _storable(arguments),
    }
    kept = {name: value for name, value in call.items() if value is not None}
    return kept | {"type": "function", "function": named}


def _with_unique_ids(calls: list[Message]) -> list[Message]:
    """Within one reply, ids must differ for each result to find its call."""
    used: set[str] = set()
    for place, call in enumerate(calls):
        id = call["id"] if isinstance(call.get("id"), str) and call["id"] else f"call_{place}"
        while id in used:
            id += f"_{place}"
        used.add(id)
        call["id"] = id
    return calls


def _storable(text: object) -> str:
    return str(text).encode(errors="backslashreplace").decode()
