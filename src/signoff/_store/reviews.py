"""Finding reviews. Those of a locked run can be changed, and any others are only for reading."""

from __future__ import annotations

from itertools import chain
from typing import TYPE_CHECKING, Any, get_args

from sqlalchemy import select

from signoff._core.clock import to_micros
from signoff._core.records import ReviewStatus
from signoff._core.state import ReviewRow
from signoff._store.rows import REVIEW, Values
from signoff._store.schema.runs import reviews, runs
from signoff._store.visibility import reviews_seen

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

_RUN_ID = REVIEW.place["run_id"]
# With no lower end, PostgreSQL would expect a third of the rows to match, and read them all.
_OVERDUE = """
    SELECT run_id, id, NULL FROM signoff_reviews WHERE due_at BETWEEN 0 AND ?
    UNION ALL
    SELECT run_id, NULL, number FROM signoff_steps WHERE claim_until BETWEEN 0 AND ?
"""


class Reviews:
    def __init__(self, tx: Tx) -> None:
        self._tx = tx

    def get(self, id: str) -> ReviewRow | None:
        # Looking in every locked run first would be quadratic when thousands are locked.
        locked = reversed(self._tx.locked.values())
        if (latest := next(locked, None)) and (review := latest.review(id)):
            return review
        unsaved = filter(None, (each.review(id) for each in locked))
        return next(chain(self._read("id = ?", id), unsaved), None)

    def run_of(self, id: str) -> str | None:
        found = self._tx.database.rows("SELECT run_id FROM signoff_reviews WHERE id = ?", id)
        return found[0][0] if found else None

    def of_run(self, run_id: str) -> list[ReviewRow]:
        """Oldest first."""
        stored = self._read("run_id = ? ORDER BY seq", run_id)
        locked = self._tx.locked.get(run_id)
        added = [r for r in locked.run.loaded_reviews.values() if r.seq is None] if locked else []
        return stored + added

    def pending(self, run_id: str) -> list[ReviewRow]:
        """Samples too, which do not block their run."""
        return [review for review in self.of_run(run_id) if review.status == "pending"]

    def overdue(self) -> list[tuple[str, str | None, int | None]]:
        """For each passed deadline: the run's id, and a review's id or else a step's number."""
        now = to_micros(self._tx.now)
        return [(run, id, step) for run, id, step in self._tx.database.rows(_OVERDUE, now, now)]

    def ids_starting(self, prefix: str, limit: int) -> list[str]:
        # Ids are hexadecimal, so they all sort before "z" in any collation.
        begins = reviews.c.id.between(prefix, prefix + "z")
        query = select(reviews.c.id).where(begins, reviews.c.id.startswith(prefix, autoescape=True))
        query = query.where(reviews_seen(self._tx.caller))
        return list(self._tx.reader.scalars(query.order_by(reviews.c.id).limit(limit)))

    def page(
        self, after: int, limit: int, conversation: str | None = None, **equal: str | None
    ) -> list[ReviewRow]:
        """Oldest first. `equal` gives columns their wanted values, where None is any."""
        wanted = {name: value for name, value in equal.items() if value is not None}
        caller = self._tx.caller
        if conversation is None and (caller is None or caller.sees_all):
            tests = "".join(f" AND {name} = ?" for name in wanted if name != "status")
            if status := wanted.pop("status", None):
                # SQLite would plan the query anew for each value, to see if a partial index fits.
                assert status in get_args(ReviewStatus)
                tests += f" AND status = '{status}'"
            return self._read(
                f"seq > ?{tests} ORDER BY seq LIMIT ?", after, *wanted.values(), limit
            )
        query = (
            select(reviews).where(reviews.c.seq > after, reviews_seen(caller)).filter_by(**wanted)
        )
        if conversation is not None:
            # A child run need not name the conversation that it works for.
            turns = select(runs.c.id).where(runs.c.conversation == conversation)
            ours = turns.cte("ours", recursive=True)
            below = runs.c.parent_id == ours.c.id, runs.c.conversation.is_(None)
            ours = ours.union_all(select(runs.c.id).where(*below))
            query = query.where(reviews.c.run_id.in_(select(ours.c.id)))
        found = self._tx.reader.execute(query.order_by(reviews.c.seq).limit(limit))
        return [ReviewRow(**row) for row in found.mappings()]

    def _read(self, condition: str, *parameters: Any) -> list[ReviewRow]:
        found = self._tx.database.rows(f"{REVIEW.select} WHERE {condition}", *parameters)
        return [self._row(values) for values in found]

    def _row(self, values: Values) -> ReviewRow:
        if locked := self._tx.locked.get(values[_RUN_ID]):
            return locked.add_review(values)
        return self._tx.read_only(REVIEW, values)
