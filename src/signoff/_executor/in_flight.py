"""Calls that are in progress: what cancelling one may interrupt, and waiting for them to end."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar

from signoff._core import forks
from signoff._core.errors import Paused
from signoff._core.waiters import Waiter
from signoff._executor.modes import AWAITING, Mode, running_loop
from signoff._executor.scope import Scope

T = TypeVar("T")

_CHECK_EVERY = 0.002
"""Seconds between checks of whether the calls of a closing session have ended."""

_tasks: set["asyncio.Task[Any]"] = set()
"""Held here because an event loop does not keep its tasks alive."""


class InFlight:
    """One call, from its proposal until its outcome is stored or it pauses."""

    def __init__(self, mode: Mode, ignores_cancel: Callable[[], bool] = lambda: False) -> None:
        """`ignores_cancel` says whether the call should go on although its caller is cancelled."""
        self.loop = running_loop() if mode is AWAITING else None
        self.caller_present = threading.Lock()
        """Held by the caller. Ctrl+C can skip a `finally`, but not the release of a lock."""
        self.protected = False
        """True while a tool that is not idempotent runs, which must not be cancelled halfway."""
        self._ignores_cancel, self._cancelled = ignores_cancel, False
        self._may_wait = True
        self._waiter: Waiter | None = None
        self._task: asyncio.Task[Any] | None = None
        self._shield: asyncio.Future[Any] | None = None

    @property
    def is_active(self) -> bool:
        return self.caller_present.locked() or not (self._task is None or self._task.done())

    @property
    def is_cancelled(self) -> bool:
        # The shield is cancelled at once, but `run` learns of it only at its next turn on the loop.
        pending = self._may_wait and self._shield is not None and self._shield.cancelled()
        return self._cancelled or (pending and not self._ignores_cancel())

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Async work gets a task of its own, so that the caller's cancellation can be held back."""
        if self.loop is None:
            return await work
        _tasks.add(task := asyncio.create_task(_capture_errors(work)))
        task.add_done_callback(_tasks.discard)
        task.add_done_callback(lambda _: work.close())  # It may be cancelled before it starts.
        self._task, self._shield = task, (shield := asyncio.shield(task))
        try:
            outcome = await shield
        except asyncio.CancelledError:
            if not self._ignores_cancel():
                self.cancel()
                if not self.protected:
                    await asyncio.wait([task])  # It releases its claim, if it has one.
            raise
        finally:
            self.stop_waiting()
        if isinstance(outcome, _Raised):
            raise outcome.error
        return outcome

    def waits_on(self, waiter: Waiter) -> None:
        self._waiter = waiter  # Set before the check, in case another thread stops the wait now.
        if not self._may_wait:
            waiter.interrupt()

    def stop_waiting(self) -> None:
        """Nobody wants the outcome any more, so the call does not wait for a person."""
        self._may_wait = False
        if self._waiter:
            self._waiter.interrupt()

    def cancel(self) -> None:
        """A call that has not started never will, and an idempotent one is interrupted."""
        was_cancelled, self._cancelled = self._cancelled, True
        if self._task and self.loop is running_loop() and not (self.protected or was_cancelled):
            self._task.cancel()


class InFlightCalls:
    """The calls of one session that are in progress."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._calls: dict[InFlight, Scope] = {}
        self._closed = False

    def add(self, call: InFlight, scope: Scope) -> bool:
        """Returns False if the session has ended."""
        with forks.guard(), self._lock:
            if len(self._calls) % 32 == 31:
                self._calls = self._active()
            if not self._closed:
                self._calls[call] = scope
            return not self._closed

    async def wait_for_siblings(self, call: InFlight, scope: Scope) -> None:
        """Wait for the other calls that were made in this scope and on this event loop."""

        def is_sibling(other: InFlight) -> bool:
            return self._calls[other] is scope and other.loop is call.loop

        while self._any(is_sibling):
            await asyncio.sleep(_CHECK_EVERY)

    async def close(self, mode: Mode, cancelled: bool = False) -> None:
        """Wait for every call to end, and then accept no more."""
        # A blocking caller cannot wait for tasks on its own event loop, since it blocks that loop.
        blocked = None if mode is AWAITING else running_loop()

        def can_end(call: InFlight) -> bool:
            call.stop_waiting()
            if cancelled:
                call.cancel()
            return call.loop is None or (call.loop.is_running() and call.loop is not blocked)

        while self._any(can_end, close_if_none=True):
            await mode.sleep(_CHECK_EVERY)

    def _any(self, test: Callable[[InFlight], bool], close_if_none: bool = False) -> bool:
        with forks.guard(), self._lock:
            found = [call for call in self._active() if test(call)]
            self._closed |= close_if_none and not found
            return bool(found)

    def _active(self) -> dict[InFlight, Scope]:
        return {call: scope for call, scope in self._calls.items() if call.is_active}


@dataclass
class _Raised:
    error: BaseException


async def _capture_errors(work: Coroutine[Any, Any, T]) -> T | _Raised:
    """If the caller was cancelled, asyncio would log the task's error as never retrieved."""
    try:
        return await work
    except (Exception, Paused, BaseExceptionGroup) as error:
        return _Raised(error)
