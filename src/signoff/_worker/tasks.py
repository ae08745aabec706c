"""The two things that a worker does for an agent: go on with a run, and answer a reviewer."""

import asyncio
import logging
from contextlib import suppress

from signoff._client.signoff import Signoff
from signoff._core.errors import Paused, SignoffError, Unavailable
from signoff._core.records import Task
from signoff._executor.modes import AWAITING
from signoff._executor.session import is_stopping
from signoff._reviews import exchanges, reviews
from signoff._runs import worker_tasks

log = logging.getLogger("signoff")

_AFTER_FAILURE = 0.5


class Tasks:
    def __init__(self, so: Signoff, concurrency: int) -> None:
        self._service, self._lease = so._service, so._parts.heartbeat.length
        self._resumers, self._agents = dict(so._resumers), so._agents
        self.agents, self.concurrency = sorted(self._resumers), concurrency
        self._open: dict[tuple[Task, str], asyncio.Task[None]] = {}
        self._backlog = False

    @property
    def wants_more(self) -> bool:
        """Whether work was left for want of room, and there is room now."""
        return self._backlog and len(self._open) < self.concurrency

    async def begin_due(self) -> None:
        self._backlog = False
        # Twice as many as can run, since those under way may be among them.
        most = 2 * self.concurrency
        for task, id in await AWAITING.do(self._service.peek, worker_tasks.due, self.agents, most):
            self.begin(task, id)

    def begin(self, task: Task, id: str) -> "asyncio.Task[None] | None":
        """None if it is under way or must wait. It stays due in the store until it is taken."""
        if (task, id) in self._open or is_stopping():
            return None
        # A person is waiting for an answer, so it does not queue behind long runs.
        if len(self._open) >= self.concurrency * (2 if task == "answer" else 1):
            self._backlog = True
            return None
        self._open[task, id] = doing = asyncio.create_task(self._do(task, id))
        return doing

    async def rest(self, seconds: float) -> None:
        """Wait, but with a backlog only until there is room."""
        if self._backlog and self._open:
            await asyncio.wait(self._open.values(), timeout=seconds, return_when="FIRST_COMPLETED")
        else:
            await asyncio.sleep(seconds)

    async def finish(self) -> None:
        if self._open:
            log.info("Letting %d runs come to their next step.", len(self._open))
            await asyncio.wait(self._open.values())

    async def _do(self, task: Task, id: str) -> None:
        try:
            await (self._resume(id) if task == "resume" else self._answer(id))
        except SignoffError as error:  # It is still due in the store, so it is tried again.
            log.warning("The worker could not %s %r yet. %s", task, id, error)
            await asyncio.sleep(_AFTER_FAILURE)
        finally:
            del self._open[task, id]

    async def _resume(self, id: str) -> None:
        write = self._service.write
        turn = await AWAITING.do(write, worker_tasks.take_run, id, self._lease)
        if turn is None:
            return
        log.debug("Resuming run %r of %s.", id, turn.agent)
        failure = None
        try:
            with suppress(Paused):
                await self._resumers[turn.agent](id)
        except (Exception, SystemExit) as error:
            # Our own errors say all there is to say. One from the user's code needs its trace.
            ours = isinstance(error, Unavailable) or (
                isinstance(error, SignoffError) and error.__cause__ is None
            )
            log.warning("Run %r of %s failed: %s", id, turn.agent, error, exc_info=not ours)
            failure = worker_tasks.Failure.of(error)
        await AWAITING.do(write, worker_tasks.put_down_run, id, turn.until, is_stopping(), failure)

    async def _answer(self, id: str) -> None:
        agent = await AWAITING.do(self._service.write, exchanges.take, id, self._lease)
        if agent in self._agents:
            await self._agents[agent]._answer(AWAITING, id)
        elif agent:
            review = await AWAITING.do(self._service.read, reviews.get, id)
            why = "The worker that resumes it does not have its model."
            for place in range(len(review.exchanges)):
                await AWAITING.do(self._service.write, exchanges.answer, id, place, None, why)
