"""A tool's business key: it runs once per key, across all the runs of a tenant."""

from signoff._accounts import access
from signoff._core import transitions, values
from signoff._core.errors import Conflict
from signoff._core.records import Finding
from signoff._core.state import KeyRow, RunState, StepRow
from signoff._policy.business_keys import key_id
from signoff._policy.verdict import Case
from signoff._reviews import cases, deadlines
from signoff._store import find
from signoff._store.transaction import Tx


class Key:
    """The business key of the call in `step`, and any other call that already has that key."""

    def __init__(self, tx: Tx, run: RunState, step: StepRow, case: Case) -> None:
        self._tx, self._run, self._step = tx, run, step
        self._key = key_id(case)
        id, self._holder = _look_up(tx, self._key, run.tenant)
        self._mine = KeyRow(id=id, run_id=run.id, step=step.number)
        self._other: StepRow | None = None
        if self._holder and self._holder != self._mine:
            self._other_run = find.run(tx, self._holder.run_id)
            self._other = find.step(tx, self._holder.run_id, self._holder.step)
            deadlines.update_step(tx, self._other_run, self._other)

    def first_call(self) -> StepRow | None:
        """The call whose result this one gets. None if this one is to run itself."""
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
        if self._other_run.tenant != self._run.tenant:
            raise Conflict(
                f"{step.tool} was already called with this key, and only one of the two runs has a "
                "tenant. It may be the same call, so it does not run again. Give every run its "
                "`tenant`, or use another key."
            )
        known = (other.args, other.proposed_args)
        if values.digest(step.args) not in map(values.digest, known):
            raise Conflict(
                f"{step.tool} was already called with this key and other arguments, in step "
                f"{other.number} of run {other.run_id!r}. It runs once per key: pass the same "
                "arguments to get that result, or use another key."
            )
        return other

    def reuse(self, first: StepRow) -> None:
        """Give this call the result of the first."""
        source = {"run": first.run_id, "step": first.number}
        self._step.result_type = None if first.actor else first.result_type
        transitions.end_call(self._run, self._step, "done", result=first.result, reused=source)

    def cautions(self) -> list[Finding]:
        """A reason for a review, if the call that had this key failed after it had started."""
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
        return bool(case.tool.key) and key_id(case) != self._key

    def _went_wrong(self, other: StepRow) -> bool:
        """Whether the other call will never have a result that this one could reuse."""
        if other.ended:
            return other.problem is not None
        if other.status == "waiting" and not other.starts:
            return True  # It gave its claim back.
        # An idempotent call has no claim to run out, so its run's lease tells if it is alive.
        until = self._other_run.lease_until
        return (
            other.idempotent and other.status == "started" and not (until and until > self._tx.now)
        )


def _look_up(tx: Tx, key: str, tenant: str | None) -> tuple[str, KeyRow | None]:
    """The id under which a tenant holds a key, and the call that has it.

    The first stored format kept every key under its bare id, as a run with no tenant still does.
    Such a key counts unless it is known to be another tenant's, or its call could run twice.
    """
    if tenant is None:
        return key, tx.steps.key_holder(key)
    own = values.digest(key, tenant)
    if holder := tx.steps.key_holder(own):
        return own, holder
    bare = tx.steps.key_holder(key)
    if bare and find.run(tx, bare.run_id, lock=False).tenant in (None, tenant):
        return key, bare
    return own, None
