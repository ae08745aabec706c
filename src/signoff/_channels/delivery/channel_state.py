"""What servers share about a channel: which of them sends for it, its rate limit and its errors."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import or_

from signoff._channels.delivery.spec import ChannelSpec
from signoff._store.row_table import RowTable
from signoff._store.schema.channels import channels
from signoff._store.statements import insert_if_new
from signoff._store.transaction import Tx

OUTBOX = ""
"""The id of the row whose lease says which server empties the outbox."""
_MINUTE = timedelta(minutes=1)


@dataclass(frozen=True, kw_only=True)
class ChannelRow:
    id: str
    lease: str | None = None
    lease_until: datetime | None = None
    calls: dict[str, list[datetime]] = field(default_factory=dict)
    """For each recipient, the times of the last minute's calls to the vendor."""
    paused_until: datetime | None = None
    """Set when the vendor has asked for no calls for a while."""
    worked_at: datetime | None = None
    failing_since: datetime | None = None
    error: str | None = None
    connection_error: str | None = None


_CHANNELS = RowTable(channels, ChannelRow)


def create(tx: Tx, names: Collection[str]) -> None:
    """Give each of these channels a row, unless it has one."""
    for name in sorted(names):
        insert_if_new(tx.connection, channels, vars(ChannelRow(id=name)))


def get(tx: Tx, name: str) -> ChannelRow:
    """A channel's state, which is the default if no server has run the channel yet."""
    return _CHANNELS.get(tx, name) or ChannelRow(id=name)


def update(tx: Tx, name: str, **changes: Any) -> None:
    _CHANNELS.update_where(tx, channels.c.id == name, **changes)


def lease(tx: Tx, names: Collection[str], owner: str, length: timedelta) -> set[str]:
    """Take or renew the leases that no other server holds, and return their channels' names."""
    free = or_(channels.c.lease.is_(None), channels.c.lease_until <= tx.now)
    taking = channels.update().where(channels.c.id.in_(names), free | (channels.c.lease == owner))
    taking = taking.values(lease=owner, lease_until=tx.now + length)
    return set(tx.connection.scalars(taking.returning(channels.c.id)))


def release(tx: Tx, owner: str) -> None:
    _CHANNELS.update_where(tx, channels.c.lease == owner, lease=None, lease_until=None)


def may_call(tx: Tx, spec: ChannelSpec, state: ChannelRow, person: str = "") -> bool:
    """Whether the vendor's rate limits allow a call for this recipient now."""
    if state.paused_until and state.paused_until > tx.now:
        return False
    calls = recent_calls(tx, state, person)
    if calls and (tx.now - calls[-1]).total_seconds() < spec.gap:
        return False
    return spec.per_minute is None or len(calls) < spec.per_minute


def recent_calls(tx: Tx, state: ChannelRow, key: str) -> list[datetime]:
    return [at for at in state.calls.get(key, ()) if at > tx.now - _MINUTE]


def count_call(tx: Tx, spec: ChannelSpec, state: ChannelRow, *keys: str) -> None:
    """Record a call in the store, so that the rate limit holds across restarts and servers."""
    if spec.per_minute or spec.role == "messenger":
        calls = {key: times for key in state.calls if (times := recent_calls(tx, state, key))}
        calls |= {key: [*calls.get(key, ()), tx.now] for key in keys}
        _CHANNELS.update(tx, state, calls=calls)


def note_attempt(tx: Tx, name: str, error: str | None) -> None:
    """Record that a call to the vendor worked, or why it failed."""
    if error is None:
        update(tx, name, worked_at=tx.now, failing_since=None, error=None)
    else:
        update(tx, name, failing_since=get(tx, name).failing_since or tx.now, error=error)


def note_connection(tx: Tx, name: str, error: str | None) -> None:
    """Record that the channel's long connection is up, or why it is down."""
    update(tx, name, connection_error=error)
