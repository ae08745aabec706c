"""Presents a stored call to the policy."""

from typing import Any

from signoff._core import values
from signoff._core.state import RunState, StepRow
from signoff._core.values import Args
from signoff._policy.facts import NO_RESULT, Case
from signoff._reviews.past_calls import StoredPast
from signoff._store import policies
from signoff._store.transaction import Tx


def of(
    tx: Tx, run: RunState, step: StepRow, args: Args | None = None, result: Any = NO_RESULT
) -> Case:
    """The call in `step`, or that call as it would be with other `args`."""
    tool = tx.tools.get(step.tool_id)
    args = step.args if args is None else args
    # A condition function's answer holds only for the arguments that it saw. For new arguments,
    # the function is asked again when the call is claimed.
    checks = step.checks
    if checks and checks.digest != values.digest(tool.name, args):
        checks = None
    return Case(
        policy=policies.current(tx),
        tool=tool,
        args=args,
        run=run,
        step=step.number,
        past=StoredPast(tx, run, step),
        confidence=step.confidence,
        reason=step.reason,
        result=result,
        checks=checks,
    )
