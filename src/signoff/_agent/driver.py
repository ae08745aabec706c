"""Taking a run as far as it can go, and handing it back as a `Run` rather than as a pause."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from typing import Any

from signoff._core.calls import RunOptions
from signoff._core.errors import Cancelled, Paused
from signoff._core.records import Run
from signoff._executor.modes import AWAITING, Mode
from signoff._executor.session import POLL, Parts, Session, current, is_stopping, patience
from signoff._runs import agents, runs

Body = Callable[[Mode, Session], Awaitable[Any]]
"""One pass through the run. It returns the output, or the `Run` if it has left the run itself."""


class StepLimit(Exception):
    """The run is left failed, and can be resumed."""


async def drive(
    parts: Parts, mode: Mode, origin: RunOptions, wait: bool | float, body: Body
) -> Run:
    """Waiting happens outside the run, so it holds no lease, and a worker may do the resuming."""
    until = time.monotonic() + patience(wait)
    while True:
        session = Session(parts, origin, wait=False)
        session.waits_in_place |= until == math.inf
        cancelled = None
        try:
            run = await _one_pass(mode, session, body)
            if run and run.status == "finished":
                return run
        except (Paused, StepLimit):
            pass
        except Cancelled as error:
            cancelled = error
        if not cancelled and time.monotonic() >= until and not is_stopping():
            # Even with no time to wait: a person may have steered during the pass.
            run = session.at_rest or await mode.do(parts.service.read, agents.unless_due, origin.id)
            if run:
                return run
        elif cancelled or not await _becomes_due(parts, mode, origin.id, until):
            run = await mode.do(parts.service.peek, runs.get, origin.id)
            if cancelled and run.status != "cancelled":
                raise cancelled  # One of its calls was withdrawn, and its code did not catch that.
            return run


async def _one_pass(mode: Mode, session: Session, body: Body) -> Run | None:
    if not await session.enter(mode):
        return None
    token = current.set((session, session.top))
    error, output = None, None
    try:
        output = await body(mode, session)
    except BaseException as raised:
        error = raised
    finally:
        current.reset(token)
    run = output if isinstance(output, Run) else None
    is_over = session.at_rest or (run and run.status == "finished")
    leaving = (
        session.end_with_its_run(mode)
        if is_over
        else session.leave(mode, error, None if run else output)
    )
    await (asyncio.shield(leaving) if mode is AWAITING else leaving)
    if error:
        raise error
    return run


async def _becomes_due(parts: Parts, mode: Mode, id: str, until: float) -> bool:
    while not is_stopping():
        due = await mode.do(parts.service.read, agents.is_due, id)
        if due is not False or time.monotonic() >= until:
            return bool(due)
        await mode.sleep(POLL)
    return False
