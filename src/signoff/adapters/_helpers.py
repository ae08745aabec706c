"""Small tools for context variables and asyncio that several adapters use."""

import asyncio
import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")


@contextmanager
def with_value(variable: ContextVar[T], value: T) -> Iterator[None]:
    """Set a context variable for the length of a block."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


async def awaited(value: Any) -> Any:
    """The result of a function of the application's, which may be sync or async."""
    return await value if inspect.isawaitable(value) else value


class InFlight:
    """The calls that are under way, so that one which pauses can wait for the others."""

    def __init__(self) -> None:
        self._calls: set[asyncio.Future[None]] = set()

    def __bool__(self) -> bool:
        return bool(self._calls)

    @contextmanager
    def track(self) -> Iterator[None]:
        self._calls.add(call := asyncio.get_running_loop().create_future())
        try:
            yield
        finally:
            self._calls.discard(call)
            call.set_result(None)

    async def wait(self) -> None:
        """Wait until none is left, including any that starts in the meantime."""
        while self._calls:
            await asyncio.wait(self._calls)
