"""Statements about workers, and the work that waits for them."""

from collections.abc import Collection
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING

from sqlalchemy import BindParameter, Connection, bindparam, func, literal, select, union_all

from signoff._core import values
from signoff._core.records import Task
from signoff._store.line import line_of
from signoff._store.prepared import Prepared
from signoff._store.schema.runs import reviews, runs, workers
from signoff._store.visibility import OWNER, of_owners

if TYPE_CHECKING:
    from procrastinate import App

TASK = "signoff.work"

_NOW = bindparam("now", type_=runs.c.wake_at.type)
_ALIVE = select(workers.c.id).where(
    workers.c.agent == bindparam("agent"), workers.c.alive_until > _NOW
)
_SERVED = Prepared(_ALIVE)
_HEARD = Prepared(_ALIVE.where(workers.c.listens))
_AGENTS: BindParameter[list[str]] = bindparam("agents", expanding=True)
_OWNERS: BindParameter[list[str]] = bindparam("owners", expanding=True)
_RESUME = select(literal("resume"), runs.c.id).where(runs.c.agent.in_(_AGENTS), OWNER.in_(_OWNERS))
_DUE = union_all(
    select(literal("answer"), reviews.c.id).where(
        reviews.c.agent.in_(_AGENTS), reviews.c.ask_at <= _NOW, of_owners(_OWNERS)
    ),
    _RESUME.where(runs.c.lease_until <= _NOW),
    _RESUME.where(runs.c.wake_at <= _NOW, runs.c.lease_until.is_(None)),
).limit(bindparam("limit"))


class Jobs:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def install(self) -> None:
        """Make procrastinate's tables, which only a store that has had a worker needs."""
        from procrastinate.schema import SchemaManager

        if self._connection.scalar(select(func.to_regclass("procrastinate_jobs"))) is None:
            as_is = {"no_parameters": True}
            self._connection.exec_driver_sql(SchemaManager.get_schema(), execution_options=as_is)

    def is_served(self, agent: str, now: datetime) -> bool:
        return _SERVED.value(self._connection, {"agent": agent, "now": now}) is not None

    def serve(
        self, id: str, agents: Collection[str], now: datetime, until: datetime, listens: bool
    ) -> None:
        """One that `listens` takes jobs from PostgreSQL's queue. One that has a token cannot."""
        gone = (workers.c.id == id) | (workers.c.alive_until <= now)
        self._connection.execute(workers.delete().where(gone))
        worker = {"id": id, "alive_until": until, "listens": listens}
        if rows := [worker | {"agent": agent} for agent in agents]:
            self._connection.execute(workers.insert(), rows)

    def due(
        self, agents: list[str], owners: list[str], now: datetime, limit: int
    ) -> list[tuple[Task, str]]:
        asked = {"agents": agents, "owners": owners, "now": now, "limit": limit}
        found = self._connection.execute(_DUE, asked)
        return [(task, id) for task, id in found]

    def enqueue(self, agent: str, task: Task, id: str, now: datetime) -> None:
        """On PostgreSQL, tell a live worker at once, if and when this transaction commits.

        With none that listens there is no job, so a store that never has one keeps no queue.
        """
        asked, here = {"agent": agent, "now": now}, self._connection
        if here.dialect.name == "postgresql" and _HEARD.value(here, asked):
            from procrastinate.exceptions import ConnectorException

            line_of(here).make_way()
            ours = here.connection.driver_connection
            job = _queue().configure_task(TASK, queue=queue_of(agent), connection=ours)
            try:
                job.defer(task=task, id=id)
            except ConnectorException as error:
                raise error.__cause__ or error from None  # The driver's, which the store knows.


def queue_of(agent: str) -> str:
    """A queue for each agent, so that a job reaches only workers that have its code."""
    return "signoff-" + values.fingerprint(agent)


@cache
def _queue() -> "App":
    from procrastinate import App, SyncPsycopgConnector

    return App(connector=SyncPsycopgConnector())  # Never opened: it writes on our connection.
