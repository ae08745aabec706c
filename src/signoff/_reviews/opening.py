"""Opening a review of a call."""

import secrets
from collections.abc import Sequence
from typing import Any

from signoff._advice import risk_scores
from signoff._core import reviewing, transitions
from signoff._core.records import Decision, Finding, ReviewKind
from signoff._core.reviewing import ReviewRequirements
from signoff._core.state import ReviewRow, RunState, StepRow
from signoff._policy import verdict
from signoff._reviews import cases, routing, said_since
from signoff._store import find, policies
from signoff._store.transaction import Tx


def open_review(
    tx: Tx,
    run: RunState,
    step: StepRow,
    kind: ReviewKind,
    requirements: ReviewRequirements,
    *,
    result: Any = None,
    consents: Sequence[Decision] = (),
) -> ReviewRow:
    """Ask people about a call. `consents` are earlier approvals of it that still count."""
    assert step.tool
    assert step.tool_id
    expires_at = tx.now + requirements.timeout if requirements.timeout else None
    review = ReviewRow(
        id=secrets.token_hex(8),
        run_id=run.id,
        tenant=run.tenant,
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
        since=said_since.at_opening(tx, run) if kind != "sample" else None,
        requirements=requirements.model_copy(update={"policy": policies.replaced(tx)}),
        decisions=[consent.model_copy(update={"action": "approve"}) for consent in consents],
        created_at=tx.now,
        expires_at=expires_at,
        due_at=expires_at,
    )
    risk_scores.note(tx, run, step, review)
    routing.route(tx, run, review)
    run.loaded_reviews[review.id] = review
    call = {"tool": step.tool, "args": policies.masked(tx, step.tool_id, step.args)}
    run.emit(
        "review.opened",
        step=step.number,
        review=review.id,
        kind=kind,
        why=[finding.text for finding in requirements.findings],
        **(call | routing.assignment(tx, run, review)),
        approved_by=[consent.by for consent in consents] or None,
    )
    routing.check_completable(tx, run, review)
    if review.blocks:
        step.review_id = review.id
        transitions.set_status(run, "paused")
    return review


def ask_for_outcome(tx: Tx, run: RunState, step: StepRow, code: str, cause: str) -> None:
    """Mark a call that was cut off as unknown, and ask a person whether it took effect."""
    step.status, step.claim_until = "unknown", None
    run.emit("call.unknown", step=step.number, tool=step.tool, why=cause)
    text = f"{step.tool} started, but {cause}. Check whether it took effect."
    finding = Finding(rule="outcome", code=code, text=text, values={"cause": cause})
    # A retry needs the stages that the call itself needed.
    earlier = find.latest_review(tx, step)
    case = cases.of(tx, run, step)
    needed = verdict.before_call(case).approval or verdict.own_requirements(case, finding)
    stages = [*(earlier.requirements.stages if earlier else ()), *needed.stages]
    stages = reviewing.merge(reviewing.of_staff(stages))
    requirements = needed.model_copy(
        update={"findings": [finding], "stages": stages, "timeout": None}
    )
    open_review(tx, run, step, "outcome", requirements)
