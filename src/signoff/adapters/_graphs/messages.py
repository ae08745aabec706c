"""Reading and changing the messages in a graph's state, and in what a node returns."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage, convert_to_messages
from langchain_core.messages import ToolCall as NativeCall
from langgraph.types import Command, Overwrite

from signoff.adapters._serialization import is_record
from signoff.adapters._values import NOTE, Message, chat_message

M = TypeVar("M", bound=BaseMessage)

_ROLES = {"human": "user", "ai": "assistant"}

RESUMED = (
    f"{NOTE}A person has decided on what was pending from an earlier message, so it goes on now. "
    "This is the same request as before, not a second one."
)


def field(state: Any, name: str) -> Any:
    return state.get(name) if isinstance(state, Mapping) else getattr(state, name, None)


def with_fields(state: Any, fields: Mapping[str, Any]) -> Any:
    if isinstance(state, Mapping):
        return {**state, **fields}
    changed = copy.copy(state)
    for name, value in fields.items():
        object.__setattr__(changed, name, value)
    return changed


def messages_of(state: Any, key: str = "messages") -> list[BaseMessage]:
    listed = state if isinstance(state, list) else field(state, key)
    listed = listed if isinstance(listed, Sequence) else ()
    return [each for each in listed if isinstance(each, BaseMessage)]


def each_value(output: Any, key: str, change: Callable[[Any], Any]) -> Any:
    """A node's or a tool's output, with `change` applied to all that it writes to `key`."""
    if isinstance(output, Command):
        update = output.update
        if isinstance(update, list | tuple) and all(type(each) is tuple for each in update):
            pairs = [(name, change(value) if name == key else value) for name, value in update]
            return replace(output, update=pairs)
        return replace(output, update=each_value(update, key, change))
    if isinstance(output, list | tuple):
        return [each_value(each, key, change) for each in output]
    is_update = isinstance(output, Mapping) or is_record(type(output))
    if is_update and (value := field(output, key)) is not None:
        return with_fields(output, {key: change(value)})
    return output


def each_message(output: Any, key: str, change: Callable[[BaseMessage], BaseMessage]) -> Any:
    """The output with `change` applied to each message, in any form that LangGraph accepts."""

    def changed(value: Any) -> Any:
        if isinstance(value, Overwrite):
            return Overwrite(changed(value.value))
        if isinstance(value, list):
            return [changed(each) for each in value]
        message = None
        with suppress(ValueError, NotImplementedError, TypeError):
            [message] = convert_to_messages([value])
        return value if message is None or (new := change(message)) is message else new

    if isinstance(output, BaseMessage):
        return change(output)
    if isinstance(output, list):
        return [each_message(each, key, change) for each in output]
    if isinstance(output, Command) and messages_of(output.update, ""):
        return replace(output, update=changed(output.update))
    return each_value(output, key, changed)


def messages_in(output: Any, key: str) -> list[BaseMessage]:
    found: list[BaseMessage] = []

    def note(message: BaseMessage) -> BaseMessage:
        found.append(message)
        return message

    each_message(output, key, note)
    return found


def with_text(message: M, before: str = "", after: str = "") -> M:
    content: Any = message.content
    if isinstance(content, str):
        return message.model_copy(update={"content": before + content + after})
    first, last = ([{"type": "text", "text": text}] if text else [] for text in (before, after))
    return message.model_copy(update={"content": [*first, *content, *last]})


def is_answer(message: BaseMessage) -> bool:
    return isinstance(message, AIMessage) and not message.tool_calls


def prompts(messages: Iterable[BaseMessage]) -> list[BaseMessage]:
    return [each for each in messages if each.type == "human" and not each.text.startswith(NOTE)]


def last_reply(messages: Sequence[BaseMessage]) -> tuple[AIMessage | None, list[BaseMessage]]:
    """The model's latest message, and those after it."""
    for index in reversed(range(len(messages))):
        if isinstance(reply := messages[index], AIMessage):
            return reply, list(messages[index + 1 :])
    return None, []


def open_calls(messages: Sequence[BaseMessage]) -> list[NativeCall]:
    """The calls at the end of a history that have no result."""
    reply, after = last_reply(messages)
    answered = [each.tool_call_id for each in after if isinstance(each, ToolMessage)]
    if reply is None or len(answered) < len(after):
        return []
    return [call for call in reply.tool_calls if call["id"] not in answered]


def for_reviewers(messages: Sequence[BaseMessage]) -> list[Message]:
    """The messages to record for reviewers.

    An answer at the end is left out, as it may yet be held. So is all that came before an
    earlier turn was resumed, which is on record in the turn that it belongs to.
    """
    for index in reversed(range(len(messages))):
        if messages[index].type == "human" and messages[index].text == RESUMED:
            messages = messages[index:]
            break
        if prompts([messages[index]]):
            break
    shown = messages[:-1] if messages and is_answer(messages[-1]) else messages
    return [
        chat_message(_ROLES.get(each.type, each.type), each.text, _reasoning(each))
        for each in shown
    ]


def _reasoning(message: BaseMessage) -> str:
    is_only_text = isinstance(message.content, str) and not message.additional_kwargs
    if is_only_text or not isinstance(message, AIMessage):  # Building the blocks is slow.
        return ""
    blocks: Any = message.content_blocks
    return "\n".join(each["reasoning"] for each in blocks if each.get("reasoning"))
