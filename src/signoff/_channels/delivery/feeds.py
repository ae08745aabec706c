"""The next event for a channel that sends events to a program, such as a webhook."""

from dataclasses import dataclass
from typing import Any

from signoff._channels.delivery import channel_state, outbox, queue
from signoff._channels.delivery.spec import ChannelSpec
from signoff._core.records import Event
from signoff._store.transaction import Tx


@dataclass(frozen=True)
class Item:
    id: str
    event: Event
    about: dict[str, Any]
    """Facts about its run and review that never change, so every attempt sends the same body."""


def take(tx: Tx, spec: ChannelSpec, owner: str) -> Item | None:
    """Begin an attempt at the oldest delivery that is due, if `owner` holds the channel's lease."""
    if channel_state.get(tx, spec.name).lease != owner:
        return None
    for row in queue.due(tx, spec.name, "", 1):
        event, run = outbox.event(tx, row.run_id, row.number), tx.runs.get(row.run_id)
        if not (event and run):
            queue.end(tx, [row.id], "skipped")
            return None
        about = {"agent": run.agent, "conversation": run.conversation, "parent_id": run.parent_id}
        if review := tx.reviews.get(row.review_id) if row.review_id else None:
            about |= {"kind": review.kind, "tool": review.tool}
        queue.begin_attempt(tx, [row])
        return Item(row.id, event, about)
    return None
