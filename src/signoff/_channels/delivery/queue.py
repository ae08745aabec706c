"""The life of a delivery: its attempts, the waits between them, and its end.

One server at a time works for a channel, under a lease. An attempt is on record before it is made,
with the time of the next, so one that a crash cuts off is simply made again.
"""

import random
import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from signoff._channels.delivery.outlets import Outlet
from signoff._channels.delivery.queries import (
    ChannelRow,
    Channels,
    Deliveries,
    DeliveryRow,
    Job,
    Status,
)
from signoff._core.records import Event
from signoff._store.transaction import Tx

OUTBOX = ""
"""The name under which the outbox is leased."""
GIVE_UP_AFTER = timedelta(days=3)
MINUTE = timedelta(minutes=1)
_WAITS = (5, 15, 60, 120, 300, 600, 1800, 3600)


@dataclass(frozen=True)
class Setback:
    """Why an attempt failed, in words that hold no secret."""

    text: str
    retryable: bool
    wait: float = 0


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
    tx.part(Deliveries).add(row)


def enrol(tx: Tx, names: Collection[str]) -> None:
    for name in sorted(names):
        tx.part(Channels).create(name)


def lease(tx: Tx, names: Collection[str], owner: str, length: timedelta) -> set[str]:
    return tx.part(Channels).lease(names, owner, tx.now, tx.now + length)


def release(tx: Tx, owner: str) -> None:
    tx.part(Channels).release(owner)


def holds(tx: Tx, channel: str, owner: str) -> bool:
    return tx.part(Channels).get(channel).lease == owner


def ready(tx: Tx, outlet: Outlet) -> list[str]:
    """The readers for whom something is due, and for whom the vendor would take a call now."""
    waiting = tx.part(Deliveries).waiting(outlet.name, tx.now)
    return [person for person in waiting if may_call(tx, outlet, person)]


def may_call(tx: Tx, outlet: Outlet, person: str) -> bool:
    state = tx.part(Channels).get(outlet.name)
    if state.paused_until and state.paused_until > tx.now:
        return False
    calls = recent(tx, state, person)
    if calls and (tx.now - calls[-1]).total_seconds() < outlet.gap:
        return False
    return outlet.per_minute is None or len(calls) < outlet.per_minute


def recent(tx: Tx, state: ChannelRow, key: str) -> list[datetime]:
    return [at for at in state.calls.get(key, ()) if at > tx.now - MINUTE]


def count_call(tx: Tx, outlet: Outlet, *keys: str) -> None:
    """In the store, so that neither a restart nor a second server passes a vendor's limit."""
    if outlet.per_minute or outlet.role == "messenger":
        state = tx.part(Channels).get(outlet.name)
        calls = {key: times for key in state.calls if (times := recent(tx, state, key))}
        state.calls = calls | {key: [*calls.get(key, ()), tx.now] for key in keys}


def begin(tx: Tx, rows: Sequence[DeliveryRow]) -> list[str]:
    for row in rows:
        row.attempts += 1
    _put_off(tx, rows)
    return [row.id for row in rows]


def end(tx: Tx, row: DeliveryRow, status: Status, note: str | None = None) -> None:
    row.status, row.error, row.due_at, row.ended_at = status, note, None, tx.now


def succeed(
    tx: Tx, channel: str, ids: Sequence[str], status: Status = "sent", note: str | None = None
) -> None:
    for row in tx.part(Deliveries).among(ids):
        end(tx, row, status, note)
    if status != "skipped":  # The vendor may not have been called at all.
        note_attempt(tx, channel, None)


def fail(tx: Tx, channel: str, ids: Sequence[str], setback: Setback) -> bool:
    """Return whether any of them is given up."""
    note_attempt(tx, channel, setback.text)
    if setback.wait:
        tx.part(Channels).get(channel).paused_until = tx.now + timedelta(seconds=setback.wait)
    rows = tx.part(Deliveries).among(ids)
    _put_off(tx, rows)
    for row in rows:
        row.error = setback.text
        if not setback.retryable or tx.now - row.created_at >= GIVE_UP_AFTER:
            end(tx, row, "failed", setback.text)
    return any(row.status == "failed" for row in rows)


def note_attempt(tx: Tx, channel: str, error: str | None) -> None:
    state = tx.part(Channels).get(channel)
    if error is None:
        state.worked_at, state.failing_since, state.error = tx.now, None, None
    else:
        state.failing_since, state.error = state.failing_since or tx.now, error


def _put_off(tx: Tx, rows: Sequence[DeliveryRow]) -> None:
    spread = random.uniform(1, 1.2)  # The same for all, so that a digest stays together.
    for row in rows:
        seconds = _WAITS[min(max(row.attempts, 1), len(_WAITS)) - 1]
        row.due_at = tx.now + timedelta(seconds=seconds * spread)
