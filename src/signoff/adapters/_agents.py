"""`start`, `resume` and `stream`, for every agent whose turns Signoff drives."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator
from functools import partial
from typing import Any, Generic, TypeVar

from signoff import Conflict, Invalid, Paused, Review, Run, Signoff
from signoff._core.streams import Listener, StreamEvent
from signoff._executor.modes import in_thread
from signoff.adapters import _streams
from signoff.adapters._calls import enclosing_call
from signoff.adapters._reporter import Reporter
from signoff.adapters._results import Result
from signoff.adapters._turn_record import TurnRecord
from signoff.adapters._values import Json, short_hash

N = TypeVar("N")


class ChatAgent(ABC, Generic[N]):
    """`start` a run, and `resume` it by its id in any process. A worker can do that too."""

    name: str
    _so: Signoff

    def start(self, prompt: Any, *, id: str | None = None, **about: Any) -> Result[N]:
        """Run a turn until it pauses or ends. `about` are the options of `so.run`.

        A turn with a `conversation` sees the turns before it. An `id` that exists is resumed.
        While a question waits for `requested_by`, the prompt answers it, and that turn goes on.
        """
        return _streams.blocking(lambda: self.astart(prompt, id=id, **about))

    def resume(self, id: str) -> Result[N]:
        return _streams.blocking(lambda: self.aresume(id))

    def stream(
        self, prompt: Any = None, *, id: str | None = None, **about: Any
    ) -> Iterator[StreamEvent]:
        """As `start`, or with only an `id` as `resume`, but yields what happens.

        The turn goes on if the caller stops reading.
        """
        return _streams.events(self._work(prompt, id, about))

    async def astart(self, prompt: Any, *, id: str | None = None, **about: Any) -> Result[N]:
        return await self._start(prompt, id, about, None)

    async def aresume(self, id: str) -> Result[N]:
        return await self._resume(id, None)

    def astream(
        self, prompt: Any = None, *, id: str | None = None, **about: Any
    ) -> AsyncIterator[StreamEvent]:
        return _streams.aevents(self._work(prompt, id, about))

    @abstractmethod
    async def _begin(self, id: str, about: Json, prompt: Any) -> Run:
        """Create the run and save its first state, unless it has begun before."""

    @abstractmethod
    async def _enter(self, run: Run, reporter: Reporter) -> Result[N]:
        """Take the run's lease, and work until it ends. Raises `Paused` to wait."""

    def _store_prompt(self, prompt: Any) -> Any:
        if not isinstance(prompt, str):
            raise Invalid(f"The prompt must be text, not {type(prompt).__name__}.")
        return prompt

    def _work(self, prompt: Any, id: str | None, about: Json) -> _streams.Work:
        if prompt is None and id is not None:
            return partial(self._resume, id)
        return partial(self._start, prompt, id, about)

    async def _start(
        self, prompt: Any, id: str | None, about: Json, listener: Listener | None
    ) -> Result[N]:
        if not prompt:
            raise Invalid("A turn needs a prompt. To go on with a run, use `resume(id)`.")
        stored, about = self._store_prompt(prompt), about | {"agent": self.name}
        if parent := enclosing_call.get():
            about["parent"] = parent.run_id
            id = id or f"run-{short_hash(parent.run_id, parent.step, self.name, stored)}"
        id = id or f"run-{secrets.token_hex(8)}"
        turn = TurnRecord(self._so, id, about)
        if not parent and (asker := await in_thread(_answer_or_check, turn, prompt)):
            return await self._resume(asker, listener)
        run = await self._begin(id, about, stored)
        return await self._run(id, parent is not None, listener, run)

    async def _resume(self, id: str, listener: Listener | None) -> Result[N]:
        return await self._run(id, False, listener)

    async def _run(
        self, id: str, is_inside: bool, listener: Listener | None, run: Run | None = None
    ) -> Result[N]:
        """`run` is the run with this id, if the caller has just read it."""
        while True:
            run = run or await in_thread(self._so.runs.get, id)
            if run.agent != self.name:
                raise Conflict(f"Run {id!r} is of the agent {run.agent!r}, not {self.name!r}.")
            reporter = Reporter(id, listener)
            try:
                return await self._enter(run, reporter)
            except Paused as pause:
                if pause.reason == "busy" and await in_thread(self._was_rewound, run):
                    run = None
                    continue
                # The pause propagates through the parent's tool, and pauses the parent.
                if is_inside:
                    raise
                for review in pause.reviews:
                    reporter.review(review)
                status: Any = "paused" if pause.reason == "review" else pause.reason
                return Result(id, status, reviews=pause.reviews)

    async def _answered(self, reporter: Reporter, output: Any, native: N | None) -> Result[N]:
        id = reporter.run_id
        reporter.answer(output)
        if await in_thread(TurnRecord(self._so, id).status) != "paused":
            return Result(id, "finished", output, [], native)
        # The framework continued past a call that a person must still review, as after a timeout.
        return Result(id, "paused", output, await in_thread(self._waits_for, id), native)

    def _waits_for(self, id: str) -> list[Review]:
        return [each for each in self._so.reviews.list(run=id) if each.kind != "sample"]

    def _was_rewound(self, run: Run) -> bool:
        since = self._so.runs.get(run.id).steps[len(run.steps) :]
        return any(step.note == "rewind" for step in since)


def check_same_prompt(id: str, began: str | None, prompt: Any) -> None:
    """`began` is the hash of the prompt that the run began with."""
    if began != short_hash(prompt):
        raise Conflict(
            f"Run {id!r} began with another prompt. An id stands for one turn: use a new id for "
            "new work, or `resume` to go on with this one."
        )


def _answer_or_check(turn: TurnRecord, prompt: Any) -> str | None:
    """The id of the turn whose question the prompt has answered, or None if a new one may begin.

    It may not while an earlier one is running or held. One that is paused keeps waiting.
    """
    if isinstance(prompt, str) and (asker := turn.answer_with(prompt)):
        return asker
    if stuck := next((each for each in turn.unfinished_before() if each.status != "paused"), None):
        raise Conflict(
            f"Run {stuck.id!r}, an earlier turn of this conversation, is {stuck.status}. Let it "
            "come to a pause or its end, or cancel it."
        )
    return None
