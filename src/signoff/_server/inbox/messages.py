"""What a person wants to read of a message in the OpenAI chat format."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from signoff._core import values
from signoff._core.errors import Invalid
from signoff._core.records import Message, Step
from signoff._display.typed import read_json
from signoff._server.inbox.markup import is_bulky

_LATEST = 4


def content(message: Message) -> Any:
    """Its text. Parts of any other type, such as an image, stay data and are never loaded."""
    said = message.get("content")
    if isinstance(said, list) and said and all(map(_is_text, said)):
        return "\n".join(part["text"] for part in said)
    said = data(said)
    # A model that is made to answer in JSON wraps its words in one field.
    wrapped = isinstance(said, dict) and list(said) == ["message"]
    return said["message"] if wrapped else said


def data(value: Any) -> Any:
    """JSON that came as text, as the data it holds. For context only: never for what is judged."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")) and not is_bulky(value):
        with suppress(ValueError, Invalid):
            return values.plain(read_json(value), "it", values.Limits())
    return value


def latest(steps: Sequence[Step], current: int) -> int:
    """The number of the step from which on a reviewer must read: what the user last replied to."""
    before = [step for step in steps if step.number <= current]
    users = [n for n, step in enumerate(before) if (step.message or {}).get("role") == "user"]
    first = min(len(before) - _LATEST, users[-1] - 1 if users else len(before))
    return before[first].number if first > 1 else 0


def thought(message: Message) -> str | None:
    found = message.get("reasoning_content") or message.get("reasoning")
    return found if isinstance(found, str) else None


def told(steps: Iterable[Step]) -> list[Step]:
    """Without replies that only ask for calls, since each call is a step of its own."""
    return [
        step for step in steps if not step.message or content(step.message) or thought(step.message)
    ]


def _is_text(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") == "text" and type(part.get("text")) is str
