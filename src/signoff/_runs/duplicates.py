"""Noticing that a new call may repeat one in another run, whose outcome nobody collected.

An MCP call is known by its tool, its server and its client. If one of those changes, as when a tool
is renamed or a token renewed, a repeat of the call looks like a new one.
"""

from datetime import timedelta
from typing import Any

from signoff._accounts import access
from signoff._core import clock, values
from signoff._core.calls import FINAL_ANSWER, Proposal
from signoff._core.records import Finding, Problem
from signoff._core.state import RunState, StepRow
from signoff._reviews import liveness
from signoff._store import find
from signoff._store.database import CLOCK_ERROR
from signoff._store.rows import STEP
from signoff._store.transaction import Tx

_MOST_NAMED = 5
_HANDING_OVER = timedelta(seconds=2)
_UNREVIEWED, _REVIEWED = timedelta(minutes=10), timedelta(days=7)
"""How long after its end a client may still come back for a call."""
_IN_OTHER_TURNS = (
    f"{STEP.select} WHERE run_id IN (SELECT id FROM signoff_runs WHERE conversation = ? AND "
    "id != ? AND (status NOT IN ('finished', 'cancelled') OR updated_at >= ?)) "
    "AND tool = ? AND NOT abandoned AND (review_id IS NOT NULL OR status IN ('waiting', 'started'))"
)
_FIRST_EVENT = "SELECT min(id) FROM signoff_events WHERE run_id = ?"
_EVENTS_OF_STEP = "SELECT id, type FROM signoff_events WHERE run_id = ? AND step = ?"


def cautions(tx: Tx, run: RunState, proposal: Proposal) -> list[Finding]:
    if (siblings := proposal.siblings) is None or proposal.tool.idempotent:
        return []
    found = [
        _finding(other.run_id, other.tool)
        for other in tx.steps.uncollected(siblings.prefix)
        if other.tool not in siblings.other_tools
        and any(_agree(proposal.args, args) for args in (other.args, other.proposed_args))
        and find.run(tx, other.run_id, lock=False).tenant == run.tenant
        and _is_in_doubt(tx, other)
        and access.may_see_run(tx, other.run_id)
    ]
    return found[:_MOST_NAMED]


def still_waiting(tx: Tx, run: RunState, step: StepRow) -> Problem | None:
    """Refuse a call that repeats one of another turn, which is pending or was when this one began.

    Two approvals would otherwise run it twice.
    """
    if step.tool == FINAL_ANSWER or not (run.conversation and "rewind" in run.steerable_by):
        return None
    if run.kind != "agent" and run.abilities is None:  # Plain code means each call that it makes.
        return None
    asked, began = values.digest(step.args), clock.to_micros(run.created_at) - 2 * CLOCK_ERROR
    rows = tx.database.rows(_IN_OTHER_TURNS, run.conversation, run.id, began, step.tool)
    for other in map(STEP.decode, rows):
        if asked not in (values.digest(other.args), values.digest(other.proposed_args)):
            continue
        if any(each.id == other.run_id for each in find.family(tx, run.id, lock=False)):
            continue
        if state := _state_if_repeated(tx, run, other):
            message = f"{step.tool} did not run again: the same call {state}. Do not repeat it."
            return Problem(kind="withdrawn", message=message)
    return None


def _state_if_repeated(tx: Tx, run: RunState, other: StepRow) -> str | None:
    if not other.ended:
        status = find.run(tx, other.run_id, lock=False).status
        is_pending = status == "paused" or (other.review_id and status in ("running", "failed"))
        return "is still pending in an earlier turn, and takes effect there" if is_pending else None
    if not (other.starts or (other.problem and other.problem.kind == "rejected")):
        return None
    # Processes' times differ a little. The ids of events do not.
    [(began,)] = tx.database.rows(_FIRST_EVENT, run.id)
    events = tx.database.rows(_EVENTS_OF_STEP, other.run_id, other.number)
    ended = max((id for id, type in events if type.startswith("call.")), default=0)
    if began is None or not min(id for id, _ in events) < began < ended:
        return None
    outcome = "has run" if other.starts else "was rejected"
    return f"was pending in an earlier turn, and {outcome} since"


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
