"""Starting and stopping a worker, and the background loops that it consists of."""

import asyncio
import logging
import secrets
import signal
import threading
import time
from collections.abc import Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from signoff._client.signoff import Signoff
from signoff._core import forks
from signoff._core.errors import Unavailable
from signoff._executor import session
from signoff._executor.modes import AWAITING
from signoff._worker.sweep import Sweep
from signoff._worker.tasks import TaskRunner

if TYPE_CHECKING:
    from signoff._worker.queue import JobQueue

log = logging.getLogger("signoff")

_SIGNALS = (signal.SIGTERM, signal.SIGINT)


class Worker:
    """Runs the agents, workflows and resumers of `so`, and the periodic chores.

    The store records what is due, so no work is lost when a worker dies.
    """

    def __init__(self, so: Signoff, concurrency: int = 16) -> None:
        self._backend, lease = so._backend, so._executor.heartbeat.length
        self._runner = TaskRunner(so._backend, lease, so._resumers, so._agents, concurrency)
        self.agents = self._runner.agents
        self._queue: JobQueue | None = None
        if self.agents and (local := self._backend.local) and local.conninfo:
            from signoff._worker import queue  # It needs the `postgres` extra.

            self._queue = queue.JobQueue(local, self._runner)
        self._id = secrets.token_hex(8)
        self._stopping, self._ready = threading.Event(), threading.Event()
        self._startup_error: BaseException | None = None

    def run(self) -> None:
        """Work until SIGTERM or Ctrl+C, then let started calls finish. A second signal exits."""

        def stop(*_: object) -> None:
            # Reset the handlers first, or a second signal could deadlock on the lock in `set`.
            for each in _SIGNALS:
                signal.signal(each, signal.SIG_DFL)
            self._stopping.set()

        for each in _SIGNALS:
            signal.signal(each, stop)
        asyncio.run(self._work())

    @contextmanager
    def in_background(self) -> Iterator[None]:
        thread = threading.Thread(target=self._run_in_thread, name="signoff-worker", daemon=True)
        thread.start()
        self._ready.wait()
        if self._startup_error:
            raise self._startup_error
        try:
            yield
        finally:
            self._stopping.set()
            thread.join()

    def _run_in_thread(self) -> None:
        try:
            asyncio.run(self._work())
        except BaseException as error:
            if self._ready.is_set():
                raise
            self._startup_error = error
        finally:
            self._ready.set()

    async def _work(self) -> None:
        # A run needs a thread for each nested level of sync code.
        threads = ThreadPoolExecutor(8 * self._runner.concurrency, "signoff-worker")
        asyncio.get_running_loop().set_default_executor(threads)
        session.stop.set(self._stopping)
        if self._queue:
            await self._queue.prepare()
        if self.agents:
            await self._register(self.agents)
        self._ready.set()

        loops = [asyncio.create_task(each) for each in self._loops()]
        try:
            ended, _ = await asyncio.wait(loops, return_when=asyncio.FIRST_COMPLETED)
            for each in ended:
                each.result()
        finally:
            self._stopping.set()
            for each in loops:
                each.cancel()
            await asyncio.gather(*loops, return_exceptions=True)
            await self._runner.wait_until_idle()

    def _loops(self) -> Iterator[Coroutine[Any, Any, object]]:
        """The worker stops as soon as one of these ends."""
        yield self._wait_for_stop()
        if local := self._backend.local:  # Otherwise the server does the chores.
            with forks.guard():
                from signoff._worker import chores

            yield chores.run(local)
        if self.agents:
            yield self._stay_registered()
            yield Sweep(self._backend, self._runner, self._usable_queue).run()
        if self._queue:
            yield self._queue.run()

    async def _wait_for_stop(self) -> None:
        # Python runs signal handlers only when the main thread wakes, so this one keeps waking.
        while not self._stopping.is_set():
            await asyncio.sleep(0.1)

    def _usable_queue(self) -> "JobQueue | None":
        return self._queue if self._queue and self._queue.is_usable else None

    async def _stay_registered(self) -> None:
        """Renew the registration before it expires, and when the queue comes or goes."""
        every = self._runner.lease.total_seconds() / 4
        try:
            while True:
                await asyncio.sleep(min(every, 1))
                registered_at, queue = self._registration
                if time.monotonic() >= registered_at + every or queue is not self._usable_queue():
                    with suppress(Unavailable):  # The sweep logs that the store is down.
                        await self._register(self.agents)
        finally:
            try:
                await self._register([])
            except Unavailable as error:
                log.warning("%s", error)

    async def _register(self, agents: list[str]) -> None:
        now, queue = time.monotonic(), self._usable_queue()
        register = (queue or self._backend).register_worker
        await AWAITING.do(register, self._id, agents, self._runner.lease)
        self._registration = now, queue
