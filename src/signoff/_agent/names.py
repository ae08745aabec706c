"""Tool names in the form that providers accept. The store keeps the real names."""

import re
from collections.abc import Callable

from signoff._core import values
from signoff._core.records import Message

# OpenAI's rule, and Gemini's for the first character.
_SAFE = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


def safe(name: str) -> str:
    """It depends on no other tool, so adding or removing one never changes what a name means."""
    if _SAFE.fullmatch(name):
        return name
    stem = "_".join(re.findall(r"[A-Za-z0-9]+", name))
    stem = stem if stem[:1].isalpha() else f"tool_{stem}"
    return f"{stem[:55].rstrip('_')}_{values.fingerprint(name)[:8]}"


def renamed(message: Message, rename: Callable[[str], str]) -> Message:
    """The message with other names for the tools that it calls."""
    if not message.get("tool_calls"):
        return message
    calls = [
        call | {"function": call["function"] | {"name": rename(call["function"]["name"])}}
        for call in message["tool_calls"]
    ]
    return message | {"tool_calls": calls}
