"""Reminders, escalation, expiry, and claims that run out.

Whoever next reads or locks a run applies these, so they hold with no worker running.
"""

from collections import defaultdict

from signoff._core import transitions
from signoff._core.state import ReviewRow, RunState, StepRow
from signoff._reviews import eligibility, liveness, opening, routing
from signoff._store import find
from signoff._store.transaction import Tx

Due = dict[str, tuple[list[str], list[int]]]


def due(tx: Tx) -> Due:
    """The ids of the reviews and the numbers of the steps that are overdue, by run."""
    found: Due = defaultdict(lambda: ([], []))
    for run_id, id, number in tx.reviews.overdue():
        if id:
            found[run_id][0].append(id)
        elif number and liveness.claim_has_expired(tx, find.step(tx, run_id, number)):
            found[run_id][1].append(number)
    return found


def apply(tx: Tx, run_id: str, reviews: list[str], steps: list[int]) -> None:
    run = find.run(tx, run_id)
    for id in reviews:
        update_review(tx, run, find.review(tx, id))
    for number in steps:
        update_step(tx, run, find.step(tx, run_id, number))


def update_step(tx: Tx, run: RunState, step: StepRow) -> None:
    if liveness.claim_has_expired(tx, step):
        cause = "its process went silent before it reported a result"
        opening.ask_for_outcome(tx, run, step, "silent", cause)
    elif review := transitions.blocking_review(run, step):
        update_review(tx, run, review)


def update_review(tx: Tx, run: RunState, review: ReviewRow) -> None:
    """Take the timed steps that are due. Each is noted on the review, so it happens once."""
    if review.status != "pending" or review.due_at is None or review.due_at > tx.now:
        return
    step = find.step(tx, run.id, review.step)
    if review.expires_at and review.expires_at <= tx.now:
        routing.take_timed_steps(tx, run, review)
        transitions.conclude_review(run, step, review, None)
    elif not routing.reroute(tx, run, review):
        # The last people that an `all` stage waited for have left its group.
        transitions.conclude_review(run, step, review, eligibility.approvals(review)[-1])
