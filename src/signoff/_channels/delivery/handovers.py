"""Handing a review's stage to an outside approval system, withdrawing it, and its result."""

import secrets
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import bindparam, select

from signoff._accounts import people
from signoff._channels.delivery import channel_state, outbox, queue
from signoff._channels.delivery.cards import digest_of
from signoff._channels.delivery.snapshots import Snapshot, take_snapshot
from signoff._channels.delivery.spec import ChannelSpec
from signoff._core import digests
from signoff._core.errors import Conflict, Forbidden, Invalid
from signoff._core.records import Event
from signoff._core.state import ReviewRow
from signoff._reviews import eligibility, outside_approvals, said_since
from signoff._store import find
from signoff._store.row_table import RowTable
from signoff._store.schema.channels import handovers
from signoff._store.schema.runs import reviews
from signoff._store.transaction import Tx

# A callback that comes before its instance's id is stored is lost, so the first poll is early.
_FIRST_POLL = timedelta(seconds=30)
_LONGEST_BETWEEN_POLLS = timedelta(hours=2)


@dataclass(frozen=True, kw_only=True)
class HandoverRow:
    """One stage of a review, in an outside approval system."""

    id: str
    channel: str
    review_id: str
    digest: str
    """Of the call, and of how much the user had said since when it was handed over."""
    open: bool = True
    form: dict[str, str] | None = None
    """A hash of each field that was sent. None means that no attempt to send it has begun."""
    instance: str | None = None
    """That system's id for the request."""
    created_at: datetime
    check_at: datetime | None = None
    """When to poll that system next."""


_HANDOVERS = RowTable(handovers, HandoverRow)
_OF_REVIEW = select(handovers).where(handovers.c.review_id == bindparam("id"))
_NEXT_TO_POLL = (
    select(handovers)
    .where(handovers.c.channel == bindparam("channel"), handovers.c.check_at <= bindparam("now"))
    .order_by(handovers.c.check_at)
    .limit(1)
)


@dataclass(frozen=True)
class Task:
    """One call to make to an approval system."""

    handover: HandoverRow
    snapshot: Snapshot
    job: str
    """`hand_over`, `withdraw` or `poll`."""
    deliveries: Sequence[str] = ()


@dataclass(frozen=True)
class Decider:
    """Someone who decided in the outside system."""

    name: str
    comment: str
    listed: bool
    """False if the name is no more than an id in that system."""


def sync(tx: Tx, specs: Mapping[str, ChannelSpec], event: Event, review: ReviewRow) -> None:
    """Withdraw a review's outdated handovers, and add one if its current stage needs it."""
    if _withdraw_outdated(tx, event, review) or review.status != "pending" or not review.via:
        return
    if review.via not in specs or specs[review.via].role != "approvals":
        why = f"The server's settings have no approval channel named {review.via}."
        _flag(tx, review.id, review.via, why)
        return
    id, digest = secrets.token_hex(16), digests.join(digest_of(review), 1, said_since.count(review))
    row = HandoverRow(
        id=id, channel=review.via, review_id=review.id, digest=digest, created_at=tx.now
    )
    _HANDOVERS.insert(tx, row)
    queue.add(tx, review.via, "hand_over", event, subject=id)


def _withdraw_outdated(tx: Tx, event: Event, review: ReviewRow) -> bool:
    """Withdraw the handovers that are out of date, and return whether a current one remains."""
    rows = [row for row in _HANDOVERS.all(tx, _OF_REVIEW, id=review.id) if row.open]
    for row in rows:
        if not _is_current(row, review):
            _HANDOVERS.update(tx, row, open=False, check_at=None)
            queue.add(tx, row.channel, "withdraw", event, subject=row.id)
    return any(_is_current(row, review) for row in rows)


def waiting_reviews(tx: Tx, channel: str, *, flagged: bool = False) -> list[str]:
    """The ids of the pending reviews whose stage is with this channel, in order of their runs."""
    query = select(reviews.c.id).where(reviews.c.status == "pending", reviews.c.via == channel)
    if flagged:
        query = query.where(reviews.c.flag.is_not(None))
    return list(tx.connection.scalars(query.order_by(reviews.c.run_id)))


def runs_waiting_outside(tx: Tx, review_ids: Iterable[str | None]) -> list[str]:
    """In order, the runs of those among these reviews whose stage is with an outside system."""
    outside = reviews.c.id.in_(list(review_ids)), reviews.c.via.is_not(None)
    return sorted(set(tx.connection.scalars(select(reviews.c.run_id).where(*outside))))


def add_missing(tx: Tx, spec: ChannelSpec, *, again: bool) -> None:
    """Hand over the reviews that were waiting for this channel to be set up.

    With `again`, also hand over those whose earlier handover ended with no usable result.
    """
    for id in waiting_reviews(tx, spec.name):
        _, _, review = find.locked_review(tx, id)
        tried = any(_is_current(row, review) for row in _HANDOVERS.all(tx, _OF_REVIEW, id=id))
        event = outbox.first_event_of(tx, review.run_id, id)
        if event and (again or not tried):
            sync(tx, {spec.name: spec}, event, review)


def has_work(tx: Tx, spec: ChannelSpec) -> bool:
    if queue.ready_recipients(tx, spec):
        return True
    due = _HANDOVERS.first(tx, _NEXT_TO_POLL, channel=spec.name, now=tx.now)
    return due is not None and channel_state.may_call(tx, spec, channel_state.get(tx, spec.name))


def take(tx: Tx, spec: ChannelSpec, owner: str, poll_every: timedelta) -> Task | None:
    """Begin the next task, if `owner` holds the channel's lease. Deliveries go before polls."""
    if (state := channel_state.get(tx, spec.name)).lease != owner:
        return None
    for row in queue.due(tx, spec.name, "", 1):
        handover = _HANDOVERS.get(tx, row.subject or "")
        review = tx.reviews.get(row.review_id or "")
        if not (handover and review) or not _is_needed(row.job, handover, review):
            queue.end(tx, [row.id], "skipped")
            return None
        channel_state.count_call(tx, spec, state, "")
        snapshot = take_snapshot(tx, review, row.event)
        return Task(handover, snapshot, row.job, queue.begin_attempt(tx, [row]))
    if not (handover := _HANDOVERS.first(tx, _NEXT_TO_POLL, channel=spec.name, now=tx.now)):
        return None
    if not (handover.open and (review := tx.reviews.get(handover.review_id))):
        _HANDOVERS.update(tx, handover, check_at=None)
        return None
    # The next poll is scheduled before this one, so that a callback meanwhile can bring it forward.
    # Vendors limit calls per month, so an instance is polled less often as it gets older.
    wait = max(poll_every, min((tx.now - handover.created_at) / 10, _LONGEST_BETWEEN_POLLS))
    handover = _HANDOVERS.update(tx, handover, check_at=tx.now + wait)
    channel_state.count_call(tx, spec, state, "")
    return Task(handover, take_snapshot(tx, review, ""), "poll")


def note_form(tx: Tx, id: str, form: dict[str, str], instance: str | None) -> None:
    """Record what is about to be sent, since the attempt may arrive and still seem to fail."""
    _HANDOVERS.update_where(tx, handovers.c.id == id, form=form, instance=instance)


def succeed(tx: Tx, task: Task, instance: str, poll_every: timedelta | None) -> None:
    """Record that the outside system has accepted a handover."""
    _, _, review = find.locked_review(tx, task.handover.review_id)
    if row := _HANDOVERS.get(tx, task.handover.id):
        _HANDOVERS.update(tx, row, instance=instance)
        if row.open and poll_every and not row.check_at:
            _HANDOVERS.update(tx, row, check_at=tx.now + min(poll_every, _FIRST_POLL))
        if row.open and review.flag and review.flag.code == "outside":
            review.flag = None
    queue.succeed(tx, task.handover.channel, task.deliveries)


def fail(tx: Tx, task: Task, error: queue.DeliveryError) -> None:
    """Record that a task failed. A handover that is given up flags its review."""
    find.locked_review(tx, task.handover.review_id)
    row = _HANDOVERS.get(tx, task.handover.id)
    given_up = queue.fail(tx, task.handover.channel, task.deliveries, error)
    if task.job == "hand_over" and given_up and row and row.open:
        _flag(tx, row.review_id, row.channel, error.text)
    elif task.job == "poll" and error.retryable and row and row.check_at:
        _HANDOVERS.update(tx, row, check_at=min(row.check_at, tx.now + _FIRST_POLL))


def poll_now(tx: Tx, channels: Collection[str], instance: str) -> None:
    """Fetch an instance at once, because a callback says that it has changed."""
    which = handovers.c.instance == instance, handovers.c.channel.in_(channels)
    _HANDOVERS.update_where(tx, *which, handovers.c.open, check_at=tx.now)


def get(tx: Tx, channel: str, id: str) -> HandoverRow | None:
    row = _HANDOVERS.get(tx, id)
    return row if row and row.channel == channel else None


def conclude(
    tx: Tx, spec: ChannelSpec, handover: HandoverRow, approved: bool, deciders: Sequence[Decider]
) -> None:
    """Record a confirmed result. A result for a withdrawn handover is ignored."""
    if not (review := _close(tx, handover)):
        return
    call, _, said = digests.split(handover.digest)
    if approved and said != said_since.count(review):
        # An instance cannot be changed, so its approvers get a new one with the later messages.
        if event := outbox.first_event_of(tx, review.run_id, review.id):
            sync(tx, {spec.name: spec}, event, review)
        return
    excluded = _excluded_without_id(tx, spec, review) if approved else []
    unlisted = [each.name for each in deciders if excluded and not each.listed]
    barred = people.barred(tx) | people.canonical_names(tx, unlisted) if approved else ()
    named = [(people.canonical_name(tx, each.name), each.comment) for each in deciders]
    try:
        outside_approvals.record(
            tx,
            handover.review_id,
            handover.channel,
            digest=call,
            approved=approved,
            deciders=[(name, comment) for name, comment in named if name not in barred],
            instance=handover.instance or handover.id,
        )
    except Conflict:
        pass  # Its deadline has just passed.
    except (Forbidden, Invalid) as error:
        why = str(error)
        if unlisted:
            why = (
                f"{unlisted[0]} approved, and may be {excluded[0]}, who cannot count here. "
                f"Give the id of {excluded[0]} under `people` in the settings."
            )
        _flag(tx, handover.review_id, handover.channel, why)


def abandon(tx: Tx, handover: HandoverRow, why: str) -> None:
    """Flag a review whose instance ended with no usable result. An admin can send it again."""
    if _close(tx, handover):
        _flag(tx, handover.review_id, handover.channel, why)


def _close(tx: Tx, handover: HandoverRow) -> ReviewRow | None:
    """Close a handover, and return its review if that was still waiting for it."""
    _, _, review = find.locked_review(tx, handover.review_id)
    row = _HANDOVERS.get(tx, handover.id)
    if not (row and row.open):
        return None
    _HANDOVERS.update(tx, row, open=False, check_at=None)
    return review if _is_current(row, review) else None


def _excluded_without_id(tx: Tx, spec: ChannelSpec, review: ReviewRow) -> list[str]:
    """The requester and earlier approvers for whom the settings give no id in that system.

    They cannot count in this stage, and an approver with an unknown id could be one of them.
    """
    run = find.run(tx, review.run_id, lock=False)
    names = {each.by for each in eligibility.approvals(review) if not each.via}
    requester = run.requested_by and people.canonical_name(tx, run.requested_by)
    if requester and (people.account(tx, requester) or people.groups_of(tx, requester)):
        names.add(requester)
    return sorted(people.canonical_names(tx, names) - people.canonical_names(tx, spec.listed))


def _is_needed(job: str, row: HandoverRow, review: ReviewRow) -> bool:
    if job == "withdraw":
        return row.form is not None
    return row.open and _is_current(row, review)


def _is_current(row: HandoverRow, review: ReviewRow) -> bool:
    wanted = review.status, review.via, digest_of(review)
    return wanted == ("pending", row.channel, digests.split(row.digest).call)


def _flag(tx: Tx, id: str, channel: str, why: str) -> None:
    with suppress(Conflict):
        outside_approvals.fail(tx, id, channel, why)
