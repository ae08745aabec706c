"""Calling a model, and normalizing its reply to the form that is stored."""

import inspect
import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from signoff._agent import names, replies
from signoff._core import model_text, values
from signoff._core.errors import Invalid
from signoff._core.forks import cached_property
from signoff._core.records import Message
from signoff._core.values import Limits
from signoff._executor.modes import Mode

ModelFunction = Callable[[list[Message], list[dict[str, Any]]], Any]


class Model:
    def __init__(
        self, given: str | ModelFunction, options: Mapping[str, Any] | None, limits: Limits
    ) -> None:
        provider, _, name = given.partition(":") if isinstance(given, str) else ("", "", "")
        if callable(given):
            self._function = given
        elif provider.strip().lower() == "openai" and name.strip():
            self._function = _OpenAI(name.strip(), dict(options or {}))
        else:
            raise Invalid(
                f'The model is {given!r}. Give "openai:NAME", for any OpenAI-compatible server, '
                "or a function of the messages and the tools that returns an assistant message."
            )
        self._limits, options = limits, options or {}
        self._most_tokens = options.get("max_completion_tokens", options.get("max_tokens"))
        forms = (self._function, type(self._function).__call__)
        self.is_async = any(map(inspect.iscoroutinefunction, forms))

    async def reply(
        self, mode: Mode, messages: list[Message], tools: list[dict[str, Any]]
    ) -> Message:
        """Raises `IncompleteReply` if the reply was cut off or filtered."""
        return self._stored(await self._ask(mode, messages, tools))

    async def text(self, mode: Mode, messages: list[Message]) -> str | None:
        """The model's reply when it is offered no tool. A refusal raises `FilteredReply`."""
        given = await self._ask(mode, messages, [])
        if isinstance(given, Mapping) and given.get("refusal"):
            raise replies.FilteredReply("The model's reply was a refusal")
        return self._stored(given)["content"] or None

    async def _ask(self, mode: Mode, messages: list[Message], tools: list[dict[str, Any]]) -> Any:
        sent = (
            [names.renamed(m, names.safe) for m in messages] if tools else _calls_as_text(messages)
        )
        given = await mode.invoke(partial(self._function, sent, tools), self.is_async)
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


class _OpenAI:
    def __init__(self, name: str, options: dict[str, Any]) -> None:
        self._name, self._options = name, options

    def __call__(self, messages: list[Message], tools: list[dict[str, Any]]) -> Any:
        # Servers refuse an empty list of tools, and the options that are about tools without it.
        about_tools = () if tools else ("tool_choice", "parallel_tool_calls")
        options = {k: v for k, v in self._options.items() if k not in about_tools}
        return self._client.chat.completions.create(
            model=self._name, messages=messages, **({"tools": tools} if tools else {}), **options
        )

    @cached_property
    def _client(self) -> Any:
        try:
            import openai
        except ImportError:
            raise Invalid(
                f"The model openai:{self._name} needs the `openai` extra. In Signoff's folder, "
                'run `pip install ".[openai]"`.'
            ) from None
        try:
            return openai.OpenAI()
        except openai.OpenAIError as error:
            raise Invalid(
                f"The model openai:{self._name} cannot be reached. Set OPENAI_API_KEY, and "
                f"OPENAI_BASE_URL for a server other than OpenAI's. {error}"
            ) from None
