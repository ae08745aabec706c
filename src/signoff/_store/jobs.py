"""Adding jobs to procrastinate's queue on PostgreSQL, in the transaction that makes work due.

`runs.resume_at` and `reviews.ask_at` say what is due. A job only delivers that work to a worker, so
a missing job delays it until the worker's next sweep, and a duplicate finds nothing to do.
"""

from __future__ import annotations

import logging
from datetime import datetime
from typing import TYPE_CHECKING

from sqlalchemy import func, select, text

from signoff._core import values
from signoff._core.records import Task
from signoff._core.state import RunState
from signoff._store.schema.runs import workers

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

log = logging.getLogger("signoff")

TASK_NAME = "signoff.work"
ENQUEUE_FUNCTION = "signoff_enqueue_job"
"""An SQL function that the first worker creates. See `_worker/queue_schema.py`."""

_ENQUEUE = text(f"SELECT {ENQUEUE_FUNCTION}(:queue, :task, :id, :at)")
# PostgreSQL says that a table "does not exist" if the role may not use its schema.
_NOT_QUEUED = (
    "No job was queued for %r, so a worker will find it later. PostgreSQL said: %s. This process's "
    "role probably may not use the queue's schema, whose name starts with signoff_jobs. Grant it "
    "USAGE on that schema and its sequences, and INSERT on its tables."
)
_AGENTS_WITH_A_QUEUE = select(workers.c.agent).where(
    workers.c.listens, func.to_regproc(ENQUEUE_FUNCTION).is_not(None)
)


def schedule(tx: Tx, run: RunState) -> None:
    """Have a worker resume the run at its `resume_at`.

    A run that has a lease gets no job, so call this again when the lease is released.
    """
    if run.resume_at and run.lease is None and tx.memo.get("reserved") != run.id:
        enqueue(tx, run, "resume", run.id, run.resume_at if run.resume_at > tx.now else None)


def mark_reserved(tx: Tx, run: RunState) -> None:
    """Add no job for the run in this transaction, because a worker is about to resume it."""
    tx.memo["reserved"] = run.id


def enqueue(tx: Tx, run: RunState, task: Task, id: str, at: datetime | None = None) -> None:
    """Add a job for the run's agent, if one of its workers takes jobs from the queue."""
    # A sub-agent under another agent's token is left to the sweep, which checks the owner too.
    if run.agent is None or run.owner is not None or run.agent not in _agents_with_a_queue(tx):
        return
    job = {"queue": queue_name(run.agent), "task": task, "id": id, "at": at}
    if problem := tx.connection.scalar(_ENQUEUE, job):
        log.warning(_NOT_QUEUED, id, problem)


def queue_name(agent: str) -> str:
    """Each agent has its own queue, so that a job reaches only workers that have its code."""
    return "signoff-" + values.fingerprint(agent)


def _agents_with_a_queue(tx: Tx) -> frozenset[str]:
    if tx.reader.dialect.name != "postgresql":
        return frozenset()
    return tx.cached(
        "agents with a queue", lambda: frozenset(tx.reader.scalars(_AGENTS_WITH_A_QUEUE))
    )
