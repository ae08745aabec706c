"""One pass through a run: entering it, the calls that are under way in it, and leaving."""

import asyncio
import math
import os
import threading
import time
from collections.abc import Callable, Coroutine, Iterator, Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from signoff._backends import location
from signoff._backends.local import Service
from signoff._core import process_pools, values
from signoff._core.calls import Entry, RunOptions, Watch
from signoff._core.errors import Invalid, Paused, SignoffError, ToolFailed, Unavailable
from signoff._core.history import History
from signoff._core.records import Run
from signoff._executor.calls import Calls
from signoff._executor.heartbeat import Heartbeat
from signoff._executor.in_flight import Flight, Flights
from signoff._executor.modes import AWAITING, BLOCKING, Mode
from signoff._executor.replay import Replay, Scope
from signoff._runs import leases
from signoff._tools.tool import Tool

POLL = 0.08
"""Seconds between looks at the store while waiting. A look is one indexed read."""

_ENDED = "ended"
"""Counted when a pass ends, for the processes that were forked in it to see."""

current: ContextVar["tuple[Session, Scope] | None"] = ContextVar("signoff_pass", default=None)
stop: ContextVar[threading.Event | None] = ContextVar("signoff_stop", default=None)
"""Set by a worker that is shutting down, for its runs to pause at their next step."""


def is_stopping() -> bool:
    return (event := stop.get()) is not None and event.is_set()


def patience(wait: bool | float) -> float:
    if not isinstance(wait, int | float) or not wait >= 0:
        raise Invalid(f"`wait` is {wait!r}. Give True, False, or a number of seconds.")
    return math.inf if wait is True else float(wait)


@dataclass(frozen=True)
class Parts:
    """What a pass needs of its `Signoff`."""

    service: Service
    heartbeat: Heartbeat
    calls: Calls
    tools: Mapping[str, Tool]


class Session:
    def __init__(self, parts: Parts, origin: RunOptions, wait: bool | float) -> None:
        self.parts, self.origin = parts, origin
        self.lease = parts.heartbeat.new_lease()
        outer = current.get()
        self.top = Scope(around=outer[1] if outer else None)
        self.tools = parts.tools
        """Those that a rewind can put in a call's place."""
        self.replay = Replay(())
        self.recall: History | None = None
        """An agent's history, as it stood on entering."""
        self.at_rest: Run | None = None
        """The run, if a shortcut has paused it and so given up the lease."""
        self.patience = patience(wait)
        self.waits_in_place: bool = self.patience == math.inf or bool(
            outer and outer[0].waits_in_place
        )
        """Whether a call may wait for a person where the run cannot be left."""
        self._flights = Flights()
        self.paused: dict[str, Paused] = {}
        self._pauses = 0
        self._mode = BLOCKING
        self._pid = os.getpid()

    @property
    def is_forked(self) -> bool:
        """Whether this is a child's copy. The child may make calls, but the pass is not its own."""
        return self._pid != os.getpid()

    @property
    def scope(self) -> Scope:
        here = current.get()
        return here[1] if here and here[0] is self else self.top

    async def enter(self, mode: Mode) -> bool:
        """False if the run is an agent's or a workflow's, and has ended."""
        self._mode = mode
        until = time.monotonic() + (self.patience if self.top.can_be_left else math.inf)
        while True:
            entry = await self._ask_to_enter(mode)
            if entry.status == "ended":
                return False
            if entry.status == "entered":
                break
            if not await self.wait(mode, entry.watch, lambda: time.monotonic() < until):
                raise Paused(entry.status, self.origin.id)
        self.parts.heartbeat.keep(self.lease.token, self.origin.id, None)
        self.replay, self.recall = Replay(entry.earlier), entry.recall
        return True

    async def _ask_to_enter(self, mode: Mode) -> Entry:
        try:
            return await mode.do(self.parts.service.write, leases.enter, self.origin, self.lease)
        except SignoffError:
            raise
        except BaseException as error:  # It was cancelled or interrupted, maybe after the commit.
            with suppress(SignoffError):
                await self.leave(mode, error)
            raise

    async def leave(self, mode: Mode, error: BaseException | None, output: Any = None) -> None:
        """End the pass. Raises only what the caller should see in place of `error`."""
        if self.is_forked:
            return
        try:
            await self._close(mode, error)
            pause, failure = _split(error)
            if self.top.unstored and not failure and (pause or self.paused):
                pause, failure = None, cannot_pause(self.top.unstored)
            # A pause that was caught counts too. Finishing would void an approval given since.
            end: leases.End = (
                "failed" if failure else "paused" if error or self.paused else "finished"
            )
            reviews = await mode.do(
                self.parts.service.write,
                leases.leave,
                self.origin.id,
                self.lease,
                end,
                output=output,
                error=values.describe(failure) if failure else None,
                culprits=[each.step for each in _failures(failure, self.origin.id) if each.step],
                retryable=isinstance(failure, Unavailable),
            )
        except Unavailable:
            if error is None:
                raise
            return
        finally:
            self.parts.heartbeat.drop(self.lease.token)
        if pause:
            pause._store_option = location.as_option(self.parts.service.url)
            known = {review.id for review in reviews}
            pause.reviews = reviews + [each for each in pause.reviews if each.id not in known]
        if (instead := failure or pause) and instead is not error:
            raise instead from None

    async def end_with_its_run(self, mode: Mode) -> None:
        """In place of `leave`, once the store has taken back the lease."""
        try:
            await self._close(mode, None)
        finally:
            self.parts.heartbeat.drop(self.lease.token)

    async def fly(self, mode: Mode, work: Callable[[Flight], Coroutine[Any, Any, Any]]) -> Any:
        """Run one call's flow in such a way that leaving the block waits for it."""
        # `gather` and `TaskGroup` cancel the others when one call pauses, which nobody asked for.
        pauses, scope = self._pauses, self.scope
        flight = Flight(mode, is_spared=lambda: self._pauses > pauses)
        try:
            with flight.attended:
                self._admit(flight, scope)
                flow = work(flight)
                return await (flight.in_own_task(flow) if mode is AWAITING else flow)
        except Paused as pause:
            self._pauses += 1
            if mode is AWAITING and self._mode is BLOCKING:  # A plain `with` cannot await them.
                await self._flights.wait_for_siblings(flight, scope)
            if self.is_forked:  # No block will be left in this process.
                raise process_pools.for_caller(pause) from pause.__cause__
            raise

    def may_pause(self, scope: Scope) -> bool:
        return scope.can_be_left or self.waits_in_place

    async def wait(self, mode: Mode, watch: Watch, stay: Callable[[], bool]) -> bool:
        """Return whether the store moved before patience ran out."""
        while stay():
            await mode.sleep(POLL)
            if await mode.do(self.parts.service.peek, leases.has_moved, watch):
                return True
        return False

    def _admit(self, flight: Flight, scope: Scope) -> None:
        if (self.is_forked and self.top.tally.has(_ENDED)) or not self._flights.add(flight, scope):
            raise next(iter(self.paused.values()), None) or Invalid(
                f"The block of run {self.origin.id!r} has ended. Make calls inside it, and wait "
                "there for the threads, tasks and processes that make them."
            )

    async def _close(self, mode: Mode, error: BaseException | None) -> None:
        await self._flights.close(mode, isinstance(error, asyncio.CancelledError))
        self.top.tally.add(_ENDED)


def cannot_pause(tool: str) -> Invalid:
    return Invalid(
        f"This run cannot pause for a person: the result of {tool} could not be stored, so a later "
        f"pass would not have it. Have {tool} return JSON values, a dataclass or a model, or mark "
        "it `idempotent=True` if it is safe to repeat, or enter the run with `wait=True`."
    )


def _split(error: BaseException | None) -> tuple[Paused | None, BaseException | None]:
    """Tell a pause from a failure, looking inside exception groups."""
    if not isinstance(error, BaseExceptionGroup):
        return (error, None) if isinstance(error, Paused) else (None, error)
    pauses, rest = error.split(Paused)
    if pauses is None:
        return None, error
    return _split(pauses.exceptions[0])[0], rest


def _failures(error: BaseException | None, run_id: str) -> Iterator[ToolFailed]:
    """The failed calls of this run that led to `error`, however they were wrapped."""
    seen: set[int] = set()
    queue = [error]
    while queue:
        if (error := queue.pop()) is None or id(error) in seen:
            continue
        seen.add(id(error))
        if isinstance(error, ToolFailed) and error.run_id == run_id:
            yield error
        queue += [error.__cause__, error.__context__, *getattr(error, "exceptions", ())]
