"""A run of a `Runner` as far as one process takes it, with what is stored for the next."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, TypeVar

from signoff import Invalid
from signoff._core import secrets
from signoff._core.turns import TurnView
from signoff.adapters._calls import Form, Offer, Outcome, ToolCall
from signoff.adapters._context import Context
from signoff.adapters._results import Listener, StreamEvent
from signoff.adapters._setup import declare
from signoff.adapters._turn import AS_TEXT, NO_COPY, Turn
from signoff.adapters._values import Args, Message, as_json

T = TypeVar("T")


class Leg(Turn):
    agent: str
    saved: dict[str, Any]
    run_options: dict[str, Any]
    listener: Listener | None = None
    """Set if the caller streams. The adapter then has its model stream, and calls `text`."""
    withholds = False
    """A person may have to see the answer first, so no word of the model's may get out yet."""
    aside: str | None = None
    """What was said in later turns, if this one is resumed after them."""

    def __init__(self, *given: Any, **options: Any) -> None:
        super().__init__(*given, **options)
        self.unsent: list[str] = []
        self.has_streamed = False
        self._results: list[StreamEvent] = []
        self._contexts: dict[str, Context] = {}
        self._saving = asyncio.Lock()

    @property
    def state(self) -> Any:
        """The framework's JSON, as last saved in this run or else by the turn before."""
        return self.saved["state"]

    @property
    def prompt(self) -> Any:
        """The input that `state` has yet to take in. None in the middle of a turn."""
        return self.saved["prompt"]

    @property
    def batch(self) -> int:
        """Differs for each of the model's replies, which may use a call's id again."""
        return int(self.saved["batch"])

    @property
    def is_at_calls(self) -> bool:
        """Whether `state` was saved for a batch of calls, rather than between two turns."""
        return not (self.prompt or self.saved["draft"] or self.saved.get("closed"))

    async def declare(self, tools: Iterable[Offer], others: Iterable[str] = ()) -> None:
        """Name all the agent's tools. `others` are those of agents that share its options."""
        tools = list(tools)

        def check_and_offer() -> None:
            declare(self.so, self.options, self.agent, [*(e.name for e in tools), *others])
            self.offer(tools)

        await asyncio.to_thread(check_and_offer)

    def carry(self, name: str, context: Any) -> None:
        """Keep what tools change in an object of the application's, and restore that in place."""
        if context is not None and name not in self._contexts:
            self._contexts[name] = Context(context, self.saved.get("changes", {}).get(name, []))

    def check_contexts(self) -> None:
        for name, context in self._contexts.items():
            if context.lost:
                raise Invalid(
                    f"Run {self.id!r} cannot pause, since a tool put a value in its {name} that "
                    f"cannot be stored: {context.lost}. Keep plain data there, make that value in "
                    "`run_options`, or give the adapter `wait=True`."
                )

    def load(self) -> TurnView:
        """Read this run's saved state, and learn whether its answer may be held."""
        view = self.update(tools=[self.define()], state_version=NO_COPY)
        self.saved, self.withholds = view.state or {}, view.scrutiny[0].holds
        return view

    def take_in_rewinds(self) -> bool:
        """Returns whether a rewind has restored the saved state since it was last used."""
        is_rewound = len(self.rewinds) != self.saved.get("rewinds", 0)
        if is_rewound:
            self.saved |= {"rewinds": len(self.rewinds), "heard": self.rewinds[-1].directions}
        self.heard = self.told = self.saved.get("heard", "")
        return is_rewound

    def note_reply(self) -> None:
        self.heard = self.saved["heard"] = self.told

    async def directions(self, messages: Iterable[Message]) -> str | None:
        """Before a request to the model: show reviewers what was said, and return what to add."""
        self.withholds = await asyncio.to_thread(self.before_request, messages)
        self.send_results()
        told = [self.saved.get("correction"), self.aside, self.told]
        return "\n".join(filter(None, told)) or None

    async def before_batch(self, state: Any, said: Iterable[Message] = ()) -> None:
        """The model has made calls, and `state` goes on from them. `said` ends with that reply."""
        self.note_reply()
        batch = {"state": state, "prompt": None, "batch": self.batch + 1, "undrafted": None}
        self.check_not_cancelled(await self.save(said, **batch))
        for piece in self.unsent:  # They were no answer.
            self.emit(StreamEvent("text", piece))
        self.unsent, self.has_streamed = [], False

    async def keep_draft(self, output: Any, state: Any) -> None:
        """A later turn goes on from what is `undrafted`, so that it cannot show a held answer."""
        before = self.saved.get("undrafted") or (dict(self.saved) if self.withholds else None)
        self.note_reply()
        drafted = {"draft": [output], "undrafted": before, "batch": self.batch + 1}
        await self.save(state=state, prompt=None, **drafted)

    async def save(self, messages: Iterable[Message] | None = None, /, **changes: Any) -> TurnView:
        """The messages are stored before the state, so that a rewind to one of them undoes both."""
        async with self._saving:
            self.saved |= as_json(changes) | {"changes": self._changes()}
            return await asyncio.to_thread(
                self.update,
                messages or (),
                state=dict(self.saved),
                reads_directions=messages is not None,
            )

    async def acall(
        self, asked: ToolCall, execute: Callable[[Args], Awaitable[T]], form: Form[T] = AS_TEXT
    ) -> Outcome[T]:
        return await self.through(self, asked, execute, form)

    async def through(
        self,
        turn: Turn,
        asked: ToolCall,
        execute: Callable[[Args], Awaitable[T]],
        form: Form[T] = AS_TEXT,
    ) -> Outcome[T]:
        """Gate a call in this run, or in a child run that shares this one's state."""
        if self.listener:
            hidden = await asyncio.to_thread(turn.secrets, asked.tool)
            self.emit(StreamEvent("call", tool=asked.name, args=secrets.mask(asked.args, hidden)))
        with self._in_flight():
            try:
                outcome = await Turn.acall(turn, asked, execute, form)
            finally:
                if self._changes() != self.saved.get("changes", {}):
                    await self.save()
        self._results.append(StreamEvent("result", outcome.text, asked.name))
        if not self.withholds:  # Else it may turn out to be the answer.
            self.send_results()
        return outcome

    def send_results(self) -> None:
        while self._results:
            self.emit(self._results.pop(0))

    def text(self, piece: str) -> None:
        """The model has written a little more."""
        if piece and self.withholds:
            self.unsent.append(piece)
        elif piece:
            self.has_streamed = True
            self.emit(StreamEvent("text", piece))

    def emit(self, event: StreamEvent) -> None:
        if self.listener:
            self.listener(event)

    def _changes(self) -> dict[str, Any]:
        now = {name: context.changes() for name, context in self._contexts.items()}
        return {**self.saved.get("changes", {})} | {
            name: each for name, each in now.items() if each
        }
