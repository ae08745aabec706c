"""Statements about reviews."""

from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import Select, bindparam, select

from signoff._core.people import Caller
from signoff._core.state import ReviewRow
from signoff._store.prepared import Prepared
from signoff._store.schema.runs import has_passed, reviews
from signoff._store.tracked import Tracked
from signoff._store.visibility import reviews_seen

_GET = Prepared(select(reviews).where(reviews.c.id == bindparam("id")))
_RUN_OF = Prepared(select(reviews.c.run_id).where(reviews.c.id == bindparam("id")))
_PENDING = Prepared(
    select(reviews)
    .where(reviews.c.run_id == bindparam("run_id"), reviews.c.closed_at.is_(None))
    .order_by(reviews.c.seq)
)
_DUE = Prepared(select(reviews.c.run_id, reviews.c.id).where(has_passed(reviews.c.due_at)))


class Reviews(Tracked[ReviewRow]):
    table = reviews
    row = ReviewRow
    viewer: Caller | None = None

    def foresee(self, id: str) -> None:
        _GET.foresee(self._connection, {"id": id})

    def foresee_pending(self, run_id: str) -> None:
        _PENDING.foresee(self._connection, {"run_id": run_id})

    def get(self, id: str) -> ReviewRow | None:
        return self._cached(id) or self._one(_GET, id=id)

    def run_of(self, id: str) -> str | None:
        found: str | None = _RUN_OF.value(self._connection, {"id": id})
        return found

    def pending(self, run_id: str) -> list[ReviewRow]:
        return self._all(_PENDING, run_id=run_id)

    def due(self, now: datetime) -> list[tuple[str, str]]:
        return [(row["run_id"], row["id"]) for row in _DUE.rows(self._connection, {"now": now})]

    def ids_starting(self, prefix: str, limit: int) -> list[str]:
        # Ids are hexadecimal, so they all sort before "z" in any collation.
        begins = reviews.c.id.between(prefix, prefix + "z")
        query = select(reviews.c.id).where(begins, reviews.c.id.startswith(prefix, autoescape=True))
        query = query.where(reviews_seen(self.viewer))
        return list(self._connection.scalars(query.order_by(reviews.c.id).limit(limit)))

    def page(self, *, after: int, limit: int, **equal: str | None) -> list[ReviewRow]:
        """Oldest first. `equal` gives columns their wanted values, where None is any."""
        wanted = {name: value for name, value in equal.items() if value is not None}
        query, whole = _page(tuple(wanted))
        seen = query.where(reviews_seen(self.viewer)) if self.viewer else whole
        return self._all(seen, after=after, limit=limit, **wanted)


@cache
def _page(columns: tuple[str, ...]) -> tuple[Select[Any], Prepared]:
    wanted = (reviews.c[name] == bindparam(name) for name in columns)
    query = select(reviews).where(reviews.c.seq > bindparam("after"), *wanted)
    query = query.order_by(reviews.c.seq).limit(bindparam("limit"))
    return query, Prepared(query)
