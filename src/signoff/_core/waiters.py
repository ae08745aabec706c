"""Waiting for runs to change, without polling.

A `Waiter` sleeps until a `Watcher` wakes it. A watcher is one thread that serves many waiters: it
starts with the first and ends soon after the last has left.
"""

import asyncio
import math
import os
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Self

from signoff._core.calls import Watch

_SIGNAL_CHECK = 0.2
"""Seconds between the main thread's checks for Ctrl+C, which on Windows cannot end a wait."""

RunMark = tuple[int, bool, datetime | None]
"""How many events a run has, whether a process holds its lease, and when it is to be resumed."""


def is_met(watch: Watch, mark: RunMark | None, now: datetime) -> bool:
    """Whether the waiter should ask again. If the run was not found, asking will tell it why."""
    if mark is None or (watch.due is not None and watch.due <= now):
        return True
    events, leased, resume_at = mark
    if watch.scheduled and not leased and resume_at is not None and resume_at <= now:
        return True
    return events != watch.events or (watch.leased and not leased)


class Waiter:
    """One caller's wait until any of `watches` is met, or with none until the store changes.

    Use it in a `with` block. It is woken once, so a caller that must wait again makes a new one.
    """

    def __init__(
        self, watches: Sequence[Watch], on_leave: Callable[["Waiter"], None] = lambda _: None
    ) -> None:
        self.watches = watches
        self.is_over = False
        self._on_leave = on_leave
        self._changed = False
        self._error: Exception | None = None
        # A bare lock, because Ctrl+C can leave the lock inside a `threading.Event` held.
        self._asleep = threading.Lock()
        self._asleep.acquire()
        self._future: asyncio.Future[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.interrupt()

    def wait(self, seconds: float = math.inf) -> bool:
        """Return True once a watch is met, or False after `seconds` or an `interrupt`."""
        until = time.monotonic() + seconds
        is_main = threading.current_thread() is threading.main_thread()
        longest = _SIGNAL_CHECK if is_main else threading.TIMEOUT_MAX
        while not self.is_over and (left := until - time.monotonic()) > 0:
            self._asleep.acquire(timeout=min(left, longest))
        return self._outcome()

    async def wait_async(self, seconds: float = math.inf) -> bool:
        """As `wait`, but it holds no thread."""
        self._future = asyncio.get_running_loop().create_future()
        if not self.is_over:
            await asyncio.wait([self._future], timeout=None if seconds == math.inf else seconds)
        return self._outcome()

    def interrupt(self) -> None:
        """End the wait, from any thread."""
        self.is_over = True
        self._on_leave(self)
        with suppress(RuntimeError):  # It has been released already.
            self._asleep.release()
        if (future := self._future) and not future.done():
            with suppress(RuntimeError):  # Its event loop has been closed.
                future.get_loop().call_soon_threadsafe(_complete, future)

    def wake(self, error: Exception | None = None) -> None:
        """For the watcher: have the wait return True, or raise `error`."""
        if not self.is_over:
            self._changed, self._error = True, error
            self.interrupt()

    def _outcome(self) -> bool:
        if self._error:
            raise self._error
        return self._changed


def _complete(future: asyncio.Future[None]) -> None:
    if not future.done():
        future.set_result(None)


class Watcher(ABC):
    """A thread that wakes its waiters. A subclass says how it learns of changes."""

    capacity = math.inf
    """The most waiters that it takes."""
    linger = 0.0
    """Seconds for which it outlasts its last waiter, in case another comes."""

    def __init__(self) -> None:
        self.waiters: set[Waiter] = set()
        self.has_ended = False
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._run, name="signoff-watcher", daemon=True)

    def add(self, watches: Sequence[Watch]) -> Waiter | None:
        """None if this watcher is full or has ended."""
        with self._lock:
            if self.has_ended or len(self.waiters) >= self.capacity:
                return None
            self.waiters.add(waiter := Waiter(watches, self._remove))
            self._added(waiter)
        return waiter

    def start(self) -> None:
        self._thread.start()

    def close_if_idle(self) -> None:
        if not self.waiters and self._thread.is_alive():
            self.linger = 0
            self._thread.join(1)

    @abstractmethod
    def _added(self, waiter: Waiter) -> None:
        """Take note of a new waiter. This runs in the waiter's thread, and must not block."""

    @abstractmethod
    def _step(self) -> None:
        """Wait for changes, and wake the waiters that they concern."""

    @abstractmethod
    def _close(self) -> None:
        """Close the connections."""

    def _remove(self, waiter: Waiter) -> None:
        # It takes no lock, since the garbage collector can call it at any point in any thread.
        self.waiters.discard(waiter)

    def _run(self) -> None:
        last_needed = time.monotonic()
        try:
            while True:
                with self._lock:
                    if self.waiters:
                        last_needed = time.monotonic()
                    elif time.monotonic() >= last_needed + self.linger:
                        self.has_ended = True
                        return
                self._step()
        except Exception as error:  # Nothing would ever wake the waiters, so they raise it.
            with self._lock:
                self.has_ended = True
            for waiter in list(self.waiters):
                waiter.wake(error)
        finally:
            self._close()


class Watchers:
    """The watchers of one back end. A forked process starts its own."""

    def __init__(self) -> None:
        self._by_process: dict[int, tuple[threading.Lock, list[Watcher]]] = {}

    def watch(self, watches: Sequence[Watch], new_watcher: Callable[[], Watcher]) -> Waiter:
        lock, running = self._of_this_process()
        with lock:
            for watcher in running:
                if waiter := watcher.add(watches):
                    return waiter
            waiter = (new := new_watcher()).add(watches)
            assert waiter
            new.start()
            running[:] = [*(each for each in running if not each.has_ended), new]
            return waiter

    def close(self) -> None:
        """End the watchers that nobody waits on. A wait that is under way goes on."""
        for watcher in list(self._of_this_process()[1]):
            watcher.close_if_idle()

    def _of_this_process(self) -> "tuple[threading.Lock, list[Watcher]]":
        return self._by_process.setdefault(os.getpid(), (threading.Lock(), []))
