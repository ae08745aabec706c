"""The built-in agent's side of the store: its history, and what its model said."""

from typing import Any

from signoff._core import history, transitions
from signoff._core.calls import FINAL_ANSWER, Lease
from signoff._core.errors import Invalid, Paused
from signoff._core.history import History, Reply
from signoff._core.records import Message, Problem, Run
from signoff._core.state import RunState, StepRow
from signoff._runs import leases, pending_calls, runs, transcripts
from signoff._store import find, policies, turns
from signoff._store.transaction import Tx


def read_history(tx: Tx, run_id: str, lease: Lease, first: int) -> History:
    """The history from step `first` on."""
    run = find.run(tx, run_id, lock=False)
    if run.lease != lease.token:
        raise Paused("busy", run_id)
    _check_not_stopped(run)
    return transcripts.from_step(tx, run, first)


def save_reply(tx: Tx, run_id: str, lease: Lease, reply: Reply, ends: bool) -> Run | History | None:
    """Store a model's reply, and return the new history.

    `ends` means that it is an answer for which the agent asks no review. Unless the policy does,
    the run then finishes and is returned. None means that a person has steered or stopped the run.
    """
    run, seen = leases.lock_with_lease(tx, run_id, lease), reply.seen
    stale = _was_steered(tx, run, seen)
    step = tx.steps.by_key(run_id, history.reply_key(seen)) if run.steps > seen else None
    if step is None and not run.ended:
        step = add_reply(tx, run, reply, stale)
    if stale or step is None or run.held or run.ended:
        return None
    if ends and not policies.current(tx).covering(FINAL_ANSWER, run.agent):
        return finish(tx, run_id, lease, run.steps, reply.message["content"])
    segments = transcripts.of(tx, run, [step])
    return History(segments=segments, guidance=run.guidance, steps=run.steps, first=seen + 1)


def add_reply(tx: Tx, run: RunState, reply: Reply, stale: bool = False) -> StepRow:
    """A `stale` reply was written before a person steered the run. It is kept but not acted on."""
    key = None if stale else history.reply_key(reply.seen)
    about = {"secrets": reply.secrets} if reply.secrets else {}
    step = transitions.add_message(run, key, reply.message, **about)
    step.abandoned = stale
    return step


def finish(tx: Tx, run_id: str, lease: Lease, seen: int, output: Any) -> Run | None:
    """Finish the run with this answer, unless a person has steered it since step `seen`."""
    run = leases.lock_with_lease(tx, run_id, lease)
    _check_not_stopped(run)
    if _was_steered(tx, run, seen):
        return None
    leases.release(tx, run, "finished", output)
    return runs.view(tx, run)


def refuse(tx: Tx, run_id: str, lease: Lease, key: str, message: Message, if_new: bool) -> None:
    """Give the model an error as the result of a call that could not be requested or completed."""
    run, why = leases.lock_with_lease(tx, run_id, lease), message["content"]
    _check_not_stopped(run)
    step = tx.steps.by_key(run_id, key)
    if step is None:
        transitions.add_message(run, key, message)
    elif step.message or step.ended:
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
        transitions.end_call(run, step, "failed" if step.starts else "refused", problem=problem)


def withdraw(tx: Tx, run_id: str, lease: Lease, key: str, call_id: str, review_id: str) -> None:
    """Take back another turn's call, and store the result of the model's call that asks for it."""
    run = leases.lock_with_lease(tx, run_id, lease)
    _check_not_stopped(run)
    if tx.steps.by_key(run_id, key) is None:  # Otherwise it is a resend, or guidance came first.
        told = pending_calls.withdraw(tx, run_id, review_id)
        transitions.add_message(run, key, history.result({"id": call_id}, told))


def note_failure(tx: Tx, run_id: str, lease: Lease, why: history.Failure) -> None:
    """Record that the model gave no reply, so that later turns can leave out what it failed on."""
    run = leases.lock_with_lease(tx, run_id, lease)
    if not run.ended and (goal := tx.steps.by_key(run_id, history.GOAL)):
        goal.args = goal.args | {"failure": why, "after": run.steps}


def summarize(tx: Tx, run_id: str, lease: Lease, text: str, last_run: str, last_step: int) -> None:
    """Store a summary of the conversation up to a step, which may be in an earlier turn."""
    run = leases.lock_with_lease(tx, run_id, lease)
    if not run.ended:
        message = {"role": "system", "content": text}
        # That step may move to a later place, where the summary does not cover it.
        place = turns.place(find.run(tx, last_run, lock=False), last_step, for_model=True)
        reach = {"run": last_run, "step": last_step, "place": list(place)}
        transitions.add_message(run, None, message, note="summary", **reach)


def is_due(tx: Tx, run_id: str) -> bool | None:
    """Whether entering a run now could take it further. None if it has come to an end."""
    tree = find.tree(tx, run_id, lock=False)
    top = tree[0]
    if top.ended or (top.status == "failed" and top.resume_at is None):
        return None
    if top.held or runs.is_leased(tx, top):
        return False
    return any(
        (at := run.lease_until or run.resume_at) is not None and at <= tx.now
        for run in tree
        if (run is top or run.parent_step) and not (run.held or run.ended)
    )


def unless_due(tx: Tx, run_id: str) -> Run | None:
    """The run, or None if entering it now could take it further."""
    return None if is_due(tx, run_id) else runs.get(tx, run_id)


def _check_not_stopped(run: RunState) -> None:
    if run.status == "cancelled":
        raise runs.cancelled(run)
    if run.held:
        raise Paused("held", run.id)


def _was_steered(tx: Tx, run: RunState, seen: int) -> bool:
    later = tx.steps.since(run.id, seen + 1) if run.steps > seen else ()
    return any(step.message and step.actor for step in later)
