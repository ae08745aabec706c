"""Running an agent or a workflow as far as it can go. A pause is returned as a paused `Run`."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from typing import Any

from signoff._agent.replies import StepLimit
from signoff._agent.reporting import Reporter
from signoff._backends.protocol import Backend
from signoff._core.calls import RunOptions
from signoff._core.errors import Cancelled, Paused
from signoff._core.records import Run
from signoff._core.waiters import Waiter
from signoff._executor.executor import Executor
from signoff._executor.invocation import wait_seconds
from signoff._executor.modes import AWAITING, Mode
from signoff._executor.scope import current
from signoff._executor.session import Session, is_stopping, stop
from signoff._executor.wait_log import WaitLog

Body = Callable[[Mode, Session], Awaitable[Any]]
"""The work of one session. It returns the run's output."""

_STOP_CHECK = 0.1
"""Seconds between checks of whether the worker is stopping, for a wait inside a worker."""


async def run_sessions(
    executor: Executor,
    mode: Mode,
    options: RunOptions,
    wait: bool | float,
    body: Body,
    reporter: Reporter | None = None,
) -> Run:
    """Run `body` in a session, and again whenever the run can go on within `wait`.

    The waiting is done between sessions, so it holds no lease, and a worker may resume the run.
    """
    backend, until = executor.backend, time.monotonic() + wait_seconds(wait)
    wait_log = WaitLog(backend.url)
    while True:
        session = Session(executor, options, wait=False)
        session.top.waits_in_place |= until == math.inf
        try:
            await _run_session(mode, session, body, is_stream=reporter is not None)
        except Paused as pause:
            if reporter:
                reporter.reviews(pause.reviews)
            if time.monotonic() < until:
                for review in pause.reviews:
                    wait_log.waiting_for(review)
        except StepLimit:
            pass
        except Cancelled:
            if (run := await mode.do(backend.get_run, options.id)).status == "cancelled":
                return run
            raise  # One of its calls was withdrawn, and its code did not catch that.
        left_as = session.left_as
        if left_as and left_as.status == "finished":
            return left_as
        if time.monotonic() >= until and not is_stopping():
            # Even with no time left to wait, go on if a person has steered during the session.
            if rested := left_as or await mode.do(backend.get_run_unless_due, options.id):
                return rested
        elif not await _wait_until_due(backend, mode, options.id, until):
            return await mode.do(backend.get_run, options.id)


async def _run_session(mode: Mode, session: Session, body: Body, is_stream: bool) -> None:
    if not await session.enter(mode):
        return
    token = current.set(session.top)
    error, output = None, None
    try:
        output = await body(mode, session)
    except BaseException as raised:
        error = raised
    finally:
        current.reset(token)
    # Only the end of its event loop cancels a stream's turn. Leave it for another process.
    is_left_over = is_stream and isinstance(error, asyncio.CancelledError)
    leaving = session.leave(mode, Paused("busy", session.run.id) if is_left_over else error, output)
    await (asyncio.shield(leaving) if mode is AWAITING else leaving)
    if error:
        raise error


async def _wait_until_due(backend: Backend, mode: Mode, run_id: str, until: float) -> bool:
    """False if the run ends, the time runs out or the worker stops first."""
    while not is_stopping():
        due = await mode.do(backend.is_due, run_id)
        if due is not False or time.monotonic() >= until:
            return bool(due)
        if watches := await mode.do(backend.watches_until_due, run_id):
            with backend.watch(*watches) as waiter:
                await _wait(mode, waiter, until)
    return False


async def _wait(mode: Mode, waiter: Waiter, until: float) -> None:
    longest = _STOP_CHECK if stop.get() else math.inf
    while (left := until - time.monotonic()) > 0 and not is_stopping():
        if await mode.wait(waiter, min(left, longest)):
            return
