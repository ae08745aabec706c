"""What the passing of time does: reminders, escalation, expiry, and claims that run out."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from signoff._accounts import people
from signoff._core.state import ReviewRow, RunRow, StepRow
from signoff._reviews import liveness, routing
from signoff._runs import transitions
from signoff._store import find

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

Due = dict[str, tuple[list[str], list[int]]]


def due(tx: Tx) -> Due:
    """The reviews and steps that time has overtaken, by run."""
    found: Due = defaultdict(lambda: ([], []))
    tx.steps.foresee_lapsed(tx.now)
    for run_id, id in tx.reviews.due(tx.now):
        found[run_id][0].append(id)
    for run_id, number in tx.steps.lapsed(tx.now):
        if liveness.has_lapsed(tx, find.step(tx, run_id, number)):
            found[run_id][1].append(number)
    return found


def apply(tx: Tx, run_id: str, reviews: list[str], steps: list[int]) -> None:
    run = find.run(tx, run_id)
    for id in reviews:
        update_review(tx, run, find.review(tx, id))
    for number in steps:
        update_step(tx, run, find.step(tx, run_id, number))


def update_step(tx: Tx, run: RunRow, step: StepRow) -> None:
    if liveness.has_lapsed(tx, step):
        cause = "its process went silent before it reported a result"
        transitions.lose_track(tx, run, step, "silent", cause)
    elif review := transitions.latest_review(tx, step):
        update_review(tx, run, review)


def update_review(tx: Tx, run: RunRow, review: ReviewRow) -> None:
    """Each timed step is noted on the review under the run's lock, so it happens once."""
    if review.status != "pending" or review.due_at is None or review.due_at > tx.now:
        return
    step = find.step(tx, run.id, review.step)
    if review.expires_at and review.expires_at <= tx.now:
        routing.take_timed_steps(tx, run, review)
        transitions.conclude(tx, run, step, review, None)
    elif not routing.move_on(tx, run, review):
        # The last people that an `all` stage waited for have left its group.
        transitions.conclude(tx, run, step, review, people.consents(review)[-1])
