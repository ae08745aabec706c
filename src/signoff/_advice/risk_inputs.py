"""Reads a call and the steps before it from the store, as they stood when the call was made."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any

from signoff._advice import reviewed_calls
from signoff._advice.risk_features import MOST_STEPS, CallInContext, EarlierStep
from signoff._core.state import RunState, StepRow
from signoff._core.values import Args
from signoff._policy import facts
from signoff._store import policies
from signoff._store.transaction import Tx

_MOST_TURNS = 10
_SPEAKERS = ("user", "assistant")


def read(tx: Tx, run: RunState, step: StepRow, args: Args | None = None) -> CallInContext:
    """`args` take the place of the arguments that the agent proposed."""
    tx.flush()
    before = list(islice(_latest_first(tx, run, step), MOST_STEPS))[::-1]
    args = _masked_args(tx, step, args)
    return CallInContext(step.tool or "", args, run.agent, step.confidence, before)


def _latest_first(tx: Tx, run: RunState, call: StepRow) -> Iterator[EarlierStep]:
    queries = reviewed_calls.store(tx)
    turns = queries.turns_before(run, _MOST_TURNS) if run.conversation else []
    for id in (run.id, *turns):
        reviews = {each.step: each for each in queries.approvals(id)}
        end = call.number if id == run.id else 2**31 - 1
        for step in queries.steps_before(id, end, MOST_STEPS):
            if step.kind == "call":
                yield _earlier_call(tx, step, reviews.get(step.number), call.created_at)
            elif (said := step.message) and said.get("content") and said["role"] in _SPEAKERS:
                yield EarlierStep(said["role"], said["content"])


def _earlier_call(tx: Tx, step: StepRow, review: Any, as_of: datetime) -> EarlierStep:
    known: dict[str, Any] = {
        "tool": step.tool,
        "args": _masked_args(tx, step),
        "writes": not step.idempotent,
    }
    if review and (review.closed_at is None or review.closed_at > as_of):
        return EarlierStep("call", **known)  # It was still waiting.
    decided = review and review.outcome not in ("expired", "cancelled")
    wrong = review.outcome != "approved" if decided else None
    return EarlierStep("call", step.result, **known, failed=step.status == "failed", wrong=wrong)


def _masked_args(tx: Tx, step: StepRow, args: Args | None = None) -> Args:
    if args is None:
        args = step.args if step.proposed_args is None else step.proposed_args
    comparable = facts.comparable(tx.tools.get(step.tool_id), args)
    masked: Args = policies.masked(tx, step.tool_id, comparable)
    return masked
