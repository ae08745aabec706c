"""The ways in which a step ends and a review opens or closes. Each writes its event."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from signoff._advice import risk_scores
from signoff._core import model_text, reviewing
from signoff._core.calls import FINAL_ANSWER
from signoff._core.records import (
    Decision,
    Finding,
    Problem,
    ReviewKind,
    ReviewStatus,
    RunStatus,
    StepStatus,
)
from signoff._core.reviewing import ReviewRequirements
from signoff._core.state import ReviewRow, RunRow, StepRow
from signoff._policy import verdict
from signoff._reviews import cases, routing
from signoff._runs import scheduling
from signoff._store import find, policies

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


def set_status(tx: Tx, run: RunRow, status: RunStatus, by: str | None = None, **data: Any) -> None:
    if run.status != status and not run.ended:
        run.status = status
        run.error = data.get("error")
        tx.emit(run, "run.resumed" if status == "running" else f"run.{status}", by=by, **data)
        scheduling.status_changed(tx, run)


def blocking_reviews(tx: Tx, run: RunRow) -> list[ReviewRow]:
    return [review for review in tx.reviews.pending(run.id) if review.blocks]


def latest_review(tx: Tx, step: StepRow) -> ReviewRow | None:
    return find.review(tx, step.review_id) if step.review_id else None


def end_call(
    tx: Tx,
    run: RunRow,
    step: StepRow,
    status: StepStatus,
    *,
    result: Any = None,
    problem: Problem | None = None,
    by: str | None = None,
    **data: Any,
) -> None:
    """Give a call its outcome. A review that it still waits for has lost its point."""
    step.status, step.result, step.problem, step.actor = status, result, problem, by
    step.claim_until = None
    by = by or (problem.by if problem else None)
    kind = "unconfirmed" if problem and problem.kind == "unconfirmed" else status
    why = problem and problem.message
    tx.emit(run, f"call.{kind}", by=by, step=step.number, tool=step.tool, why=why, **data)
    withdraw(tx, run, step, why or "The call has its result.", by)


def withdraw(tx: Tx, run: RunRow, step: StepRow, why: str, by: str | None = None) -> None:
    """Cancel the review that a step waits for, if there is one."""
    if (review := latest_review(tx, step)) and review.blocks:
        close_review(tx, run, review, "cancelled", by, why=why)


def lose_track(tx: Tx, run: RunRow, step: StepRow, code: str, cause: str) -> None:
    """A call was cut off, and only a person can find out whether it had its effect."""
    step.status, step.claim_until = "unknown", None
    tx.emit(run, "call.unknown", step=step.number, tool=step.tool, why=cause)
    text = f"{step.tool} started, but {cause}. Check whether it took effect."
    finding = Finding(rule="outcome", code=code, text=text, values={"cause": cause})
    # A retry needs the stages that the call itself needed.
    earlier = latest_review(tx, step)
    case = cases.of(tx, run, step)
    needed = verdict.before_call(case).approval or verdict.own_requirements(case.tool, finding)
    stages = [*(earlier.requirements.stages if earlier else ()), *needed.stages]
    requirements = needed.model_copy(
        update={"findings": [finding], "stages": reviewing.merge(stages), "timeout": None}
    )
    open_review(tx, run, step, "outcome", requirements)


def open_review(
    tx: Tx,
    run: RunRow,
    step: StepRow,
    kind: ReviewKind,
    requirements: ReviewRequirements,
    *,
    result: Any = None,
    consents: Sequence[Decision] = (),
) -> ReviewRow:
    """`consents` were given for these arguments on an earlier review, and still count."""
    assert step.tool
    assert step.tool_id
    expires_at = tx.now + requirements.timeout if requirements.timeout else None
    review = ReviewRow(
        id=secrets.token_hex(8),
        run_id=run.id,
        step=step.number,
        kind=kind,
        agent=run.agent,
        tool=step.tool,
        tool_id=step.tool_id,
        args=step.args,
        result=result,
        agent_reason=step.reason,
        confidence=step.confidence,
        message=reviewing.kept_goal(run.goal),
        parents=find.parents(tx, run) or None,
        requirements=requirements.model_copy(update={"policy": policies.replaced(tx)}),
        decisions=[consent.model_copy(update={"action": "approve"}) for consent in consents],
        created_at=tx.now,
        expires_at=expires_at,
        due_at=expires_at,
    )
    risk_scores.note(tx, run, step, review)
    routing.route(tx, run, review)
    tx.reviews.add(review)
    tx.emit(
        run,
        "review.opened",
        step=step.number,
        review=review.id,
        kind=kind,
        tool=step.tool,
        args=policies.masked(tx, step.tool_id, step.args),
        why=[finding.text for finding in requirements.findings],
        **routing.whereabouts(review),
        approved_by=[consent.by for consent in consents] or None,
    )
    routing.check_completable(tx, run, review)
    if review.blocks:
        step.review_id = review.id
        set_status(tx, run, "paused")
    return review


def close_review(
    tx: Tx, run: RunRow, review: ReviewRow, status: ReviewStatus, by: str | None, **data: Any
) -> None:
    if review.blocks and status != "cancelled":
        scheduling.wake(tx, run)
    review.status, review.closed_at, review.due_at = status, tx.now, None
    review.flag = None
    tx.emit(run, "review.closed", by=by, step=review.step, review=review.id, status=status, **data)


def conclude(
    tx: Tx, run: RunRow, step: StepRow, review: ReviewRow, decision: Decision | None
) -> None:
    """Close a review with its last decision, or with None at its deadline, and tell its step."""
    by = decision.by if decision else None
    status = reviewing.CLOSES_AS[decision.action] if decision else "expired"
    close_review(tx, run, review, status, by)
    if review.kind == "sample":
        return
    if decision is None or decision.action == "reject":
        _refuse(tx, run, step, review, decision)
    elif decision.action == "respond":
        end_call(tx, run, step, "done", result=decision.result, by=by)
    elif review.kind == "verification" and decision.action == "approve":
        end_call(tx, run, step, "done", result=review.result)
    elif run.kind == "agent" and step.tool == FINAL_ANSWER and step.starts and not decision.args:
        # To make an answer again is to write it again.
        message = model_text.rewrite(decision.by, decision.comment)
        problem = Problem(kind="withdrawn", message=message, by=by, comment=decision.comment)
        end_call(tx, run, step, "refused", problem=problem)
    else:
        step.status = "waiting"
        if review.kind == "verification":
            step.claim = None  # That attempt has reported, and has nothing more to say.


def _refuse(
    tx: Tx, run: RunRow, step: StepRow, review: ReviewRow, decision: Decision | None
) -> None:
    by, comment = (decision.by, decision.comment) if decision else (None, None)
    said = f": {comment}" if comment else "."
    late = f"nobody decided by {review.expires_at:%Y-%m-%d %H:%M} UTC" if review.expires_at else ""
    kind = "rejected" if decision else "expired"
    status: StepStatus = "refused"
    if review.kind == "outcome":
        status, kind = "unknown", "unconfirmed"
        message = f"{step.tool} was cut off and may have taken effect. {by} gave up on it{said}"
    elif review.kind == "verification":
        status, kind = "done", "unconfirmed"
        message = f"{step.tool} ran, but {f'{by} rejected its result' if by else late}{said}"
    elif review.kind == "question":
        message = f"The question has no answer, as {f'{by} declined it' if by else late}{said}"
    elif decision:
        message = f"{step.tool} did not run. It was rejected by {by}{said}"
    else:
        message = f"{step.tool} did not run. Its review expired, as {late}."
    problem = Problem(kind=kind, message=message, by=by, comment=comment)  # type: ignore[arg-type]
    end_call(tx, run, step, status, problem=problem)
