"""Serving sync and async callers with the same code.

Logic is written once, as coroutines that wait only through a `Mode`. The blocking mode never
suspends, so `run_blocking` can run such a coroutine to its end without an event loop.
"""

import asyncio
import contextvars
import inspect
import os
import time
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from typing import Any, ParamSpec, TypeVar

from signoff._core.errors import Invalid
from signoff._core.waiters import Waiter

P = ParamSpec("P")
T = TypeVar("T")

_MAX_STORE_THREADS = 16
_MAX_USER_THREADS = 1000


class Mode:
    """Blocks the caller's thread."""

    async def do(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run blocking work, such as a request to the store."""
        return work(*args, **kwargs)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def wait(self, waiter: Waiter, seconds: float) -> bool:
        """Wait for a run to change. Returns False if it has not by the end of the wait."""
        return waiter.wait(seconds)

    async def invoke(self, function: Callable[[], Any], is_async: bool) -> Any:
        """Call the user's code, sync or async."""
        result = function()
        return asyncio.run(_awaited(result)) if inspect.isawaitable(result) else result

    def check(self, what: str, is_async: bool, twin: str) -> None:
        """Raise if async code cannot run here. `twin` names the async method to use instead."""
        if is_async and running_loop():
            raise Invalid(f"{what} is async, and an event loop is running. Use `await {twin}(…)`.")


class _Awaiting(Mode):
    """Never blocks the event loop: blocking work runs in a thread."""

    async def do(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        doing = in_thread(work, *args, **kwargs)
        try:
            return await asyncio.shield(doing)
        except asyncio.CancelledError:
            # A thread cannot be stopped. Wait for it, so that any cleanup comes after its writes.
            while not doing.done():
                with suppress(asyncio.CancelledError):
                    await asyncio.wait([doing])
            doing.exception()
            raise

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def wait(self, waiter: Waiter, seconds: float) -> bool:
        return await waiter.wait_async(seconds)

    async def invoke(self, function: Callable[[], Any], is_async: bool) -> Any:
        if is_async:
            result = function()
        else:
            loop, run = asyncio.get_running_loop(), contextvars.copy_context().run
            result = await loop.run_in_executor(_user_threads(), run, for_a_future, function)
        return await result if inspect.isawaitable(result) else result

    def check(self, what: str, is_async: bool, twin: str) -> None:
        pass


BLOCKING = Mode()
AWAITING: Mode = _Awaiting()


def in_thread(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> "asyncio.Future[T]":
    """As `asyncio.to_thread`, for short work such as a request to the store.

    Frameworks run sync tools in the loop's own pool, which has six threads on two cores. Six slow
    tools there would keep every other run from reaching the store.
    """
    in_context = partial(contextvars.copy_context().run, partial(work, *args, **kwargs))
    return asyncio.get_running_loop().run_in_executor(_store_threads(), in_context)


@cache
def _store_threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_MAX_STORE_THREADS, "signoff-store")


@cache
def _user_threads() -> ThreadPoolExecutor:
    """For sync tools and models. It adds a thread only when none is idle."""
    return ThreadPoolExecutor(_MAX_USER_THREADS, "signoff-call")


if hasattr(os, "register_at_fork"):  # A child would count on idle threads that it does not have.
    os.register_at_fork(after_in_child=_store_threads.cache_clear)
    os.register_at_fork(after_in_child=_user_threads.cache_clear)


def run_blocking(flow: Coroutine[Any, Any, T]) -> T:
    try:
        flow.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    raise AssertionError("A blocking flow awaited something other than its mode.")


def running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def for_a_future(function: Callable[[], T]) -> T:
    try:
        return function()
    except StopIteration as error:  # A future cannot hold this error, and would never complete.
        raise RuntimeError("StopIteration") from error


async def _awaited(awaitable: Awaitable[T]) -> T:
    return await awaitable
