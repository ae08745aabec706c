"""The worker's life: starting, looking for work, and stopping."""

import asyncio
import logging
import secrets
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from signoff._client.signoff import Signoff
from signoff._core.errors import Unavailable
from signoff._executor import session
from signoff._runs import worker_tasks
from signoff._worker import chores
from signoff._worker.tasks import Tasks

log = logging.getLogger("signoff")

_SWEEP, _SWEEP_BESIDE_QUEUE = 0.1, 1.0
"""Seconds between looks at the store."""
_SIGNALS = (signal.SIGTERM, signal.SIGINT)


class Worker:
    """Serves the agents, workflows and resumers that `so` has. With none, it does the chores.

    What is due is read from the store, so no work is lost with a worker. On PostgreSQL a job
    queue tells it sooner.
    """

    def __init__(self, so: Signoff, concurrency: int = 16) -> None:
        self._service, self._concurrency = so._service, concurrency
        self._lease = so._parts.heartbeat.length
        self._tasks = Tasks(so, concurrency)
        self.agents = sorted(so._resumers)
        self._id = secrets.token_hex(8)
        self._stopping, self._ready = threading.Event(), threading.Event()
        self._failure: BaseException | None = None

    def run(self) -> None:
        """Work until a signal. Calls that have started then finish, unless a second one comes."""

        def stop(*_: object) -> None:
            for each in _SIGNALS:  # First, or a second signal could wait for the lock in `set`.
                signal.signal(each, signal.SIG_DFL)
            self._stopping.set()

        for each in _SIGNALS:
            signal.signal(each, stop)
        asyncio.run(self._work())

    @contextmanager
    def in_background(self) -> Iterator[None]:
        thread = threading.Thread(target=self._host, name="signoff-worker", daemon=True)
        thread.start()
        self._ready.wait()
        if self._failure:
            raise self._failure
        try:
            yield
        finally:
            self._stopping.set()
            thread.join()

    def _host(self) -> None:
        try:
            asyncio.run(self._work())
        except BaseException as error:
            if self._ready.is_set():
                raise
            self._failure = error
        finally:
            self._ready.set()

    async def _work(self) -> None:
        # A run takes a thread for each level of sync code that it is inside, and one for the store.
        threads = ThreadPoolExecutor(8 * self._concurrency, "signoff-worker")
        asyncio.get_running_loop().set_default_executor(threads)
        session.stop.set(self._stopping)
        queued = bool(self.agents and self._service.conninfo)
        if queued:
            # First, since a decision enqueues its job as soon as a worker is known to be alive.
            await asyncio.to_thread(self._service.write, worker_tasks.prepare_queue)
        await self._announce(self.agents)
        self._ready.set()
        beside = [asyncio.create_task(chores.keep_doing(self._service))]
        if queued:
            from signoff._worker.queue import listen

            beside.append(asyncio.create_task(listen(self._service, self._tasks, self._lease)))
        try:
            await self._sweep(_SWEEP_BESIDE_QUEUE if queued else _SWEEP)
        finally:
            self._stopping.set()
            for task in beside:
                task.cancel()
            try:
                await self._announce([])
            except Unavailable as error:
                log.warning("%s", error)
            await asyncio.gather(*beside, return_exceptions=True)
            await self._tasks.finish()

    async def _sweep(self, pause: float) -> None:
        announced, looked, trouble = time.monotonic(), 0.0, None
        while not self._stopping.is_set():
            now = time.monotonic()
            if self.agents and (now >= looked + pause or self._tasks.wants_more):
                looked = now
                try:
                    if now >= announced + self._lease.total_seconds() / 4:
                        await self._announce(self.agents)
                        announced = now
                    await self._tasks.begin_due()
                    trouble = None
                except Unavailable as error:
                    if str(error) != trouble:
                        log.warning("The worker waits for the store. %s", trouble := str(error))
            await self._tasks.rest(_SWEEP)

    async def _announce(self, agents: list[str]) -> None:
        if self.agents:
            write = self._service.write
            await asyncio.to_thread(write, worker_tasks.serve, self._id, agents, self._lease)
