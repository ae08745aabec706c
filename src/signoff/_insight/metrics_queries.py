"""The queries behind the metrics. Each is served by an index."""

from datetime import datetime
from typing import cast

from sqlalchemy import Connection, func, select

from signoff._store.schema.channels import deliveries
from signoff._store.schema.runs import reviews, runs, workers
from signoff._store.visibility import REACHED_STAFF, WAITS_FOR_STAFF


class MetricsQueries:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def pending(self) -> list[tuple[str, int, datetime]]:
        """For each kind of review, how many wait for staff and when the oldest opened."""
        query = select(reviews.c.kind, func.count(), func.min(reviews.c.created_at))
        query = query.where(WAITS_FOR_STAFF).group_by(reviews.c.kind)
        return [(kind, count, since) for kind, count, since in self._connection.execute(query)]

    def closed(self, since: datetime, limit: int) -> list[tuple[str, str, float]]:
        """The latest reviews to close: the kind and status of each, and the seconds it took."""
        query = select(*reviews.c["kind", "status", "created_at", "closed_at"])
        query = query.where(reviews.c.closed_at > since, REACHED_STAFF)
        rows = self._connection.execute(query.order_by(reviews.c.closed_at.desc()).limit(limit))
        return [(kind, status, (end - start).total_seconds()) for kind, status, start, end in rows]

    def failed_deliveries(self) -> int:
        return (
            self._connection.scalar(select(func.count()).where(deliveries.c.status == "failed"))
            or 0
        )

    def oldest_due_delivery(self, now: datetime) -> datetime | None:
        due_at = deliveries.c.due_at
        query = select(func.min(due_at)).where(due_at <= now)
        return cast(datetime | None, self._connection.scalar(query))

    def oldest_due_run(self, now: datetime) -> datetime | None:
        """Only runs that a worker should resume count. A `with` block is resumed by its caller."""
        served = runs.c.agent.in_(select(workers.c.agent))
        query = select(func.min(runs.c.resume_at)).where(
            runs.c.resume_at <= now, ~runs.c.held, runs.c.kind.is_not(None) | served
        )
        return cast(datetime | None, self._connection.scalar(query))

    def workers(self, now: datetime) -> int:
        alive = select(func.count(workers.c.id.distinct())).where(workers.c.alive_until > now)
        return self._connection.scalar(alive) or 0
