"""Calls that are under way: what cancelling one may cut off, and how a block waits for them."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from typing import Any

from signoff._core import forks
from signoff._core.errors import Paused
from signoff._executor.modes import AWAITING, Mode, running_loop
from signoff._executor.replay import Scope

_BREATH = 0.002
_tasks: set["asyncio.Task[Any]"] = set()
"""Held here because an event loop does not keep its tasks alive."""


class Flight:
    def __init__(self, mode: Mode, is_spared: Callable[[], bool] = lambda: False) -> None:
        """`is_spared` says whether the call is to go on though its caller is cancelled."""
        self.loop = running_loop() if mode is AWAITING else None
        self.attended = threading.Lock()
        """Held by its caller. Ctrl+C can skip a `finally`, but not the release of a lock."""
        self.wanted = True
        """False once its caller has gone: it no longer waits for a person."""
        self.protected = False
        """True while it does what must not be cut off halfway, such as a refund."""
        self._is_spared, self._cancelled = is_spared, False
        self._task: asyncio.Task[Any] | None = None
        self._waiter: asyncio.Future[Any] | None = None

    @property
    def is_under_way(self) -> bool:
        return self.attended.locked() or not (self._task is None or self._task.done())

    @property
    def is_cancelled(self) -> bool:
        # The waiter knows at once, and the caller only at its next turn on the loop.
        told = self.wanted and self._waiter is not None and self._waiter.cancelled()
        return self._cancelled or (told and not self._is_spared())

    async def in_own_task(self, flow: Coroutine[Any, Any, Any]) -> Any:
        """Run the call apart from its caller, whose cancellation then reaches it only if safe."""
        _tasks.add(task := asyncio.create_task(_captured(flow)))
        task.add_done_callback(_tasks.discard)
        task.add_done_callback(lambda _: flow.close())  # It may be cancelled before it begins.
        self._task, self._waiter = task, asyncio.shield(task)
        try:
            outcome = await self._waiter
        except asyncio.CancelledError:
            if not self._is_spared():
                self.cancel()
            raise
        finally:
            self.wanted = False
        if isinstance(outcome, _Raised):
            raise outcome.error
        return outcome

    def cancel(self) -> None:
        """A call that has not begun never will, and one that is safe to repeat is cut off."""
        was_cancelled, self._cancelled = self._cancelled, True
        if self._task and self.loop is running_loop() and not (self.protected or was_cancelled):
            self._task.cancel()


class Flights:
    """Those of one pass."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: dict[Flight, Scope] = {}
        self._closed = False

    def add(self, flight: Flight, scope: Scope) -> bool:
        """False once the pass is over."""
        with forks.guard(), self._lock:
            if len(self._open) % 32 == 31:
                self._open = self._under_way()
            if not self._closed:
                self._open[flight] = scope
            return not self._closed

    async def wait_for_siblings(self, flight: Flight, scope: Scope) -> None:
        def is_sibling(other: Flight) -> bool:
            return self._open[other] is scope and other.loop is flight.loop

        while self._any(is_sibling):
            await asyncio.sleep(_BREATH)

    async def close(self, mode: Mode, cancelled: bool = False) -> None:
        # A blocking caller cannot wait for tasks on its own loop, which it is blocking.
        blocked = None if mode is AWAITING else running_loop()

        def can_end(flight: Flight) -> bool:
            flight.wanted = False
            if cancelled:
                flight.cancel()
            return flight.loop is None or (flight.loop.is_running() and flight.loop is not blocked)

        while self._any(can_end, else_close=True):
            await mode.sleep(_BREATH)

    def _any(self, test: Callable[[Flight], bool], else_close: bool = False) -> bool:
        with forks.guard(), self._lock:
            found = [flight for flight in self._under_way() if test(flight)]
            self._closed |= else_close and not found
            return bool(found)

    def _under_way(self) -> dict[Flight, Scope]:
        return {flight: scope for flight, scope in self._open.items() if flight.is_under_way}


class _Raised:
    def __init__(self, error: BaseException) -> None:
        self.error = error


async def _captured(flow: Coroutine[Any, Any, Any]) -> Any:
    """A task whose caller was cancelled would have asyncio log its pause as a lost exception."""
    try:
        return await flow
    except (Exception, Paused, BaseExceptionGroup) as error:
        return _Raised(error)
