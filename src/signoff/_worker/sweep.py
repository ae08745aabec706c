"""Finding due work by querying the store.

Without a job queue, this is how a worker finds all its work. With one, it finds only what the
queue has missed, and the runs of dead processes.
"""

import asyncio
import logging
from collections.abc import Callable

from signoff._backends.local import Service
from signoff._core.errors import Unavailable
from signoff._core.records import Task
from signoff._executor.modes import AWAITING
from signoff._runs import worker_tasks
from signoff._worker.tasks import TaskRunner

log = logging.getLogger("signoff")

INTERVAL, INTERVAL_WITH_QUEUE = 0.1, 1.0
"""Seconds between two sweeps."""


class Sweep:
    def __init__(self, service: Service, runner: TaskRunner, has_queue: Callable[[], bool]) -> None:
        self._service, self._runner, self._has_queue = service, runner, has_queue
        self._started: set[asyncio.Task[bool]] = set()
        self._last_problem: str | None = None

    async def run(self) -> None:
        """Sweep until cancelled."""
        while True:
            has_backlog = self._start(await self._find_due())
            interval = INTERVAL_WITH_QUEUE if self._has_queue() else INTERVAL
            if has_backlog and self._started:
                await asyncio.wait(
                    self._started, timeout=interval, return_when=asyncio.FIRST_COMPLETED
                )
            else:
                await asyncio.sleep(interval)

    async def _find_due(self) -> list[tuple[Task, str]]:
        find = worker_tasks.missed_by_queue if self._has_queue() else worker_tasks.due
        # More than can run at once, because tasks that are running may be among them.
        limit = 3 * self._runner.concurrency
        try:
            due = await AWAITING.do(self._service.peek, find, self._runner.agents, limit)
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
