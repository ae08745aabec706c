"""A turn in a framework that cannot pause at a call: it blocks, or tells the model to call again.

These frameworks swallow a hook's errors, hang on them or run the tool anyway, so gating a call here
never raises. An error that must stop the agent is kept instead. It makes every later call be
refused, and `check` raises it.
"""

import secrets
import threading
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, TypeVar, Unpack

from signoff import Cancelled, Paused, Signoff, SignoffError, Unconfirmed
from signoff._core import finish_reasons
from signoff._core.waiters import Waiter
from signoff._executor.modes import AWAITING, Mode, in_thread, run_blocking
from signoff.adapters._calls import Outcome, Pending, ResultCodec, Rewrite, ToolCall, enclosing_call
from signoff.adapters._conversations import EarlierTurn
from signoff.adapters._helpers import with_value
from signoff.adapters._setup import Options
from signoff.adapters._turn import TEXT_CODEC, Turn
from signoff.adapters._values import NOTE, Args, as_json, short_hash

T = TypeVar("T")

_INTERRUPT_CHECK = 0.08
"""Seconds between checks of whether the application has interrupted a turn that waits."""

_outer: ContextVar["WaitingTurn | None"] = ContextVar("signoff_outer_stay", default=None)


class Interrupted(Exception):
    """The application stopped the turn while it waited. The review stays open."""


class WaitingTurn(Turn):
    """A turn whose calls are identified by their arguments and by how many identical calls came
    before.

    It continues an unfinished run of the conversation if that run left a call pending, or if it has
    the same prompt, as after a restart. Either way, a repeated call finds its existing review.
    """

    adds_directions_to_results = True
    """The framework has no hook before a request, so `agate` adds directions to results."""
    has_history = True
    """The model of a later turn knows of this turn's calls, so it repeats only the pending ones."""

    def __init__(
        self, so: Signoff, prompt: str, about: Mapping[str, Any], **options: Unpack[Options]
    ) -> None:
        options.setdefault("wait", True)
        super().__init__(so, f"run-{secrets.token_hex(8)}", about, **options)
        self._lock, self.heard = threading.Lock(), ""
        self._stop: BaseException | None = None
        self.waits: set[object] = set()
        """Not empty while this turn or a sub-agent's waits for a person."""
        self._outer = _outer.get()
        self._saved: dict[str, Any] = {"taken": [], "pending": [], "drafts": 0}
        self._failed: set[str] = set()
        self._retaken: set[str] = set()
        began = short_hash(prompt)
        if parent := enclosing_call.get():
            self.about |= {"parent": parent.run_id, "conversation": None}
        for unfinished in self.unfinished_before():
            earlier, saved = unfinished.id, unfinished.state or {}
            # This state was not saved by a `WaitingTurn`.
            if saved.get("run") != earlier or "batch" in saved:
                continue
            if saved.get("began") in (None, began):
                self.id, self._saved = earlier, saved
            elif self.has_history and (left := self._state_after_crash(earlier, saved)):
                self.id, self._saved = earlier, left
        self._drafts: int = self._saved["drafts"]
        self._open: dict[str, Any] = dict(self._saved.get("open", {}))
        """The name and arguments of each call that may still wait, by its place."""
        self._saved |= {"run": self.id, "began": None if self._saved["pending"] else began}
        self._before: list[str] = self._saved["taken"]
        if not self.has_history:  # The same prompt again repeats all its calls.
            self._before = self._saved.setdefault("prompts", {}).setdefault(began, self._before)
        self.restart()
        self.record([{"role": "user", "content": prompt}])
        self.interrupted: list[str] = []
        """The ids of the turns just before this one that did not finish."""
        if self.about.get("conversation"):
            self.interrupted = self._saved["interrupted"] = self._interrupted()
            so.calls.save(self.id, self._saved)

    def restart(self) -> None:
        """Call this when the model starts the turn over.

        Calls that it repeats get their stored results.
        """
        self._taken: set[str] = set(self._before)
        self._pending: set[str] = set(self._saved["pending"])
        self._retaken.clear()
        self.told = ""

    def expect_retry(self) -> None:
        """Let the framework retry the calls that have just failed, until the model's next reply."""
        with self._lock:
            self._retaken |= self._failed & self._taken
            self._taken -= self._failed

    def note_reply(self) -> None:
        super().note_reply()
        with self._lock:
            self._taken |= self._retaken
            self._failed -= self._retaken
            self._retaken.clear()

    def is_interrupted(self) -> bool:
        """Polled while `gate` or `verify_and_end` waits, on the thread that waits."""
        return self._stop is not None or bool(self._outer and self._outer.is_interrupted())

    def gate(
        self, tool_call: ToolCall, execute: Callable[[Args], T], codec: ResultCodec[T] = TEXT_CODEC
    ) -> Outcome[T]:
        """Gate a call. The caller must pass `new_directions()` on to the model."""
        # A call that was cut off is given no place, since a repeat of the turn may not have it.
        if finish_reasons.is_cut(tool_call.ending):
            return self.call(tool_call, execute, codec)
        tool_call, mode = self._with_place(tool_call), _InterruptibleMode(self)

        def run(args: Args) -> T:
            mode.end()
            with with_value(_outer, self):
                return execute(args)

        try:
            self._before_call(tool_call)
            return self._note_outcome(
                tool_call, run_blocking(self._call(mode, tool_call, run, codec))
            )
        except (Paused, Exception) as error:
            return self._refusal(tool_call, error)
        finally:
            mode.end()

    async def agate(
        self,
        tool_call: ToolCall,
        execute: Callable[[Args], Awaitable[T]],
        codec: ResultCodec[T] = TEXT_CODEC,
    ) -> Outcome[T]:
        if finish_reasons.is_cut(tool_call.ending):
            return await self.acall(tool_call, execute, codec)
        tool_call = self._with_place(tool_call)
        try:
            await in_thread(self._before_call, tool_call)
            outcome = self._note_outcome(tool_call, await self.acall(tool_call, execute, codec))
        except (Paused, Exception) as error:
            return self._refusal(tool_call, error)
        if not self.adds_directions_to_results:
            return outcome
        if news := await in_thread(self.new_directions):
            return replace(outcome, text=f"{outcome.text}\n\n{news}", native=None)
        return replace(outcome, native=None) if outcome.notice else outcome

    def new_directions(self) -> str | None:
        """People's directions, if the model has not been told them yet."""
        directions = ""
        try:
            directions = self.record() or ""
        except Cancelled as error:
            self.stop(error)
        except SignoffError:  # The next call will get the same error, and report it.
            return None
        with self._lock:
            if not directions or directions == self.told:
                return None
            self.told = directions
        return f"{NOTE}{directions}"

    def sub_agent_notes(self) -> list[str]:
        """Notes on what the sub-agents of the `interrupted` turns did, which no history has."""
        turns = (EarlierTurn(self.so, id) for id in self.interrupted)
        return [note for each in turns for note in each.sub_agent_notes()]

    def pending_calls(self) -> list[ToolCall]:
        """The calls that the model was told to make again."""
        places = sorted(self._pending & self._open.keys())
        return [ToolCall(self._open[each][0], self._open[each][1], each) for each in places]

    def release(self, tool_call: ToolCall) -> None:
        """Let a repeat of this pending call get its outcome, which the model does not know yet."""
        self._pending.discard(str(tool_call.place))
        self._taken.discard(str(tool_call.place))

    def stop(self, why: BaseException) -> None:
        self._stop = self._stop or why

    def check(self) -> None:
        if self._stop:
            raise self._stop

    def verify_and_end(self, draft: Any) -> Any:
        """Gate the answer, end the turn, and return the answer as it may be sent.

        Raises `Rewrite`.
        """
        released = self.verify(draft)
        self.end(released)
        return released

    async def averify_and_end(self, draft: Any) -> Any:
        released = await self._verify(AWAITING, draft)
        await in_thread(self.end, released)
        return released

    def verify(self, draft: Any) -> Any:
        """Like `verify_and_end`, but the turn stays open."""
        mode = _InterruptibleMode(self)
        try:
            return run_blocking(self._verify(mode, draft))
        finally:
            mode.end()

    def end(self, output: Any = None) -> None:
        if not self._pending:
            self.finish(output)
            return
        # The run stays open, since finishing it would void an approval that the model has yet to
        # use.
        self.say(output)
        saved = self._saved | self._progress() | {"began": None, "drafts": self._drafts}
        self.so.calls.save(self.id, saved)

    def abandon(self) -> None:
        """End a turn that has no answer. A call that is pending goes on waiting."""
        if self._pending:
            self.end()
        else:
            self.so.calls.abandon(self.id)

    @contextmanager
    def fail_on_error(self) -> Iterator[None]:
        """Mark the run as failed if its framework raises, unless that would end a review."""
        try:
            yield
        except Exception as error:
            if not (self._pending or isinstance(error, Interrupted)):
                with suppress(SignoffError):
                    self.fail(error)
            raise

    async def _verify(self, mode: Mode, draft: Any) -> Any:
        """Gate the answer.

        This always blocks for a review, since a model cannot repeat an answer later.
        """
        self.check()
        self._drafts += 1
        waiting = Turn(self.so, self.id, self.about, **(self.options | {"wait": True}))
        waiting.model, waiting.abilities = self.model, self.abilities
        if not self.adds_directions_to_results:
            waiting.heard = self.heard
        try:
            return await waiting._answer(mode, as_json(draft), (self._drafts, short_hash(draft)))
        except Rewrite as why:
            if not self.adds_directions_to_results:
                raise
            raise Rewrite(await mode.do(self.rewrite_request, why)) from None
        except Unconfirmed:
            await mode.do(self.end)
            raise

    def _interrupted(self) -> list[str]:
        saved = self.so.calls.load(self.id) or {}  # A new run gets the state of the turn before it.
        earlier: list[str] = saved.get("interrupted", [])
        if (last := saved.get("run")) in (None, self.id):
            return earlier
        return [] if self.so.runs.get(last).status == "finished" else [*earlier, last]

    def _state_after_crash(self, run_id: str, saved: dict[str, Any]) -> dict[str, Any] | None:
        """The state of a turn that was killed while a call waited, with that call as pending."""
        if not (last := saved.get("last")):
            return None
        turn, waiting = Turn(self.so, run_id, self.about), set(last["pending"])
        for place, (name, args) in last["open"].items():
            call = turn.find(ToolCall(name, args, place))
            if call and call.status in ("waiting", "ready", "held"):
                waiting.add(place)
        taken = sorted({*last["taken"]} - waiting)
        left = {"taken": taken, "pending": sorted(waiting), "drafts": saved["drafts"]}
        return last | left if waiting else None

    def _progress(self) -> dict[str, Any]:
        with self._lock:
            taken = self._taken.union(self._saved["taken"]) - self._pending
            places = {"taken": sorted(taken), "pending": sorted(self._pending)}
            return places | {"open": dict(self._open)}

    def _with_place(self, tool_call: ToolCall) -> ToolCall:
        same, number = short_hash(tool_call.name, tool_call.args), 0
        with self._lock:
            while (place := f"{same}-{number}") in self._taken:
                number += 1
            self._taken.add(place)
            self._pending.discard(place)
            self._open[place] = tool_call.name, tool_call.args
            return replace(tool_call, place=place, retry=tool_call.retry or place in self._failed)

    def _before_call(self, tool_call: ToolCall) -> None:
        self.check()
        goes_on = self.has_history and self.about.get("conversation")
        if goes_on and self.possible_actions(tool_call.tool).holds:
            self.so.calls.save(self.id, self._saved | {"last": self._progress()})

    def _note_outcome(self, tool_call: ToolCall, outcome: Outcome[T]) -> Outcome[T]:
        place, call = str(tool_call.place), outcome.call
        with self._lock:
            self._open.pop(place, None)
            self._failed.discard(place)
            if call and call.status == "failed":
                self._failed.add(place)
        return outcome

    def _refusal(self, tool_call: ToolCall, error: BaseException) -> Outcome[Any]:
        if not isinstance(error, Paused | Interrupted):
            self.stop(error)
            return Outcome(f"Stop: make no further call. {error}", is_error=True)
        with self._lock:
            self._taken.discard(str(tool_call.place))
            self._pending.add(str(tool_call.place))
        told = f"{tool_call.name} has no result yet: it is pending a person's decision."
        if isinstance(error, Pending):
            told = error.call.for_model()
        again = "Tell the user, and later make the same call with the same arguments."
        return Outcome(f"{told} {again}", is_error=True)


class _InterruptibleMode(Mode):
    """A blocking mode whose waits end early if the application interrupts the turn."""

    def __init__(self, turn: WaitingTurn) -> None:
        self._turns = [turn]
        while outer := self._turns[-1]._outer:
            self._turns.append(outer)

    async def wait(self, waiter: Waiter, seconds: float) -> bool:
        for turn in self._turns:
            turn.waits.add(self)
        until = time.monotonic() + seconds
        while True:
            waiter.wait(min(_INTERRUPT_CHECK, until - time.monotonic()))
            if self._turns[0].is_interrupted():
                raise Interrupted("The turn was interrupted while it waited for a person.")
            if waiter.is_over or time.monotonic() >= until:
                return waiter.wait(0)

    def end(self) -> None:
        for turn in self._turns:
            turn.waits.discard(self)
