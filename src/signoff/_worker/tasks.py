"""A worker's two tasks: resuming a run, and answering a reviewer's questions.

The job queue and the sweep both hand their work to `TaskRunner`.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any

from signoff._agent.explaining import Explainer
from signoff._backends.protocol import Backend
from signoff._core.errors import Paused, SignoffError, Unavailable
from signoff._core.records import Task
from signoff._core.workers import Failure
from signoff._executor.modes import AWAITING
from signoff._executor.session import is_stopping

log = logging.getLogger("signoff")

_PAUSE_AFTER_FAILURE = 0.5
"""Seconds for which a failed task keeps its place, so that the sweep does not retry it at once."""


class TaskRunner:
    def __init__(
        self,
        backend: Backend,
        lease: timedelta,
        resumers: Mapping[str, Callable[[str], Awaitable[Any]]],
        explainers: Mapping[str, Explainer],
        concurrency: int,
    ) -> None:
        self._backend, self.lease = backend, lease
        self._resumers, self._agents = dict(resumers), explainers
        self.agents, self.concurrency = sorted(self._resumers), concurrency
        self._running: dict[asyncio.Task[bool], tuple[Task, str]] = {}

    def has_room_for(self, task: Task) -> bool:
        """Runs and questions are counted apart, so that a question never waits for a long run."""
        return sum(kind == task for kind, _ in self._running.values()) < self.concurrency

    def is_running(self, task: Task, id: str) -> bool:
        return (task, id) in self._running.values()

    def start(self, task: Task, id: str) -> "asyncio.Task[bool]":
        """Start a task in the background. Its result is False if it has to be tried again."""
        running = asyncio.create_task(self._attempt(task, id))
        self._running[running] = task, id
        running.add_done_callback(self._running.pop)
        return running

    async def run(self, task: Task, id: str) -> None:
        """Wait for room, then run a task. Cancelling this does not interrupt a started task."""
        while not self.has_room_for(task):
            await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
        if not await asyncio.shield(self.start(task, id)):
            raise Unavailable(f"The worker could not {task} {id!r} yet.")

    async def wait_until_idle(self) -> None:
        if self._running:
            log.info(
                "Waiting for each run to finish its current step (%d left).", len(self._running)
            )
            await asyncio.wait(self._running)

    async def _attempt(self, task: Task, id: str) -> bool:
        if is_stopping():
            return False
        try:
            await (self._resume(id) if task == "resume" else self._answer(id))
        except SignoffError as error:
            log.warning("The worker could not %s %r yet. %s", task, id, error)
            await asyncio.sleep(_PAUSE_AFTER_FAILURE)
            return False
        return True

    async def _resume(self, id: str) -> None:
        reserved = await AWAITING.do(self._backend.reserve_run, id, self.lease)
        if reserved is None:
            return
        log.debug("Resuming run %r of %s.", id, reserved.agent)
        failure = None
        try:
            with suppress(Paused):
                await self._resumers[reserved.agent](id)
        except (Exception, SystemExit) as error:
            # Signoff's own errors explain themselves. One from the user's code needs a traceback.
            ours = isinstance(error, Unavailable) or (
                isinstance(error, SignoffError) and error.__cause__ is None
            )
            log.warning("Run %r of %s failed: %s", id, reserved.agent, error, exc_info=not ours)
            failure = Failure.of(error)
        await AWAITING.do(self._backend.unreserve_run, id, reserved.until, is_stopping(), failure)

    async def _answer(self, id: str) -> None:
        agent = await AWAITING.do(self._backend.reserve_questions, id, self.lease)
        if agent is not None and agent in self._agents:
            await self._agents[agent]._answer(AWAITING, id)
        elif agent:
            review = await AWAITING.do(self._backend.get_review, id)
            why = "The worker that resumes it does not have its model."
            for index in range(len(review.exchanges)):
                await AWAITING.do(self._backend.answer_question, id, index, None, why)
