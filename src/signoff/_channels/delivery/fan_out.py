"""From the outbox to deliveries: one for each event, channel and reader."""

from collections.abc import Mapping
from datetime import timedelta

from signoff._channels.delivery import handovers, queue
from signoff._channels.delivery.card_queries import Handovers
from signoff._channels.delivery.outlets import Outlet, readers
from signoff._channels.delivery.queries import Deliveries, Job, Outbox
from signoff._core.records import Event
from signoff._core.state import ReviewRow
from signoff._store.transaction import Tx

# A decision waits for this transaction on SQLite, so it is kept short.
_AT_ONCE = 100
_UNCLAIMED = timedelta(days=1)
_KEPT = timedelta(days=30)
_MOVES = ("review.opened", "review.advanced", "review.closed")
_CHANGES = ("review.decided", "review.advanced", "review.previewed", "review.closed")


def has_work(tx: Tx) -> bool:
    return tx.part(Outbox).has_any()


def fan_out(tx: Tx, outlets: Mapping[str, Outlet]) -> None:
    """The events leave the outbox in the transaction that makes their deliveries."""
    events = [each for each in tx.part(Outbox).take(_AT_ONCE) if each.run_id]
    # A hand-over may flag its review, so that run is locked before anything of it is read.
    for run_id in tx.part(Handovers).runs_outside({each.review_id for each in events}):
        tx.lock(run_id)
    for event in events:
        about = event.review_id if event.type.startswith("review.") else None
        review = tx.reviews.get(about) if about else None
        if about and not review:
            continue
        for outlet in outlets.values():
            if outlet.role == "feed" and event.type in outlet.events:
                if not review or outlet.serves(_groups(review)):
                    queue.add(tx, outlet.name, "notify", event)
            elif outlet.role == "messenger" and review:
                _tell(tx, outlet, event, review)
        if review and event.type in _MOVES:
            handovers.follow(tx, outlets, event, review)


def tidy(tx: Tx, has_channels: bool) -> bool:
    """Drop old rows, and say whether there may be more.

    A server with no channels leaves events for a day, for one that has them.
    """
    tx.part(Deliveries).prune(tx.now - _KEPT)
    return not has_channels and tx.part(Outbox).drop_before(tx.now - _UNCLAIMED, 1000) > 0


def _tell(tx: Tx, outlet: Outlet, event: Event, review: ReviewRow) -> None:
    wanted, jobs = event.type in outlet.events, list[tuple[Job, str]]()
    if event.type in _CHANGES:
        earlier = tx.part(Deliveries).of_review(review.id)
        told = sorted({each.person for each in earlier if each.channel == outlet.name})
        closed = event.type == "review.closed"
        if closed and not told and wanted:
            told = _latecomers(tx, outlet, review)
        if outlet.updates == "always" or (closed and outlet.updates == "at the end"):
            jobs += [("update", person) for person in told]
        elif closed and wanted:
            jobs += [("notify", person) for person in told]
    released = event.type == "review.assigned" and not review.assignee and not outlet.personal
    if wanted and review.status == "pending" and not released:
        jobs += [("notify", person) for person in readers(tx, outlet, review, event.type)]
    if event.type == "review.rerouted" and review.status == "pending":
        jobs += [("notify", person) for person in _newcomers(tx, outlet, event, review)]
    for job, person in jobs:
        queue.add(tx, outlet.name, job, event, person=person)


def _newcomers(tx: Tx, outlet: Outlet, event: Event, review: ReviewRow) -> list[str]:
    """To them the review is new. A group's chat has seen it, and hears only of a takeover."""
    if {"review.opened", "review.assigned"}.isdisjoint(outlet.events):
        return []
    news_to = [*event.data.get("to", ()), *([""] if event.data.get("takes_over") else [])]
    found = readers(tx, outlet, review, event.type)
    # If this channel reaches none of those who took over, it tells others in their place.
    in_place = event.data.get("takes_over") and set(found).isdisjoint(review.asked or ())
    return [person for person in found if in_place or person in news_to]


def _latecomers(tx: Tx, outlet: Outlet, review: ReviewRow) -> list[str]:
    """Who hears of an end with no word before it. A person does only if the settings want that."""
    if not outlet.personal:
        return [""] if outlet.serves(_groups(review)) else []
    return [] if "review.opened" in outlet.events else readers(tx, outlet, review, "review.closed")


def _groups(review: ReviewRow) -> list[str | None]:
    return [review.escalated_to, *(stage.reviewers for stage in review.requirements.stages)]
