"""A session: one process enters a run under a lease, makes calls in it, and leaves."""

import asyncio
import math
import os
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, TypeVar

from signoff._backends import location
from signoff._core import process_pools, values
from signoff._core.calls import Call, CallResponse, End, Entry, RunOptions, SessionContext
from signoff._core.errors import Invalid, Paused, SignoffError, ToolFailed, Unavailable
from signoff._core.records import Run
from signoff._executor.executor import Executor, cannot_pause
from signoff._executor.in_flight import InFlight, InFlightCalls
from signoff._executor.invocation import Invocation, wait_seconds
from signoff._executor.modes import AWAITING, BLOCKING, Mode
from signoff._executor.replay import Replay
from signoff._executor.scope import Scope, current
from signoff._executor.transcript import Transcript

T = TypeVar("T")

_ENDED = "ended"
"""Added to the session's call counts when it ends, where forked children can see it."""

stop: ContextVar[threading.Event | None] = ContextVar("signoff_stop", default=None)
"""Set by a worker that is shutting down, so that its runs pause at their next step."""


def is_stopping() -> bool:
    return (event := stop.get()) is not None and event.is_set()


class Session:
    def __init__(self, executor: Executor, run: RunOptions, wait: bool | float) -> None:
        self.executor, self.backend, self.run = executor, executor.backend, run
        self.wait = wait_seconds(wait)
        self.lease = executor.heartbeat.new_lease()
        outer = current.get()
        waits_in_place = self.wait == math.inf or bool(outer and outer.waits_in_place)
        self.top = Scope(
            executor=executor, parent=outer, session=self, waits_in_place=waits_in_place
        )
        self.tools = executor.tools
        """The tools that a rewind can put in a call's place."""
        self.replay = Replay(())
        self.input: Any = None
        self.requested_by: str | None = None
        self.run_context: dict[str, Any] = {}
        """These three are as stored, whatever the options of this session say."""
        self.transcript: Transcript | None = None
        """Only the run of a built-in agent has one."""
        self.on_call: Callable[[Call], None] | None = None
        """Is given each call of the transcript before it runs or waits, and again afterwards."""
        self.paused: dict[str, Paused] = {}
        """The calls that are waiting, by key."""
        self.left_as: Run | None = None
        """The paused or finished run, if the store has already taken back the lease."""
        self._context = SessionContext(lease=self.lease)
        self._in_flight = InFlightCalls()
        self._pause_count = 0
        self._mode = BLOCKING
        self._pid = os.getpid()

    @property
    def is_forked(self) -> bool:
        """Whether this is a forked child's copy, which may make calls but never leaves the run."""
        return self._pid != os.getpid()

    @property
    def scope(self) -> Scope:
        """Where the calling code is. A thread that did not inherit the session is at its top."""
        scope = current.get()
        return scope if scope and scope.session is self else self.top

    async def enter(self, mode: Mode) -> bool:
        """Take the lease. Returns False if the run is an agent's or a workflow's and has ended."""
        self._mode = mode
        until = time.monotonic() + (self.wait if self.top.can_be_left else math.inf)
        while (entry := await self._try_to_enter(mode)).status != "entered":
            if entry.status == "ended":
                return False
            if not await self.executor.wait(mode, entry.watch, until):
                raise Paused(entry.status, self.run.id)
        self.executor.heartbeat.keep(self.lease.token, self.run.id)
        self.replay = Replay(entry.earlier)
        self.input, self.run_context = entry.input, entry.context
        self.requested_by = entry.requested_by
        if self.run.images:  # The options are sent again with each call.
            self.run = self.run.model_copy(update={"images": None})
        if entry.full_history:
            self.transcript = Transcript(self.run.id, entry.full_history)
        return True

    async def leave(self, mode: Mode, error: BaseException | None, output: Any = None) -> None:
        """End the session. Raises only if the caller should see something other than `error`."""
        if self.is_forked:
            return
        try:
            await self._in_flight.close(mode, isinstance(error, asyncio.CancelledError))
            self.top.counts.add(_ENDED)
            if self.left_as:
                return
            pause, failure = _split(error)
            if self.top.unstored_tool and not failure and (pause or self.paused):
                pause, failure = None, cannot_pause(self.top.unstored_tool)
            # A pause that the code caught counts too. Finishing would void an approval given since.
            end: End = "failed" if failure else "paused" if error or self.paused else "finished"
            reviews = await mode.do(
                self.backend.leave_run,
                self.run.id,
                self.lease,
                end,
                output=output,
                error=values.describe(failure) if failure else None,
                culprits=[each.step for each in _failed_calls(failure, self.run.id) if each.step],
                retryable=isinstance(failure, Unavailable),
            )
        except Unavailable:
            if error is None:
                raise
            return
        finally:
            self.executor.heartbeat.drop(self.lease.token)
        if pause:
            pause._store_option = location.as_option(self.backend.url)
            known = {review.id for review in reviews}
            pause.reviews = reviews + [each for each in pause.reviews if each.id not in known]
        if (instead := failure or pause) and instead is not error:
            raise instead from None

    async def track(self, mode: Mode, work: Callable[[InFlight], Coroutine[Any, Any, T]]) -> T:
        """Run the work of one call, so that the session does not end before it does."""
        # When one call pauses, `gather` and `TaskGroup` cancel the others. Those should go on.
        pause_count, scope = self._pause_count, self.scope
        in_flight = InFlight(mode, ignores_cancel=lambda: self._pause_count > pause_count)
        try:
            with in_flight.caller_present:
                self._admit(in_flight, scope)
                return await in_flight.run(work(in_flight))
        except Paused as pause:
            self._pause_count += 1
            if mode is AWAITING and self._mode is BLOCKING:  # A plain `with` cannot await them.
                await self._in_flight.wait_for_siblings(in_flight, scope)
            if self.is_forked:  # The pause will leave no block in this process.
                raise process_pools.for_caller(pause) from pause.__cause__
            raise

    def context_for(self, invocation: Invocation) -> SessionContext:
        """What to send to the store along with a call's request or its result."""
        if not (transcript := invocation.transcript):
            return self._context
        is_last, tool = invocation.is_last, invocation.tool
        # A preview takes time to make, and a person may decide meanwhile, so stay for that.
        leave = is_last and self.top.can_be_left and not (tool and tool.has_preview)
        return SessionContext(
            lease=self.lease,
            reply=transcript.unsent,
            history_from=transcript.outdated_from if is_last else None,
            leave_if_waiting=leave,
        )

    def receive(self, invocation: Invocation, response: CallResponse) -> None:
        """Take in what came back along with a call."""
        if transcript := invocation.transcript:
            transcript.unsent, self.left_as = None, response.run
            if response.history:
                transcript.update(response.history)
            if self.on_call:
                self.on_call(response.call)

    async def _try_to_enter(self, mode: Mode) -> Entry:
        try:
            return await mode.do(self.backend.enter_run, self.run, self.lease)
        except SignoffError:
            raise
        except BaseException as error:  # Cancelled or interrupted, perhaps after the commit.
            with suppress(SignoffError):
                await self.leave(mode, error)
            raise

    def _admit(self, in_flight: InFlight, scope: Scope) -> None:
        parent_has_left = self.is_forked and self.top.counts.has(_ENDED)
        if parent_has_left or not self._in_flight.add(in_flight, scope):
            raise next(iter(self.paused.values()), None) or Invalid(
                f"The block of run {self.run.id!r} has ended. Make calls inside it, and wait "
                "there for the threads, tasks and processes that make them."
            )


def _split(error: BaseException | None) -> tuple[Paused | None, BaseException | None]:
    """Separate a pause from a failure, looking inside exception groups."""
    if not isinstance(error, BaseExceptionGroup):
        return (error, None) if isinstance(error, Paused) else (None, error)
    pauses, rest = error.split(Paused)
    if pauses is None:
        return None, error
    return _split(pauses.exceptions[0])[0], rest


def _failed_calls(error: BaseException | None, run_id: str) -> Iterator[ToolFailed]:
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
