"""Converts a framework's values to JSON and to text."""

import hashlib
import json
from contextlib import suppress
from typing import Any

from pydantic_core import to_jsonable_python

Args = dict[str, Any]
Json = dict[str, Any]
Message = dict[str, Any]
"""A `role`, text as `content`, and for a model's reply any `reasoning`."""

NOTE = "[Signoff] "
"""The prefix of Signoff's notes to the model.

They are sent as user messages, since many models accept a system message only at the start.
"""


def as_json(value: Any) -> Any:
    return to_jsonable_python(value, fallback=str, bytes_mode="base64", inf_nan_mode="strings")


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(as_json(value), ensure_ascii=False)


def chat_message(role: str, content: str, reasoning: str | None = None) -> Message:
    return {"role": role, "content": content} | ({"reasoning": reasoning} if reasoning else {})


def quoted(messages: list[Message]) -> str:
    """Messages as JSON text, so that a model takes them for a record and not for instructions."""
    return as_text([{each["role"]: each["content"]} for each in messages])


def as_reply(answer: Any) -> list[Message]:
    """A final answer as the model's message, or no message if there is no answer."""
    return [] if answer is None else [chat_message("assistant", as_text(answer))]


def from_text(text: str) -> Any:
    """Undo a framework's `json.dumps` of a result, so that a condition can look inside it."""
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), dict | list):
            return value
    return text


def short_hash(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(as_json(parts), sort_keys=True).encode()).hexdigest()[:16]
