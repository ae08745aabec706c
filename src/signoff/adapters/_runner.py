"""Driving an agent whose framework leaves it to the application to store a paused state.

The state is saved before each batch of calls, so a resume, even after a crash, comes to the same
calls and never asks the model for them twice. The run's lease keeps other processes out.
"""

import asyncio
import secrets
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar, Unpack

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from signoff import Conflict, Invalid, Paused, Review, Run, Signoff, Unconfirmed
from signoff.adapters._base import (
    AGENT_MARK,
    NOTE,
    Options,
    Rewrite,
    Turn,
    as_json,
    as_text,
    declare,
    enclosing,
    short_hash,
)

N = TypeVar("N")
T = TypeVar("T")
RunOptions = Mapping[str, Any]


@dataclass(frozen=True)
class Result(Generic[N]):
    """Where a run stands. While it is not `finished`, `resume(result.id)` goes on with it."""

    id: str
    status: Literal["finished", "paused", "held", "busy"]
    output: Any = None
    """The final answer, as a person let it through."""
    reviews: list[Review] = field(default_factory=list)
    """What the run waits for."""
    native: N | None = None
    """The framework's own result, if the model gave its answer just now and it stands."""


class Leg(Turn):
    """A run as far as one process takes it, with what is stored for the next."""

    agent: str
    saved: dict[str, Any]
    run_options: dict[str, Any]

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

    async def declare(self, tools: Iterable[str]) -> None:
        await asyncio.to_thread(declare, self.so, self.options, self.agent, tools)

    def note_reply(self) -> None:
        self.heard = self.saved["heard"] = self.told

    async def before_batch(self, state: Any) -> None:
        self.note_reply()
        await self.save(state=state, prompt=None, batch=self.batch + 1)

    async def save(self, **changes: Any) -> None:
        self.saved |= as_json(changes)
        await asyncio.to_thread(self.so.calls.save, self.id, self.saved)

    async def directions(self, messages: list[dict[str, Any]]) -> str | None:
        """Show reviewers what was said, and return what the model must be told."""
        directions = await asyncio.to_thread(self.record, messages)
        self.told = directions or ""
        return "\n".join(filter(None, [self.saved["correction"], directions])) or None


class Runner(ABC, Generic[N]):
    """`start` a run, and `resume` it by its id in any process. A worker can do that too."""

    output_type: Any = str

    def __init__(
        self,
        so: Signoff,
        name: str | None,
        run_options: RunOptions | Callable[[Run], RunOptions] | None,
        tools: Iterable[str] | None,
        /,
        **options: Unpack[Options],
    ) -> None:
        """`tools` are the names of all the agent's tools, or None if a run may bring more."""
        if not name:
            raise Invalid("Give the agent a `name`. Reviewers see it, and a worker goes by it.")
        self.name, self._so, self._options, self._run_options = name, so, options, run_options
        declare(so, options, name, tools)
        so.resumer(name, self.aresume)

    def start(self, prompt: Any, *, id: str | None = None, **about: Any) -> Result[N]:
        """Take a turn, until a pause or the end. `about` are the options of `so.run`.

        A turn with a `conversation` sees the turns before it. An `id` that exists is resumed.
        """
        return _blocking(lambda: self.astart(prompt, id=id, **about))

    def resume(self, id: str) -> Result[N]:
        return _blocking(lambda: self.aresume(id))

    async def astart(self, prompt: Any, *, id: str | None = None, **about: Any) -> Result[N]:
        if not prompt:
            raise Invalid("A turn needs a prompt. To go on with a run, use `resume(id)`.")
        stored, about = self._store_prompt(prompt), about | {"agent": self.name}
        if parent := enclosing.get():
            about["parent"] = parent.run_id
            id = id or f"run-{short_hash(parent.run_id, parent.step, self.name, stored)}"
        leg = Leg(self._so, id or f"run-{secrets.token_hex(8)}", about, **self._options)
        if not parent and (unfinished := await asyncio.to_thread(leg.unfinished_before)):
            raise Conflict(
                f"Run {unfinished[0]!r}, the last turn of this conversation, is unfinished. Resume "
                "it once it is decided, or cancel it."
            )
        await asyncio.to_thread(_begin, leg, stored)
        return await self._go(leg.id, is_inside=parent is not None)

    async def aresume(self, id: str) -> Result[N]:
        return await self._go(id, is_inside=False)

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

    def _store_prompt(self, prompt: Any) -> Any:
        if not isinstance(prompt, str):
            raise Invalid(f"The prompt must be text, not {type(prompt).__name__}.")
        return prompt

    async def _go(self, id: str, is_inside: bool) -> Result[N]:
        run = await asyncio.to_thread(self._so.runs.get, id)
        if run.agent != self.name:
            raise Conflict(f"Run {id!r} is of the agent {run.agent!r}, not {self.name!r}.")
        leg, given = Leg(self._so, id, **self._options), self._run_options
        leg.agent = self.name
        ending: tuple[Any, N | None] | Unconfirmed | None = None
        try:
            async with self._so.run(id, wait=self._options.get("wait", False)) as block:
                if (await asyncio.to_thread(self._so.calls.record, id)).status != "finished":
                    leg.run_options = dict((given(run) if callable(given) else given) or {})
                    try:
                        ending = await self._to_the_end(leg)
                        block.set_output(as_json(ending[0]))
                    except Unconfirmed as rejected:  # The run has ended, and has not failed.
                        ending = rejected
        except Paused as pause:
            if is_inside:  # It passes through the parent's tool, and pauses the parent.
                raise
            status: Any = "paused" if pause.reason == "review" else pause.reason
            return Result(id, status, reviews=pause.reviews)
        if isinstance(ending, Unconfirmed):
            raise ending
        return Result(id, "finished", *await self._stored(id, ending))

    async def _stored(
        self, id: str, ending: tuple[Any, N | None] | None
    ) -> tuple[Any, list[Review], N | None]:
        if ending is None:
            run = await asyncio.to_thread(self._so.runs.get, id)
            ending = self._restored(run.output), None
        return ending[0], [], ending[1]

    async def _to_the_end(self, leg: Leg) -> tuple[Any, N | None]:
        leg.saved = await asyncio.to_thread(self._so.calls.load, leg.id)
        if not leg.saved or leg.saved.get("run") != leg.id:
            raise Invalid(f"Run {leg.id!r} has no saved state. Begin it with `start`.")
        leg.heard = leg.told = leg.saved.get("heard", "")
        while True:
            output = native = None
            if not leg.saved["draft"]:
                try:
                    output, state, native = await self._advance(leg)
                finally:
                    await leg.landed()
                leg.note_reply()
                await leg.save(state=state, prompt=None, draft=[output], batch=leg.batch + 1)
            [draft] = leg.saved["draft"]
            try:
                released = await asyncio.to_thread(leg.answer, draft, leg.batch)
            except Rewrite as why:
                prompt = self._store_prompt(f"{NOTE}{why}")
                await leg.save(prompt=prompt, draft=None, drafts=leg.saved["drafts"] + 1)
                continue
            except Unconfirmed:
                await _close(leg, "A person rejected your last answer, so it was never sent.")
                raise
            await asyncio.to_thread(leg.say, released)
            if released != draft:
                await _close(leg, f"A person replaced your last answer with: {as_text(released)}")
                return self._restored(released), None
            await _close(leg, None)
            return (self._restored(draft), None) if native is None else (output, native)

    def _restored(self, answer: Any) -> Any:
        # A person's answer need not fit the type, and some frameworks' types are not Pydantic's.
        with suppress(ValidationError, PydanticUserError):
            return TypeAdapter(self.output_type).validate_python(answer)
        return answer


def _begin(leg: Leg, prompt: Any) -> None:
    leg.record()
    saved = leg.so.calls.load(leg.id) or {}
    if saved.get("run", leg.id) == leg.id and saved:
        if saved.get("began") != short_hash(prompt):
            raise Conflict(
                f"Run {leg.id!r} began with another prompt. An id stands for one turn: use a new "
                "id for new work, or `resume` to go on with this one."
            )
    elif not leg.so.runs.get(leg.id).steps:  # Else a later turn has taken over its state.
        # A turn that failed or was cancelled may end in calls with no results, so it is left out.
        past = saved.get("past", {"state": None, "correction": None})
        past = past | {"state": saved["state"]} if saved.get("closed") else past
        begun = {"run": leg.id, "began": short_hash(prompt), "prompt": prompt, "past": past}
        leg.so.calls.save(leg.id, past | begun | {"batch": 0, "drafts": 0, "draft": None})


async def _close(leg: Leg, correction: str | None) -> None:
    """`correction` tells the next turn that its history has an answer that never went out."""
    await leg.save(closed=True, past={"state": None, "correction": correction})


def _blocking(work: Callable[[], Coroutine[Any, Any, T]]) -> T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        raise Invalid("An event loop is running here, so await `astart` or `aresume` instead.")
    return asyncio.run(work())
