"""Noticing that a new call may repeat one in another run, whose outcome nobody collected.

An MCP call is known by its tool, its server and its client. If one of those changes, as when a tool
is renamed or a token renewed, a repeat of the call looks like a new one.
"""

from datetime import timedelta
from typing import Any

from signoff._accounts import access
from signoff._core import values
from signoff._core.calls import FINAL_ANSWER, Proposal
from signoff._core.records import Finding, Problem
from signoff._core.state import RunState, StepRow
from signoff._reviews import liveness
from signoff._store import find
from signoff._store.rows import STEP
from signoff._store.transaction import Tx

_MOST_NAMED = 5
_HANDING_OVER = timedelta(seconds=2)
_UNREVIEWED, _REVIEWED = timedelta(minutes=10), timedelta(days=7)
"""How long after its end a client may still come back for a call."""
_WAITING_ELSEWHERE = (
    f"{STEP.select} WHERE run_id IN "
    "(SELECT id FROM signoff_runs WHERE conversation = ? AND id != ? AND status = 'paused') "
    "AND status = 'waiting' AND NOT abandoned AND tool = ?"
)


def cautions(tx: Tx, proposal: Proposal) -> list[Finding]:
    if (siblings := proposal.siblings) is None or proposal.tool.idempotent:
        return []
    found = [
        _finding(other.run_id, other.tool)
        for other in tx.steps.uncollected(siblings.prefix)
        if other.tool not in siblings.other_tools
        and any(_agree(proposal.args, args) for args in (other.args, other.proposed_args))
        and _is_in_doubt(tx, other)
        and access.may_see_run(tx, other.run_id)
    ]
    return found[:_MOST_NAMED]


def still_waiting(tx: Tx, run: RunState, step: StepRow) -> Problem | None:
    """Refuse a call that repeats one which still waits in an earlier turn.

    Two approvals would otherwise run it twice.
    """
    can_resume = "rewind" in (run.abilities or ())
    if step.idempotent or step.tool == FINAL_ANSWER or not (can_resume and run.conversation):
        return None
    asked = values.digest(step.args)
    waiting = tx.database.rows(_WAITING_ELSEWHERE, run.conversation, run.id, step.tool)
    same = {
        other.run_id
        for other in map(STEP.decode, waiting)
        if asked in (values.digest(other.args), values.digest(other.proposed_args))
    }
    if not same or same <= {each.id for each in find.family(tx, run.id, lock=False)}:
        return None
    message = (
        f"{step.tool} did not run again: the same call is still pending in an earlier turn, and "
        "takes effect there. Do not repeat it."
    )
    return Problem(kind="withdrawn", message=message)


def _is_in_doubt(tx: Tx, other: Any) -> bool:
    """Whether the other call's client may have missed its outcome.

    Two clients may well make the same call at once, and that by itself needs no person.
    """
    step, age = find.step(tx, other.run_id, 1), tx.now - other.updated_at
    if step.status == "started":
        died = step.holder is not None and step.holder.state() == "gone"
        return died or step.review_id is not None or liveness.claim_has_expired(tx, step)
    if (review := find.latest_review(tx, step)) is None:
        return step.status == "done" and _HANDING_OVER < age < _UNREVIEWED
    return review.blocks or (step.status in ("done", "unknown") and age < _REVIEWED)


def _agree(new: values.Args, old: values.Args | None) -> bool:
    """Whether two calls have the same arguments, apart from defaults that came or went."""
    if old is None:
        return False
    fewer, more = (new, old) if len(new) < len(old) else (old, new)
    within = {name: more[name] for name in fewer if name in more}
    return bool(fewer) == bool(more) and values.same(fewer, within)


def _finding(run_id: str, tool: str) -> Finding:
    text = (
        f"Possible duplicate: {tool} already started with these arguments in run {run_id!r}, "
        "and its client has not had the outcome."
    )
    seen = {"run": run_id, "other": tool}
    return Finding(rule="possible-duplicate", code="sibling", text=text, values=seen)
