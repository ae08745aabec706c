"""Serving sync and async callers with the same code.

Logic is written once, as coroutines that wait only through a `Mode`. The blocking mode never
suspends, so `run_blocking` can run such a coroutine to its end without an event loop.
"""

import asyncio
import contextvars
import inspect
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any, ParamSpec, TypeVar

from signoff._core.errors import Invalid
from signoff._core.waiters import Waiter

P = ParamSpec("P")
T = TypeVar("T")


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
        in_context = partial(contextvars.copy_context().run, partial(work, *args, **kwargs))
        doing = asyncio.get_running_loop().run_in_executor(None, in_context)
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
        result = function() if is_async else await asyncio.to_thread(for_a_future, function)
        return await result if inspect.isawaitable(result) else result

    def check(self, what: str, is_async: bool, twin: str) -> None:
        pass


BLOCKING = Mode()
AWAITING: Mode = _Awaiting()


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
