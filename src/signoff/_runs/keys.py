"""A tool's business key: it runs once per key, across all runs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from signoff._accounts import access
from signoff._core import values
from signoff._core.calls import Call
from signoff._core.errors import Conflict, Invalid
from signoff._core.records import Finding
from signoff._core.state import KeyRow, RunRow, StepRow
from signoff._core.translatable import say
from signoff._policy.conditions import Unevaluable, expression
from signoff._policy.verdict import Case
from signoff._reviews import cases, deadlines
from signoff._runs import transitions, views
from signoff._store import find

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


def key_id(case: Case) -> str:
    """Only a hash of the key is kept, so that it can outlive the erasure of its run."""
    assert case.tool.key
    try:
        value = expression(case.tool.key).value(case.facts)
        if value is None or value == "":
            raise Unevaluable("it is empty")
    except Unevaluable as error:
        raise Invalid(
            say(
                "{tool} cannot run, because its key `{key}` has no value for these arguments: "
                "{why}. Pass what the key reads, or correct the tool's `key`.",
                tool=case.tool.name,
                key=case.tool.key,
                why=error,
            )
        ) from None
    return values.digest(case.tool.name, values.plain(value, "the key", values.Limits()))


class Key:
    """The key of the call in `step`, and the other call that holds it, if one does."""

    def __init__(self, tx: Tx, run: RunRow, step: StepRow, case: Case) -> None:
        self._tx, self._run, self._step = tx, run, step
        self._mine = KeyRow(id=key_id(case), run_id=run.id, step=step.number)
        self._holder = tx.steps.key_holder(self._mine.id)
        self._other: StepRow | None = None
        if self._holder and self._holder != self._mine:
            self._other_run = find.run(tx, self._holder.run_id)
            self._other = find.step(tx, self._holder.run_id, self._holder.step)
            deadlines.update_step(tx, self._other_run, self._other)

    def earlier_call(self) -> Call | None:
        """The first call's result, or the wait for it. None if this call is to run itself."""
        tx, step, other = self._tx, self._step, self._other
        if other is None or self._went_wrong(other) or self._moved_on(other):
            return None
        if not access.may_see_run(tx, other.run_id):
            raise Conflict(
                f"Another agent has called {step.tool} with this key, so it does not run again. To "
                "share results, give the agents one token."
            )
        if self._other_run.erased_at:
            raise Conflict(
                f"{step.tool} already ran with this key, in run {other.run_id!r}, so it does not "
                "run again. That run was erased, and its result with it."
            )
        known = (other.args, other.proposed_args)
        if values.digest(step.args) not in map(values.digest, known):
            raise Conflict(
                f"{step.tool} was already called with this key and other arguments, in step "
                f"{other.number} of run {other.run_id!r}. It runs once per key: pass the same "
                "arguments to get that result, or use another key."
            )
        if other.status == "done":
            source = {"run": other.run_id, "step": other.number}
            step.result_type = None if other.actor else other.result_type
            transitions.end_call(tx, self._run, step, "done", result=other.result, reused=source)
            return views.call(tx, self._run, step)
        theirs = views.call(tx, self._other_run, other)
        pending = theirs.review if theirs.review and theirs.review.status == "pending" else None
        status = "waiting" if pending else "busy"
        return views.call(tx, self._run, step, status, review=pending, watch=theirs.watch)

    def cautions(self) -> list[Finding]:
        if (other := self._other) is None or not other.starts:
            return []
        ended = other.problem.message if other.problem else "It did not finish."
        if self._moved_on(other):
            ended = "A person then had it run again with another key."
        text = (
            f"{other.tool} already started with this key, in step {other.number} of run "
            f"{other.run_id!r}, and may have had its effect. {ended}"
        )
        where = {"run": other.run_id, "step": other.number}
        return [Finding(rule="key", code="key", text=text, values=where)]

    def take(self) -> bool:
        return self._holder == self._mine or self._tx.steps.take_key(self._mine, self._holder)

    def _moved_on(self, other: StepRow) -> bool:
        """Whether an edit gave it another key after it had started with this one."""
        if other.proposed_args is None:
            return False
        case = cases.of(self._tx, self._other_run, other)
        return bool(case.tool.key) and key_id(case) != self._mine.id

    def _went_wrong(self, other: StepRow) -> bool:
        if other.problem or other.status == "done":
            return other.problem is not None
        if other.status == "waiting" and not other.starts:
            return True  # It gave its claim back.
        # An idempotent call has no claim to run out, so its run's lease tells if it is alive.
        until = self._other_run.lease_until
        return (
            other.idempotent and other.status == "started" and not (until and until > self._tx.now)
        )
