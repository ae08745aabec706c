"""Carrying one call through the three steps, for a framework that runs the tool itself."""

import math
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from signoff._core import values
from signoff._core.calls import Call, Lease, Proposal, RunOptions, Watch
from signoff._core.values import Args
from signoff._executor.attempts import Attempt
from signoff._executor.call_counts import CallCounts
from signoff._executor.calls import Calls
from signoff._executor.in_flight import Flight
from signoff._executor.modes import AWAITING, Mode
from signoff._executor.session import POLL, current, patience
from signoff._executor.signals import Rerouted
from signoff._runs import leases
from signoff._tools import results
from signoff._tools.tool import Tool

_inside: ContextVar["Inside | None"] = ContextVar("signoff_inside", default=None)


class Carrier:
    """Takes a call to its outcome, or as far as it can go within `wait`."""

    def __init__(self, calls: Calls, mode: Mode, tool: Tool, wait: bool | float) -> None:
        self.calls, self.mode, self.tool = calls, mode, tool
        self.patience = patience(wait)
        self.lease: Lease | None = None
        self.complete: Callable[[Call, Any], Call] = calls.complete
        around, block = _inside.get(), current.get()
        self.can_be_left = (around is None or around.can_be_left) and (
            block is None or block[1].can_be_left
        )

    async def carry(
        self, origin: RunOptions, proposal: Proposal, execute: Callable[[Call], Any]
    ) -> Call:
        may_pause = self.can_be_left or self.patience == math.inf
        self.lease = lease_on(origin.id)
        proposal = proposal.model_copy(update={"may_pause": may_pause})

        async def request() -> Call:
            return await self.mode.do(self.calls._request, origin, proposal, None, self.lease)

        call, began = await request(), time.monotonic()
        proposal = proposal.model_copy(update={"retry": False})
        while call.status in ("ready", "waiting", "held", "busy"):
            if call.tool != self.tool.name:
                raise Rerouted(call, self.tool.name)
            if call.status == "ready":
                call = await self._attempt(call, execute)
                if call.status == "waiting" and not may_pause:
                    call = await request()  # Which refuses to wait, and says why.
                continue
            call = await self.mode.do(self.calls._with_preview, self.tool, call)
            assert call.watch
            if not await self._wait(call.watch, began + self._patience_for(call)):
                break
            call = await request()
        return call

    async def _attempt(self, call: Call, execute: Callable[[Call], Any]) -> Call:
        flight = Flight(self.mode)
        flow = self._claim_and_run(flight, call, execute)
        after: Call = await (flight.in_own_task(flow) if self.mode is AWAITING else flow)
        return after

    async def _claim_and_run(
        self, flight: Flight, call: Call, execute: Callable[[Call], Any]
    ) -> Call:
        async def work() -> Any:
            token = _inside.set(Inside(self, call, current.get()))
            try:
                return await self.mode.invoke(partial(execute, call), self.mode is AWAITING)
            finally:
                _inside.reset(token)

        attempt = Attempt(self.calls, self.mode, call.run_id, flight)
        try:
            call = await attempt.ask(partial(self.calls._claim, self.tool, call, lease=self.lease))
            if call.status != "claimed":
                return call
            after, error = await attempt.run(self.tool, call, work, self.complete)
        finally:
            await attempt.abandon()
        if error and after.status == "failed":
            raise error
        return after

    def _patience_for(self, call: Call) -> float:
        if not self.can_be_left:
            return math.inf
        if call.status == "busy":  # By then there is a result, or a dead process has been noticed.
            return max(self.patience, self.calls._heartbeat.length.total_seconds() + 2 * POLL)
        return self.patience

    async def _wait(self, watch: Watch, until: float) -> bool:
        while time.monotonic() < until:
            await self.mode.sleep(POLL)
            if await self.mode.do(self.calls._service.peek, leases.has_moved, watch):
                return True
        return False


@dataclass
class Inside:
    """The inside of a claimed call, as a decorated function that is called there finds it."""

    carrier: Carrier
    call: Call
    block: object
    entered: bool = False
    holds_unstored: bool = False
    """Whether the code here has a result that it could not be given again."""
    tally: CallCounts = field(default_factory=CallCounts)

    @property
    def can_be_left(self) -> bool:
        repeatable = self.carrier.tool.spec.idempotent and not self.holds_unstored
        return self.carrier.can_be_left and repeatable

    def admits(self, tool: Tool, passed: Args) -> bool:
        """Whether this is the claimed call itself, which must not be gated a second time."""
        claimed = self.carrier.tool
        if self.entered or (tool.name, tool.store) != (claimed.name, claimed.store):
            return False
        if tool.signature is claimed.signature:
            approved = tool.encode(tool.signature.decode(self.call.args))
            if values.digest(tool.encode(passed)) != values.digest(approved):
                return False
        self.entered = True
        return True

    async def gate(self, mode: Mode, tool: Tool, passed: Args) -> Any:
        """Make any other call a step of the same run."""
        calls = self.carrier.calls
        tool.check_callable()
        fingerprint = tool.identify(passed)

        def next_key() -> str:
            _, before = self.tally.add(fingerprint)[-1]
            return values.fingerprint("inside", self.call.step, fingerprint, before + 1)

        def execute(call: Call) -> Any:
            if here := _inside.get():
                here.entered = True
            return tool.invoke(call.args)

        carrier = Carrier(calls, mode, tool, self.carrier.patience)
        carrier.complete = partial(calls._complete_as_typed, tool)
        with self.tally.call(fingerprint, next_key) as key:
            proposal = await mode.do(calls._propose, tool, passed, key, fingerprint, None, None)
            call = await carrier.carry(RunOptions(id=self.call.run_id), proposal, execute)
        self.holds_unstored |= call.unstored and not tool.spec.idempotent
        return results.unpack(tool, call)


def lease_on(run_id: str) -> Lease | None:
    """That of the block around this code. A rewind takes it away, and so stops stale work."""
    here = current.get()
    return here[0].lease if here and here[0].origin.id == run_id else None


def inside() -> Inside | None:
    """The claimed call that this code is in, unless it has opened a run of its own since."""
    here = _inside.get()
    return here if here and here.block is current.get() else None
