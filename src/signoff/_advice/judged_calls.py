"""Judged calls, and what was known before each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING, Any

from signoff._advice import risk_features
from signoff._advice.judged import Judged
from signoff._advice.risk_features import Before, Situation
from signoff._core.state import RunRow, StepRow
from signoff._core.values import Args
from signoff._policy import facts
from signoff._store import policies

if TYPE_CHECKING:
    from signoff._advice.queries import JudgedCalls
    from signoff._store.transaction import Tx

_MOST_TURNS = 10
_SPEAKERS = ("user", "assistant")


def store(tx: Tx) -> JudgedCalls:
    from signoff._advice.queries import JudgedCalls

    return tx.part(JudgedCalls)


def judged(tx: Tx, rows: Sequence[Any]) -> list[Judged]:
    found = []
    for row in rows:
        args = policies.masked(tx, row.tool_id, row.args)
        first = row.proposed_args
        found.append(
            Judged(
                seq=row.seq,
                id=row.id,
                run_id=row.run_id,
                step=row.step,
                kind=row.kind,
                tool=row.tool,
                proposed=args if first is None else policies.masked(tx, row.tool_id, first),
                args=args,
                verdict=row.outcome,
                decisions=row.decisions,
                findings=row.requirements.findings if "requirements" in row._fields else [],
                at=row.closed_at,
            )
        )
    return found


def situation(tx: Tx, run: RunRow, step: StepRow, args: Args | None = None) -> Situation:
    """As it was when the call was made, however much later this is asked."""
    tx.flush()
    tx.flush()
    before = list(islice(_backwards(tx, run, step), risk_features.REMEMBERED))[::-1]
    return Situation(step.tool or "", _shown(tx, step, args), run.agent, step.confidence, before)


def earlier_turns(tx: Tx, run: RunRow, limit: int = _MOST_TURNS) -> list[str]:
    return store(tx).turns_before(run, limit) if run.conversation else []


def _backwards(tx: Tx, run: RunRow, call: StepRow) -> Iterator[Before]:
    for id in (run.id, *earlier_turns(tx, run)):
        reviews = {each.step: each for each in store(tx).approvals(id)}
        end = call.number if id == run.id else 2**31 - 1
        for step in store(tx).steps_before(id, end, risk_features.REMEMBERED):
            if step.kind == "call":
                yield _call(tx, step, reviews.get(step.number), call.created_at)
            elif (said := step.message) and said.get("content") and said["role"] in _SPEAKERS:
                yield Before(said["role"], said["content"])


def _call(tx: Tx, step: StepRow, review: Any, then: datetime) -> Before:
    known: dict[str, Any] = {
        "tool": step.tool,
        "args": _shown(tx, step),
        "writes": not step.idempotent,
    }
    if review and (review.closed_at is None or review.closed_at > then):
        return Before("call", **known)  # It was still waiting.
    decided = review and review.outcome not in ("expired", "cancelled")
    wrong = review.outcome != "approved" if decided else None
    return Before("call", step.result, **known, failed=step.status == "failed", wrong=wrong)


def _shown(tx: Tx, step: StepRow, args: Args | None = None) -> Args:
    """The arguments as the agent proposed them, unless others are given."""
    if args is None:
        args = step.args if step.proposed_args is None else step.proposed_args
    comparable = facts.comparable(tx.tools.get(step.tool_id), args)
    shown: Args = policies.masked(tx, step.tool_id, comparable)
    return shown
