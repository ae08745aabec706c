"""Statements that take a run's content out of the tables that are no part of its history."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, bindparam, select

from signoff._core.chain import Link
from signoff._store.schema.advice import embeddings
from signoff._store.schema.channels import cards, deliveries, handovers, links
from signoff._store.schema.runs import events, outbox, reviews, runs, saved, steps, tools

_BLANK = events.update().where(events.c.id == bindparam("_id"))


class Eraser:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def blank(self, blanked: Sequence[Link]) -> None:
        if rows := [{"_id": each.id, "data": each.data, "salt": each.salt} for each in blanked]:
            self._connection.execute(_BLANK, rows)

    def drop_copies(self, run_id: str) -> None:
        own = select(reviews.c.id).where(reviews.c.run_id == run_id)
        for table in (saved, outbox, deliveries, embeddings):
            self._connection.execute(table.delete().where(table.c.run_id == run_id))
        for column in (cards.c.review_id, links.c.review_id, handovers.c.review_id):
            self._connection.execute(column.table.delete().where(column.in_(own)))

    def drop_unused_tool(self, id: str) -> None:
        # The lock waits for a transaction that is asking the same question just now.
        self._connection.execute(select(tools.c.id).where(tools.c.id == id).with_for_update())
        unused = (~select(t.c.tool_id).where(t.c.tool_id == id).exists() for t in (reviews, steps))
        self._connection.execute(tools.delete().where(tools.c.id == id, *unused))

    def of_conversation(self, conversation: str, after: int = 0) -> list[str]:
        query = select(runs.c.id).where(runs.c.conversation == conversation, runs.c.seq > after)
        return list(self._connection.scalars(query.order_by(runs.c.seq)))

    def idle(self, since: datetime, status: str, after: int, limit: int) -> list[tuple[int, str]]:
        """The `seq` and id of runs in which nothing has happened since a time."""
        query = select(runs.c.seq, runs.c.id).where(
            runs.c.status == status,
            runs.c.seq > after,
            runs.c.updated_at < since,
            runs.c.erased_at.is_(None),
        )
        found = self._connection.execute(query.order_by(runs.c.seq).limit(limit))
        return [(seq, id) for seq, id in found]
