"""What a router does between requests: it resumes due turns, and lets work outlive its browser."""

import asyncio
import contextvars
import logging
import signal
import time
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import asynccontextmanager
from typing import Any

from signoff._chat import ids
from signoff._chat.agents import Served
from signoff._core.calls import Watch
from signoff._core.errors import SignoffError
from signoff._core.paging import MAX_LIMIT
from signoff._core.waiters import Waiter
from signoff._executor.modes import AWAITING
from signoff._worker.tasks import TaskRunner

log = logging.getLogger("signoff")

_TICK = 0.2
"""Seconds between checks of whether the server is stopping."""
_SWEEP_EVERY = 1.0
_CONCURRENCY = 16
_GRACE = 30
"""Seconds for which a stopping server lets its turns go on."""


class Background:
    def __init__(self, served: Served) -> None:
        self._backend, agent = served.backend, served.agent
        resumers = {agent.name: agent.aresume}
        self._runner = TaskRunner(self._backend, served.lease, resumers, {}, _CONCURRENCY)
        self._tasks: set[asyncio.Task[Any]] = set()
        self._queue: dict[str, None] = {}
        """The due turns that wait for room, oldest first."""
        self._waiters: set[Waiter] = set()
        self._sweeping: asyncio.Task[None] | None = None
        self.is_stopping = False
        self.streaming: list[str] = []
        """The turns that a post is about to resume, so that its browser sees them being written."""

    @asynccontextmanager
    async def lifespan(self, _: object) -> AsyncIterator[None]:
        self.is_stopping = False
        self.start()
        try:
            yield
        finally:
            self.end_waits()
            if self._sweeping:
                self._sweeping.cancel()
            if self._tasks:
                await asyncio.wait(self._tasks, timeout=_GRACE)

    def start(self) -> None:
        """Each request calls this too, since a mounted application is given no lifespan."""
        if self._sweeping is None or self._sweeping.done():
            self._sweeping = asyncio.create_task(self._sweep(), context=contextvars.Context())

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._keep(asyncio.create_task(work))

    def resume(self, turn: str) -> None:
        """Resume a due turn as a worker would, unless one has it already."""
        self._queue[turn] = None
        self._start_queued()

    async def wait(self, watches: Sequence[Watch], seconds: float) -> bool:
        """False if nothing changed in that time, or the server is stopping."""
        with self._backend.watch(*watches) as waiter:
            self._waiters.add(waiter)
            try:
                return not self.is_stopping and await waiter.wait_async(seconds)
            finally:
                self._waiters.discard(waiter)

    def end_waits(self) -> None:
        self.is_stopping = True
        for waiter in list(self._waiters):
            waiter.interrupt()

    def _start_queued(self, _: object = None) -> None:
        runner = self._runner
        while self._queue and not self.is_stopping and runner.has_room_for("resume"):
            del self._queue[turn := next(iter(self._queue))]
            if not (turn in self.streaming or runner.is_running("resume", turn)):
                # It may be a request that finds room, and the turn is another user's.
                task = contextvars.Context().run(runner.start, "resume", turn)
                task.add_done_callback(self._start_queued)
                self._keep(task)

    def _keep(self, task: "asyncio.Task[Any]") -> None:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _sweep(self) -> None:
        next_sweep, has_failed = 0.0, False
        while not self.is_stopping:
            if _is_server_exiting():
                self.end_waits()
            elif time.monotonic() >= next_sweep:
                try:
                    await self._resume_due()
                    has_failed = False
                except SignoffError as error:
                    if not has_failed:
                        log.warning("The chat cannot resume its turns, and keeps trying. %s", error)
                    has_failed = True
                next_sweep = time.monotonic() + _SWEEP_EVERY
            await asyncio.sleep(_TICK)

    async def _resume_due(self) -> None:
        for task, id in await AWAITING.do(self._backend.due_tasks, self._runner.agents, MAX_LIMIT):
            if task == "resume" and ids.is_from_router(id):
                self.resume(id)


def _is_server_exiting() -> bool:
    """Uvicorn tells the application only after the last response, which a wait would hold up."""
    server = getattr(signal.getsignal(signal.SIGTERM), "__self__", None)
    return getattr(server, "should_exit", False) is True
