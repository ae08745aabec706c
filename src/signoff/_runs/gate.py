"""Whether a call may start. Every call of every entry point comes through `advance`."""

from typing import Literal, NamedTuple

from signoff._core import transitions
from signoff._core.calls import CANNOT_PAUSE, Lease
from signoff._core.errors import Invalid
from signoff._core.holders import this_process
from signoff._core.records import Problem
from signoff._core.state import RunState, StepRow
from signoff._grants import grants
from signoff._reviews import approvals, cases, deadlines
from signoff._runs import keys
from signoff._store import find, policies
from signoff._store.transaction import Tx


class Answer(NamedTuple):
    """Where a call stands for the caller who asked."""

    status: Literal["ready", "claimed", "held", "busy", "waiting", "refused"] | None = None
    """None if it has ended, and its step says how."""
    problem: Problem | None = None
    behind: StepRow | None = None
    """Another call with the same business key, whose result this one waits for."""


def advance(
    tx: Tx, run: RunState, step: StepRow, claim: Lease | None = None, may_pause: bool = True
) -> Answer:
    """Take a call as far as it can go. With `claim`, that includes starting it."""
    deadlines.update_step(tx, run, step)
    if step.again and not run.ended:
        step.status, step.problem, step.again = "waiting", None, False
    if step.ended:
        return Answer()
    if step.status == "started" and claim and step.claim == claim.token:
        return Answer("claimed")  # The caller lost our first reply, and is asking again.
    if step.status == "started" and not step.idempotent:
        return Answer("busy")
    if problem := transitions.refuse_if_too_late(run, step):
        return Answer("refused", problem)
    if run.held:
        return Answer("held")
    answer = _judge(tx, run, step, claim)
    if answer.status == "waiting" and not may_pause:
        raise Invalid(
            f"{step.tool} needs a person, but {CANNOT_PAUSE}. Move the call out of that tool, mark "
            "that tool `idempotent=True`, or open the run with `wait=True`."
        )
    return answer


def _judge(tx: Tx, run: RunState, step: StepRow, claim: Lease | None) -> Answer:
    review = transitions.blocking_review(run, step)
    if review and review.kind != "approval":
        return Answer("waiting")
    case = cases.of(tx, run, step)
    if case.tool.question:
        approvals.ask_question(tx, run, step, case)
        return Answer(None if step.ended else "waiting")

    key = keys.Key(tx, run, step, case) if case.tool.key else None
    if key and (first := key.first_call()):
        if first.status == "done":
            key.reuse(first)
            return Answer()
        pending = (review := find.latest_review(tx, first)) and review.status == "pending"
        return Answer("waiting" if pending else "busy", behind=first)

    cautions = [*step.cautions, *(key.cautions() if key else ())]
    if (cleared := approvals.check(tx, run, step, case, cautions)) is None:
        return Answer(None if step.ended else "waiting")
    if claim is None:
        return Answer("ready")
    if key and not key.take():
        return _judge(tx, run, step, claim)
    if cleared.grant:
        grants.use(tx, run, step, cleared.grant, cleared.waived)
    holder = None if step.idempotent or tx.caller else this_process()
    transitions.start_call(run, step, claim, holder, policies.masked(tx, step.tool_id, step.args))
    return Answer("claimed")
