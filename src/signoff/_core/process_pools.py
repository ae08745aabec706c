"""Lets a pause leave a task of a process pool, whose workers only catch `Exception`."""

import sys
from collections.abc import Sequence
from types import FrameType
from typing import Any

from signoff._core.errors import Paused, PauseReason

_WORKERS = {
    ("multiprocessing.pool", "worker"),
    ("billiard.pool", "workloop"),
    ("celery.app.trace", "trace_task"),
}
"""The functions that run a task. A `BaseException` ends their process, and the task is lost."""


class TaskPaused(Paused, Exception):
    """A `Paused` that a pool can return. Its `args` hold review ids, so JSON can serialise it."""

    def __init__(
        self, reason: PauseReason = "review", run_id: str = "", review_ids: Sequence[str] = ()
    ) -> None:
        super().__init__(reason, run_id)
        self._review_ids = list(review_ids)
        self.args = (reason, run_id, self._review_ids)

    def __reduce__(self) -> tuple[Any, ...]:
        return Paused, (self.reason, self.run_id), vars(self)


def for_caller(pause: Paused, caller: FrameType | None = None) -> Paused:
    """The pause to raise: a `TaskPaused` if a pool's worker is above `caller` on the stack.

    `caller` is by default the nearest frame that is not Signoff's own code.
    """
    frame = caller
    if frame is None:
        frame = sys._getframe()
        while frame and _is_ours(frame):
            frame = frame.f_back
    while frame and not _is_ours(frame):
        if (frame.f_globals.get("__name__"), frame.f_code.co_name) in _WORKERS:
            made = TaskPaused(pause.reason, pause.run_id, [each.id for each in pause.reviews])
            made.reviews, made._hint = pause.reviews, pause._hint
            return made
        frame = frame.f_back
    return pause


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith("signoff.")
