"""A turn in a framework that has no pause at a call: it waits, or tells the model to call again.

These frameworks swallow a hook's errors, hang on them or run the tool anyway, so a call here never
raises. What must stop the agent is kept, refuses every later call, and is raised by `check`.
"""

import asyncio
import secrets
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, TypeVar, Unpack

from signoff import Paused, Signoff, SignoffError, Unconfirmed
from signoff._model import endings
from signoff.adapters._base import (
    NOTE,
    Args,
    Options,
    Outcome,
    Pending,
    Rewrite,
    ToolCall,
    Turn,
    as_json,
    enclosing,
    short_hash,
)

T = TypeVar("T")


class Stay(Turn):
    """A call is known by its arguments and the identical calls before it, as ids are no help.

    An unfinished run of the conversation goes on if its last turn left a call pending, or if this
    is the same prompt again, as after a restart. Either way a repeated call finds its review.
    """

    def __init__(
        self, so: Signoff, prompt: str, about: Mapping[str, Any], **options: Unpack[Options]
    ) -> None:
        options.setdefault("wait", True)
        super().__init__(so, f"run-{secrets.token_hex(8)}", about, **options)
        self._lock, self.heard = threading.Lock(), ""
        self._stop: BaseException | None = None
        self.has_ended = False
        self._saved: dict[str, Any] = {"taken": [], "pending": [], "drafts": 0}
        began = short_hash(prompt)
        if parent := enclosing.get():
            self.about |= {"parent": parent.run_id, "conversation": None}
        for earlier in self.unfinished_before():
            saved = so.calls.load(earlier) or {}
            if saved.get("run") == earlier and saved.get("began") in (None, began):
                self.id, self._saved = earlier, saved
        self._drafts: int = self._saved["drafts"]
        self.begin_again()
        self.record([{"role": "user", "content": prompt}])
        if self.about.get("conversation"):
            so.calls.save(self.id, self._saved | {"run": self.id, "began": began})

    def begin_again(self) -> None:
        """The model starts the turn over, so the calls that it repeats get their stored results."""
        self._taken: set[str] = set(self._saved["taken"])
        self._pending: set[str] = set(self._saved["pending"])

    def gate(
        self, asked: ToolCall, execute: Callable[[Args], T], read: Callable[[T], Any] = as_json
    ) -> Outcome[T]:
        place = self._take(asked)
        try:
            self.check()
            return self._directed(self.call(replace(asked, place=place), execute, read))
        except (Paused, Exception) as error:
            return self._refusal(place, error)

    async def agate(
        self,
        asked: ToolCall,
        execute: Callable[[Args], Awaitable[T]],
        read: Callable[[T], Any] = as_json,
    ) -> Outcome[T]:
        if endings.is_cut(asked.ending):  # It takes no place, as a repeat of the turn may lack it.
            return await self.acall(asked, execute, read)
        place = self._take(asked)
        try:
            self.check()
            outcome = await self.acall(replace(asked, place=place), execute, read)
            return await asyncio.to_thread(self._directed, outcome)
        except (Paused, Exception) as error:
            return self._refusal(place, error)

    def check(self) -> None:
        if self._stop:
            raise self._stop

    def conclude(self, draft: Any) -> Any:
        """Return the answer as it may be given, and end the turn. Raises `Rewrite`.

        An answer has no later call to repeat it, so it always waits for its review.
        """
        self.check()
        self._drafts += 1
        patient = Turn(self.so, self.id, self.about, **(self.options | {"wait": True}))
        try:
            released = patient.answer(draft, (self._drafts, short_hash(draft)))
        except Rewrite as why:
            raise Rewrite(self.sent_back(why)) from None
        except Unconfirmed:
            self.finish()
            raise
        self.has_ended = True
        if not self._pending:
            self.finish(released)
            return released
        self.say(released)  # Finishing would void an approval before the model could use it.
        saved = {"taken": sorted(self._taken), "pending": sorted(self._pending)}
        self.so.calls.save(self.id, saved | {"run": self.id, "drafts": self._drafts})
        return released

    @contextmanager
    def failing(self) -> Iterator[None]:
        """Mark the run as failed if its framework raises."""
        try:
            yield
        except Exception as error:
            with suppress(Paused, SignoffError, type(error)), self.so.run(self.id):
                raise
            raise

    def _take(self, asked: ToolCall) -> str:
        same, number = short_hash(asked.name, asked.args), 0
        with self._lock:
            while (place := f"{same}-{number}") in self._taken:
                number += 1
            self._taken.add(place)
            self._pending.discard(place)
        return place

    def _directed(self, outcome: Outcome[T]) -> Outcome[T]:
        """There is no hook at the model, so people's directions ride on a result, once."""
        directions, text = "", outcome.text
        with suppress(SignoffError):  # The result stands, and the next call meets the same trouble.
            directions = self.record() or ""
        with self._lock:
            if directions and directions != self.told:
                self.told, text = directions, f"{text}\n\n{NOTE}{directions}"
        is_plain = text == outcome.text and not outcome.notice
        return outcome if is_plain else replace(outcome, text=text, native=None)

    def _refusal(self, place: str, error: BaseException) -> Outcome[Any]:
        if not isinstance(error, Pending):
            self._stop = self._stop or error
            return Outcome(f"Stop: make no further call. {error}", is_error=True)
        with self._lock:
            self._taken.discard(place)
            self._pending.add(place)
        again = "Tell the user, and later make the same call with the same arguments."
        return Outcome(f"{error.call.for_model()} {again}", is_error=True)
