"""A stage in an outside approval system: handing it over, taking it back, and its result."""

import secrets
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from signoff._accounts import people
from signoff._channels.delivery import queue
from signoff._channels.delivery.card_queries import HandoverRow, Handovers
from signoff._channels.delivery.outlets import Brief, Outlet, brief, digest_of
from signoff._channels.delivery.queries import Deliveries, Outbox
from signoff._core.errors import Conflict, Forbidden, Invalid
from signoff._core.records import Event
from signoff._core.state import ReviewRow
from signoff._reviews import outside_approvals
from signoff._store import find
from signoff._store.transaction import Tx

# A result can come before its instance's id is stored, and then no callback tells of it again.
_FIRST_LOOK = timedelta(seconds=30)
_RAREST = timedelta(hours=2)


@dataclass(frozen=True)
class Errand:
    handover: HandoverRow
    brief: Brief
    job: str
    """`hand_over`, `withdraw` or `look`."""
    deliveries: Sequence[str] = ()


@dataclass(frozen=True)
class Decider:
    name: str
    comment: str
    listed: bool
    """False if the name is no more than an id in that system."""


def follow(tx: Tx, outlets: Mapping[str, Outlet], event: Event, review: ReviewRow) -> None:
    """Bring a review's hand-overs in line with where it stands now."""
    if _recall(tx, event, review) or review.status != "pending" or not review.via:
        return
    if review.via not in outlets or outlets[review.via].role != "approvals":
        why = f"The server's settings have no approval channel named {review.via}."
        _flag(tx, review.id, review.via, why)
        return
    id, digest = secrets.token_hex(16), digest_of(review)
    row = HandoverRow(
        id=id, channel=review.via, review_id=review.id, digest=digest, created_at=tx.now
    )
    tx.part(Handovers).add(row)
    queue.add(tx, review.via, "hand_over", event, subject=id)


def _recall(tx: Tx, event: Event, review: ReviewRow) -> bool:
    """Take back what is out of date, and say whether a hand-over stands."""
    rows = tx.part(Handovers).of_review(review.id)
    for row in rows:
        if row.open and not _is_current(row, review):
            row.open, row.check_at = False, None
            queue.add(tx, row.channel, "withdraw", event, subject=row.id)
    return any(row.open for row in rows)


def make_up(tx: Tx, outlet: Outlet, *, again: bool) -> None:
    """Hand over what waited for this channel to be set up. `again` adds what came back unusable."""
    for id in tx.part(Handovers).awaited(outlet.name):
        _, _, review = find.locked_review(tx, id)
        tried = any(_is_current(row, review) for row in tx.part(Handovers).of_review(id))
        event = tx.part(Outbox).opening(review.run_id, id)
        if event and (again or not tried):
            follow(tx, {outlet.name: outlet}, event, review)


def has_work(tx: Tx, outlet: Outlet) -> bool:
    due = tx.part(Handovers).due(outlet.name, tx.now)
    return bool(queue.ready(tx, outlet) or (due and queue.may_call(tx, outlet, "")))


def take(tx: Tx, outlet: Outlet, owner: str, poll_every: timedelta) -> Errand | None:
    if not queue.holds(tx, outlet.name, owner):
        return None
    handovers = tx.part(Handovers)
    for row in tx.part(Deliveries).due(outlet.name, "", tx.now, 1):
        handover, review = handovers.get(row.subject or ""), tx.reviews.get(row.review_id or "")
        if not (handover and review) or not _is_needed(row.job, handover, review):
            queue.end(tx, row, "skipped")
            return None
        queue.count_call(tx, outlet, "")
        return Errand(handover, brief(tx, review, row.event), row.job, queue.begin(tx, [row]))
    if not (handover := handovers.due(outlet.name, tx.now)):
        return None
    if not (handover.open and (review := tx.reviews.get(handover.review_id))):
        handover.check_at = None
        return None
    # Before the call, so that a callback during it brings another. Vendors ration calls by the
    # month, so an instance is looked at less often as it grows old.
    age = tx.now - handover.created_at
    handover.check_at = tx.now + max(poll_every, min(age / 10, _RAREST))
    queue.count_call(tx, outlet, "")
    return Errand(handover, brief(tx, review, ""), "look")


def note_form(tx: Tx, id: str, form: dict[str, str], instance: str | None) -> None:
    if row := tx.part(Handovers).get(id):
        row.form, row.instance = form, instance


def handed(tx: Tx, errand: Errand, instance: str, poll_every: timedelta | None) -> None:
    _, _, review = find.locked_review(tx, errand.handover.review_id)
    if row := tx.part(Handovers).get(errand.handover.id):
        row.instance = instance
        if row.open and poll_every:
            row.check_at = row.check_at or tx.now + min(poll_every, _FIRST_LOOK)
        if row.open and review.flag and review.flag.code == "outside":
            review.flag = None
    queue.succeed(tx, errand.handover.channel, errand.deliveries)


def refused(tx: Tx, errand: Errand, setback: queue.Setback) -> None:
    was = errand.handover
    find.locked_review(tx, was.review_id)
    row = tx.part(Handovers).get(was.id)
    given_up = queue.fail(tx, was.channel, errand.deliveries, setback)
    if errand.job == "hand_over" and given_up and row and row.open:
        _flag(tx, was.review_id, was.channel, setback.text)
    elif errand.job == "look" and setback.retryable and row and row.check_at:
        row.check_at = min(row.check_at, tx.now + _FIRST_LOOK)


def changed(tx: Tx, channels: Collection[str], instance: str) -> None:
    for row in tx.part(Handovers).of_instance(instance):
        if row.open and row.channel in channels:
            row.check_at = tx.now


def get(tx: Tx, channel: str, id: str) -> HandoverRow | None:
    row = tx.part(Handovers).get(id)
    return row if row and row.channel == channel else None


def conclude(
    tx: Tx, outlet: Outlet, was: HandoverRow, approved: bool, deciders: Sequence[Decider]
) -> None:
    """Record a confirmed result. One for a hand-over that was taken back is ignored."""
    if not (review := _close(tx, was)):
        return
    unsure = _without_id(tx, outlet, review) if approved else []
    doubtful = [each.name for each in deciders if unsure and not each.listed]
    barred = people.barred(tx) | people.spelt(tx, doubtful) if approved else ()
    named = [(people.spelling(tx, each.name), each.comment) for each in deciders]
    try:
        outside_approvals.record(
            tx,
            was.review_id,
            was.channel,
            digest=was.digest,
            approved=approved,
            deciders=[(name, comment) for name, comment in named if name not in barred],
            instance=was.instance or was.id,
        )
    except Conflict:
        pass  # Its deadline has just passed.
    except (Forbidden, Invalid) as error:
        why = str(error)
        if doubtful:
            why = (
                f"{doubtful[0]} approved, and may be {unsure[0]}, who cannot count here. "
                f"Give the id of {unsure[0]} under `people` in the settings."
            )
        _flag(tx, was.review_id, was.channel, why)


def abandon(tx: Tx, was: HandoverRow, why: str) -> None:
    """The instance has ended with nothing that could count. An admin can hand it over again."""
    if _close(tx, was):
        _flag(tx, was.review_id, was.channel, why)


def _close(tx: Tx, was: HandoverRow) -> ReviewRow | None:
    _, _, review = find.locked_review(tx, was.review_id)
    row = tx.part(Handovers).get(was.id)
    if not (row and row.open):
        return None
    row.open, row.check_at = False, None
    return review if _is_current(row, review) else None


def _without_id(tx: Tx, outlet: Outlet, review: ReviewRow) -> list[str]:
    """Colleagues who cannot count in this stage, and could not be told from a stranger there."""
    run = find.run(tx, review.run_id, lock=False)
    names = {each.by for each in people.consents(review) if not each.via}
    asker = run.requested_by and people.spelling(tx, run.requested_by)
    if asker and (tx.users.get(asker) or people.groups_of(tx, asker)):
        names.add(asker)
    return sorted(people.spelt(tx, names) - people.spelt(tx, outlet.listed))


def _is_needed(job: str, row: HandoverRow, review: ReviewRow) -> bool:
    if job == "withdraw":
        return row.form is not None
    return row.open and _is_current(row, review)


def _is_current(row: HandoverRow, review: ReviewRow) -> bool:
    wanted = review.status, review.via, digest_of(review)
    return wanted == ("pending", row.channel, row.digest)


def _flag(tx: Tx, id: str, channel: str, why: str) -> None:
    with suppress(Conflict):
        outside_approvals.fail(tx, id, channel, why)
