"""AutoGen's messages, results and histories as JSON, and back."""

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
from signoff.adapters._calls import Form, Outcome, ToolError
from signoff.adapters._values import NOTE, Args, as_json, as_text, from_text

T = TypeVar("T")


@dataclass
class Ran:
    """What came of a call, as the agent takes it in."""

    text: str
    is_error: bool = False
    shown: str | None = None
    """`text` with a word for each image, if it has any."""
    events: list[Any] = field(default_factory=list)
    """What the tool streamed."""
    memory: Any = None
    """A sub-agent's state after it."""
    error: BaseException | None = None

    @classmethod
    def of(cls, result: ToolResult) -> "Ran":
        return cls(result.to_text(), result.is_error, result.to_text(replace_image="[image]"))


def _read(ran: Ran) -> Any:
    if ran.is_error:
        raise ToolError(ran.text, ran.error)
    text = ran.text if ran.shown is None else ran.shown
    if (value := from_text(text)) is text and text[:1] in "{[" and len(text) < 100_000:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(literal := ast.literal_eval(text), dict | list):  # AutoGen uses `str`.
                return as_json(literal)
    return value


def _dump(ran: Ran) -> Any:
    text = None if as_text(_read(ran)) == ran.text else ran.text
    kept = {"text": text, "events": dump(ran.events), "memory": as_json(ran.memory)}
    return {name: part for name, part in kept.items() if part} or None


def _load(kept: Any, result: Any) -> Ran:
    kept = kept or {}
    events = load(kept.get("events", []))
    return Ran(kept.get("text") or as_text(result), events=events, memory=kept.get("memory"))


FORM = Form(_read, _dump, _load)


def told(outcome: Outcome[Ran]) -> str:
    if not (outcome.stands and outcome.native):
        return outcome.text
    return "".join(filter(None, [outcome.notice, outcome.notice and "\n", outcome.native.text]))


def arguments(call: FunctionCall) -> Args:
    with suppress(ValueError):
        if isinstance(given := json.loads(call.arguments), dict):
            return given
    return {}


def result_of(call: FunctionCall, outcome: Outcome[Ran]) -> FunctionExecutionResult:
    return FunctionExecutionResult(
        content=told(outcome), name=call.name, call_id=call.id, is_error=outcome.is_error
    )


def lasting(events: Iterable[Any]) -> list[Any]:
    """Those that a result lists."""
    messages = [each for each in events if isinstance(each, BaseMessage)]
    return [each for each in messages if not isinstance(each, ModelClientStreamingChunkEvent)]


def dump(events: Iterable[Any], *without: str) -> list[Any]:
    return [
        [type(each).__name__, as_json(each.model_dump(exclude=set(without)))]
        for each in lasting(events)
    ]


def load(stored: Iterable[Any]) -> list[Any]:
    """A name only picks among the kinds of message that are loaded already."""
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
    """A person's answer, in the draft's own form if it fits that."""
    if isinstance(draft, StructuredMessage):
        with suppress(ValueError):
            content = type(draft.content).model_validate(released)
            return draft.model_copy(update={"content": content})
    if isinstance(draft, HandoffMessage):
        return draft.model_copy(update={"content": as_text(released)})
    words = as_text(released)
    return TextMessage(content=words, source=draft.source, models_usage=draft.models_usage)


def apart(holder: T) -> T:
    """A copy whose own lists can change, though it shares its clients and connections."""
    twin = copy.copy(holder)
    for name, value in vars(twin).items():
        if type(value) in (list, dict, set):
            vars(twin)[name] = copy.copy(value)
    return twin
