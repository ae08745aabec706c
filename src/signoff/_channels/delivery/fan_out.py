"""Turning the outbox's events into deliveries: one for each event, channel and recipient."""

from collections.abc import Mapping
from datetime import timedelta

from signoff._channels.delivery import handovers, outbox, queue
from signoff._channels.delivery.queue import Job
from signoff._channels.delivery.recipients import recipients
from signoff._channels.delivery.spec import ChannelSpec
from signoff._core import reviewing
from signoff._core.records import Event
from signoff._core.state import ReviewRow
from signoff._store.schema.channels import deliveries, links, receipts
from signoff._store.transaction import Tx

# A decision waits for this transaction on SQLite, so it is kept short.
_AT_ONCE = 100
_KEPT_IN_OUTBOX = timedelta(days=1)
_KEPT = timedelta(days=30)
_AFFECT_HANDOVERS = ("review.opened", "review.advanced", "review.closed")
_AFFECT_CARDS = (
    "review.decided",
    "review.advanced",
    "review.previewed",
    "review.continued",
    "review.closed",
)


def fan_out(tx: Tx, specs: Mapping[str, ChannelSpec]) -> None:
    """Take the oldest events from the outbox, and add their deliveries in the same transaction."""
    events = [each for each in outbox.take(tx, _AT_ONCE) if each.run_id]
    # A handover may flag its review, so lock those runs before reading their reviews.
    for run_id in handovers.runs_waiting_outside(tx, {each.review_id for each in events}):
        tx.lock(run_id)
    for event in events:
        about = event.review_id if event.type.startswith("review.") else None
        review = tx.reviews.get(about) if about else None
        if about and not review:
            continue
        for spec in specs.values():
            if spec.role == "feed" and event.type in spec.events:
                if not review or spec.serves(_groups(review)):
                    queue.add(tx, spec.name, "notify", event)
            elif spec.role == "messenger" and review:
                _add_messages(tx, spec, event, review)
        if review and event.type in _AFFECT_HANDOVERS:
            handovers.sync(tx, specs, event, review)


def prune(tx: Tx, has_channels: bool) -> bool:
    """Delete old rows, and return whether there may be more. A review's deliveries stay.

    A server with no channels leaves events in the outbox for a day, for a server that has some.
    """
    before = tx.now - _KEPT
    for statement in (
        deliveries.delete().where(deliveries.c.review_id.is_(None), deliveries.c.ended_at < before),
        links.delete().where(links.c.expires_at < before),
        receipts.delete().where(receipts.c.at < before),
    ):
        tx.connection.execute(statement)
    return not has_channels and outbox.drop_before(tx, tx.now - _KEPT_IN_OUTBOX, 1000) > 0


def _add_messages(tx: Tx, spec: ChannelSpec, event: Event, review: ReviewRow) -> None:
    wanted, jobs = event.type in spec.events, list[tuple[Job, str]]()
    if event.type in _AFFECT_CARDS:
        earlier = queue.of_review(tx, review.id)
        notified = sorted({each.person for each in earlier if each.channel == spec.name})
        closed = event.type == "review.closed"
        if closed and not notified and wanted and not review.for_requester:
            notified = _told_only_of_end(tx, spec, review)
        if spec.updates == "always" or (closed and spec.updates == "at the end"):
            jobs += [("update", person) for person in notified]
        elif closed and wanted:
            jobs += [("notify", person) for person in notified]
    released = event.type == "review.assigned" and not review.assignee and not spec.personal
    # For staff, a review opens when the requester passes it on.
    wanted |= bool(event.data.get("confirmed")) and "review.opened" in spec.events
    is_theirs = review.status == "pending" and not event.data.get("for_requester")
    if wanted and is_theirs and not released:
        jobs += [("notify", person) for person in recipients(tx, spec, review, event.type)]
    if event.type == "review.rerouted" and review.status == "pending":
        jobs += [("notify", person) for person in _newly_responsible(tx, spec, event, review)]
    for job, person in jobs:
        queue.add(tx, spec.name, job, event, person=person)


def _newly_responsible(tx: Tx, spec: ChannelSpec, event: Event, review: ReviewRow) -> list[str]:
    """Whom to notify of a rerouted review. A group chat is notified only if others took over."""
    if {"review.opened", "review.assigned"}.isdisjoint(spec.events):
        return []
    added = [*event.data.get("to", ()), *([""] if event.data.get("takes_over") else [])]
    found = recipients(tx, spec, review, event.type)
    # If this channel reaches none of those who took over, it tells others in their place.
    in_place = event.data.get("takes_over") and set(found).isdisjoint(review.asked or ())
    return [person for person in found if in_place or person in added]


def _told_only_of_end(tx: Tx, spec: ChannelSpec, review: ReviewRow) -> list[str]:
    """Whom to tell that a review has closed, if this channel has sent nothing about it yet.

    People are told only on a channel that does not report opened reviews.
    """
    if not spec.personal:
        return [""] if spec.serves(_groups(review)) else []
    return [] if "review.opened" in spec.events else recipients(tx, spec, review, "review.closed")


def _groups(review: ReviewRow) -> list[str | None]:
    if review.for_requester and not review.audience:  # No group has had it yet.
        return []
    staff = reviewing.of_staff(review.requirements.stages)
    return [review.escalated_to, *(stage.reviewers for stage in staff)]
