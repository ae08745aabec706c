"""A claim, from asking for it until what came of it is stored. Nothing leaves it dangling."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Literal

from signoff._core.calls import Call, Lease
from signoff._core.errors import Cancelled, Paused, SignoffError, Unavailable
from signoff._executor.calls import Calls
from signoff._executor.in_flight import Flight
from signoff._executor.modes import Mode
from signoff._executor.signals import Postponed, Refused, Suspended, ToolError
from signoff._tools.tool import Tool


class Attempt:
    def __init__(self, calls: Calls, mode: Mode, run_id: str, flight: Flight) -> None:
        self._calls, self._mode, self._run_id, self._flight = calls, mode, run_id, flight
        self._claim = calls._heartbeat.new_lease()
        self._state: Literal["clear", "asked", "begun"] = "clear"

    async def ask(self, request: Callable[[Lease], Call]) -> Call:
        """Make a request whose answer may be that the call is claimed."""
        self._claim, self._state = self._calls._heartbeat.new_lease(), "asked"
        try:
            call = await self._mode.do(request, self._claim)
        except (Paused, SignoffError) as refusal:
            if not isinstance(refusal, Unavailable):  # After that, the claim may stand or not.
                self._state = "clear"
            raise
        if call.status != "claimed":
            self._state = "clear"
        return call

    async def run(
        self,
        tool: Tool,
        call: Call,
        work: Callable[[], Awaitable[object]],
        complete: Callable[[Call, object], Call],
    ) -> tuple[Call, BaseException | None]:
        """Run a claimed call and record the outcome. Also returns what the tool raised."""
        calls, flight, repeatable = self._calls, self._flight, tool.spec.idempotent
        if flight.is_cancelled:
            raise asyncio.CancelledError
        error: BaseException | None = None
        if not repeatable:
            calls._keep(call)
        flight.protected = not repeatable
        try:
            self._state = "clear" if repeatable else "begun"
            result = await work()
        except Postponed:
            self._state = "asked"  # So `abandon` counts no start.
            raise
        except (Refused, Suspended) as raised:
            if isinstance(raised, Refused) or not repeatable:
                after = await self._mode.do(calls._hand_back, call, raised)
            if isinstance(raised, Suspended):
                self._state = "clear"
                raise
        except BaseException as raised:
            # These say nothing of the tool, and an idempotent one is simply entered again.
            error, interrupted = raised, not isinstance(raised, Exception)
            if repeatable and (interrupted or isinstance(raised, Unavailable | Cancelled)):
                raise
            cause = raised.original if isinstance(raised, ToolError) else raised
            unknown = interrupted or isinstance(cause, tool.unknown_on)
            after = await self._mode.do(calls.fail, call, raised, unknown=unknown)
            if interrupted:
                self._state = "clear"
                raise
        else:
            after = await self._mode.do(complete, call, result)
        self._state, flight.protected = "clear", False
        return after, error

    async def abandon(self) -> None:
        """After an error. Other processes would take the claim for a call that is still running."""
        if self._state != "clear":
            begun, self._state = self._state == "begun", "clear"
            heartbeat = self._calls._heartbeat
            await self._mode.do(heartbeat.let_go, self._claim.token, self._run_id, begun)
