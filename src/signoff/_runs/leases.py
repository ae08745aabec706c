"""A pass through a run: one process enters it under a lease, works, and leaves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from signoff._core.calls import Earlier, Entry, Lease, RunOptions, Watch
from signoff._core.errors import Paused
from signoff._core.records import Message, Review
from signoff._core.state import RunRow
from signoff._reviews import reviews
from signoff._runs import runs, scheduling, transcripts, transitions
from signoff._store import find

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

End = Literal["finished", "paused", "failed"]


def enter(tx: Tx, origin: RunOptions, lease: Lease) -> Entry:
    if is_agent := origin.kind == "agent":
        tx.steps.foresee_since(origin.id)
    tx.reviews.foresee_pending(origin.id)
    run = runs.begin(tx, origin)
    if run.status == "cancelled":
        raise runs.cancelled(run)
    if origin.kind and run.ended:  # Its caller wants the outcome, which is stored.
        return Entry(status="ended", watch=Watch(run_id=run.id, events=run.events))
    if run.held and not run.ended:
        return Entry(status="held", watch=Watch(run_id=run.id, events=run.events))
    if runs.is_leased(tx, run, besides=lease):
        watch = Watch(run_id=run.id, events=run.events, due=run.lease_until, leased=True)
        return Entry(status="busy", watch=watch)
    if run.lease not in (None, lease.token):
        tx.emit(run, "run.recovered")
    run.lease, run.lease_until, run.wake_at = lease.token, tx.now + lease.length, None
    if not is_agent and run.reads_goal is None:
        run.reads_goal = False
    # Looking in on a run that still waits changes nothing, however often a caller does it.
    if run.status != "running" and not transitions.blocking_reviews(tx, run):
        transitions.set_status(tx, run, "running")
    # An agent recalls its steps. Other code runs again, and needs only to know them.
    steps = (tx.steps.of_run if is_agent else tx.steps.outline)(run.id) if run.steps else ()
    if is_agent:
        runs.note_tools(steps[0], origin)
    earlier = [
        Earlier(
            number=step.number,
            key=step.key,
            within=step.within,
            tool=step.tool,
            ended=step.status in ("done", "failed", "refused", "unknown") and not step.again,
            open=step.tool is not None and not step.idempotent,
        )
        for step in steps
        if step.key is not None
    ]
    recall = transcripts.recall(tx, run, steps, whole=True) if is_agent else None
    watch = Watch(run_id=run.id, events=run.events)
    return Entry(status="entered", watch=watch, earlier=earlier, recall=recall)


def fenced(tx: Tx, run_id: str, lease: Lease | None, claims: bool = False) -> RunRow:
    """Lock a run for a caller. One that has lost its lease, say while frozen, gets no further."""
    run = find.run(tx, run_id)
    if lease:
        if run.lease != lease.token:
            raise Paused("busy", run_id)
        # A claim that is made now must not outlast the lease on its run.
        if claims or not runs.is_leased(tx, run):
            run.lease_until = tx.now + lease.length
    return run


def say(tx: Tx, run_id: str, lease: Lease, key: str, message: Message) -> None:
    run = fenced(tx, run_id, lease)
    if not run.ended and tx.steps.by_key(run_id, key) is None:
        runs.add_message(tx, run, key, message)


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

    `culprits` are the calls whose failure ended the pass. A `passing` failure was the store's own,
    so a worker tries the run again.
    """
    if end == "paused":
        tx.reviews.foresee_pending(run_id)
    run = find.run(tx, run_id)
    if run.lease != lease.token:
        return []
    run.lease = run.lease_until = None
    if run.ended:
        return []
    if end == "failed":
        for number in culprits:
            step = find.step(tx, run_id, number)
            step.again = step.idempotent and step.status == "failed"
        transitions.set_status(tx, run, "failed", error=error)
        if retryable:
            scheduling.look_in_soon(tx, run)
    elif end == "paused" or runs.wind_up(tx, run, output):
        transitions.set_status(tx, run, "paused")
    if run.status != "paused":
        return []
    if not (blocking := transitions.blocking_reviews(tx, run)):
        scheduling.look_in_later(tx, run)
    return [reviews.view(tx, review) for review in blocking]


def renew(tx: Tx, run_id: str, leases: Sequence[tuple[int | None, Lease]]) -> None:
    """Extend the lease on a run (None) and the claims on its steps."""
    for number, lease in sorted(leases, key=lambda each: each[0] or 0):
        if number is None:
            tx.runs.renew(run_id, lease.token, tx.now + lease.length)
        else:
            tx.steps.renew(run_id, number, lease.token, tx.now + lease.length)


def has_moved(tx: Tx, watch: Watch) -> bool:
    if watch.due and watch.due <= tx.now:
        return True
    events, leased = tx.runs.pulse(watch.run_id)
    return events != watch.events or (watch.leased and not leased)
