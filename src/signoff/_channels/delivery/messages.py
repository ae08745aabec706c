"""What one recipient gets next: a message, a digest of many, or a change to a card."""

from dataclasses import dataclass, field
from datetime import timedelta

from signoff._channels.delivery import cards, channel_state, links, queue
from signoff._channels.delivery.cards import CARDS, CardRow
from signoff._channels.delivery.queue import DeliveryError, DeliveryRow
from signoff._channels.delivery.recipients import email_of, recipients
from signoff._channels.delivery.snapshots import Snapshot, take_snapshot
from signoff._channels.delivery.spec import ChannelSpec
from signoff._core import values
from signoff._core.state import ReviewRow
from signoff._store.transaction import Tx

BETWEEN_DIGESTS = timedelta(seconds=15)
_MOST_IN_DIGEST = 1000
_MOST_ROUTES_IN_DIGEST = 20

Due = list[tuple[DeliveryRow, ReviewRow]]


@dataclass(frozen=True, kw_only=True)
class Outgoing:
    """Something to send to one recipient, and the deliveries that it completes."""

    id: str
    deliveries: list[str]
    person: str
    email: str | None
    """The address in the person's account."""


@dataclass(frozen=True, kw_only=True)
class Single(Outgoing):
    """A message about one review."""

    snapshot: Snapshot
    token: str | None = None
    """The token of a personal link, if the message is to have one."""
    reference: str | None = None
    """The vendor's reference to the card to change. None for a new message."""
    state_hash: str


@dataclass(frozen=True, kw_only=True)
class Digest(Outgoing):
    """One message in place of many."""

    waiting: list[str] = field(default_factory=list)
    """The tool of each review that is pending."""
    closed: list[str] = field(default_factory=list)
    """The status of each review that has closed."""
    responsible: list[str] = field(default_factory=list)


def take(tx: Tx, spec: ChannelSpec, owner: str, person: str) -> Single | Digest | None:
    """Begin an attempt at what is due for a recipient. New messages go before changes to cards."""
    state = channel_state.get(tx, spec.name)
    if state.lease != owner or not channel_state.may_call(tx, spec, state, person):
        return None
    new, changes = _triage(tx, spec, person)
    sent = channel_state.recent_calls(tx, state, _new_messages_key(person))
    if len(sent) >= spec.digest_after and tx.now < sent[-1] + BETWEEN_DIGESTS:
        queue.update(tx, [row.id for row, _ in new], due_at=sent[-1] + BETWEEN_DIGESTS)
    elif new:
        channel_state.count_call(tx, spec, state, person, _new_messages_key(person))
        if len(new) > 1 and len(sent) + len(new) > spec.digest_after:
            return _digest(tx, new, person)
        return _new_message(tx, spec, *new[0])
    if not changes:
        return None
    channel_state.count_call(tx, spec, state, person)
    row, review = changes[0]
    card = _cards_to_update(tx, spec.name, person, review)[0]
    return Single(
        id=card.id,
        deliveries=queue.begin_attempt(tx, [row]),
        person=person,
        email=email_of(tx, person),
        snapshot=take_snapshot(tx, review, row.event, card),
        reference=card.reference,
        state_hash=cards.state_hash(review),
    )


def succeed(tx: Tx, channel: str, sent: Single | Digest, reference: str | None) -> None:
    if isinstance(sent, Digest):
        queue.succeed(tx, channel, sent.deliveries, "digested")
        return
    queue.succeed(tx, channel, sent.deliveries)
    if card := CARDS.get(tx, sent.id):
        CARDS.update(tx, card, reference=card.reference or reference, shown=sent.state_hash)
    # After a reminder the recipient has a second card, which the same delivery must change too.
    review = tx.reviews.get(sent.snapshot.review.id) if sent.reference else None
    if review and _cards_to_update(tx, channel, sent.person, review):
        queue.reopen(tx, sent.deliveries)


def fail(tx: Tx, channel: str, sent: Single | Digest, error: DeliveryError) -> None:
    given_up = queue.fail(tx, channel, sent.deliveries, error)
    if given_up and (card := CARDS.get(tx, sent.id)) and card.reference:
        # The card was deleted, or is too old to change. The recipient's other cards are still
        # changed, and if there is none, the review's end is sent as a new message.
        CARDS.update(tx, card, reference=None)
        queue.reopen(tx, sent.deliveries)


def _triage(tx: Tx, spec: ChannelSpec, person: str) -> tuple[Due, Due]:
    """Split what is due into new messages and changes to cards, and drop what is out of date.

    Of several new messages about one review, only the latest is kept.
    """
    new: dict[str, tuple[DeliveryRow, ReviewRow]] = {}
    changes: Due = []
    needless, superseded = [], []
    rows = queue.due(tx, spec.name, person, _MOST_IN_DIGEST)
    theirs = cards.of_recipient(tx, spec.name, person, {row.review_id for row in rows})
    changeable = {card.review_id for card in theirs if card.reference}
    attempted = {card.id: card for card in theirs}
    for row in rows:
        review, is_end = tx.reviews.get(row.review_id or ""), row.event == "review.closed"
        if review is None:
            needless.append(row.id)
        elif row.job == "update" and review.id in changeable:
            if any(cards.needs_update(c, review) for c in theirs if c.review_id == review.id):
                changes.append((row, review))
            else:
                needless.append(row.id)
        elif row.job == "update" and not (is_end and row.event in spec.events):
            needless.append(row.id)
        elif is_end or _is_still_wanted(tx, spec, row, review, attempted.get(row.id)):
            superseded += [new[review.id][0].id] if review.id in new else []
            new[review.id] = row, review
        else:
            superseded.append(row.id)
    queue.end(tx, superseded, "skipped")
    queue.update(tx, [row.id for row, _ in new.values() if row.job != "notify"], job="notify")
    queue.delete(tx, needless)
    return list(new.values()), changes


def _is_still_wanted(
    tx: Tx, spec: ChannelSpec, row: DeliveryRow, review: ReviewRow, attempted: CardRow | None
) -> bool:
    # An attempt that seemed to fail may have arrived, so its id is never used for other arguments.
    if review.status != "pending" or (attempted and cards.is_outdated(attempted, review)):
        return False
    return row.person in recipients(tx, spec, review, row.event)


def _new_message(tx: Tx, spec: ChannelSpec, row: DeliveryRow, review: ReviewRow) -> Single:
    pending = review.status == "pending"
    if pending and (spec.buttons or spec.updates != "never") and not CARDS.get(tx, row.id):
        card = CardRow(
            id=row.id,
            channel=spec.name,
            person=row.person,
            review_id=review.id,
            digest=cards.digest_of(review),
            stage=review.stage,
            decides=False,
        )
        CARDS.insert(tx, card)
    life = spec.link_life if pending and row.event != "review.flagged" else None
    return Single(
        id=row.id,
        deliveries=queue.begin_attempt(tx, [row]),
        person=row.person,
        email=email_of(tx, row.person),
        snapshot=take_snapshot(tx, review, row.event),
        token=links.issue(tx, spec.name, row.person, review, life) if life else None,
        state_hash=cards.state_hash(review),
    )


def _digest(tx: Tx, new: Due, person: str) -> Digest:
    pending = [review for _, review in new if review.status == "pending"]
    # Reviews that are routed alike have the same people responsible, so one of each is enough.
    routes = {(each.reviewers, each.assignee, each.escalated_to): each for each in pending}
    samples = list(routes.values())[:_MOST_ROUTES_IN_DIGEST]
    responsible = {name for each in samples for name in take_snapshot(tx, each, "").responsible}
    return Digest(
        id=values.fingerprint([row.id for row, _ in new]),
        responsible=sorted(responsible),
        waiting=[review.tool for review in pending],
        closed=[review.status for _, review in new if review.status != "pending"],
        person=person,
        email=email_of(tx, person),
        deliveries=queue.begin_attempt(tx, [row for row, _ in new]),
    )


def _cards_to_update(tx: Tx, channel: str, person: str, review: ReviewRow) -> list[CardRow]:
    theirs = cards.of_recipient(tx, channel, person, [review.id])
    return [card for card in theirs if cards.needs_update(card, review)]


def _new_messages_key(person: str) -> str:
    """The key under which a person's new messages are counted. No name contains a tab."""
    return f"\t{person}"
