"""Reading the audit trail."""

import json
from collections.abc import Iterator

from sqlalchemy import Connection, bindparam, select

from signoff._core.chain import Link
from signoff._core.clock import from_micros
from signoff._core.people import Caller
from signoff._core.records import Event
from signoff._store import erased_events
from signoff._store.schema.runs import events, runs, state
from signoff._store.visibility import events_seen

_CHAIN = select(events).where(events.c.run_id == bindparam("run_id")).order_by(events.c.number)
_HASH = select(events.c.hash).where(
    events.c.run_id == bindparam("run_id"), events.c.number == bindparam("number")
)
_SETTLING = "2s"  # Writers wait for as long as this does.


class Events:
    def __init__(self, connection: Connection, viewer: Caller | None) -> None:
        self._connection, self._viewer = connection, viewer

    def page(self, *, run: str | None, after: int, limit: int) -> list[Event]:
        query = select(events).where(events.c.id > after, events_seen(self._viewer))
        if run is None:
            query = query.order_by(events.c.id)
        else:
            query = query.where(events.c.run_id == run).order_by(events.c.number)
        rows = self._connection.execute(query.limit(limit)).mappings()
        return erased_events.completed(self._connection, [as_event(Link(**row)) for row in rows])

    def of_step(self, run_id: str, step: int) -> list[Event]:
        query = select(events).where(events.c.run_id == run_id, events.c.step == step)
        rows = self._connection.execute(query.order_by(events.c.number)).mappings()
        return erased_events.completed(self._connection, [as_event(Link(**row)) for row in rows])

    def chain(self, run_id: str) -> Iterator[Link]:
        rows = self._connection.execute(_CHAIN, {"run_id": run_id}).mappings()
        return (Link(**row) for row in rows)

    def heads(self, run: str | None) -> Iterator[tuple[str, int, str]]:
        """The id, length and last hash of one run's chain, or of every chain."""
        for table in (state, runs):
            query = select(*table.c["id", "events", "head"]).execution_options(yield_per=1000)
            if run is not None:
                query = query.where(table.c.id == run)
            yield from self._connection.execute(query)

    def heads_after(self, seq: int, limit: int) -> list[tuple[int, str, int, str]]:
        """The `seq`, id, chain length and last hash of each of the next runs."""
        query = select(*runs.c["seq", "id", "events", "head"]).where(runs.c.seq > seq)
        found = self._connection.execute(query.order_by(runs.c.seq).limit(limit))
        return [(seq, id, length, head) for seq, id, length, head in found]

    def hash_at(self, run_id: str, number: int) -> str | None:
        found: str | None = self._connection.scalar(_HASH, {"run_id": run_id, "number": number})
        return found

    def settle(self) -> None:
        """Wait until no event has an id without being committed, and take the snapshot then.

        PostgreSQL hands out ids before it commits. Without this, a reader could move past an event
        that commits later, and never see it.
        """
        if self._connection.dialect.name == "postgresql":
            for statement in (
                f"SAVEPOINT settling; SET LOCAL lock_timeout = '{_SETTLING}'",
                f"LOCK TABLE {events.name} IN SHARE MODE",
                "SELECT 1",  # The first query fixes the snapshot, which outlasts the lock.
                "ROLLBACK TO settling",
            ):
                self._connection.exec_driver_sql(statement)

    def without_run(self) -> list[str]:
        known = select(runs.c.id).where(runs.c.id == events.c.run_id).exists()
        query = select(events.c.run_id).where(events.c.run_id != "", ~known).distinct()
        return list(self._connection.scalars(query))


def as_event(link: Link) -> Event:
    return Event(
        id=link.id,
        run_id=link.run_id or None,
        number=link.number,
        type=link.type,
        at=from_micros(link.at),
        by=link.actor,
        step=link.step,
        review_id=link.review_id,
        data=json.loads(link.data),
        hash=link.hash,
        erased=link.is_blank,
    )
