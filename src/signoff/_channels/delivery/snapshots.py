"""The facts about a review from which a message is written."""

from dataclasses import dataclass

from signoff._channels.delivery.cards import CardRow, is_outdated
from signoff._core.records import Review
from signoff._core.state import ReviewRow
from signoff._reviews import eligibility, reviews
from signoff._store import find, policies
from signoff._store.transaction import Tx


@dataclass(frozen=True)
class Snapshot:
    """A review as it stands when a message about it is sent. It is never stored."""

    review: Review
    event: str
    responsible: list[str]
    requested_by: str | None
    timezone: str
    """The policy's time zone, since the readers of a group chat may be in different ones."""
    outdated: bool = False
    """True for a card that showed other arguments, or an earlier stage."""


def take_snapshot(tx: Tx, review: ReviewRow, event: str, card: CardRow | None = None) -> Snapshot:
    run = find.run(tx, review.run_id, lock=False)
    waits_for_people = review.status == "pending" and not review.via
    names = eligibility.responsible(tx, run, review) if waits_for_people else []
    outdated = card is not None and is_outdated(card, review)
    zone = policies.current(tx).timezone
    return Snapshot(reviews.view(tx, review), event, names, run.requested_by, zone, outdated)
