"""One answer to many reviews."""

from collections.abc import Sequence
from typing import get_args

from signoff._accounts import access
from signoff._backends.local import Service
from signoff._core.batches import MOST, BatchAction, Item, Outcome
from signoff._core.errors import Invalid, SignoffError
from signoff._core.people import Caller
from signoff._core.reviewing import Actor
from signoff._reviews import decisions


def decide(
    service: Service,
    action: BatchAction,
    items: Sequence[Item],
    by: Actor | Caller,
    comment: str | None = None,
) -> list[Outcome]:
    """Each decision is a transaction of its own, so one that is refused holds up no other."""
    if action not in get_args(BatchAction):
        raise Invalid(f"A batch takes approve or reject, not {action!r}.")
    if len(items) > MOST:
        raise Invalid(f"A batch of {len(items):,} is over the limit of {MOST} reviews. Split it.")
    actor = by.actor if isinstance(by, Caller) else by
    outcomes = []
    for item in items:
        try:
            if isinstance(by, Caller):
                service.peek(access.act_on_review, by, item.id)
            review = service.write(
                decisions.decide, item.id, action, actor, comment=comment, digest=item.digest
            )
            outcomes.append(Outcome(id=item.id, review=review))
        except SignoffError as error:
            outcomes.append(Outcome(id=item.id, error=type(error).__name__, message=str(error)))
    return outcomes
