"""Finding due work by querying the store.

Without a job queue, this is how a worker finds all its work. With one, it finds only what the
queue has missed, and the runs of dead processes.
"""

import asyncio
import logging
from collections.abc import Callable
from typing import TYPE_CHECKING

from signoff._backends.protocol import Backend
from signoff._core.errors import Unavailable
from signoff._core.records import Task
from signoff._executor.modes import AWAITING
from signoff._worker.tasks import TaskRunner

if TYPE_CHECKING:
    from signoff._worker.queue import JobQueue

log = logging.getLogger("signoff")

INTERVAL, INTERVAL_WITH_QUEUE = 0.1, 1.0
"""Seconds between two sweeps."""


class Sweep:
    def __init__(
        self, backend: Backend, runner: TaskRunner, usable_queue: "Callable[[], JobQueue | None]"
    ) -> None:
        self._backend, self._runner, self._usable_queue = backend, runner, usable_queue
        self._started: set[asyncio.Task[bool]] = set()
        self._last_problem: str | None = None

    async def run(self) -> None:
        """Sweep until cancelled."""
        while True:
            queue = self._usable_queue()
            has_backlog = self._start(await self._find_due(queue or self._backend))
            interval = INTERVAL_WITH_QUEUE if queue else INTERVAL
            if has_backlog and self._started:
                await asyncio.wait(
                    self._started, timeout=interval, return_when=asyncio.FIRST_COMPLETED
                )
            else:
                await asyncio.sleep(interval)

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

    def _start(self, due: list[tuple[Task, str]]) -> bool:
        """Start as many tasks as there is room for. Returns whether any were left over."""
        left_over = False
        for task, id in due:
            if self._runner.is_running(task, id):
                continue
            if self._runner.has_room_for(task):
                self._started.add(running := self._runner.start(task, id))
                running.add_done_callback(self._started.discard)
            else:
                left_over = True
        return left_over
