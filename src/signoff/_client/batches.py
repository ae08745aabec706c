"""Giving the same answer to many reviews."""

from collections.abc import Callable, Sequence
from typing import get_args

from signoff._core.batches import MOST, BatchAction, Item, Outcome
from signoff._core.errors import Invalid, SignoffError
from signoff._core.records import Review
from signoff._core.reviewing import Actor


def decide(
    decide_one: Callable[..., Review],
    action: BatchAction,
    items: Sequence[Item],
    by: Actor,
    comment: str | None = None,
) -> list[Outcome]:
    """Call `decide_one`, which has the signature of `Backend.decide`, for each review.

    Each decision is its own transaction, so a refused one does not stop the others.
    """
    if action not in get_args(BatchAction):
        raise Invalid(f"A batch takes approve or reject, not {action!r}.")
    if len(items) > MOST:
        raise Invalid(f"A batch of {len(items):,} is over the limit of {MOST} reviews. Split it.")
    outcomes = []
    for item in items:
        try:
            review = decide_one(item.id, action, by, comment=comment, digest=item.digest)
            outcomes.append(Outcome(id=item.id, review=review))
        except SignoffError as error:
            outcomes.append(Outcome(id=item.id, error=type(error).__name__, message=str(error)))
    return outcomes
