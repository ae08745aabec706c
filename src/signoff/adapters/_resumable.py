"""A turn that saves its framework's state, so that any process can resume it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, TypeVar

from signoff import Invalid
from signoff._core.turns import TurnView
from signoff._executor.modes import in_thread
from signoff.adapters._calls import OfferedTool, Outcome, ResultCodec, ToolCall
from signoff.adapters._context import ContextChanges
from signoff.adapters._reporter import Reporter
from signoff.adapters._setup import declare
from signoff.adapters._turn import TEXT_CODEC, Turn
from signoff.adapters._turn_record import NO_COPY
from signoff.adapters._values import Args, Message, as_json
from signoff.adapters._withdrawing import Withdraw

T = TypeVar("T")


class ResumableTurn(Turn):
    agent: str
    saved: dict[str, Any]
    run_options: dict[str, Any]
    may_hold_answer = False
    """A person may have to see the answer first, so none of the model's text may be shown yet."""
    has_later_turn = False
    later_turns_note: str | None = None
    """What was said in later turns, if this one is resumed after them."""
    earlier_turns_note: str | None = None
    """What earlier turns have done while this one waited."""
    withdraw: Withdraw | None = None
    """A tool to add to the agent's own, if a call of another turn is pending."""

    def __init__(self, *given: Any, **options: Any) -> None:
        super().__init__(*given, **options)
        self.reporter = Reporter(self.id)
        self._contexts: dict[str, ContextChanges] = {}
        self._saving = asyncio.Lock()

    @property
    def is_streamed(self) -> bool:
        """Whether the caller streams. The adapter then streams the model, and calls `text`."""
        return self.reporter.listener is not None

    @property
    def state(self) -> Any:
        """The framework's JSON, as last saved in this run or else by the turn before."""
        return self.saved["state"]

    @property
    def prompt(self) -> Any:
        """The input that has not been added to `state` yet. None in the middle of a turn."""
        return self.saved["prompt"]

    @property
    def batch(self) -> int:
        """The number of the model's latest reply. It tells apart calls that reuse an id."""
        return int(self.saved["batch"])

    @property
    def is_at_calls(self) -> bool:
        """Whether `state` was saved for a batch of calls, rather than between two turns."""
        return not (self.prompt or self.saved["draft"] or self.saved.get("closed"))

    async def declare(self, tools: Iterable[OfferedTool], others: Iterable[str] = ()) -> None:
        """Declare all the agent's tools.

        `others` are the tools of agents that share its options.
        """
        tools = list(tools)

        def check_and_offer() -> None:
            declare(self.so, self.options, self.agent, [*(e.name for e in tools), *others])
            self.register_tools(tools)

        await in_thread(check_and_offer)

    def track_context(self, name: str, context: Any) -> None:
        """Save the changes that tools make to an application's object, and reapply old ones."""
        if context is not None and name not in self._contexts:
            self._contexts[name] = ContextChanges(
                context, self.saved.get("changes", {}).get(name, [])
            )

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
        self.saved, self.may_hold_answer = view.state or {}, view.possible_actions[0].holds
        self.has_later_turn, self.has_earlier_turn = view.has_later_turn, "behind" in self.saved
        return view

    def apply_rewinds(self) -> bool:
        """Returns whether a rewind has restored the saved state since it was last used."""
        is_rewound: bool = len(self.rewinds) != self.saved.get("rewinds", 0)
        if is_rewound:
            self.saved |= {"rewinds": len(self.rewinds), "heard": self.rewinds[-1].directions}
        self.heard = self.told = self.saved.get("heard", "")
        return is_rewound

    def note_reply(self) -> None:
        self.heard = self.saved["heard"] = self.told

    async def directions(self, messages: Iterable[Message]) -> str | None:
        """Call this before a request to the model.

        It records the messages, and returns any text to add to the request.
        """
        self.may_hold_answer = await in_thread(self.before_request, messages)
        self.reporter.send_results()
        others = self.earlier_turns_note, self.later_turns_note
        told = [self.saved.get("correction"), *others, self.told]
        return "\n".join(filter(None, told)) or None

    async def before_batch(self, state: Any, said: Iterable[Message] = ()) -> None:
        """Call this once the model has made calls, and before any of them runs.

        A resume starts from `state`. `said` are the messages so far, ending with the reply that has
        the calls.
        """
        self.note_reply()
        batch = {"state": state, "prompt": None, "batch": self.batch + 1, "undrafted": None}
        self.raise_if_cancelled(await self.save(said, **batch))
        self.reporter.end_reply()

    async def keep_draft(self, output: Any, state: Any) -> None:
        """Save the model's answer before it is reviewed.

        The state from before it is kept as `undrafted`, which a later turn starts from, so that it
        cannot reveal a held answer.
        """
        before = self.saved.get("undrafted") or (dict(self.saved) if self.may_hold_answer else None)
        self.note_reply()
        drafted = {"draft": [output], "undrafted": before, "batch": self.batch + 1}
        await self.save(state=state, prompt=None, **drafted)

    async def save(self, messages: Iterable[Message] | None = None, /, **changes: Any) -> TurnView:
        """The messages are stored before the state, so that a rewind to one of them undoes both."""
        async with self._saving:
            self.saved |= as_json(changes) | {"changes": self._changes()}
            return await in_thread(
                self.update,
                messages or (),
                state=dict(self.saved),
                reads_directions=messages is not None,
            )

    async def acall(
        self,
        tool_call: ToolCall,
        execute: Callable[[Args], Awaitable[T]],
        codec: ResultCodec[T] = TEXT_CODEC,
    ) -> Outcome[T]:
        return await self.acall_in(self, tool_call, execute, codec)

    async def acall_in(
        self,
        child: Turn,
        tool_call: ToolCall,
        execute: Callable[[Args], Awaitable[T]],
        codec: ResultCodec[T] = TEXT_CODEC,
    ) -> Outcome[T]:
        """Gate a call in this run, or in a child run that shares this one's state."""
        child.on_request = self.reporter.call
        with self._in_flight():
            try:
                outcome = await Turn.acall(child, tool_call, execute, codec)
            finally:
                if self._changes() != self.saved.get("changes", {}):
                    await self.save()
        self.reporter.result(tool_call, outcome, self.may_hold_answer)
        return outcome

    def text(self, piece: str) -> None:
        """Stream a piece of the model's text, or buffer it if the answer may be held."""
        self.reporter.text(piece, self.may_hold_answer)

    def _changes(self) -> dict[str, Any]:
        now = {name: context.changes() for name, context in self._contexts.items()}
        return {**self.saved.get("changes", {})} | {
            name: each for name, each in now.items() if each
        }
