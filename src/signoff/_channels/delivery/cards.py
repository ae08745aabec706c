"""Cards: chat messages about a review that can be changed later, and may have buttons."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import bindparam, select

from signoff._core import values
from signoff._core.state import ReviewRow
from signoff._store.row_table import RowTable
from signoff._store.schema.channels import cards
from signoff._store.transaction import Tx


@dataclass(frozen=True, kw_only=True)
class CardRow:
    id: str
    channel: str
    person: str
    review_id: str
    digest: str
    """The digest of the call that it showed. A click decides that call and no other."""
    stage: int
    decides: bool
    """Whether its buttons count. They do only if the card shows all the arguments."""
    reference: str | None = None
    """What the vendor needs in order to change it. None until it is known to have arrived."""
    shown: str | None = None
    """The `state_hash` of the review as the card shows it."""


CARDS = RowTable(cards, CardRow)
_OF_RECIPIENT = select(cards).where(
    cards.c.review_id.in_(bindparam("ids", expanding=True)),
    cards.c.channel == bindparam("channel"),
    cards.c.person == bindparam("person"),
)


def of_recipient(
    tx: Tx, channel: str, person: str, review_ids: Iterable[str | None]
) -> list[CardRow]:
    return CARDS.all(tx, _OF_RECIPIENT, channel=channel, person=person, ids=list(review_ids))


def set_decides(tx: Tx, id: str, decides: bool) -> None:
    CARDS.update_where(tx, cards.c.id == id, decides=decides)


def is_outdated(card: CardRow, review: ReviewRow) -> bool:
    """Whether the card was sent for other arguments, or for another stage."""
    return (card.digest, card.stage) != (digest_of(review), review.stage)


def needs_update(card: CardRow, review: ReviewRow) -> bool:
    return card.reference is not None and card.shown != state_hash(review)


def state_hash(review: ReviewRow) -> str:
    """A hash that changes whenever a card of this review should be redrawn."""
    state = [review.status, review.stage, len(review.decisions), review.preview]
    return values.fingerprint([*state, len(review.since)] if review.since else state)


def digest_of(review: ReviewRow) -> str:
    return values.digest(review.tool, review.args)
