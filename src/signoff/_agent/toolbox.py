"""Offering an agent's tools to its model, and parsing the calls that the model makes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json

from signoff._agent import names
from signoff._core import values
from signoff._core.calls import ASK_TOOL, FINAL_ANSWER
from signoff._core.errors import Invalid, NotFound
from signoff._core.forks import cached_property
from signoff._core.records import Message
from signoff._core.values import Args
from signoff._tools.tool import Tool

_REASON, _CONFIDENCE = "_reason", "_confidence"
_EXTRAS = {
    _REASON: {"type": "string", "description": "Why you make this call, for a person to read."},
    _CONFIDENCE: {"type": "number", "description": "How sure you are of it, from 0 to 1."},
}
_ASK = {
    "name": ASK_TOOL,
    "description": "Ask a person, who may be the user, and wait for the answer.",
    "parameters": {
        "type": "object",
        "properties": {
            "question": {"type": "string"},
            "options": {
                "type": "array",
                "items": {"type": "string"},
                "description": "The choices, if the answer is one of a few.",
            },
            "schema": {
                "type": "object",
                "description": "A JSON Schema, if the answer has several parts.",
            },
        },
        "required": ["question"],
    },
}


@dataclass(frozen=True)
class Request:
    """A call that a model asks for. With no `tool`, it is a question for a person."""

    tool: Tool | None
    args: Args
    reason: str | None
    confidence: float | None


class Toolbox:
    def __init__(self, agent: str, tools: Sequence[Tool], asks: bool) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.asks = asks
        self._real = {names.safe(name): name for name in self.tools}
        taken = [names.safe(tool.name) for tool in tools] + [ASK_TOOL, FINAL_ANSWER]
        if twice := next((name for name in taken if taken.count(name) > 1), None):
            raise Invalid(
                f"The agent {agent} would have two tools named {self._real[twice]}. Give one "
                f"another name, with `so.tool(fn, name=…)`. {ASK_TOOL} and {FINAL_ANSWER} are "
                "built in."
            )

    @cached_property
    def offered(self) -> list[dict[str, Any]]:
        functions = [*map(_offer, self.tools.values()), *([_ASK] if self.asks else [])]
        return [{"type": "function", "function": function} for function in functions]

    def with_real_names(self, reply: Message) -> Message:
        return names.renamed(reply, lambda name: self._real.get(name, name))

    def secrets(self, reply: Message) -> list[str]:
        asked = {call["function"]["name"] for call in reply.get("tool_calls", ())}
        called = [tool for name, tool in self.tools.items() if name in asked]
        return sorted({secret for tool in called for secret in tool.spec.secrets})

    def read(self, call: Message, thought: str | None) -> Request:
        """Raises `NotFound` or `Invalid`, with a message for the model."""
        name = call["function"]["name"]
        tool = self.tools.get(name)
        if tool is None and not (self.asks and name == ASK_TOOL):
            known = ", ".join(each["function"]["name"] for each in self.offered) or "none"
            raise NotFound(f"There is no tool {values.shorten(name, 100)}. Your tools: {known}.")
        args = arguments(call)
        own = (tool.spec.parameters or {}).get("properties", {}) if tool else {}
        reason, confidence = (None if key in own else args.pop(key, None) for key in _EXTRAS)
        reason = reason if isinstance(reason, str) and reason.strip() else thought
        return Request(tool, args, reason and values.shorten(reason, 1000), _confidence(confidence))


def check_whole(calls: Sequence[Message]) -> None:
    """Some routers report a reply that ran out inside its last call as whole."""
    text = calls[-1]["function"]["arguments"]
    if len(calls) > 1 and _is_json(text, partly=True) and not _is_json(text, partly=False):
        raise Invalid("Your reply broke off inside its last call. Make the calls again.")


def arguments(call: Message) -> Args:
    name, text = call["function"]["name"], call["function"]["arguments"]
    try:
        args = json.loads(text or "{}")  # Some servers send nothing for no arguments.
    except (ValueError, RecursionError) as error:
        raise Invalid(f"The arguments of {name} are not valid JSON ({error}).") from None
    if not isinstance(args, dict):
        raise Invalid(f"The arguments of {name} must be a JSON object of names and values.")
    return args


def _is_json(text: str, partly: bool) -> bool:
    try:
        from_json(text, allow_partial=partly)
    except ValueError:
        return False
    return True


def _offer(tool: Tool) -> dict[str, Any]:
    schema = tool.spec.parameters or {}
    own = schema.get("properties", {})
    properties = own | {name: shape for name, shape in _EXTRAS.items() if name not in own}
    name, about = names.safe(tool.name), tool.spec.description or ""
    return {
        "name": name,
        # Instructions, results and people all call it by its real name.
        "description": about if name == tool.name else f"The tool {tool.name}. {about}".strip(),
        "parameters": {"type": "object"} | schema | {"properties": properties},
    }


def _confidence(confidence: Any) -> float | None:
    """None if it cannot be read. A rule never treats a missing confidence as a high one."""
    try:
        return float(confidence) if 0 <= float(confidence) <= 1 else None
    except (TypeError, ValueError, OverflowError):
        return None
