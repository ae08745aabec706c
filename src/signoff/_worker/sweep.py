"""Finding due work by querying the store.

Without a job queue, this is how a worker finds all its work. With one, it finds only what the
queue has missed, and the runs of dead processes.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from signoff._backends.protocol import Backend
from signoff._core.errors import Unavailable
from signoff._core.records import Task
from signoff._core.waiters import Waiter
from signoff._executor.modes import AWAITING
from signoff._worker.tasks import TaskRunner

if TYPE_CHECKING:
    from signoff._worker.queue import JobQueue

log = logging.getLogger("signoff")

_INTERVAL = 1.0
"""Seconds between sweeps, if a job queue or SQLite's watcher tells the worker of new work."""
_POLLING_INTERVAL = 0.1
"""The same if nothing does."""
_MINIMUM_INTERVAL = 0.05
"""Keeps a busy SQLite store from causing a sweep for every commit."""


class Sweep:
    def __init__(
        self, backend: Backend, runner: TaskRunner, usable_queue: "Callable[[], JobQueue | None]"
    ) -> None:
        self._backend, self._runner, self._usable_queue = backend, runner, usable_queue
        self._is_sqlite = backend.local is not None and backend.local.conninfo is None
        self._waiter, self._has_backlog = Waiter(()), False
        self._last_problem: str | None = None

    async def run(self) -> None:
        """Sweep until cancelled."""
        while True:
            queue, not_before = self._usable_queue(), time.monotonic() + _MINIMUM_INTERVAL
            # The watch begins before the query, so that no commit falls between the two.
            self._waiter = self._backend.watch() if self._is_sqlite else Waiter(())
            with self._waiter:
                self._start(await self._find_due(queue or self._backend))
                await self._waiter.wait_async(
                    _INTERVAL if queue or self._is_sqlite else _POLLING_INTERVAL
                )
            if not self._has_backlog:
                await asyncio.sleep(not_before - time.monotonic())

    async def _find_due(self, source: "Backend | JobQueue") -> list[tuple[Task, str]]:
        # More than can run at once, because tasks that are running may be among them.
        limit = 3 * self._runner.concurrency
        try:
            due = await AWAITING.do(source.due_tasks, self._runner.agents, limit)
        except Unavailable as error:
            if str(error) != self._last_problem:
                log.warning("The worker is waiting for the store. %s", error)
            self._last_problem = str(error)
            return []
        self._last_problem = None
        return due

    def _start(self, due: list[tuple[Task, str]]) -> None:
        """Start as many tasks as there is room for. The rest are the backlog."""
        self._has_backlog = False
        for task, id in due:
            if self._runner.has_room_for(task) and not self._runner.is_running(task, id):
                self._runner.start(task, id).add_done_callback(self._on_task_done)
            else:
                self._has_backlog = True

    def _on_task_done(self, _: object) -> None:
        if self._has_backlog:
            self._waiter.interrupt()
