"""Converts AutoGen's messages, results and histories to JSON and back."""

import ast
import copy
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from autogen_agentchat.messages import (
    BaseChatMessage,
    BaseMessage,
    HandoffMessage,
    ModelClientStreamingChunkEvent,
    StructuredMessage,
    TextMessage,
)
from autogen_core import FunctionCall
from autogen_core.models import FunctionExecutionResult, UserMessage
from autogen_core.tools import ToolResult

from signoff import Invalid
from signoff.adapters._calls import Outcome, ResultCodec, ToolError
from signoff.adapters._values import NOTE, Args, as_json, as_text, from_text

T = TypeVar("T")


@dataclass
class CallResult:
    """A call's result, as the agent receives it."""

    text: str
    is_error: bool = False
    shown: str | None = None
    """`text` with a placeholder for each image, if it has any."""
    events: list[Any] = field(default_factory=list)
    """What the tool streamed."""
    memory: Any = None
    """A sub-agent's state after the call."""
    error: BaseException | None = None

    @classmethod
    def of(cls, result: ToolResult) -> "CallResult":
        return cls(result.to_text(), result.is_error, result.to_text(replace_image="[image]"))


def _read(ran: CallResult) -> Any:
    if ran.is_error:
        raise ToolError(ran.text, ran.error)
    text = ran.text if ran.shown is None else ran.shown
    if (value := from_text(text)) is text and text[:1] in "{[" and len(text) < 100_000:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            # AutoGen formats results with `str`.
            if isinstance(literal := ast.literal_eval(text), dict | list):
                return as_json(literal)
    return value


def _dump(ran: CallResult) -> Any:
    text = None if as_text(_read(ran)) == ran.text else ran.text
    kept = {"text": text, "events": dump(ran.events), "memory": as_json(ran.memory)}
    return {name: part for name, part in kept.items() if part} or None


def _load(kept: Any, result: Any) -> CallResult:
    kept = kept or {}
    events = load(kept.get("events", []))
    return CallResult(kept.get("text") or as_text(result), events=events, memory=kept.get("memory"))


CODEC = ResultCodec(_read, _dump, _load)


def text_for_model(outcome: Outcome[CallResult]) -> str:
    if not (outcome.use_native and outcome.native):
        return outcome.text
    return "".join(filter(None, [outcome.notice, outcome.notice and "\n", outcome.native.text]))


def arguments(call: FunctionCall) -> Args:
    with suppress(ValueError):
        if isinstance(given := json.loads(call.arguments), dict):
            return given
    return {}


def result_of(call: FunctionCall, outcome: Outcome[CallResult]) -> FunctionExecutionResult:
    return FunctionExecutionResult(
        content=text_for_model(outcome), name=call.name, call_id=call.id, is_error=outcome.is_error
    )


def without_chunks(events: Iterable[Any]) -> list[Any]:
    """The events that a `TaskResult` lists: its messages, without streaming chunks."""
    messages = [each for each in events if isinstance(each, BaseMessage)]
    return [each for each in messages if not isinstance(each, ModelClientStreamingChunkEvent)]


def dump(events: Iterable[Any], *without: str) -> list[Any]:
    return [
        [type(each).__name__, as_json(each.model_dump(exclude=set(without)))]
        for each in without_chunks(events)
    ]


def load(stored: Iterable[Any]) -> list[Any]:
    """Rebuild messages.

    A stored name only selects among the message types that are already loaded.
    """
    found = []
    for name, fields in stored:
        if not (kinds := [each for each in _kinds(BaseMessage) if each.__name__ == name]):
            raise Invalid(f"The run has a message of the type {name}. Import that type first.")
        found.append(kinds[-1].load(fields))
    return found


def _kinds(kind: Any) -> Iterator[type[BaseMessage]]:
    for below in kind.__subclasses__():
        yield below
        yield from _kinds(below)


def in_words(messages: Sequence[BaseChatMessage]) -> str:
    said = [e.to_text() if e.source == "user" else f"{e.source}: {e.to_text()}" for e in messages]
    return "\n\n".join(said)


def from_user(text: str) -> UserMessage:
    return UserMessage(content=text, source="user")


def note(text: str) -> UserMessage:
    return from_user(f"{NOTE}{text}")


def answer_of(message: BaseChatMessage) -> Any:
    return getattr(message, "content", None)


def replaced(draft: BaseChatMessage, released: Any) -> BaseChatMessage:
    """A person's answer, as the draft's type of message if it fits that."""
    if isinstance(draft, StructuredMessage):
        with suppress(ValueError):
            content = type(draft.content).model_validate(released)
            return draft.model_copy(update={"content": content})
    if isinstance(draft, HandoffMessage):
        return draft.model_copy(update={"content": as_text(released)})
    words = as_text(released)
    return TextMessage(content=words, source=draft.source, models_usage=draft.models_usage)


def shallow_copy(holder: T) -> T:
    """A copy with its own lists, dicts and sets. It shares its clients and connections."""
    clone = copy.copy(holder)
    for name, value in vars(clone).items():
        if type(value) in (list, dict, set):
            vars(clone)[name] = copy.copy(value)
    return clone
