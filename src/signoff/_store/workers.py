"""Queries about workers: which are alive, and which work is due for them."""

from __future__ import annotations

from collections.abc import Collection
from datetime import datetime
from typing import TYPE_CHECKING

from sqlalchemy import BindParameter, bindparam, literal, select, union_all

from signoff._core.records import Task
from signoff._store.schema.runs import reviews, runs, workers
from signoff._store.visibility import OWNER, of_owners

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

_NOW = bindparam("now", type_=runs.c.resume_at.type)
_AGENTS: BindParameter[list[str]] = bindparam("agents", expanding=True)
_OWNERS: BindParameter[list[str]] = bindparam("owners", expanding=True)
_RUNS = select(literal("resume"), runs.c.id).where(runs.c.agent.in_(_AGENTS), OWNER.in_(_OWNERS))
_DUE = union_all(
    select(literal("answer"), reviews.c.id).where(
        reviews.c.agent.in_(_AGENTS), reviews.c.ask_at <= _NOW, of_owners(_OWNERS)
    ),
    _RUNS.where(runs.c.lease_until <= _NOW),
    _RUNS.where(runs.c.resume_at <= bindparam("due_by"), runs.c.lease_until.is_(None)),
).limit(bindparam("limit"))


def is_served(tx: Tx, agent: str) -> bool:
    """Whether a live worker has this agent's code."""
    alive = select(workers.c.id).where(workers.c.agent == agent, workers.c.alive_until > tx.now)
    return tx.reader.scalar(alive.limit(1)) is not None


def register(tx: Tx, id: str, agents: Collection[str], until: datetime, listens: bool) -> None:
    """Replace a worker's rows, and remove those of dead workers.

    A worker that `listens` takes jobs from the queue on PostgreSQL.
    """
    outdated = workers.delete().where((workers.c.id == id) | (workers.c.alive_until <= tx.now))
    removed = tx.connection.execute(outdated.returning(workers)).all()
    worker = {"id": id, "alive_until": until, "listens": listens}
    if agents:
        tx.connection.execute(workers.insert(), [worker | {"agent": agent} for agent in agents])
    listened = {(row.id, row.agent) for row in removed if row.listens}
    if listened != {(id, agent) for agent in agents if listens}:
        tx.settings_changed()  # `jobs` caches which agents have a queue.


def due(
    tx: Tx, agents: list[str], owners: list[str], limit: int, due_by: datetime
) -> list[tuple[Task, str]]:
    """Open questions, runs whose lease has expired, and runs that were due by the given time."""
    arguments = {"agents": agents, "owners": owners, "limit": limit, "due_by": due_by}
    return [(task, id) for task, id in tx.reader.execute(_DUE, arguments | {"now": tx.now})]
