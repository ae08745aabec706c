"""What a worker asks of the store. Each is safe to repeat, from any number of workers."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from signoff._accounts import access
from signoff._core import values
from signoff._core.errors import Unavailable
from signoff._core.records import Record, Task
from signoff._runs import runs, scheduling, transitions
from signoff._store import find

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


class Turn(Record):
    """Other workers stay off a run until `until`, by which time its own lease does that."""

    agent: str
    until: datetime


class Failure(Record):
    error: str
    retryable: bool
    """It was the store that failed, so the run is worth another try."""

    @classmethod
    def of(cls, error: BaseException) -> Failure:
        return cls(error=values.describe(error), retryable=isinstance(error, Unavailable))


def prepare_queue(tx: Tx) -> None:
    tx.runs.lock_name("job queue")
    tx.jobs.install()


def serve(tx: Tx, worker: str, agents: list[str], length: timedelta) -> None:
    """Say that a worker is alive and has these agents' code. With none, it has gone."""
    tx.jobs.serve(worker, access.own_agents(tx, agents), tx.now, tx.now + length, not tx.caller)


def due(tx: Tx, agents: list[str], limit: int) -> list[tuple[Task, str]]:
    """The runs to resume, those of dead processes included, and the reviews with a question."""
    return tx.jobs.due(agents, access.own_agents(tx, agents), tx.now, limit)


def take_run(tx: Tx, id: str, length: timedelta) -> Turn | None:
    """None if there is nothing to do in the run now."""
    run = find.run(tx, id)
    if runs.is_leased(tx, run):
        return None
    died = run.lease is not None
    if died:
        run.lease = run.lease_until = None
        tx.emit(run, "run.recovered")
    if run.ended or run.held or run.agent is None:
        run.wake_at = None
    elif died or (run.wake_at and run.wake_at <= tx.now):
        run.wake_at = tx.now + length
        return Turn(agent=run.agent, until=run.wake_at)
    return None


def put_down_run(tx: Tx, id: str, until: datetime, stopped: bool, failure: Failure | None) -> None:
    """`until` is that of the turn. A wake that has come since is kept.

    A run that the worker `stopped` goes to the next worker.
    """
    run = find.run(tx, id)
    if run.ended:
        return
    if failure and failure.retryable:
        run.wake_at = run.wake_at or until
    elif failure and run.status != "failed" and not runs.is_leased(tx, run):
        # It failed outside any pass, as a framework's run does, and a person must see that.
        transitions.set_status(tx, run, "failed", error=failure.error)
    elif stopped and run.status != "failed":
        scheduling.wake(tx, run)
    elif run.wake_at == until:
        run.wake_at = None
