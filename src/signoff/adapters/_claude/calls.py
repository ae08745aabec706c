"""Tracks a call that is claimed in one hook and completed in another."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from signoff import Call, Paused
from signoff.adapters._calls import Outcome, Postponed, Refused, ToolCall, ToolError, enclosing_call
from signoff.adapters._claude.checks import Checked
from signoff.adapters._claude.state import ToolUse
from signoff.adapters._claude.tools import CODEC
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._turn import Turn
from signoff.adapters._values import Args

Ending = Outcome[Any] | BaseException


class Restart(Postponed):
    """The turn must continue in a new CLI process, from a corrected session."""


class CutOff(BaseException):
    """The CLI stopped during a call.

    A plain `Exception` would be recorded as a failure, though the call may have run.
    """


class Execution:
    """Runs one `acall` of the gate as a task, which waits while the CLI runs the tool."""

    def __init__(
        self,
        main: ResumableTurn,
        turn: Turn,
        tool_call: ToolCall,
        admit: Callable[[Args], Awaitable[None]],
    ) -> None:
        """`admit` may refuse the arguments that are to run."""
        self._admit = admit
        self._started: asyncio.Future[Args] = asyncio.Future()
        self._ended: asyncio.Future[Any] = asyncio.Future()
        self.call: Call | None = None
        self.context: contextvars.Context | None = None
        """The tool's context, so that it is not gated twice and a sub-agent gets a child run."""
        self._task = asyncio.create_task(self._run(main, turn, tool_call))

    @property
    def args(self) -> Args | None:
        """The arguments that may run, from the claim until the call has ended. Otherwise None."""
        is_open = self._started.done() and not self._ended.done()
        return self._started.result() if is_open else None

    async def start(self) -> Args | None:
        """Wait for the claim, and return its arguments. None if the call ended without starting."""
        waits: list[asyncio.Future[Any]] = [self._started, self._task]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        return self.args

    def end(self, result: Any) -> None:
        """Report what the tool returned or raised."""
        if not self._ended.done():
            self._ended.set_result(result)

    async def ending(self) -> Ending:
        await asyncio.wait([self._task])
        return CutOff() if self._task.cancelled() else self._task.result()

    def abandon(self, may_have_run: bool) -> None:
        """End the call because the CLI has exited."""
        if self.args is not None and not may_have_run:
            self.end(Restart())
        elif self.args is not None:
            self.end(CutOff("Claude stopped before the call had a result"))
        elif not self._task.done():
            self._task.cancel()

    async def _run(self, main: ResumableTurn, turn: Turn, tool_call: ToolCall) -> Ending:
        try:
            return await main.acall_in(turn, tool_call, self._execute, CODEC)
        except (Paused, Restart, CutOff, Exception) as error:
            return error

    async def _execute(self, args: Args) -> Any:
        if self._started.done():
            raise ToolError("A person asked for it to run again. Make the call again.")
        self.call, self.context = enclosing_call.get(), contextvars.copy_context()
        await self._admit(args)
        if self._ended.done():  # The CLI withdrew the call while it waited.
            raise Refused("The CLI withdrew it.")
        self._started.set_result(args)
        if isinstance(result := await self._ended, BaseException):
            raise result
        return result


@dataclass
class LiveCall:
    """The state of a call in one CLI process."""

    use: ToolUse
    turn: Turn
    tool: str
    """The tool that the CLI was given, which after a rewind may not be the model's."""
    shown: Args
    """The arguments that the CLI was given, which may be a person's edit."""
    reason: str | None = None
    ending: str | None = None
    is_stored: bool = False
    """The call was already in the store when this CLI process began."""
    checked: Checked | None = None
    sent: Args | None = None
    """The arguments that the gate's hook gave the CLI."""
    execution: Execution | None = None
    is_permitted: bool = False
    has_entered: bool = False
    has_result: bool = False
    is_interrupted: bool = False
    """The result that the CLI has for it is a placeholder, and must not be kept."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
