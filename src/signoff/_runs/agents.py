"""The built-in agent's side of the store: what it recalls, and what its model said."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from signoff._core import history
from signoff._core.calls import FINAL_ANSWER, Lease
from signoff._core.errors import Invalid, Paused
from signoff._core.history import History
from signoff._core.records import Message, Problem, Run
from signoff._core.state import RunRow, StepRow
from signoff._runs import leases, runs, transcripts, transitions
from signoff._store import find, policies

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


def recall(tx: Tx, run_id: str, lease: Lease, first: int | None) -> History:
    """The history from step `first` on, or with None all that the model is to see."""
    tx.steps.foresee_since(run_id, first or 1)
    run = find.run(tx, run_id, lock=False)
    if run.lease != lease.token:
        raise Paused("busy", run_id)
    _check_brakes(run)
    return transcripts.recall(tx, run, tx.steps.since(run_id, first or 1), whole=not first)


def reply(
    tx: Tx, run_id: str, lease: Lease, seen: int, message: Message, secrets: list[str], ends: bool
) -> Run | History | None:
    """Store what the model made of the first `seen` steps, and say what follows from it.

    With `ends`, it is an answer that the agent asks no review for, and may finish the run. None
    means that a person has stepped in.
    """
    run = leases.fenced(tx, run_id, lease)
    stale = _was_steered(tx, run, seen)
    step = tx.steps.by_key(run_id, history.reply_key(seen)) if run.steps > seen else None
    if step is None and not run.ended:
        step = add_reply(tx, run, seen, message, secrets, stale)
    if stale or step is None or run.held or run.ended:
        return None
    if ends and not policies.current(tx).covering(FINAL_ANSWER, run.agent):
        return finish(tx, run_id, lease, run.steps, message["content"])
    return History(segments=transcripts.of(tx, run, [step]), guidance=run.guidance, steps=run.steps)


def add_reply(
    tx: Tx, run: RunRow, seen: int, message: Message, secrets: list[str], stale: bool = False
) -> StepRow:
    """A `stale` one was made without what a person has said since. It is kept but not acted on."""
    about = {"secrets": secrets} if secrets else {}
    step = runs.add_message(tx, run, None if stale else history.reply_key(seen), message, **about)
    step.abandoned = stale
    return step


def finish(tx: Tx, run_id: str, lease: Lease, seen: int, output: Any) -> Run | None:
    """Give the answer and leave the run, unless a person has had more to say since step `seen`."""
    run = leases.fenced(tx, run_id, lease)
    _check_brakes(run)
    if _was_steered(tx, run, seen):
        return None
    leases.leave(tx, run_id, lease, "finished", output=output)
    return runs.view(tx, run)


def refuse(tx: Tx, run_id: str, lease: Lease, key: str, message: Message, if_new: bool) -> None:
    """Answer a call that the gate could not take, or could not take to its end, with an error."""
    run, why = leases.fenced(tx, run_id, lease), message["content"]
    _check_brakes(run)
    step = tx.steps.by_key(run_id, key)
    if step is None:
        runs.add_message(tx, run, key, message)
    elif step.message or step.problem or step.status == "done":
        return
    elif if_new or not (step.status == "waiting" or step.idempotent):
        raise Invalid(
            f"Step {step.number} of run {run_id!r} is a call of {step.tool}, which this process "
            "cannot go on with. Resume it with the tools that it began with, or rewind it to "
            "before that call. A renamed function keeps its calls with "
            f"`name={step.tool!r}`." + ("" if if_new else f" {why}")
        )
    else:
        problem = Problem(kind="failed", message=why)
        transitions.end_call(tx, run, step, "failed" if step.starts else "refused", problem=problem)


def note_failure(tx: Tx, run_id: str, lease: Lease, why: history.Failure) -> None:
    """Say that the model gave no reply to the run as it stands, for later turns to go by."""
    run = leases.fenced(tx, run_id, lease)
    if not run.ended and (goal := tx.steps.by_key(run_id, history.GOAL)):
        goal.args = goal.args | {"failure": why, "after": run.steps}


def summarize(tx: Tx, run_id: str, lease: Lease, text: str, last_run: str, last_step: int) -> None:
    """Store a summary of the conversation up to a step, which may be in an earlier turn."""
    run = leases.fenced(tx, run_id, lease)
    if not run.ended:
        message = {"role": "system", "content": text}
        runs.add_message(tx, run, None, message, note="summary", run=last_run, step=last_step)


def is_due(tx: Tx, run_id: str) -> bool | None:
    """Whether entering a run now could take it further. None if it has come to an end."""
    tree = find.tree(tx, run_id, lock=False)
    top = tree[0]
    if top.ended or (top.status == "failed" and top.wake_at is None):
        return None
    if top.held or runs.is_leased(tx, top):
        return False
    return any(
        (at := run.lease_until or run.wake_at) is not None and at <= tx.now
        for run in tree
        if (run is top or run.parent_step) and not (run.held or run.ended)
    )


def unless_due(tx: Tx, run_id: str) -> Run | None:
    tx.steps.foresee_since(run_id)
    return None if is_due(tx, run_id) else runs.get(tx, run_id)


def _check_brakes(run: RunRow) -> None:
    if run.status == "cancelled":
        raise runs.cancelled(run)
    if run.held:
        raise Paused("held", run.id)


def _was_steered(tx: Tx, run: RunRow, seen: int) -> bool:
    later = tx.steps.since(run.id, seen + 1) if run.steps > seen else ()
    return any(step.message and step.actor for step in later)
