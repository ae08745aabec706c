"""What passes between the gate and a framework that runs a call's tool itself."""

from signoff._core.calls import Call
from signoff._core.errors import Invalid


class ToolError(Exception):
    """The tool failed, and its framework tells the model rather than raise."""

    def __init__(self, told: str, original: BaseException | None = None) -> None:
        """`told` is what the framework tells its model, which may leave the error's words out."""
        super().__init__(f"{type(original).__name__}: {original}" if original else told)
        self.told, self.original = told, original


class Refused(Exception):
    """The application's own validator or guardrail stopped the call before its tool began."""

    def __init__(self, told: str) -> None:
        super().__init__(told)
        self.told = told


class Suspended(BaseException):
    """The tool paused its own framework, which will enter it again from the top."""

    def __init__(self, original: BaseException) -> None:
        super().__init__(original)
        self.original = original


class Postponed(BaseException):
    """The tool has not begun. Its adapter gives the claim back, and will ask again."""


class Rerouted(Invalid):
    """A rewind has put a call of another tool in this one's place."""

    def __init__(self, call: Call, asked: str) -> None:
        super().__init__(
            f"A rewind made step {call.step} of run {call.run_id!r} a call of {call.tool}, "
            f"but the agent's framework is calling {asked}. Rewind it to {asked}, or cancel it."
        )
        self.call = call
