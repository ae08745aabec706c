"""The outbox: events that have committed and have not been turned into deliveries yet."""

from datetime import datetime

from sqlalchemy import bindparam, func, select

from signoff._core.chain import Link
from signoff._core.clock import to_micros
from signoff._core.records import Event
from signoff._store.events import as_event
from signoff._store.schema.runs import events, outbox
from signoff._store.transaction import Tx

_IN_OUTBOX = (events.c.run_id == outbox.c.run_id) & (events.c.number == outbox.c.number)
_ANY = select(outbox.c.id).limit(1)
_EVENT = select(events).where(
    events.c.run_id == bindparam("run_id"), events.c.number == bindparam("number")
)


def has_any(tx: Tx) -> bool:
    return tx.connection.scalar(_ANY) is not None


def take(tx: Tx, limit: int) -> list[Event]:
    """The oldest events. They leave the outbox if this transaction commits."""
    oldest = select(outbox.c.id.label("place"), events).outerjoin(events, _IN_OUTBOX)
    found = tx.connection.execute(oldest.order_by(outbox.c.id).limit(limit)).mappings()
    rows = {row.pop("place"): row for row in map(dict, found)}
    # If two servers read the same rows, each keeps only those that it deleted itself.
    removal = outbox.delete().where(outbox.c.id.in_(rows)).returning(outbox.c.id)
    ours = (rows[place] for place in sorted(tx.connection.scalars(removal)))
    return [as_event(Link(**row)) for row in ours if row["id"] is not None]


def drop_before(tx: Tx, time: datetime, limit: int) -> int:
    """Delete up to `limit` rows for events before a time, and return how many were deleted."""
    oldest = select(outbox).order_by(outbox.c.id).limit(limit).subquery()
    same = (events.c.run_id == oldest.c.run_id) & (events.c.number == oldest.c.number)
    recent = select(events.c.id).where(same, events.c.at >= to_micros(time)).exists()
    old = outbox.c.id.in_(select(oldest.c.id).where(~recent))
    return tx.connection.execute(outbox.delete().where(old)).rowcount


def event(tx: Tx, run_id: str, number: int) -> Event | None:
    found = tx.connection.execute(_EVENT, {"run_id": run_id, "number": number})
    return next((as_event(Link(**row)) for row in found.mappings().all()), None)


def first_event_of(tx: Tx, run_id: str, review_id: str) -> Event | None:
    first = select(func.min(events.c.number)).where(
        events.c.run_id == run_id, events.c.review_id == review_id
    )
    return event(tx, run_id, tx.connection.scalar(first) or 0)
