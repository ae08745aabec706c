"""The operations that workers use. Each is safe to repeat, from any number of workers."""

from datetime import datetime, timedelta

from signoff._accounts import access
from signoff._core import transitions
from signoff._core.records import Task
from signoff._core.workers import Failure, Reservation
from signoff._runs import runs, scheduling
from signoff._store import find, jobs, workers
from signoff._store.database import CLOCK_ERROR
from signoff._store.transaction import Tx

_QUEUE_HEAD_START = timedelta(seconds=1)
_TOLERANCE = timedelta(microseconds=CLOCK_ERROR)
"""A process estimates the database's time, so a job may seem to arrive this much too early."""


def register_worker(tx: Tx, worker: str, agents: list[str], length: timedelta) -> None:
    """Record that a worker is alive and runs these agents. With no agents, that it has stopped."""
    workers.register(tx, worker, access.own_agents(tx, agents), tx.now + length, listens=False)


def register_queue_worker(tx: Tx, worker: str, agents: list[str], length: timedelta) -> None:
    """Like `register_worker`, for a worker that takes jobs from the queue on PostgreSQL."""
    workers.register(tx, worker, agents, tx.now + length, listens=True)


def due_tasks(tx: Tx, agents: list[str], limit: int) -> list[tuple[Task, str]]:
    """The reviews with an open question, and the runs to resume, including dead processes' runs."""
    return workers.due(tx, agents, access.own_agents(tx, agents), limit, tx.now)


def missed_by_queue(tx: Tx, agents: list[str], limit: int) -> list[tuple[Task, str]]:
    """Like `due_tasks`, without the runs that the queue is probably about to deliver."""
    return workers.due(tx, agents, agents, limit, tx.now - _QUEUE_HEAD_START)


def reserve_run(tx: Tx, id: str, length: timedelta) -> Reservation | None:
    """Reserve a run for a worker. None if the run is not due, or another process has it."""
    run = find.run(tx, id)
    if runs.is_leased(tx, run):
        return None
    process_died = run.lease is not None
    if process_died:
        run.lease = run.lease_until = None
        run.emit("run.recovered")
    if run.ended or run.held or run.agent is None:
        run.resume_at = None
    elif process_died or (run.resume_at and run.resume_at <= tx.now + _TOLERANCE):
        # If this worker dies before it takes the lease, the run becomes due again.
        run.resume_at = tx.now + length
        jobs.mark_reserved(tx, run)
        return Reservation(agent=run.agent, until=run.resume_at)
    return None


def unreserve_run(tx: Tx, id: str, until: datetime, stopped: bool, failure: Failure | None) -> None:
    """End the reservation that lasts `until`. If the run has become due again, it stays due.

    If the worker has `stopped`, the run goes to another worker.
    """
    run = find.run(tx, id)
    if run.ended:
        return
    if run.resume_at == until:
        run.resume_at = None
    if failure and failure.retryable:
        if run.resume_at is None:
            scheduling.retry_soon(tx, run)
    elif failure and run.status != "failed" and not runs.is_leased(tx, run):
        # No session recorded the failure, as happens in a framework's run. A person must see it.
        transitions.set_status(run, "failed", error=failure.error)
    elif stopped and run.status != "failed":
        transitions.schedule_resume(run)
