"""Taking back a call that has not started, for its requester or for the agent that made it."""

from signoff._core import transitions, values
from signoff._core.errors import Conflict, Forbidden
from signoff._core.records import Problem, Review
from signoff._core.reviewing import Actor
from signoff._core.state import ReviewRow, RunState, StepRow
from signoff._reviews import deadlines, decisions, eligibility, reviews
from signoff._store import find
from signoff._store.transaction import Tx


def withdraw(tx: Tx, id: str, by: Actor, comment: str | None = None) -> Review:
    values.name(by.name, "The person who withdraws (`by`)")
    run, step, review = find.locked_review(tx, id)
    if not eligibility.is_requester(run, by):
        raise Forbidden(
            f"Only the person who requested its run can withdraw review {id}, through the "
            "application. A reviewer can reject the call, or cancel the run."
        )
    take_back(tx, run, step, review, by.name, values.text(comment, "the comment", tx.limits))
    return reviews.view(tx, review)


def take_back(
    tx: Tx, run: RunState, step: StepRow, review: ReviewRow, by: str | None, comment: str | None
) -> None:
    """Refuse a review's call, and have its run resumed. `by` is the requester, or None: the agent.

    The caller has locked the run, as a decision and a claim do, so only one of them comes first.
    """
    deadlines.update_step(tx, run, step)
    # An approval that went stale, or that a new rule made too little, has a later review.
    latest = find.latest_review(tx, step) or review
    if latest.withdrawn_by:
        return
    if step.starts:
        raise Conflict(
            f"{step.tool} has already started, so it is too late to withdraw it. "
            f"See `signoff runs show {run.id}` for its outcome."
        )
    if step.ended and latest.status == "approved":
        raise Conflict(f"There is nothing to withdraw. {step.problem and step.problem.message}")
    if step.ended:
        raise decisions.closed(latest)
    said = f": {comment}" if comment else "."
    who = f"{by}, who asked for it," if by else "The agent"
    outcome = (
        "The question has no answer" if latest.kind == "question" else f"{step.tool} did not run"
    )
    message = f"{outcome}. {who} withdrew it{said}"
    latest.withdrawn_by = "requester" if by else "agent"
    transitions.close_review(
        run, latest, "cancelled", by, comment=comment or None, withdrawn_by=latest.withdrawn_by
    )
    # Like a rejection it ends this call alone, and the run goes on.
    problem = Problem(
        kind="rejected",
        message=message,
        by=by,
        comment=comment or None,
        withdrawn_by=latest.withdrawn_by,
    )
    transitions.end_call(run, step, "refused", problem=problem)
    transitions.schedule_resume(run)
