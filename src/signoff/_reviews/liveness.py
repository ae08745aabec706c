"""Whether the process that claimed a call is still there, though it has gone silent."""

from datetime import timedelta

from signoff._core import clock
from signoff._core.holders import this_process
from signoff._core.records import Process
from signoff._core.state import StepRow
from signoff._store.transaction import Tx

GRACE = timedelta(minutes=10)
"""How long after its claim has run out a call is left alone, if its process is seen to run."""


def claim_has_expired(tx: Tx, step: StepRow) -> bool:
    """Whether a running call's claim has run out, so that a person must check the call.

    A tool that holds the GIL keeps its process from renewing the claim, so a process that is seen
    to run is given more time.
    """
    if step.claim_until is None or step.claim_until > tx.now:
        return False
    # Under a test's clock, time has passed in which no process could have renewed anything.
    if step.holder is None or clock.offset or step.claim_until + GRACE <= tx.now:
        return True
    return step.holder.state() != "running"


def living_holder(tx: Tx, step: StepRow) -> Process | None:
    """The process that started this call, if it is known to be alive and so may finish it."""
    if (holder := step.holder) is None or (clock.offset and holder == this_process()):
        return None
    state = holder.state()
    lives = tx.is_connected(holder.mark) if state is None else state != "gone"
    return Process(host=holder.host, pid=holder.pid) if lives else None
