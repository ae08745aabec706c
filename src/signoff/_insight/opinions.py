"""A model as pre-reviewer: what it is asked about, and what it said."""

from datetime import timedelta

from signoff._advice import reviewed_calls
from signoff._core import digests, values
from signoff._core.records import Advice, Opinion, Review, Run
from signoff._history import review_detail
from signoff._reviews import reviews
from signoff._store import find
from signoff._store.transaction import Tx

_AGAIN_AFTER = timedelta(minutes=10)
_STEPS_BEFORE = 30


def take(tx: Tx) -> tuple[Review, Run] | None:
    """The next review that lacks an opinion. Other servers leave it alone for a while."""
    while id := reviewed_calls.store(tx).next_without_opinion(tx.now):
        run, _, row = find.locked_review(tx, id)
        if row.advise_at is None or row.advise_at <= tx.now:
            row.advise_at = tx.now + _AGAIN_AFTER
            shown, _ = review_detail.excerpt(tx, run, row.step - _STEPS_BEFORE, row.step - 1)
            return reviews.view_with_similar_cases(tx, row, None), shown
    return None


def give(tx: Tx, id: str, digest: str, opinion: Opinion) -> bool:
    """One that comes after a decision or an edit is dropped: nobody could have heeded it."""
    _, _, row = find.locked_review(tx, id)
    call = values.digest(row.tool, row.args)
    if current := row.status == "pending" and digests.same_call(digest, call):
        row.advice = (row.advice or Advice()).model_copy(update={"opinion": opinion})
        row.recommends = opinion.recommends
    return current
