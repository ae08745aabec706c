"""The queries behind the statistics. They return JSON unparsed, as there may be many rows."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Select,
    Text,
    case,
    func,
    literal_column,
    null,
    select,
    type_coerce,
)

from signoff._advice.queries import OUTCOME
from signoff._core.clock import to_micros
from signoff._store.schema.runs import reviews, runs, steps
from signoff._store.visibility import REACHED_STAFF, WAITS_FOR_STAFF

_SLOT = 15 * 60 * 10**6  # In every time zone, a day begins at a multiple of this.
_AT_ONCE = 200  # Small batches are freed before the garbage collector has to scan them.
_review = reviews.c


class StatisticsQueries:
    """`by` is the review's column that gives each row's key, or `context`, or None for no key."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def set_period(self, since: datetime, until: datetime) -> None:
        self._since, self._until = since, until
        self.start, self.end = to_micros(since), to_micros(until)

    def reviews(self, by: str | None) -> Iterator[Sequence[Any]]:
        """The period's closed reviews, and all that wait for staff, a few at a time.

        A row says when it opened and closed, its kind, its outcome, a model's advice and its key.
        """
        for query in (self._within(_reviews(by)), _reviews(by).where(WAITS_FOR_STAFF)):
            yield from self._connection.execute(query).partitions(_AT_ONCE)

    def decided(self) -> Iterator[Any]:
        """When each of the period's reviews opened, its kind, and its decisions so far.

        The last column has its requirements if a decision came through escalation, and else None.
        """
        made = type_coerce(_review.decisions, Text)
        requirements = case((made.contains('"escalated":true'), _review.requirements))
        query = select(*_review["created_at", "kind", "decisions"], requirements).where(
            made != "[]"
        )
        pending = query.where(_review.status == "pending", *self._opened())
        for each in (self._within(query), pending):
            yield from self._connection.execute(each)

    def calls(self, by: str | None, tools: Collection[str]) -> Sequence[Any]:
        """The number of calls, and of those that had a review, by quarter of an hour and key."""
        # With a parameter, PostgreSQL would not see that SELECT and GROUP BY have one expression.
        size: Any = literal_column(str(_SLOT), BigInteger)
        slot = type_coerce(steps.c.created_at, BigInteger) // size * size
        key: Any = {"tool": steps.c.tool, "agent": runs.c.agent, "context": runs.c.context}.get(
            by or ""
        )
        query = select(slot, _raw(key), func.count(), func.count(steps.c.review_id))
        if by in ("agent", "context"):
            query = query.join_from(steps, runs, runs.c.id == steps.c.run_id)
        query = query.where(
            steps.c.tool.in_(tools),
            steps.c.created_at >= self._since,
            steps.c.created_at < self._until,
        )
        return self._connection.execute(query.group_by(slot, *[key] * (key is not None))).all()

    def decisions(self, limit: int) -> Sequence[Any]:
        """The tool, the time of opening and the decisions of the latest approvals."""
        query = self._within(select(*_review["tool", "created_at", "decisions"]))
        query = query.where(_review.kind == "approval").order_by(_review.closed_at.desc())
        return self._connection.execute(query.limit(limit)).all()

    def contexts(self, limit: int) -> Sequence[dict[str, Any]]:
        query = select(runs.c.context).order_by(runs.c.seq.desc()).limit(limit)
        return self._connection.scalars(query).all()

    def _within(self, query: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
        # The condition on `closed_at` follows from the others, and lets the query use an index.
        return query.where(_review.closed_at >= self._since, REACHED_STAFF, *self._opened())

    def _opened(self) -> list[ColumnElement[bool]]:
        return [_review.created_at >= self._since, _review.created_at < self._until]


def _reviews(by: str | None) -> Select[*tuple[Any, ...]]:
    times = (type_coerce(each, BigInteger) for each in _review["created_at", "closed_at"])
    key = runs.c.context if by == "context" else _review[by] if by else None
    query = select(*times, _review.kind, OUTCOME, _review.recommends, _raw(key))
    return query.join_from(reviews, runs, runs.c.id == _review.run_id) if by == "context" else query


def _raw(column: Any) -> Any:
    return null() if column is None else type_coerce(column, Text)
