"""The saved state of a turn. Its messages are in the SDK's session."""

from dataclasses import dataclass, field
from typing import Any

from signoff.adapters._values import NOTE, Args

ANSWER = "StructuredOutput"
"""The tool with which the CLI has its model give a structured answer."""


@dataclass
class ToolUse:
    """A call as the model made it."""

    id: str
    tool: str
    args: Args
    place: str
    done: bool = False
    """It has a result for the model: `told`, or else the one in the session."""
    has_failed: bool = False
    told: dict[str, Any] | None = None
    notice: str | None = None
    """Tells the model of an edit, if that could not be added to the result."""
    changed: Args | None = None
    """The arguments with which the application's permission callback let it through."""
    has_placeholder: bool = False
    """Its result in the session is a note that it waits, and not the tool's."""

    def tell(self, content: Any, is_error: bool = False) -> None:
        self.done, self.told = True, {"content": content} | ({"is_error": True} if is_error else {})


@dataclass
class State:
    session: str | None = None
    at: str | None = None
    """Between turns, the last entry of the session that is part of the history."""
    notes: list[str] = field(default_factory=list)
    """Notes to send to the model with the next prompt."""
    held: list[list[Any]] = field(default_factory=list)
    """Delayed calls of the application's hooks, which would show an answer before its release."""

    reply: list[str] = field(default_factory=list)
    """During a turn, the ids of the session entries of the model's latest reply with calls."""
    calls: list[ToolUse] = field(default_factory=list)
    reason: str | None = None
    ending: str | None = None
    said: dict[str, int] = field(default_factory=dict)
    """How often each text has been recorded, by its hash."""
    tools: list[str] = field(default_factory=list)
    mode: str | None = None
    """The permission mode, which a turn can change."""
    folder: str | None = None
    """The shell's working directory."""

    # Each CLI process counts these from zero, so the totals are kept here.
    replies: int = 0
    uses: int = 0
    spent: float = 0
    usage: dict[str, Any] = field(default_factory=dict)
    denials: list[Any] = field(default_factory=list)

    @property
    def open(self) -> list[ToolUse]:
        return [each for each in self.calls if not each.done]

    @property
    def answer(self) -> ToolUse | None:
        """The structured answer among the latest calls, if the CLI took it."""
        given = (each for each in reversed(self.calls) if each.tool == ANSWER)
        return next((each for each in given if each.done and not each.has_failed), None)

    @property
    def to_tell(self) -> list[str]:
        return [*self.notes, *(f"{NOTE}{each.notice}" for each in self.calls if each.notice)]


def added(one: Any, other: Any) -> Any:
    """The sum of two usage records."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one | {name: added(one.get(name), value) for name, value in other.items()}
    is_count = type(one) in (int, float) and type(other) in (int, float)
    return one + other if is_count else other
