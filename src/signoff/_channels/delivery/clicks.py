"""Deciding a review by a click on a card's button."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from signoff._accounts import access, people
from signoff._channels.delivery.cards import CARDS, CardRow, is_outdated
from signoff._channels.delivery.snapshots import Snapshot, take_snapshot
from signoff._core import digests, values
from signoff._core.errors import Conflict, Forbidden
from signoff._history import review_detail
from signoff._reviews import deadlines, decisions
from signoff._store import find
from signoff._store.schema.channels import receipts
from signoff._store.statements import insert_if_new
from signoff._store.transaction import Tx


@dataclass(frozen=True)
class Outcome:
    code: str
    """`recorded` if the click decided, or else a word for why it did not."""
    card: CardRow | None = None
    snapshot: Snapshot | None = None


def click(
    tx: Tx,
    id: str,
    card_id: str,
    action: Literal["approve", "reject"],
    who: Mapping[str, str | None],
) -> Outcome:
    """`who` has the clicker's name, if known, for each channel that this callback speaks for.

    A refusal is returned and not raised, so that the click is on record and cannot count later.
    """
    card = CARDS.get(tx, card_id) if card_id.isalnum() else None
    if card is None or card.channel not in who or not tx.reviews.get(card.review_id):
        return Outcome("unknown")
    run, _, review = find.locked_review(tx, card.review_id)
    deadlines.update_review(tx, run, review)
    name = who[card.channel]
    receipt = {"id": values.digest(card.id, id), "at": tx.now}
    if not insert_if_new(tx.connection, receipts, receipt):
        code = "repeated"
    elif name is None or (card.person and len(people.canonical_names(tx, [card.person, name])) > 1):
        code = "stranger"
    elif review.status != "pending":
        code = "closed"
    elif is_outdated(card, review) or not card.decides:
        code = "outdated"
    elif review.since:  # No card has room for a conversation.
        code = "continued"
    else:
        code = _decide(tx, card, name, action)
    return Outcome(code, card, take_snapshot(tx, review, "review.decided", card))


def _decide(tx: Tx, card: CardRow, name: str, action: Literal["approve", "reject"]) -> str:
    try:
        caller = people.caller(tx, name, card.channel)
        rights = review_detail.rights(tx, caller, find.review(tx, card.review_id))
        if action not in rights.actions:
            return rights.obstacle or "forbidden"
        access.act_on_review(tx, caller, card.review_id)
        seen = digests.join(card.digest, card.stage)
        decisions.decide(tx, card.review_id, action, caller.actor, digest=seen)
    except Forbidden:
        return "forbidden"
    except Conflict:
        return "closed"
    return "recorded"
