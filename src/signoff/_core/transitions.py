"""The ways in which a run, its calls and its reviews change. Each adds its audit event.

They change a locked run in memory and do nothing else: no query, no clock and no policy.
"""

from typing import Any

from signoff._core import model_text, reviewing
from signoff._core.calls import CHANGING_VALUE_HINT, FINAL_ANSWER, Lease
from signoff._core.holders import Holder
from signoff._core.records import Decision, Message, Problem, ReviewStatus, RunStatus, StepStatus
from signoff._core.state import ReviewRow, RunState, StepRow
from signoff._core.values import Args


def set_status(run: RunState, status: RunStatus, by: str | None = None, **data: Any) -> None:
    if run.status == status or run.ended:
        return
    run.status, run.error = status, data.get("error")
    run.emit("run.resumed" if status == "running" else f"run.{status}", by=by, **data)
    if status in ("finished", "cancelled", "failed"):
        run.resume_at, run.parent_can_resume = None, True


def resume_unless_blocked(run: RunState) -> None:
    if not run.blocking_reviews:
        set_status(run, "running")


def schedule_resume(run: RunState) -> None:
    """Have a worker enter the run now. With no agent, no worker could find the run's code."""
    if run.agent is not None and not run.ended:
        run.resume_at = run.now


def child_stopped(parent: RunState) -> None:
    if parent.status != "failed":
        schedule_resume(parent)


def add_step(run: RunState, **fields: Any) -> StepRow:
    run.steps += 1
    step = StepRow(run_id=run.id, tenant=run.tenant, number=run.steps, created_at=run.now, **fields)
    run.loaded_steps[step.number] = step
    return step


def add_message(run: RunState, key: str | None, message: Message, /, **about: Any) -> StepRow:
    step = add_step(run, kind="message", key=key, message=message, args=about)
    run.emit("message.added", step=step.number, role=message["role"])
    return step


def start_call(
    run: RunState, step: StepRow, claim: Lease, holder: Holder | None, masked_args: Args
) -> None:
    """Give `claim` the sole right to run the call. `holder` is its process, if that is known."""
    if step.claim and not step.idempotent:
        step.overtaken = [*(step.overtaken or ()), step.claim]
    step.status, step.claim, step.starts = "started", claim.token, step.starts + 1
    step.holder = holder
    step.claim_until = None if step.idempotent else run.now + claim.length
    resume_unless_blocked(run)
    run.emit(
        "call.started", step=step.number, review=step.review_id, tool=step.tool, args=masked_args
    )


def end_call(
    run: RunState,
    step: StepRow,
    status: StepStatus,
    *,
    result: Any = None,
    problem: Problem | None = None,
    by: str | None = None,
    **data: Any,
) -> None:
    """Give a call its outcome, and cancel any review that it still waits for."""
    step.status, step.result, step.problem, step.actor = status, result, problem, by
    step.claim_until = None
    by = by or (problem.by if problem else None)
    kind = "unconfirmed" if problem and problem.kind == "unconfirmed" else status
    why = problem and problem.message
    run.emit(f"call.{kind}", by=by, step=step.number, tool=step.tool, why=why, **data)
    withdraw_review(run, step, why or "The call has its result.", by)


def refuse_if_too_late(run: RunState, step: StepRow) -> Problem | None:
    """Why a call can no longer start, if a rewind has left it behind or its run has ended."""
    if step.abandoned:
        why = f"A rewind left step {step.number} behind, so that call of {step.tool} does not run."
        problem = Problem(kind="withdrawn", message=why)
    # An idempotent call whose result could not be stored makes it again, even in a finished run.
    elif run.status == "cancelled" or (run.ended and step.status != "started"):
        problem = too_late(run, step.tool)
    else:
        return None
    if step.status == "waiting":
        end_call(run, step, "refused", problem=problem)
    return problem


def too_late(run: RunState, tool: str | None, by: str | None = None) -> Problem:
    """The refusal of a call whose run has ended."""
    if run.status == "cancelled":
        message = f"Run {run.id!r} was cancelled, so {tool} does not run."
        return Problem(kind="cancelled", message=message, by=by)
    return Problem(
        kind="unused",
        message=f"Run {run.id!r} finished without this call of {tool}, so it does not run. "
        f"New work needs a new run id. {CHANGING_VALUE_HINT}",
    )


def blocking_review(run: RunState, step: StepRow) -> ReviewRow | None:
    review = run.loaded_reviews.get(step.review_id or "")
    return review if review and review.blocks else None


def withdraw_review(run: RunState, step: StepRow, why: str, by: str | None = None) -> None:
    """Cancel the review that a step waits for, if there is one."""
    if review := blocking_review(run, step):
        close_review(run, review, "cancelled", by, why=why)


def close_review(
    run: RunState, review: ReviewRow, status: ReviewStatus, by: str | None, **data: Any
) -> None:
    if review.blocks and status != "cancelled":
        schedule_resume(run)
    review.status, review.closed_at, review.due_at, review.flag = status, run.now, None, None
    run.emit("review.closed", by=by, step=review.step, review=review.id, status=status, **data)


def conclude_review(
    run: RunState, step: StepRow, review: ReviewRow, decision: Decision | None
) -> None:
    """Close a review with its last decision, or with None at its deadline, and update its call."""
    by = decision.by if decision else None
    status = reviewing.CLOSES_AS[decision.action] if decision else "expired"
    close_review(run, review, status, by)
    if review.kind == "sample":
        return
    if decision is None or decision.action == "reject":
        _refuse(run, step, review, decision)
    elif decision.action == "respond":
        end_call(run, step, "done", result=decision.result, by=by)
    elif review.kind == "verification" and decision.action == "approve":
        end_call(run, step, "done", result=review.result)
    elif run.kind == "agent" and step.tool == FINAL_ANSWER and step.starts and not decision.args:
        # Running it again would give the same answer, so the model is asked for a new one.
        message = model_text.rewrite(decision.by, decision.comment)
        problem = Problem(kind="withdrawn", message=message, by=by, comment=decision.comment)
        end_call(run, step, "refused", problem=problem)
    else:
        step.status = "waiting"
        if review.kind == "verification":
            step.claim = None  # That attempt has reported, and has nothing more to say.


def _refuse(run: RunState, step: StepRow, review: ReviewRow, decision: Decision | None) -> None:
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
    end_call(run, step, status, problem=problem)
