"""No hook wraps a tool, so a call is claimed in one hook and completed in another."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from signoff import Call, Paused
from signoff.adapters._calls import Outcome, Postponed, Refused, ToolCall, ToolError, enclosing
from signoff.adapters._claude.checks import Checked
from signoff.adapters._claude.state import Use
from signoff.adapters._claude.tools import RESULT
from signoff.adapters._leg import Leg
from signoff.adapters._turn import Turn
from signoff.adapters._values import Args

Ending = Outcome[Any] | BaseException


class Restart(Postponed):
    """The turn goes on in another process of the CLI, from a session that has been put right."""


class CutOff(BaseException):
    """As a plain `Exception` it would be recorded as a failure, though the call may have run."""


class Execution:
    """One `acall` of the gate, run as a task whose tool is whatever the CLI does meanwhile."""

    def __init__(
        self, leg: Leg, turn: Turn, asked: ToolCall, admit: Callable[[Args], Awaitable[None]]
    ) -> None:
        """`admit` may refuse the arguments that are to run."""
        self._admit = admit
        self._started: asyncio.Future[Args] = asyncio.Future()
        self._ended: asyncio.Future[Any] = asyncio.Future()
        self.call: Call | None = None
        self.context: contextvars.Context | None = None
        """For the tool, so that a decorator does not gate it again and a sub-agent is a child."""
        self._task = asyncio.create_task(self._carry(leg, turn, asked))

    @property
    def args(self) -> Args | None:
        """What may run, for as long as it may."""
        is_open = self._started.done() and not self._ended.done()
        return self._started.result() if is_open else None

    async def start(self) -> Args | None:
        """None if it has come to its end without a start."""
        waits: list[asyncio.Future[Any]] = [self._started, self._task]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        return self.args

    def end(self, result: Any) -> None:
        """With what the tool returned or raised."""
        if not self._ended.done():
            self._ended.set_result(result)

    async def ending(self) -> Ending:
        await asyncio.wait([self._task])
        return CutOff() if self._task.cancelled() else self._task.result()

    def abandon(self, may_have_run: bool) -> None:
        """The CLI has gone."""
        if self.args is not None and not may_have_run:
            self.end(Restart())
        elif self.args is not None:
            self.end(CutOff("Claude stopped before the call had a result"))
        elif not self._task.done():
            self._task.cancel()

    async def _carry(self, leg: Leg, turn: Turn, asked: ToolCall) -> Ending:
        try:
            return await leg.through(turn, asked, self._execute, RESULT)
        except (Paused, Restart, CutOff, Exception) as error:
            return error

    async def _execute(self, args: Args) -> Any:
        if self._started.done():
            raise ToolError("A person asked for it to run again. Make the call again.")
        self.call, self.context = enclosing.get(), contextvars.copy_context()
        await self._admit(args)
        if self._ended.done():  # The CLI gave the call up while it waited.
            raise Refused("The CLI withdrew it.")
        self._started.set_result(args)
        if isinstance(result := await self._ended, BaseException):
            raise result
        return result


@dataclass
class LiveCall:
    """What is known of a call while one process of the CLI has it."""

    use: Use
    turn: Turn
    tool: str
    """The tool that the CLI was given, which after a rewind may not be the model's."""
    shown: Args
    """Likewise the arguments, which may be an edit."""
    reason: str | None = None
    ending: str | None = None
    is_stored: bool = False
    """The gate had it before this process began."""
    checked: Checked | None = None
    sent: Args | None = None
    """The arguments that the gate's hook gave the CLI."""
    execution: Execution | None = None
    is_permitted: bool = False
    has_entered: bool = False
    has_result: bool = False
    is_interrupted: bool = False
    """What the CLI has as its result is not to be kept."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
