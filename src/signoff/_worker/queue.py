"""The job queue on PostgreSQL, where procrastinate dispatches a worker's tasks.

procrastinate limits how many run at once, starts scheduled jobs on time, retries a job when the
store fails, and finds the jobs of dead workers.

Jobs have no `lock` and no `queueing_lock`, because the run's lease already keeps two workers out
of one run. With a lock, a job that is scheduled for later would block a decision's job for the
same run. With a queueing lock, a job could not be retried while a newer one is waiting.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

import psycopg
from procrastinate import App, PsycopgConnector, RetryStrategy
from procrastinate.exceptions import ConnectorException
from psycopg import sql
from psycopg_pool import AsyncConnectionPool

from signoff._backends.service import Service
from signoff._core.errors import Unavailable
from signoff._core.records import Task
from signoff._runs import worker_tasks
from signoff._store import jobs
from signoff._worker import queue_schema
from signoff._worker.tasks import TaskRunner

log = logging.getLogger("signoff")

_RETRY = RetryStrategy(max_attempts=5, exponential_wait=2)
"""After 2, 4, 8, 16 and 32 seconds. Work that is still due after that is left to the sweep."""
_POLL_SECONDS = 0.5
"""How often to look for jobs that no notification announces, such as scheduled ones."""
_RESTART_SECONDS = 2
_MAINTENANCE_QUEUE = "signoff-maintenance"

_Work = Callable[[Task, str], Awaitable[None]]


class JobQueue:
    def __init__(self, service: Service, runner: TaskRunner) -> None:
        self._service, self._runner = service, runner
        self._conninfo, self._lease = str(service.conninfo), runner.lease.total_seconds()
        self._schema: str | None = None
        self._last_problem: str | None = None

    @property
    def is_usable(self) -> bool:
        """While it is not, the worker's sweep does all the work."""
        return self._schema is not None

    def register_worker(self, worker: str, agents: list[str], length: timedelta) -> None:
        """Like the back end's method. It also makes decisions add jobs for these agents."""
        self._service.write(worker_tasks.register_queue_worker, worker, agents, length)

    def due_tasks(self, agents: list[str], limit: int) -> list[tuple[Task, str]]:
        """Like the back end's method, without the runs that the queue is about to deliver."""
        return self._service.peek(worker_tasks.missed_by_queue, agents, limit)

    async def prepare(self) -> None:
        """Create or upgrade the queue's tables. A failure is logged, and `run` tries again."""
        try:
            self._schema = await asyncio.to_thread(queue_schema.prepare, self._conninfo)
            self._last_problem = None
        except (Unavailable, psycopg.Error) as error:
            self._mark_unusable(error)

    async def run(self) -> None:
        """Take jobs until cancelled.

        procrastinate gets its own thread and event loop. On Windows psycopg refuses the default
        loop, and the loop that it accepts cannot start the subprocesses of an agent's tools.
        """
        worker_loop, queue_loop = asyncio.get_running_loop(), asyncio.SelectorEventLoop()

        async def work(task: Task, id: str) -> None:
            running = asyncio.run_coroutine_threadsafe(self._runner.run(task, id), worker_loop)
            await asyncio.wrap_future(running)

        stop = asyncio.Event()
        taking_jobs = queue_loop.create_task(self._keep_taking_jobs(work))

        def run_queue_loop() -> None:
            with asyncio.Runner(loop_factory=lambda: queue_loop) as runner:
                runner.run(_end_all_tasks(after=stop, first=taking_jobs))

        thread = worker_loop.run_in_executor(None, run_queue_loop)
        try:
            await asyncio.shield(thread)
        finally:
            queue_loop.call_soon_threadsafe(stop.set)
            await thread

    async def _keep_taking_jobs(self, work: _Work) -> None:
        # It warns about an App that is created inside a function, and logs every job.
        if not (library_log := logging.getLogger("procrastinate")).level:
            library_log.setLevel(logging.ERROR)
        this_task = asyncio.current_task()
        assert this_task is not None
        while True:
            if self._schema is not None:
                try:
                    await self._take_jobs(self._schema, work)
                except Exception as error:
                    self._mark_unusable(error)
            if this_task.cancelling():  # An error during shutdown replaces the cancellation.
                return
            await asyncio.sleep(_RESTART_SECONDS)
            await self.prepare()

    async def _take_jobs(self, schema: str, work: _Work) -> None:
        connector = PsycopgConnector(
            pool_factory=partial(_SchemaPool, schema),
            conninfo=self._conninfo,
            kwargs={"prepare_threshold": None},  # PgBouncer may lose prepared statements.
            min_size=1,
            max_size=4,
            timeout=5,
        )
        app = App(connector=connector)
        app.task(name=jobs.TASK_NAME, retry=_RETRY)(work)

        # procrastinate notices that its listener or heartbeat has failed only if the app has a
        # periodic task. Without one, a worker gets no notifications after a database restart.
        @app.periodic(cron=f"* * * * * */{min(max(round(self._lease), 1), 30)}")
        @app.task(name="signoff.retry_stalled_jobs", queue=_MAINTENANCE_QUEUE, priority=1)
        async def retry_stalled_jobs(timestamp: int) -> None:
            for job in await app.job_manager.get_stalled_jobs(seconds_since_heartbeat=self._lease):
                with suppress(ConnectorException):  # Another worker may have retried it already.
                    await app.job_manager.retry_job(job)

        async with app.open_async():
            await app.run_worker_async(
                queues=[_MAINTENANCE_QUEUE, *map(jobs.queue_name, self._runner.agents)],
                concurrency=self._runner.concurrency,
                fetch_job_polling_interval=_POLL_SECONDS,
                update_heartbeat_interval=self._lease / 4,
                stalled_worker_timeout=max(2 * self._lease, 60),
                # The runner finishes its tasks anyway, and a long run must not delay a restart.
                shutdown_graceful_timeout=0,
                delete_jobs="always",
                install_signal_handlers=False,
            )

    def _mark_unusable(self, error: Exception) -> None:
        self._schema = None
        problem = str(error.__cause__ if isinstance(error, ConnectorException) else error)
        if (problem := problem.strip().partition("\n")[0]) != self._last_problem:
            log.warning("The job queue cannot be used, so this worker polls. %s", problem)
        self._last_problem = problem


async def _end_all_tasks(after: asyncio.Event, first: "asyncio.Task[None]") -> None:
    """Let the `first` task shut down in order, then cancel whatever is left in this loop."""
    await after.wait()
    first.cancel()
    await asyncio.wait([first], timeout=2)
    # Once is not enough: psycopg uses `asyncio.wait_for`, which can lose a cancellation.
    while left := asyncio.all_tasks() - {asyncio.current_task()}:
        for task in left:
            task.cancel()
        await asyncio.wait(left, timeout=0.5)


class _SchemaPool(AsyncConnectionPool):
    """Makes procrastinate's queries use the tables in `schema`."""

    def __init__(self, schema: str, **options: Any) -> None:
        super().__init__(**options)
        # For each transaction, because PgBouncer keeps no setting from one to the next.
        self._use_schema = sql.SQL("SET LOCAL search_path = {}").format(sql.Identifier(schema))

    async def getconn(self, timeout: float | None = None) -> psycopg.AsyncConnection:
        connection = await super().getconn(timeout)
        try:
            await connection.execute(self._use_schema)
        except BaseException:
            with suppress(psycopg.Error):
                await connection.rollback()
            await self.putconn(connection)
            raise
        return connection
