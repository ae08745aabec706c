"""A process enters a run, holds a lease on it while it works, and leaves."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Literal

from signoff._accounts import access
from signoff._core import transitions
from signoff._core.calls import EarlierStep, Entry, Lease, RunOptions, Watch
from signoff._core.errors import Paused
from signoff._core.records import Message, Review
from signoff._core.state import RunState
from signoff._reviews import reviews
from signoff._runs import conversations, runs, scheduling, transcripts
from signoff._store import find
from signoff._store.transaction import Tx

End = Literal["finished", "paused", "failed"]


def enter(tx: Tx, run_options: RunOptions, lease: Lease) -> Entry:
    """Give the caller the lease, with what it needs to know of the run's earlier steps."""
    run, is_agent = runs.begin(tx, run_options), run_options.kind == "agent"
    if run.status == "cancelled":
        raise runs.cancelled(run)
    if run_options.kind and run.ended:  # Its caller wants the outcome, which is stored.
        return Entry(status="ended", watch=Watch(run_id=run.id, events=run.events))
    if run.held and not run.ended:
        return Entry(status="held", watch=Watch(run_id=run.id, events=run.events))
    if runs.is_leased(tx, run, besides=lease):
        run.watched = True
        watch = Watch(run_id=run.id, events=run.events, due=run.lease_until, leased=True)
        return Entry(status="busy", watch=watch)
    if run.lease not in (None, lease.token):
        run.emit("run.recovered")
    if not run.ended and not conversations.take_floor(tx, run):
        run.lease = run.lease_until = None
        scheduling.retry_soon(tx, run)
        watch = Watch(run_id=run.id, events=run.events, due=run.resume_at)
        return Entry(status="busy", watch=watch)
    run.lease, run.lease_until, run.resume_at = lease.token, tx.now + lease.length, None
    if not is_agent and run.reads_goal is None:
        run.reads_goal = False
    # Entering a run that still waits for a person leaves it paused.
    transitions.resume_unless_blocked(run)
    # The built-in agent needs its history. Other code runs again, and needs only the keys.
    history = None
    if is_agent:
        steps = tx.steps.of_run(run.id)
        runs.note_tools(steps[0], run_options)
        history = transcripts.full_history(tx, run, steps)
    earlier = [
        EarlierStep(
            number=step.number,
            key=step.key,
            within=step.within,
            tool=step.tool,
            ended=step.status in ("done", "failed", "refused", "unknown") and not step.again,
            open=step.tool is not None and not step.idempotent,
        )
        for step in tx.steps.outline(run.id)
        if step.key is not None
    ]
    watch = Watch(run_id=run.id, events=run.events)
    return Entry(
        status="entered",
        watch=watch,
        earlier=earlier,
        full_history=history,
        input=run.input if is_agent else None,
        requested_by=run.requested_by,
        context=run.context,
    )


def lock_with_lease(tx: Tx, run_id: str, lease: Lease | None, claims: bool = False) -> RunState:
    """Lock a run for a caller. If it has lost its lease, say while frozen, it must pause."""
    run = find.run(tx, run_id)
    if lease:
        if run.lease != lease.token:
            raise Paused("busy", run_id)
        # A claim that is made now must not outlast the lease on its run.
        if claims or not runs.is_leased(tx, run):
            run.lease_until = tx.now + lease.length
    return run


def say(tx: Tx, run_id: str, lease: Lease, key: str, message: Message) -> None:
    run = lock_with_lease(tx, run_id, lease)
    if not run.ended and tx.steps.by_key(run_id, key) is None:
        transitions.add_message(run, key, message)


def leave(
    tx: Tx,
    run_id: str,
    lease: Lease,
    end: End,
    *,
    output: Any = None,
    error: str | None = None,
    culprits: Sequence[int] = (),
    retryable: bool = False,
) -> list[Review]:
    """Give up the lease, and return the reviews that the run waits for.

    `culprits` are the calls whose failure stopped the session. A `retryable` failure was the
    store's own, so a worker tries the run again.
    """
    run = find.run(tx, run_id)
    if run.lease != lease.token:
        return []
    if end == "failed" and not run.ended:
        _fail(tx, run, error, culprits, retryable)
    release(tx, run, end, output)
    waiting = run.blocking_reviews if run.status == "paused" else []
    return [reviews.view(tx, review) for review in waiting]


def release(tx: Tx, run: RunState, end: End, output: Any = None) -> None:
    """Take back a run's lease, and pause or finish the run as `end` says."""
    run.lease = run.lease_until = None
    if run.ended or end == "failed":
        return
    if end == "paused" or runs.try_to_finish(tx, run, output):
        transitions.set_status(run, "paused")
    if run.status == "paused":
        conversations.pause(run)
    if run.status == "paused" and not run.blocking_reviews:
        scheduling.retry_later(tx, run)


def renew(tx: Tx, run_ids: list[str], tokens: list[str], length: timedelta) -> list[str]:
    """Extend the leases and claims that have these tokens, in these runs.

    Returns the runs that were locked just then. Renewing one run alone waits for its lock.
    """
    if tx.caller and len(run_ids) == 1:
        access.see_run(tx, tx.caller, run_ids[0])
    return tx.runs.renew(run_ids, tokens, tx.now + length)


def _fail(
    tx: Tx, run: RunState, error: str | None, culprits: Sequence[int], retryable: bool
) -> None:
    for number in culprits:
        step = find.step(tx, run.id, number)
        step.again = step.idempotent and step.status == "failed"
    transitions.set_status(run, "failed", error=error)
    if retryable:
        scheduling.retry_soon(tx, run)
