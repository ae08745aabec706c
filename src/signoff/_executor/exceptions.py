"""Exceptions that tell the executor more about a call than that its tool raised."""

from signoff._core.calls import Call
from signoff._core.errors import Invalid


class ToolError(Exception):
    """The tool failed, and its framework reports that to the model instead of raising."""

    def __init__(self, told: str, original: BaseException | None = None) -> None:
        """`told` is the text that the model gets, which may leave out the original's message."""
        super().__init__(f"{type(original).__name__}: {original}" if original else told)
        self.told, self.original = told, original


class RemoteFailure(Exception):
    """The tool runs in another process, and failed. The message is recorded as it is."""

    def __init__(self, message: str, *, unknown: bool = False) -> None:
        """`unknown` means that the call may have taken effect all the same."""
        super().__init__(message)
        self.unknown = unknown


class Refused(Exception):
    """The application's own validator or guardrail stopped the call before its tool started."""

    def __init__(self, told: str) -> None:
        super().__init__(told)
        self.told = told


class Suspended(BaseException):
    """The tool paused its own framework, which will later run it again from the top."""

    def __init__(self, original: BaseException) -> None:
        super().__init__(original)
        self.original = original


class Postponed(BaseException):
    """The tool has not started. The claim is released, and the caller will request it again."""


class Rerouted(Invalid):
    """Raised by the executor when a rewind has replaced the call with one of another tool."""

    def __init__(self, call: Call, asked: str) -> None:
        super().__init__(
            f"A rewind made step {call.step} of run {call.run_id!r} a call of {call.tool}, "
            f"but the agent's framework is calling {asked}. Rewind it to {asked}, or cancel it."
        )
        self.call = call


def is_outcome_unknown(error: BaseException, unknown_on: tuple[type[BaseException], ...]) -> bool:
    """Whether the call may have taken effect in spite of this error."""
    if isinstance(error, RemoteFailure):
        return error.unknown
    return isinstance(error.original if isinstance(error, ToolError) else error, unknown_on)
