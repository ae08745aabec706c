"""What a caller must watch while it waits. An empty list means that the wait is over."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from signoff._accounts import access
from signoff._core import questions, waiters
from signoff._core.calls import Watch
from signoff._core.records import RunStatus
from signoff._core.state import RunState
from signoff._runs import agents, exchanges, runs
from signoff._store import find
from signoff._store.transaction import Tx
from signoff._store.watcher import marks

_SOON = timedelta(seconds=1)


def met(tx: Tx, watches: list[Watch]) -> list[int]:
    """The indexes of the watches that are met."""
    found, now = marks(tx, {watch.run_id for watch in watches}), tx.now
    return [
        index
        for index, watch in enumerate(watches)
        if waiters.is_met(watch, found.get(watch.run_id), now)
    ]


def while_pending(tx: Tx, review_id: str) -> list[Watch]:
    review = find.review(tx, review_id)
    if review.status != "pending":
        return []
    return [of_run(tx, find.run(tx, review.run_id, lock=False), [review.due_at])]


def while_in_status(tx: Tx, run_id: str, status: RunStatus | None) -> list[Watch]:
    """With no `status`, until the run has finished, failed or been cancelled."""
    run = find.run(tx, run_id, lock=False)
    current = "held" if run.held and not run.ended else run.status
    waits = current == status if status else current in ("running", "paused", "held")
    return [of_run(tx, run)] if waits else []


def while_unanswered(tx: Tx, id: str, place: int) -> list[Watch]:
    exchange = exchanges.get(tx, id, place)
    if not questions.is_open(exchange):
        return []
    run = find.run(tx, find.review(tx, id).run_id, lock=False)
    return [of_run(tx, run, [exchange.at + questions.PATIENCE])]


def until_due(tx: Tx, run_id: str) -> list[Watch]:
    """For an agent's run: until entering it could take it further, or it has ended."""
    if agents.is_due(tx, run_id) is not False:
        return []
    top, *below = find.tree(tx, run_id, lock=False)
    if top.held:
        return [of_run(tx, top)]
    if runs.is_leased(tx, top):
        return [of_run(tx, top, [top.lease_until], leased=True)]
    below = [run for run in below if not run.ended and access.may_see_run(tx, run.id)]
    return [_until_resumable(tx, run, run is top or bool(run.parent_step)) for run in (top, *below)]


def _until_resumable(tx: Tx, run: RunState, is_entered_with_top: bool) -> Watch:
    deadlines = [review.due_at for review in tx.reviews.pending(run.id)]
    deadlines += [step.claim_until for step in tx.steps.unfinished(run.id)]
    if run.held or not is_entered_with_top:
        return of_run(tx, run, deadlines)
    deadlines.append(run.lease_until or run.resume_at)
    return of_run(tx, run, deadlines, leased=run.lease is not None, scheduled=True)


def of_run(tx: Tx, run: RunState, deadlines: Iterable[datetime | None] = (), **also: bool) -> Watch:
    """A watch for the run's next event, or the first of `deadlines`."""
    due = min(filter(None, deadlines), default=None)
    if due and due <= tx.now:  # It could not be applied yet, as when the run is locked.
        due = tx.now + _SOON
    return Watch(run_id=run.id, events=run.events, due=due, **also)
