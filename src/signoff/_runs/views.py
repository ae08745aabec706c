"""From runs and steps to the public records that callers read."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from signoff._core.calls import Call, Watch
from signoff._core.records import Message, Run, Step
from signoff._core.state import RunState, StepRow
from signoff._reviews import reviews
from signoff._store import find, policies
from signoff._store.transaction import Tx


def step(tx: Tx, row: StepRow) -> Step:
    return Step(
        number=row.number,
        kind=row.kind,
        status=row.status,
        tool=row.tool,
        args=row.args if row.kind == "call" else None,
        result=row.result,
        message=row.message,
        note=_about(row).get("note"),
        proposed_args=row.proposed_args,
        secrets=secrets(tx, row),
        problem=row.problem,
        by=row.actor,
        reason=row.reason,
        confidence=row.confidence,
        review_id=row.review_id,
        abandoned=row.abandoned,
        created_at=row.created_at,
    )


def secrets(tx: Tx, row: StepRow) -> list[str]:
    return [*policies.secret_names(tx, row.tool_id), *_about(row).get("secrets", ())]


def _about(row: StepRow) -> dict[str, Any]:
    """What else is known of a message. It is kept in `args`, which a message has no use for."""
    return row.args if row.kind == "message" else {}


def run(tx: Tx, row: RunState, rows: Sequence[StepRow], messages: list[Message]) -> Run:
    steps = [step(tx, each) for each in rows]
    return Run(
        id=row.id,
        kind=row.kind,
        agent=row.agent,
        goal=row.goal,
        guidance=row.guidance,
        status="held" if row.held and not row.ended else row.status,
        conversation=row.conversation,
        parent_id=row.parent_id,
        requested_by=row.requested_by,
        context=row.context,
        output=row.output,
        error=row.error,
        steps=steps,
        messages=messages,
        effects=row.effects or [],
        abilities=row.steerable_by,
        erased_at=row.erased_at,
        created_at=row.created_at,
        updated_at=row.updated_at,
    )


def call(tx: Tx, run: RunState, row: StepRow, status: str | None = None, **changes: Any) -> Call:
    """`status` is how the call stands for this caller. None takes the step's own status."""
    latest = find.review(tx, row.review_id) if row.review_id else None
    due = latest.due_at if latest and latest.blocks else row.claim_until
    # Its process has stopped renewing the claim, but is alive.
    if row.claim_until and row.claim_until <= tx.now:
        due = tx.now + timedelta(seconds=1)
    fields = {
        "run_id": run.id,
        "step": row.number,
        "status": status or row.status,
        "tool": row.tool,
        "args": row.args,
        "secrets": policies.secret_names(tx, row.tool_id),
        "edited": row.proposed_args is not None,
        "result": row.result,
        "result_type": None if row.actor else row.result_type,
        "native": None if row.status == "waiting" else row.native,
        "by": row.actor,
        "problem": row.problem,
        "review": latest and reviews.view(tx, latest),
        "watch": Watch(run_id=run.id, events=run.events, due=due),
    }
    return Call(**(fields | changes))
