"""A workflow's `timeout`, without the time for which it waits for a person."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from workflows.errors import WorkflowTimeoutError

_TAKEN = "_signoff_timeout"


def take_over(flow: Any) -> None:
    """Enforce the timeout ourselves, since the framework's own timer cannot be paused."""
    if (seconds := flow._timeout) is not None:
        vars(flow).update({_TAKEN: seconds, "_timeout": None, "_broker_config": None})


class Clock:
    def __init__(self, flow: Any) -> None:
        self._seconds: float | None = vars(flow).get(_TAKEN)
        self._left, self._waiting = self._seconds, 0
        self._timeout: asyncio.Timeout | None = None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self._seconds) as timeout:
                self._timeout = timeout
                yield
        except TimeoutError:
            if not timeout.expired():
                raise
            raise WorkflowTimeoutError(
                f"Operation timed out after {self._seconds} seconds."
            ) from None
        finally:
            self._timeout = None

    @contextmanager
    def waiting(self, calls: int = 1) -> Iterator[None]:
        """Stop the clock during the block. With -1, let it run while a gated call runs its tool."""
        self._count(calls)
        try:
            yield
        finally:
            self._count(-calls)

    def _count(self, calls: int) -> None:
        self._waiting += calls
        if (timeout := self._timeout) is None or self._left is None or timeout.expired():
            return
        now = asyncio.get_running_loop().time()
        if (when := timeout.when()) is not None:
            self._left = when - now
        timeout.reschedule(None if self._waiting else now + self._left)
