"""`start` and `resume`, for a framework that leaves it to the application to store a paused state.

The state is saved before each batch of calls, so a resume, even after a crash, comes to the same
calls and never asks the model for them twice. The run's lease keeps other processes out.
"""

import asyncio
import secrets
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Generic, Self, TypeVar, Unpack

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from signoff import Conflict, Invalid, Paused, Run, Signoff, Unconfirmed
from signoff._core.records import Ability
from signoff.adapters import _conversations, _streams
from signoff.adapters._calls import AGENT_MARK, Rewrite, enclosing
from signoff.adapters._conversations import EarlierTurn
from signoff.adapters._leg import Leg
from signoff.adapters._results import Listener, Result, StreamEvent
from signoff.adapters._setup import Options, check_first, declare
from signoff.adapters._values import NOTE, Message, as_json, as_reply, as_text, short_hash

N = TypeVar("N")
RunKeywords = Mapping[str, Any]


class Runner(ABC, Generic[N]):
    """`start` a run, and `resume` it by its id in any process. A worker can do that too."""

    output_type: Any = str
    abilities: tuple[Ability, ...] = ("rewind", "ask")

    def __new__(cls, *given: Any, **_: Any) -> Self:
        if given:
            check_first(given[0], "SignoffAgent(so, agent)")
        return super().__new__(cls)

    def __init__(
        self,
        so: Signoff,
        name: str | None,
        run_options: RunKeywords | Callable[[Run], RunKeywords] | None,
        tools: Iterable[str] | None,
        /,
        **options: Unpack[Options],
    ) -> None:
        """`tools` are the names of all the agent's tools, or None if a run may bring more."""
        if not name:
            raise Invalid("Give the agent a `name`. Reviewers see it, and a worker goes by it.")
        if not callable(run_options):
            _as_options(run_options)
        self.name, self._so, self._options, self._run_options = name, so, options, run_options
        declare(so, options, name, tools)
        so.resumer(name, self.aresume)
        so.explainer(name, self._explain)

    def start(self, prompt: Any, *, id: str | None = None, **about: Any) -> Result[N]:
        """Take a turn, until a pause or the end. `about` are the options of `so.run`.

        A turn with a `conversation` sees the turns before it. An `id` that exists is resumed.
        """
        return _streams.blocking(lambda: self.astart(prompt, id=id, **about))

    def resume(self, id: str) -> Result[N]:
        return _streams.blocking(lambda: self.aresume(id))

    def stream(self, prompt: Any, *, id: str | None = None, **about: Any) -> Iterator[StreamEvent]:
        """As `start`, but yields what happens. The turn goes on if the caller stops reading."""
        return _streams.events(lambda listener: self._start(prompt, id, about, listener))

    async def astart(self, prompt: Any, *, id: str | None = None, **about: Any) -> Result[N]:
        return await self._start(prompt, id, about, None)

    async def aresume(self, id: str) -> Result[N]:
        return await self._go(id, is_inside=False)

    def astream(
        self, prompt: Any, *, id: str | None = None, **about: Any
    ) -> AsyncIterator[StreamEvent]:
        return _streams.aevents(lambda listener: self._start(prompt, id, about, listener))

    def as_tool(self, description: str | None = None) -> Callable[[str], Awaitable[str]]:
        """A function to give another gated agent as a tool. It runs this one in a child run."""

        async def ask(request: str) -> str:
            return as_text((await self.astart(request)).output)

        ask.__name__ = ask.__qualname__ = self.name
        ask.__doc__ = description or f"Ask the {self.name} agent."
        setattr(ask, AGENT_MARK, True)
        return ask

    @abstractmethod
    async def _advance(self, leg: Leg) -> tuple[Any, Any, N]:
        """Go on to the model's answer. Returns it, the state after it and the native result.

        Calls `leg.before_batch` ahead of any tool, and raises `Paused` to wait.
        """

    @abstractmethod
    async def _history(self, earlier: Leg, notes: list[str]) -> Any:
        """The state for the turn after `earlier`, with `notes` added as the user's messages.

        If that turn `is_at_calls`, each of those gets the result of `earlier.so_far`.
        """

    @abstractmethod
    async def _explain(self, run: Run, messages: list[Message]) -> str:
        """The reply of the agent's model to these messages, with no tool on offer."""

    async def _checked(self, leg: Leg, answer: Any) -> Any:
        """A person's answer, once the application's checks of the model's have passed it."""
        return answer

    async def _released(self, leg: Leg, answer: Any, is_unchanged: bool) -> None:
        """The answer may go out, and so may what was held back with it if it `is_unchanged`."""
        return

    def _store_prompt(self, prompt: Any) -> Any:
        if not isinstance(prompt, str):
            raise Invalid(f"The prompt must be text, not {type(prompt).__name__}.")
        return prompt

    def _options_for(self, run: Run) -> dict[str, Any]:
        given = self._run_options
        return _as_options(given(run) if callable(given) else given)

    def _leg(self, id: str, about: Mapping[str, Any] | None = None) -> Leg:
        leg = Leg(self._so, id, about, **self._options)
        leg.agent, leg.abilities, leg.model = self.name, self.abilities, self._explain
        return leg

    async def _start(
        self, prompt: Any, id: str | None, about: dict[str, Any], listener: Listener | None
    ) -> Result[N]:
        if not prompt:
            raise Invalid("A turn needs a prompt. To go on with a run, use `resume(id)`.")
        stored, about = self._store_prompt(prompt), about | {"agent": self.name}
        if parent := enclosing.get():
            about["parent"] = parent.run_id
            id = id or f"run-{short_hash(parent.run_id, parent.step, self.name, stored)}"
        leg = self._leg(id or f"run-{secrets.token_hex(8)}", about)
        if not parent:
            await asyncio.to_thread(_check_turn, leg)
        run = await self._begin(leg, stored)
        return await self._go(leg.id, parent is not None, listener, run)

    async def _begin(self, leg: Leg, prompt: Any) -> Run:
        """Create the run and save its first state, unless it has begun before."""
        leg.check_not_cancelled(await asyncio.to_thread(leg.load))
        run = await asyncio.to_thread(self._so.runs.get, leg.id)
        if leg.saved.get("run") == leg.id:
            if leg.saved.get("began") != short_hash(prompt):
                raise Conflict(
                    f"Run {leg.id!r} began with another prompt. An id stands for one turn: use a "
                    "new id for new work, or `resume` to go on with this one."
                )
        elif all(step.note for step in run.steps):  # Else a later turn has taken over its state.
            earlier = leg.saved
            if run.conversation:
                earlier = await asyncio.to_thread(self._so.calls.load, leg.id) or {}
            past = await self._inherit(run, earlier) if "batch" in earlier else {"state": None}
            begun = {"run": leg.id, "began": short_hash(prompt), "prompt": prompt, "draft": None}
            first = as_json(past) | begun | {"batch": 0, "drafts": 0}
            await asyncio.to_thread(leg.update, state=first)
        return run

    async def _inherit(self, run: Run, saved: dict[str, Any]) -> dict[str, Any]:
        """A turn that was interrupted is part of the history, with all that its calls did."""
        earlier = self._leg(saved["run"])
        earlier.saved = saved.get("undrafted") or saved
        earlier.run_options = self._options_for(run)
        before = await asyncio.to_thread(EarlierTurn, self._so, earlier.id)
        notes, behind = await asyncio.to_thread(
            _conversations.progress_notes, self._so, saved.get("behind", {})
        )
        notes += before.rewind_notes()
        if earlier.saved is not saved and earlier.prompt:
            notes += before.prompt_notes()
        if not saved.get("closed"):
            notes += before.sub_agent_notes()
            behind[earlier.id] = list(before.ended_steps())
            if saved["draft"] or (saved["drafts"] and saved["prompt"]):
                notes.append(f"{NOTE}{_conversations.UNSENT}")
        elif correction := saved["past"]["correction"]:
            notes.append(f"{NOTE}{correction}")
        changes = notes or earlier.is_at_calls
        state = await self._history(earlier, notes) if changes else earlier.state
        return {"state": state, "behind": behind}

    async def _go(
        self, id: str, is_inside: bool, listener: Listener | None = None, run: Run | None = None
    ) -> Result[N]:
        """`run` is the run with this id, if the caller has just read it."""
        while True:
            run = run or await asyncio.to_thread(self._so.runs.get, id)
            if run.agent != self.name:
                raise Conflict(f"Run {id!r} is of the agent {run.agent!r}, not {self.name!r}.")
            leg = self._leg(id)
            leg.listener = listener
            try:
                return await self._enter(leg, run)
            except Paused as pause:
                if pause.reason == "busy" and await asyncio.to_thread(self._was_rewound, run):
                    run = None
                    continue
                if is_inside:  # It passes through the parent's tool, and pauses the parent.
                    raise
                for review in pause.reviews:
                    leg.emit(StreamEvent("review", tool=review.tool, review_id=review.id))
                status: Any = "paused" if pause.reason == "review" else pause.reason
                return Result(id, status, reviews=pause.reviews)

    def _was_rewound(self, run: Run) -> bool:
        since = self._so.runs.get(run.id).steps[len(run.steps) :]
        return any(step.note == "rewind" for step in since)

    async def _enter(self, leg: Leg, run: Run) -> Result[N]:
        ending: tuple[Any, N | None] | Unconfirmed | None = None
        async with self._so.run(leg.id, wait=self._options.get("wait", False)) as block:
            if leg.check_not_cancelled(await asyncio.to_thread(leg.load)).status != "finished":
                try:
                    await self._prepare(leg, run)
                    ending = await self._to_the_end(leg)
                    block.set_output(as_json(ending[0]))
                except Unconfirmed as rejected:  # The run has ended, and has not failed.
                    ending = rejected
                except Paused:
                    leg.check_contexts()
                    raise
        if isinstance(ending, Unconfirmed):
            raise ending
        if ending is None:
            run = await asyncio.to_thread(self._so.runs.get, leg.id)
        output, native = ending or (self._restored(run.output), None)
        if not leg.has_streamed and output is not None:
            leg.emit(StreamEvent("text", as_text(output)))
        if await asyncio.to_thread(leg.status) != "paused":
            return Result(leg.id, "finished", output, [], native)
        # The framework went on from a call that a person must still look at, as after a timeout.
        pending = await asyncio.to_thread(self._so.reviews.list, run=leg.id)
        return Result(leg.id, "paused", output, [e for e in pending if e.kind != "sample"], native)

    async def _prepare(self, leg: Leg, run: Run) -> None:
        leg.run_options = self._options_for(run)
        if leg.saved.get("run") != leg.id:
            raise Invalid(f"Run {leg.id!r} has no saved state. Begin it with `start`.")
        leg.aside = await asyncio.to_thread(_conversations.later_turns_note, self._so, run)
        if leg.take_in_rewinds() and leg.saved["draft"]:
            given = await asyncio.to_thread(leg.find_answer, leg.batch)
            if not (given and given.edited and given.status == "waiting"):
                await self._send_back(leg, "A person took your answer back. Write it again.")

    async def _to_the_end(self, leg: Leg) -> tuple[Any, N | None]:
        while True:
            output = native = None
            if not leg.saved["draft"]:
                try:
                    output, state, native = await self._advance(leg)
                finally:
                    await leg.landed()
                await leg.keep_draft(output, state)
            [draft] = leg.saved["draft"]
            try:
                released = await leg.aanswer(draft, leg.batch)
            except Rewrite as why:
                await self._send_back(leg, str(why))
                continue
            except Unconfirmed:
                await _close(leg, None, "A person rejected your last answer, so it was never sent.")
                raise
            if released != draft:
                released = as_json(await self._checked(leg, self._restored(released)))
            replaced = f"A person replaced your last answer with: {as_text(released)}"
            await _close(leg, released, None if released == draft else replaced, undrafted=None)
            if released == draft:
                leg.send_results()
            await self._released(leg, released, released == draft)
            if released != draft or native is None:
                return self._restored(released), None
            return output, native

    async def _send_back(self, leg: Leg, why: str) -> None:
        leg.unsent, leg.has_streamed = [], False
        prompt = self._store_prompt(f"{NOTE}{why}")
        await leg.save(prompt=prompt, draft=None, drafts=leg.saved["drafts"] + 1)

    def _restored(self, answer: Any) -> Any:
        # A person's answer need not fit the type, and some frameworks' types are not Pydantic's.
        with suppress(ValidationError, PydanticUserError):
            return TypeAdapter(self.output_type).validate_python(answer)
        return answer


def _as_options(given: object) -> dict[str, Any]:
    if not isinstance(given, Mapping | None):
        kind = type(given).__name__
        raise Invalid(f"`run_options` must be a dict, or a function that gives one, not {kind}.")
    return dict(given or {})


def _check_turn(leg: Leg) -> None:
    """A turn that waits for a review goes on waiting. A new one must not escape a hold."""
    if stuck := next((each for each in leg.unfinished_before() if each.status != "paused"), None):
        raise Conflict(
            f"Run {stuck.id!r}, an earlier turn of this conversation, is {stuck.status}. Let it "
            "come to a pause or its end, or cancel it."
        )


async def _close(leg: Leg, answer: Any, correction: str | None, **more: Any) -> None:
    """`correction` tells the next turn that its history has an answer that never went out."""
    await leg.save(as_reply(answer), closed=True, past={"correction": correction}, **more)
