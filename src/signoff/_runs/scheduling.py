"""When a worker should try a run again, if nothing else will make it resume."""

from datetime import timedelta

from signoff._core.state import RunState
from signoff._store.transaction import Tx

_SOONEST, _LATEST = timedelta(seconds=1), timedelta(minutes=10)


def retry_soon(tx: Tx, run: RunState) -> None:
    if run.agent is not None:
        run.resume_at = tx.now + _SOONEST


def retry_later(tx: Tx, run: RunState) -> None:
    """For a run that paused with no review of its own, such as behind another run's business key.

    Nothing else would wake it. The longer it has waited, the less often it is looked at.
    """
    if run.agent is None or run.held or run.resume_at or tx.runs.unfinished(parent_id=run.id):
        return
    since = min((step.created_at for step in tx.steps.unfinished(run.id)), default=tx.now)
    run.resume_at = tx.now + min(max((tx.now - since) / 4, _SOONEST), _LATEST)
