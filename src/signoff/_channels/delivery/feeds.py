"""Events for programs."""

from dataclasses import dataclass
from typing import Any

from signoff._channels.delivery import queue
from signoff._channels.delivery.outlets import Outlet
from signoff._channels.delivery.queries import Deliveries, Outbox
from signoff._core.records import Event
from signoff._store.transaction import Tx


@dataclass(frozen=True)
class Item:
    id: str
    event: Event
    about: dict[str, Any]
    """What never changes of its run and its review, so that every attempt says the same."""


def take(tx: Tx, outlet: Outlet, owner: str) -> Item | None:
    if not queue.holds(tx, outlet.name, owner):
        return None
    for row in tx.part(Deliveries).due(outlet.name, "", tx.now, 1):
        event, run = tx.part(Outbox).event(row.run_id, row.number), tx.runs.get(row.run_id)
        if not (event and run):
            queue.end(tx, row, "skipped")
            return None
        about = {"agent": run.agent, "conversation": run.conversation, "parent_id": run.parent_id}
        if review := tx.reviews.get(row.review_id) if row.review_id else None:
            about |= {"kind": review.kind, "tool": review.tool}
        queue.begin(tx, [row])
        return Item(row.id, event, about)
    return None
