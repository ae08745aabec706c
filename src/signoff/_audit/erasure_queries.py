"""The SQL of an erasure. Runs, steps and reviews are blanked through their rows, not here."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import bindparam, select

from signoff._core.chain import Link
from signoff._store.schema.advice import embeddings
from signoff._store.schema.channels import cards, deliveries, handovers, links
from signoff._store.schema.runs import events, outbox, reviews, runs, saved, steps, tools
from signoff._store.transaction import Tx


def overwrite_events(tx: Tx, blanked: Sequence[Link]) -> None:
    if rows := [{"_id": each.id, "data": each.data, "salt": each.salt} for each in blanked]:
        tx.connection.execute(events.update().where(events.c.id == bindparam("_id")), rows)


def delete_copies(tx: Tx, run_id: str) -> None:
    """Delete the rows of other tables that repeat some of a run's content."""
    review_ids = select(reviews.c.id).where(reviews.c.run_id == run_id)
    for table in (saved, outbox, deliveries, embeddings):
        tx.connection.execute(table.delete().where(table.c.run_id == run_id))
    for column in (cards.c.review_id, links.c.review_id, handovers.c.review_id):
        tx.connection.execute(column.table.delete().where(column.in_(review_ids)))


def delete_tool_if_unused(tx: Tx, id: str) -> None:
    # The lock waits for any transaction that is just now adding a use of this definition.
    tx.connection.execute(select(tools.c.id).where(tools.c.id == id).with_for_update())
    unused = (~select(t.c.tool_id).where(t.c.tool_id == id).exists() for t in (reviews, steps))
    tx.connection.execute(tools.delete().where(tools.c.id == id, *unused))


def runs_of_conversation(tx: Tx, conversation: str, after: int = 0) -> list[str]:
    """The ids of a conversation's runs whose `seq` is above `after`, oldest first."""
    query = select(runs.c.id).where(runs.c.conversation == conversation, runs.c.seq > after)
    return list(tx.connection.scalars(query.order_by(runs.c.seq)))


def idle_runs(
    tx: Tx, since: datetime, status: str, after: int, limit: int
) -> list[tuple[int, str]]:
    """The `seq` and id of each unerased run that has not changed since a time."""
    query = select(runs.c.seq, runs.c.id).where(
        runs.c.status == status,
        runs.c.seq > after,
        runs.c.updated_at < since,
        runs.c.erased_at.is_(None),
    )
    found = tx.connection.execute(query.order_by(runs.c.seq).limit(limit))
    return [(seq, id) for seq, id in found]
