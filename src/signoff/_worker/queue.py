"""On PostgreSQL, procrastinate hands a worker each job as its transaction commits."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import timedelta

from procrastinate import App, PsycopgConnector

from signoff._backends.local import Service
from signoff._core.records import Task
from signoff._store import jobs
from signoff._worker.tasks import Tasks

log = logging.getLogger("signoff")

_Work = Callable[[Task, str], Awaitable[None]]


async def listen(service: Service, tasks: Tasks, lease: timedelta) -> None:
    """Until cancelled. While the queue is down, the worker's own sweep finds the same work.

    The queue has a thread and an event loop of its own. On Windows psycopg refuses the usual
    loop, and the one that it takes could not start the subprocesses of an agent's tools.
    """
    home, own = asyncio.get_running_loop(), asyncio.SelectorEventLoop()

    async def at_home(task: Task, id: str) -> None:
        if doing := tasks.begin(task, id):
            await asyncio.wait([doing])

    async def work(task: Task, id: str) -> None:
        await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(at_home(task, id), home))

    listening = own.create_task(_keep_listening(str(service.conninfo), tasks, lease, work))

    def host() -> None:
        with asyncio.Runner(loop_factory=lambda: own) as runner:
            runner.run(asyncio.wait([listening]))

    hosting = home.run_in_executor(None, host)
    try:
        await asyncio.shield(hosting)
    finally:
        own.call_soon_threadsafe(listening.cancel)
        await hosting


async def _keep_listening(conninfo: str, tasks: Tasks, lease: timedelta, work: _Work) -> None:
    # It warns of an App that is made outside a module's top level, and logs each job.
    logging.getLogger("procrastinate").setLevel(logging.ERROR)
    while True:
        try:
            await _listen(conninfo, tasks, lease.total_seconds(), work)
        except Exception as error:
            log.warning("The job queue stopped, and is started again. %s", type(error).__name__)
        await asyncio.sleep(2)


async def _listen(conninfo: str, tasks: Tasks, lease: float, work: _Work) -> None:
    # A pooler in transaction mode may lose prepared statements.
    options = {"prepare_threshold": None}
    app = App(connector=PsycopgConnector(conninfo=conninfo, kwargs=options, min_size=1, max_size=4))
    app.task(name=jobs.TASK)(work)

    async with app.open_async():
        rescuing = asyncio.create_task(_rescue(app, lease))
        try:
            await app.run_worker_async(
                queues=[jobs.queue_of(agent) for agent in tasks.agents],
                concurrency=tasks.concurrency,
                fetch_job_polling_interval=0.5,
                delete_jobs="always",
                install_signal_handlers=False,
            )
        finally:
            rescuing.cancel()
            await asyncio.gather(rescuing, return_exceptions=True)


async def _rescue(app: App, lease: float) -> None:
    """A dead worker's jobs go back in the queue. The run's lease keeps that from doing harm."""
    while True:
        for job in await app.job_manager.get_stalled_jobs(task_name=jobs.TASK):
            await app.job_manager.retry_job(job)
        await asyncio.sleep(lease)
