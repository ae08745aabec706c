"""Picks the parts of an OpenAI-format chat message that a timeline shows."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from signoff._core import values
from signoff._core.errors import Invalid
from signoff._core.records import Message, Step
from signoff._display.user_input import read_json
from signoff._server.inbox.markup import is_bulky

_MIN_UNFOLDED = 4


def content(message: Message) -> Any:
    """A message's text. Other parts, such as an image, are shown as data and never loaded."""
    body = message.get("content")
    if isinstance(body, list) and body and all(map(_is_text, body)):
        return "\n".join(part["text"] for part in body)
    body = parsed(body)
    # A model that is made to answer in JSON wraps its words in one field.
    wrapped = isinstance(body, dict) and list(body) == ["message"]
    return body["message"] if wrapped else body


def parsed(value: Any) -> Any:
    """Parse text that holds JSON. Use it only for context, never for the values under review."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")) and not is_bulky(value):
        with suppress(ValueError, Invalid):
            return values.plain(read_json(value), "it", values.Limits())
    return value


def first_unfolded(steps: Sequence[Step], current: int) -> int:
    """The first step to show in full, early enough to include what the user last replied to."""
    before = [step for step in steps if step.number <= current]
    users = [n for n, step in enumerate(before) if (step.message or {}).get("role") == "user"]
    first = min(len(before) - _MIN_UNFOLDED, users[-1] - 1 if users else len(before))
    return before[first].number if first > 1 else 0


def reasoning(message: Message) -> str | None:
    found = message.get("reasoning_content") or message.get("reasoning")
    return found if isinstance(found, str) else None


def worth_showing(steps: Iterable[Step]) -> list[Step]:
    """Leave out replies that only request calls, since each call has a step of its own."""
    return [
        step
        for step in steps
        if not step.message or content(step.message) or reasoning(step.message)
    ]


def _is_text(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") == "text" and type(part.get("text")) is str
