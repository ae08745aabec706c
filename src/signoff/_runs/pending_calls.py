"""The calls that wait in a conversation's other turns, which the agent may take back."""

from signoff._core import transitions, values
from signoff._core.calls import FINAL_ANSWER
from signoff._core.errors import Conflict
from signoff._core.state import ReviewRow, RunState
from signoff._reviews import withdrawals
from signoff._store import find, turns
from signoff._store.transaction import Tx


def withdrawable(tx: Tx, run_id: str) -> list[str]:
    """The ids of those calls' reviews. In a shared conversation, only the same requester's."""
    run = tx.runs.get(run_id)
    waiting = (
        step
        for turn in (_own_turns(tx, run, unfinished=True) if run else ())
        for each in find.tree(tx, turn.id, lock=False)
        for step in tx.steps.unfinished(each.id)
    )
    return [s.review_id for s in waiting if s.review_id and not s.starts and s.tool != FINAL_ANSWER]


def withdraw(tx: Tx, run_id: str, review_id: str) -> str:
    """Withdraw a call for the model of this run, and return what to tell that model."""
    run = find.run(tx, run_id)
    if run.held or run.ended:
        return "Nothing was withdrawn, because a person has stopped this run."
    review = tx.reviews.get(review_id) if review_id.isascii() and review_id.isalnum() else None
    above = review and [review.run_id, *(each.run_id for each in review.parents or ())]
    if not (review and above and {each.id for each in _own_turns(tx, run)}.intersection(above)):
        pending = ", ".join(withdrawable(tx, run_id)) or "none"
        shown = values.shorten(review_id, 50)
        return f"Error: no call of this conversation has the review {shown!r}. Pending: {pending}."
    if review.tool == FINAL_ANSWER:
        return "Error: that is an answer, and only a person can take it back."
    try:
        has_ended = take_back(tx, review, f"in run {run_id!r}")
    except Conflict:
        step = find.step(tx, review.run_id, review.step)
        state = "has already started" if step.starts else "has already been refused"
        return f"Nothing was withdrawn: {review.tool} {state}."
    rest = " Its turn has ended, so do here whatever else it still needs." if has_ended else ""
    return f"{review.tool} is withdrawn, and will not run.{rest}"


def take_back(tx: Tx, review: ReviewRow, where: str) -> bool:
    """Withdraw a review's call. Returns whether its turn has ended.

    The newer turn answers the user, so one with nothing else to wait for ends without an answer.
    """
    run, step, review = find.locked_review(tx, review.id)
    withdrawals.take_back(tx, run, step, review, None, None)
    is_idle = run.status == "paused" and not (run.held or run.lease or run.blocking_reviews)
    is_done = review.withdrawn_by == "agent" and not tx.steps.unfinished(run.id)
    if is_idle and is_done and turns.is_turn(run):
        transitions.set_status(run, "finished", why=f"Its call was withdrawn {where}.")
    return run.ended


def _own_turns(tx: Tx, run: RunState, unfinished: bool = False) -> list[turns.Turn]:
    others = turns.others(tx, run, unfinished=unfinished)
    return [each for each in others if each.requested_by == run.requested_by]
