"""What one reader gets next: a message, a digest of many, or a change to a card."""

from dataclasses import dataclass, field
from datetime import timedelta

from signoff._channels.delivery import links, queue
from signoff._channels.delivery.card_queries import CardRow, Cards
from signoff._channels.delivery.health import email_of
from signoff._channels.delivery.outlets import Brief, Outlet, brief, digest_of, is_outdated, readers
from signoff._channels.delivery.queries import Channels, Deliveries, DeliveryRow
from signoff._core import values
from signoff._core.state import ReviewRow
from signoff._store.transaction import Tx

BETWEEN_DIGESTS = timedelta(seconds=15)
_MOST_IN_DIGEST = 1000
_MOST_ASKED = 20

Due = list[tuple[DeliveryRow, ReviewRow]]


@dataclass(frozen=True, kw_only=True)
class Errand:
    id: str
    deliveries: list[str]
    person: str
    email: str | None
    """From the person's account."""


@dataclass(frozen=True, kw_only=True)
class Single(Errand):
    brief: Brief
    token: str | None = None
    """For a personal link."""
    reference: str | None = None
    """Of the card to change. Without it, this is a new message."""
    shows: str


@dataclass(frozen=True, kw_only=True)
class Digest(Errand):
    waiting: list[str] = field(default_factory=list)
    """The tool of each review that is pending."""
    closed: list[str] = field(default_factory=list)
    """The status of each that is not."""
    responsible: list[str] = field(default_factory=list)


def take(tx: Tx, outlet: Outlet, owner: str, person: str) -> Single | Digest | None:
    """News comes before changes to cards."""
    if not queue.holds(tx, outlet.name, owner) or not queue.may_call(tx, outlet, person):
        return None
    news, changes = _sorted_out(tx, outlet, person)
    sent = queue.recent(tx, tx.part(Channels).get(outlet.name), _new(person))
    if len(sent) >= outlet.digest_after and tx.now < sent[-1] + BETWEEN_DIGESTS:
        for row, _ in news:
            row.due_at = sent[-1] + BETWEEN_DIGESTS
    elif news:
        queue.count_call(tx, outlet, person, _new(person))
        if len(news) > 1 and len(sent) + len(news) > outlet.digest_after:
            return _digest(tx, news, person)
        return _message(tx, outlet, *news[0])
    if not changes:
        return None
    queue.count_call(tx, outlet, person)
    row, review = changes[0]
    card = _behind(tx, row, review)[0]
    return Single(
        id=card.id,
        deliveries=queue.begin(tx, [row]),
        person=person,
        email=email_of(tx, person),
        brief=brief(tx, review, row.event, card),
        reference=card.reference,
        shows=_state(review),
    )


def arm(tx: Tx, id: str) -> None:
    """Let a card's buttons decide, now that it is known to show all the arguments."""
    if card := tx.part(Cards).get(id):
        card.decides = True


def disarm(tx: Tx, id: str) -> None:
    """The vendor refused to show those arguments after all."""
    if card := tx.part(Cards).get(id):
        card.decides = False


def arrived(tx: Tx, channel: str, errand: Single | Digest, reference: str | None) -> None:
    if isinstance(errand, Digest):
        queue.succeed(tx, channel, errand.deliveries, "digested")
        return
    queue.succeed(tx, channel, errand.deliveries)
    if card := tx.part(Cards).get(errand.id):
        card.reference, card.shown = card.reference or reference, errand.shows
    for row in tx.part(Deliveries).among(errand.deliveries):
        review = tx.reviews.get(errand.brief.review.id)
        if errand.reference and review and _behind(tx, row, review):  # A reminder made a second.
            row.status, row.attempts, row.due_at, row.ended_at = "pending", 0, tx.now, None


def refused(tx: Tx, channel: str, errand: Single | Digest, setback: queue.Setback) -> None:
    given_up = queue.fail(tx, channel, errand.deliveries, setback)
    if given_up and (card := tx.part(Cards).get(errand.id)) and card.reference:
        # It was deleted, or is too old. The reader's other cards are still changed, and if none
        # is left the end comes as a message.
        card.reference = None
        for row in tx.part(Deliveries).among(errand.deliveries):
            row.status, row.attempts, row.due_at, row.ended_at = "pending", 0, tx.now, None


def _sorted_out(tx: Tx, outlet: Outlet, person: str) -> tuple[Due, Due]:
    """What is due, less what time has overtaken. Of one review, only the latest news is kept."""
    news: dict[str, tuple[DeliveryRow, ReviewRow]] = {}
    changes: Due = []
    needless = []
    rows = tx.part(Deliveries).due(outlet.name, person, tx.now, _MOST_IN_DIGEST)
    reviews = {row.id: tx.reviews.get(row.review_id or "") for row in rows}
    cards = tx.part(Cards).of_reader(outlet.name, person, {row.review_id for row in rows})
    changeable = {card.review_id for card in cards if card.reference}
    tried = {card.id: card for card in cards}
    overtaken = []
    for row in rows:
        review, is_end = reviews[row.id], row.event == "review.closed"
        if review is None:
            needless.append(row.id)
        elif row.job == "update" and review.id in changeable:
            if any(_is_behind(card, review) for card in cards if card.review_id == review.id):
                changes.append((row, review))
            else:
                needless.append(row.id)
        elif row.job == "update" and not (is_end and row.event in outlet.events):
            needless.append(row.id)
        elif is_end or _still_holds(tx, outlet, row, review, tried.get(row.id)):
            overtaken += [news[review.id][0]] if review.id in news else []
            news[review.id] = row, review
        else:
            overtaken.append(row)
    for row in overtaken:
        queue.end(tx, row, "skipped")
    for row, _ in news.values():
        row.job = "notify"
    tx.part(Deliveries).remove(needless)
    return list(news.values()), changes


def _still_holds(
    tx: Tx, outlet: Outlet, row: DeliveryRow, review: ReviewRow, tried: CardRow | None
) -> bool:
    # An attempt that seemed to fail may have arrived, so its id never stands for other arguments.
    if review.status != "pending" or (tried and is_outdated(tried, review)):
        return False
    return row.person in readers(tx, outlet, review, row.event)


def _message(tx: Tx, outlet: Outlet, row: DeliveryRow, review: ReviewRow) -> Single:
    cards, pending = tx.part(Cards), review.status == "pending"
    if pending and (outlet.buttons or outlet.updates != "never") and not cards.get(row.id):
        card = CardRow(
            id=row.id,
            channel=outlet.name,
            person=row.person,
            review_id=review.id,
            digest=digest_of(review),
            stage=review.stage,
            decides=False,
        )
        cards.add(card)
    asks = pending and row.event != "review.flagged"
    life = outlet.link_life if asks else None
    return Single(
        id=row.id,
        deliveries=queue.begin(tx, [row]),
        person=row.person,
        email=email_of(tx, row.person),
        brief=brief(tx, review, row.event),
        token=links.issue(tx, outlet.name, row.person, review, life) if life else None,
        shows=_state(review),
    )


def _digest(tx: Tx, news: Due, person: str) -> Digest:
    pending = [review for _, review in news if review.status == "pending"]
    turns = {(each.reviewers, each.assignee, each.escalated_to): each for each in pending}
    asked = (brief(tx, each, "").responsible for each in list(turns.values())[:_MOST_ASKED])
    return Digest(
        id=values.fingerprint([row.id for row, _ in news]),
        responsible=sorted({name for names in asked for name in names}),
        waiting=[review.tool for review in pending],
        closed=[review.status for _, review in news if review.status != "pending"],
        person=person,
        email=email_of(tx, person),
        deliveries=queue.begin(tx, [row for row, _ in news]),
    )


def _behind(tx: Tx, row: DeliveryRow, review: ReviewRow) -> list[CardRow]:
    cards = tx.part(Cards).of_reader(row.channel, row.person, [review.id])
    return [card for card in cards if _is_behind(card, review)]


def _is_behind(card: CardRow, review: ReviewRow) -> bool:
    return card.reference is not None and card.shown != _state(review)


def _state(review: ReviewRow) -> str:
    progress = [review.status, review.stage, len(review.decisions), review.preview]
    return values.fingerprint(progress)


def _new(person: str) -> str:
    """The key under which new messages are counted. No name holds a tab."""
    return f"\t{person}"
