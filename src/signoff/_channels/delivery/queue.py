"""The queue of deliveries: their attempts, the waits between those, and how each ends.

One server at a time sends for a channel, under a lease. Each attempt is recorded before it is made,
together with the time of the next. So an attempt that a crash interrupts is simply made again.
"""

import random
import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import bindparam, func, select

from signoff._channels.delivery import channel_state
from signoff._channels.delivery.spec import ChannelSpec
from signoff._core.records import Event
from signoff._store.row_table import RowTable
from signoff._store.schema.channels import deliveries
from signoff._store.transaction import Tx

Job = Literal["notify", "update", "hand_over", "withdraw"]
Status = Literal["pending", "sent", "digested", "skipped", "failed"]

GIVE_UP_AFTER = timedelta(days=3)
_RETRY_SECONDS = (5, 15, 60, 120, 300, 600, 1800, 3600)


@dataclass(frozen=True, kw_only=True)
class DeliveryRow:
    """One thing that one channel must do because of one event."""

    seq: int | None = None
    id: str
    channel: str
    person: str = ""
    """The recipient. Empty for a group chat or an endpoint."""
    job: Job
    subject: str | None = None
    """The id of the handover to make or withdraw."""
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


@dataclass(frozen=True)
class DeliveryError:
    """Why an attempt failed. The text holds no secret, so it can be stored and logged."""

    text: str
    retryable: bool
    wait: float = 0
    """The seconds for which the vendor has asked for no calls."""


_DELIVERIES = RowTable(deliveries, DeliveryRow)
_IS_DUE = (deliveries.c.channel == bindparam("channel")) & (deliveries.c.due_at <= bindparam("now"))
_DUE_RECIPIENTS = select(deliveries.c.person).where(_IS_DUE).distinct()
_IN_ORDER = select(deliveries).order_by(deliveries.c.seq)
_DUE = _IN_ORDER.where(_IS_DUE, deliveries.c.person == bindparam("person"))
_OF_REVIEW = _IN_ORDER.where(deliveries.c.review_id == bindparam("id"))
_UNDELIVERED = deliveries.c.status.in_(["pending", "failed"])


def add(
    tx: Tx, channel: str, job: Job, event: Event, *, person: str = "", subject: str | None = None
) -> None:
    assert event.run_id
    row = DeliveryRow(
        id=secrets.token_hex(16),
        channel=channel,
        person=person,
        job=job,
        subject=subject,
        event=event.type,
        run_id=event.run_id,
        number=event.number,
        review_id=event.review_id,
        created_at=tx.now,
        due_at=tx.now,
    )
    _DELIVERIES.insert(tx, row)


def ready_recipients(tx: Tx, spec: ChannelSpec) -> list[str]:
    """Those for whom a delivery is due, and for whom the vendor would take a call now."""
    waiting = tx.connection.scalars(_DUE_RECIPIENTS, {"channel": spec.name, "now": tx.now}).all()
    if not waiting:
        return []
    state = channel_state.get(tx, spec.name)
    return [person for person in waiting if channel_state.may_call(tx, spec, state, person)]


def due(tx: Tx, channel: str, person: str, limit: int) -> list[DeliveryRow]:
    return _DELIVERIES.all(tx, _DUE.limit(limit), channel=channel, person=person, now=tx.now)


def of_review(tx: Tx, id: str) -> list[DeliveryRow]:
    return _DELIVERIES.all(tx, _OF_REVIEW, id=id)


def count_by_channel(tx: Tx, status: Status) -> dict[str, int]:
    query = select(deliveries.c.channel, func.count()).where(deliveries.c.status == status)
    return {row[0]: row[1] for row in tx.connection.execute(query.group_by("channel"))}


def latest_failures(tx: Tx, channel: str, limit: int) -> list[DeliveryRow]:
    """The latest deliveries that were given up, or that failed and wait for another attempt."""
    failed = deliveries.c.channel == channel, _UNDELIVERED, deliveries.c.error.is_not(None)
    query = select(deliveries).where(*failed).order_by(deliveries.c.seq.desc())
    return _DELIVERIES.all(tx, query.limit(limit))


def begin_attempt(tx: Tx, rows: Sequence[DeliveryRow]) -> list[str]:
    """Count an attempt at these deliveries, schedule the next, and return their ids."""
    jitter = _jitter()
    for row in rows:
        attempts = row.attempts + 1
        _DELIVERIES.update(tx, row, attempts=attempts, due_at=_retry_time(tx, attempts, jitter))
    return [row.id for row in rows]


def succeed(
    tx: Tx, channel: str, ids: Sequence[str], status: Status = "sent", note: str | None = None
) -> None:
    end(tx, ids, status, note)
    if status != "skipped":  # For a skipped one, the vendor may not have been called at all.
        channel_state.note_attempt(tx, channel, None)


def fail(tx: Tx, channel: str, ids: Sequence[str], error: DeliveryError) -> bool:
    """Schedule another attempt at each delivery or give it up. Returns whether any is given up."""
    channel_state.note_attempt(tx, channel, error.text)
    if error.wait:
        channel_state.update(tx, channel, paused_until=tx.now + timedelta(seconds=error.wait))
    given_up, jitter = [], _jitter()
    for row in _DELIVERIES.all(tx, _IN_ORDER.where(deliveries.c.id.in_(ids))):
        if error.retryable and tx.now - row.created_at < GIVE_UP_AFTER:
            retry_at = _retry_time(tx, row.attempts, jitter)
            _DELIVERIES.update(tx, row, error=error.text, due_at=retry_at)
        else:
            given_up.append(row.id)
    end(tx, given_up, "failed", error.text)
    return bool(given_up)


def end(tx: Tx, ids: Collection[str], status: Status, note: str | None = None) -> None:
    update(tx, ids, status=status, error=note, due_at=None, ended_at=tx.now)


def reopen(tx: Tx, ids: Collection[str]) -> None:
    """Make deliveries that have ended due again, with no attempts counted."""
    update(tx, ids, status="pending", attempts=0, due_at=tx.now, ended_at=None)


def update(tx: Tx, ids: Collection[str], **changes: Any) -> None:
    if ids:
        _DELIVERIES.update_where(tx, deliveries.c.id.in_(ids), **changes)


def delete(tx: Tx, ids: Collection[str]) -> None:
    if ids:
        tx.connection.execute(deliveries.delete().where(deliveries.c.id.in_(ids)))


def skip_waits(tx: Tx, channel: str) -> None:
    """Make due now the deliveries that wait for a later attempt."""
    later = deliveries.c.channel == channel, deliveries.c.due_at > tx.now
    _DELIVERIES.update_where(tx, *later, due_at=tx.now)


def retry_all(tx: Tx, channel: str) -> int:
    """Make every undelivered row due now, and return their number.

    One that was given up gets the whole of `GIVE_UP_AFTER` again.
    """
    ours, given_up = deliveries.c.channel == channel, deliveries.c.status == "failed"
    _DELIVERIES.update_where(tx, ours, given_up, status="pending", created_at=tx.now, ended_at=None)
    return _DELIVERIES.update_where(tx, ours, _UNDELIVERED, due_at=tx.now)


def _retry_time(tx: Tx, attempts: int, jitter: float) -> datetime:
    seconds = _RETRY_SECONDS[min(max(attempts, 1), len(_RETRY_SECONDS)) - 1]
    return tx.now + timedelta(seconds=seconds * jitter)


def _jitter() -> float:
    """One factor serves all the deliveries of an attempt, so that a digest stays together."""
    return random.uniform(1, 1.2)
