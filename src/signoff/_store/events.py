"""The audit trail and its outbox."""

import json
import secrets
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pydantic_core import to_json
from sqlalchemy import Connection, bindparam, select

from signoff._core.chain import Link
from signoff._core.people import Caller
from signoff._core.records import Event
from signoff._core.state import ChainRow
from signoff._store import erased_events
from signoff._store.prepared import Prepared
from signoff._store.schema.runs import events, from_micros, outbox, runs, state, to_micros
from signoff._store.visibility import events_seen

_EVENT, _ANNOUNCEMENT = (
    Prepared(table.insert().inline(), [c.name for c in table.c if c.name != "id"])
    for table in (events, outbox)
)
_CHAIN = select(events).where(events.c.run_id == bindparam("run_id")).order_by(events.c.number)
_HASH = select(events.c.hash).where(
    events.c.run_id == bindparam("run_id"), events.c.number == bindparam("number")
)
_SETTLING = "2s"  # Writers wait for as long as this does.


class Events:
    viewer: Caller | None = None

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._new: list[Link] = []
        self.written: list[Link] = []

    def add(
        self,
        owner: ChainRow,
        type: str,
        at: datetime,
        actor: str | None,
        step: int | None,
        review_id: str | None,
        data: dict[str, Any],
    ) -> None:
        owner.events += 1
        content, salt = to_json(data).decode(), secrets.token_urlsafe(16)
        link = Link(
            owner.id, owner.events, type, to_micros(at), actor, step, review_id, content, salt
        )
        owner.head = link.hash = link.seal(owner.head)
        owner.updated_at = at
        self._new.append(link)

    def flush(self) -> None:
        if new := self._new:
            self._new = []
            self.written += new
            for link in new:
                _EVENT.run(self._connection, vars(link))
                _ANNOUNCEMENT.run(self._connection, vars(link))

    def page(self, *, run: str | None, after: int, limit: int) -> list[Event]:
        query = select(events).where(events.c.id > after, events_seen(self.viewer))
        if run is None:
            query = query.order_by(events.c.id)
        else:
            query = query.where(events.c.run_id == run).order_by(events.c.number)
        rows = self._connection.execute(query.limit(limit)).mappings()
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
        """The `seq` of each of the next runs, and its head."""
        query = select(*runs.c["seq", "id", "events", "head"]).where(runs.c.seq > seq)
        found = self._connection.execute(query.order_by(runs.c.seq).limit(limit))
        return [(seq, id, length, head) for seq, id, length, head in found]

    def hash_at(self, run_id: str, number: int) -> str | None:
        found: str | None = self._connection.scalar(_HASH, {"run_id": run_id, "number": number})
        return found

    def settle(self) -> None:
        """Begin a reading transaction at a moment when no event has an id but no commit yet.

        PostgreSQL hands out ids before it commits, so a reader could pass one and never see it.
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
