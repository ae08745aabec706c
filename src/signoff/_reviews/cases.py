"""A stored call as the policy sees it: its facts, and the calls that came before it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from signoff._core import values
from signoff._core.state import RunRow, StepRow
from signoff._core.values import Args
from signoff._policy import facts
from signoff._policy.facts import Case
from signoff._reviews.past_calls import StoredPast
from signoff._store import policies

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


def of(
    tx: Tx, run: RunRow, step: StepRow, args: Args | None = None, result: Any = facts.NO_RESULT
) -> Case:
    """The call in `step`, or what it would be with other `args`."""
    tool = tx.tools.get(step.tool_id)
    args = step.args if args is None else args
    known = facts.of_call(
        tool,
        args,
        run,
        result=result,
        step=step.number,
        confidence=step.confidence,
        reason=step.reason,
    )
    # What a function said of other arguments says nothing of these. It is asked again at the claim.
    checks = step.checks
    if checks and checks.digest != values.digest(tool.name, args):
        checks = None
    return Case(policies.current(tx), tool, known, StoredPast(tx, run, step), checks)
