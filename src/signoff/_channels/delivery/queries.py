"""Statements about the outbox, the deliveries that come of it, and the state of each channel."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, Select, bindparam, func, or_, select

from signoff._core.chain import Link
from signoff._core.records import Event
from signoff._store.events import as_event
from signoff._store.schema.channels import channels, deliveries, links, receipts
from signoff._store.schema.runs import events, outbox, to_micros
from signoff._store.tracked import Tracked, insert_if_new

Job = Literal["notify", "update", "hand_over", "withdraw"]
Status = Literal["pending", "sent", "digested", "skipped", "failed"]

_IN_OUTBOX = (events.c.run_id == outbox.c.run_id) & (events.c.number == outbox.c.number)
_ANY = select(outbox.c.id).limit(1)
_EVENT = select(events).where(
    events.c.run_id == bindparam("run_id"), events.c.number == bindparam("number")
)
_IS_DUE = (deliveries.c.channel == bindparam("channel")) & (deliveries.c.due_at <= bindparam("now"))
_WAITING = select(deliveries.c.person).where(_IS_DUE).distinct()
_DUE = select(deliveries).where(_IS_DUE, deliveries.c.person == bindparam("person"))
_OF_REVIEW = (
    select(deliveries).where(deliveries.c.review_id == bindparam("id")).order_by(deliveries.c.seq)
)
_AMONG = select(deliveries).where(deliveries.c.id.in_(bindparam("ids", expanding=True)))
_CHANNEL = select(channels).where(channels.c.id == bindparam("id"))


@dataclass(kw_only=True)
class DeliveryRow:
    """One thing that one channel must do because of one event."""

    seq: int | None = None
    id: str
    channel: str
    person: str = ""
    """The one reader. Empty for a group's chat or an endpoint."""
    job: Job
    subject: str | None = None
    """The hand-over to make or withdraw."""
    event: str
    run_id: str
    number: int
    review_id: str | None
    status: Status = "pending"
    attempts: int = 0
    error: str | None = None
    created_at: datetime
    due_at: datetime | None
    ended_at: datetime | None = None


@dataclass(kw_only=True)
class ChannelRow:
    """What the servers share of a channel. The row with the empty id is the outbox's lease."""

    id: str
    lease: str | None = None
    lease_until: datetime | None = None
    calls: dict[str, list[datetime]] = field(default_factory=dict)
    """For each reader, when the vendor was called in the last minute."""
    paused_until: datetime | None = None
    worked_at: datetime | None = None
    failing_since: datetime | None = None
    error: str | None = None
    connection_error: str | None = None


class Outbox:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def has_any(self) -> bool:
        return self._connection.scalar(_ANY) is not None

    def take(self, limit: int) -> list[Event]:
        """The oldest events. They leave the outbox if this transaction commits."""
        oldest = select(outbox.c.id.label("place"), events).outerjoin(events, _IN_OUTBOX)
        found = self._connection.execute(oldest.order_by(outbox.c.id).limit(limit)).mappings()
        rows = {row.pop("place"): row for row in map(dict, found)}
        # Of two servers that read the same rows, only the one that deletes them has them.
        removal = outbox.delete().where(outbox.c.id.in_(rows)).returning(outbox.c.id)
        ours = (rows[place] for place in sorted(self._connection.scalars(removal)))
        return [as_event(Link(**row)) for row in ours if row["id"] is not None]

    def event(self, run_id: str, number: int) -> Event | None:
        found = self._connection.execute(_EVENT, {"run_id": run_id, "number": number})
        return next((as_event(Link(**row)) for row in found.mappings().all()), None)

    def opening(self, run_id: str, review_id: str) -> Event | None:
        first = select(func.min(events.c.number)).where(
            events.c.run_id == run_id, events.c.review_id == review_id
        )
        return self.event(run_id, self._connection.scalar(first) or 0)

    def drop_before(self, time: datetime, limit: int) -> int:
        oldest = select(outbox).order_by(outbox.c.id).limit(limit).subquery()
        same = (events.c.run_id == oldest.c.run_id) & (events.c.number == oldest.c.number)
        recent = select(events.c.id).where(same, events.c.at >= to_micros(time)).exists()
        old = outbox.c.id.in_(select(oldest.c.id).where(~recent))
        return self._connection.execute(outbox.delete().where(old)).rowcount


class Deliveries(Tracked[DeliveryRow]):
    table = deliveries
    row = DeliveryRow

    def among(self, ids: Collection[str]) -> list[DeliveryRow]:
        return self._all(_AMONG, ids=list(ids))

    def waiting(self, channel: str, now: datetime) -> list[str]:
        """The readers for whom something is due."""
        return list(self._connection.scalars(_WAITING, {"channel": channel, "now": now}))

    def due(self, channel: str, person: str, now: datetime, limit: int) -> list[DeliveryRow]:
        query = _DUE.order_by(deliveries.c.seq).limit(limit)
        return self._all(query, channel=channel, person=person, now=now)

    def of_review(self, id: str) -> list[DeliveryRow]:
        return self._all(_OF_REVIEW, id=id)

    def remove(self, ids: Collection[str]) -> None:
        if ids:
            self._connection.execute(deliveries.delete().where(deliveries.c.id.in_(ids)))

    def hasten(self, channel: str, now: datetime) -> None:
        later = deliveries.c.channel == channel, deliveries.c.due_at > now
        self._connection.execute(deliveries.update().where(*later).values(due_at=now))

    def counts(self, status: Status) -> dict[str, int]:
        query = select(deliveries.c.channel, func.count()).where(deliveries.c.status == status)
        return {row[0]: row[1] for row in self._connection.execute(query.group_by("channel"))}

    def troubled(self, channel: str, limit: int) -> list[DeliveryRow]:
        """The latest that were given up, or wait for another attempt."""
        query = self._undelivered(channel).where(deliveries.c.error.is_not(None))
        return self._all(query.order_by(deliveries.c.seq.desc()).limit(limit))

    def undelivered(self, channel: str) -> list[DeliveryRow]:
        return self._all(self._undelivered(channel))

    def prune(self, before: datetime) -> None:
        """Drop what no page shows any more. A review's deliveries stay, as its history."""
        d = deliveries.c
        for statement in (
            deliveries.delete().where(d.review_id.is_(None), d.ended_at < before),
            links.delete().where(links.c.expires_at < before),
            receipts.delete().where(receipts.c.at < before),
        ):
            self._connection.execute(statement)

    def _undelivered(self, channel: str) -> Select[tuple[object, ...]]:
        return select(deliveries).where(
            deliveries.c.status.in_(["pending", "failed"]), deliveries.c.channel == channel
        )


class Channels(Tracked[ChannelRow]):
    table = channels
    row = ChannelRow

    def get(self, id: str) -> ChannelRow:
        """A channel that no server has run yet has no row, and what is set on this one is lost."""
        return self._cached(id) or self._one(_CHANNEL, id=id) or ChannelRow(id=id)

    def create(self, id: str) -> None:
        insert_if_new(self._connection, channels, vars(ChannelRow(id=id)))

    def lease(self, ids: Collection[str], owner: str, now: datetime, until: datetime) -> set[str]:
        """Take or renew the leases that nobody else has, and return their ids."""
        free = or_(channels.c.lease.is_(None), channels.c.lease_until <= now)
        taking = channels.update().where(channels.c.id.in_(ids), free | (channels.c.lease == owner))
        taking = taking.values(lease=owner, lease_until=until)
        return set(self._connection.scalars(taking.returning(channels.c.id)))

    def release(self, owner: str) -> None:
        ours = channels.update().where(channels.c.lease == owner)
        self._connection.execute(ours.values(lease=None, lease_until=None))
