"""What every adapter does alike: gate a call, show the conversation, verify the answer."""

import asyncio
import hashlib
import json
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Generic, TypedDict, TypeVar, Unpack

from pydantic_core import to_jsonable_python

from signoff import (
    Call,
    Cancelled,
    Conflict,
    Forbidden,
    Invalid,
    Paused,
    Review,
    Signoff,
    Unavailable,
)
from signoff._model import endings

T = TypeVar("T")
Args = dict[str, Any]
Message = dict[str, Any]

AGENT_MARK = "__signoff_agent__"
"""Set on a function that only runs a sub-agent."""
NOTE = "[Signoff] "
"""Begins a user's message that is ours. Many models take no later system message."""

enclosing: ContextVar[Call | None] = ContextVar("signoff_enclosing", default=None)
"""The call that this code runs inside. An agent that starts here is a sub-agent."""

_under_way: dict[tuple[str, object], set["asyncio.Future[None]"]] = defaultdict(set)


class Options(TypedDict, total=False):
    """What every adapter takes."""

    tools: Mapping[str, Mapping[str, Any]]
    """Options of `so.tool`, by the name of a tool that has no decorator."""
    verify: bool | str
    """Hold the final answer for review: True, or a CEL condition on `result`."""
    wait: bool | float
    """Block until the decision, or for this many seconds, before pausing."""


@dataclass(frozen=True)
class ToolCall:
    """A call as the model made it."""

    name: str
    args: Args
    place: object
    """JSON that tells it from identical calls in the run, and is the same after a resume."""
    description: str | None = None
    parameters: dict[str, Any] | None = None
    function: object = None
    """The function behind the tool, if known. It may be decorated under another name."""
    is_agent: bool = False
    """The tool is an agent and nothing else, so it can be left at a pause and entered again."""
    needs_approval: bool = False
    """The framework's own setting asks for a person, and Signoff answers in its place."""
    ending: object = None
    """Why the model's reply ended, or the provider's own record of it, if the framework tells."""


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """What to give the model: `native` if there is one, else `text`."""

    text: str
    is_error: bool = False
    native: T | None = None
    """What the framework's own handler returned, if the tool just ran and its result stands."""
    notice: str | None = None
    """Tells of an edit. `text` has it already, and `native` needs it added."""
    call: Call | None = None
    """None if the arguments did not fit or were cut off, so nothing was recorded."""


class ToolError(Exception):
    """Raised by an adapter where the framework reports a failure by returning it."""

    def __init__(self, told: str, original: BaseException | None = None) -> None:
        """`told` is what the framework tells its model, which may leave the error's words out."""
        super().__init__(f"{type(original).__name__}: {original}" if original else told)
        self.told = told


class Rewrite(Exception):
    """A person sent the final answer back. The text is for the model."""


class Pending(Paused):
    """A pause at one call. `call.for_model()` words it for a model that cannot be paused."""

    def __init__(self, call: Call, pause: Paused) -> None:
        super().__init__(pause.reason, pause.run_id, pause.reviews)
        self.call = call


def as_json(value: Any) -> Any:
    return to_jsonable_python(value, fallback=str, bytes_mode="base64", inf_nan_mode="strings")


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(as_json(value), ensure_ascii=False)


def from_text(text: str) -> Any:
    """Undo a framework's `json.dumps` of a result, so that a condition can look inside it."""
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), dict | list):
            return value
    return text


def stops_the_run(error: BaseException) -> bool:
    """Whether this is for the application to see, though its framework would tell the model."""
    return isinstance(error, Cancelled | Conflict | Forbidden | Invalid | Unavailable)


def short_hash(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(as_json(parts), sort_keys=True).encode()).hexdigest()[:16]


def declare(
    so: Signoff, options: Options, agent: str | None, tools: Iterable[str] | None = None
) -> None:
    """Refuse a wrong option or a misspelt name. `tools` are all the agent's, once they are known.

    An adapter does this as it is set up, and again before a call if tools can come later.
    """
    if unknown := options.keys() - Options.__annotations__.keys():
        known = ", ".join(Options.__annotations__)
        raise Invalid(f"An adapter has no option {min(unknown)!r}. Its options are: {known}.")
    given: Any = options.get("tools")
    so.calls.declare(agent, tools, given)


class Turn:
    """One run of an agent. Any process can make it again.

    `about` are the options of `so.run`, used if the run is new.
    """

    told = ""
    """The directions that were last put before the model."""
    heard: str | None = None
    """Those that it had when it made its latest reply. If there are newer, that is sent back."""

    def __init__(
        self,
        so: Signoff,
        id: str,
        about: Mapping[str, Any] | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.so, self.id, self.about, self.options = so, id, dict(about or {}), options

    def record(self, messages: Iterable[Message] = ()) -> str | None:
        """Show reviewers what was said. Returns people's directions, for the model."""
        said = [
            each | {"role": "system"} if each["content"].startswith(NOTE) else each
            for each in messages
            if each["role"] != "tool" and each["content"]
        ]
        standing = self.so.calls.record(self.id, said, **self.about)
        if standing.status == "cancelled":
            raise Cancelled(f"Run {self.id!r} was cancelled. New work needs a new turn.")
        return standing.directions

    def note_reply(self) -> None:
        """The model makes a reply with all that it has been told. Call this between two batches."""
        self.heard = self.told

    def unfinished_before(self) -> list[str]:
        """This agent's other turns in the conversation that have not come to an end."""
        if (conversation := self.about.get("conversation")) is None:
            return []
        return [
            run.id
            for status in ("running", "paused", "held")
            for run in self.so.runs.list(status, conversation)
            if run.id != self.id and run.agent == self.about.get("agent") and not run.parent_id
        ]

    def call(
        self, asked: ToolCall, execute: Callable[[Args], T], read: Callable[[T], Any] = as_json
    ) -> Outcome[T]:
        """Gate a call. `execute` runs the tool, and `read` makes JSON of what that returns.

        Raises `Paused` to wait, `Cancelled`, `Unavailable`, or what the tool raised.
        """
        if endings.is_cut(asked.ending):
            return _cut_off(asked)
        attempt = _Attempt(read)

        def claimed(call: Call) -> Any:
            with attempt.inside(call):
                return attempt.keep(execute(call.args))

        try:
            return attempt.outcome(self.so.calls.run(execute=claimed, **self._request(asked)))
        except (Invalid, ToolError) as error:
            return attempt.failure(error)

    async def acall(
        self,
        asked: ToolCall,
        execute: Callable[[Args], Awaitable[T]],
        read: Callable[[T], Any] = as_json,
    ) -> Outcome[T]:
        if endings.is_cut(asked.ending):
            return _cut_off(asked)
        attempt = _Attempt(read)

        async def claimed(call: Call) -> Any:
            with attempt.inside(call):
                return attempt.keep(await execute(call.args))

        try:
            with self._in_flight():
                call = await self.so.calls.arun(execute=claimed, **self._request(asked))
            return attempt.outcome(call)
        except (Invalid, ToolError) as error:
            return attempt.failure(error)

    async def landed(self) -> None:
        """Wait for this run's other calls, which a pause that ends the event loop would cut off."""
        while others := _under_way.get((self.id, asyncio.get_running_loop())):
            await asyncio.wait(others)

    def answer(self, draft: Any, place: object) -> Any:
        """Return the final answer as it may be given. `place` differs for each draft.

        Raises `Paused`, `Rewrite`, or `Unconfirmed` if a person rejected it.
        """

        def offer(call: Call) -> Any:
            if call.review and call.review.status == "retried":
                raise Rewrite(_sent_back(call.review))
            return as_json(draft)

        request = self._request(ToolCall("final_answer", {}, place, is_agent=True))
        request["options"] = {"verify": self.options.get("verify")} | request["options"]
        call = self.so.calls.run(execute=offer, **request)
        _stop_if_need_be(call)
        if call.status == "failed" and call.review:
            raise Rewrite(_sent_back(call.review))
        if call.problem and call.problem.kind == "withdrawn":  # By guidance, or a new goal.
            raise Rewrite(call.problem.message)
        return call.outcome()

    def sent_back(self, why: Rewrite) -> str:
        """The user's message for a model that has no other way to hear people's directions."""
        self.told = self.record() or ""
        return "\n".join(filter(None, [f"{NOTE}{why}", self.told]))

    def say(self, output: Any) -> None:
        """Show reviewers the answer as it went out."""
        if output is not None:
            said = [{"role": "assistant", "content": as_text(output)}]
            self.so.calls.record(self.id, said, **self.about)

    def finish(self, output: Any = None) -> None:
        self.say(output)
        with suppress(Conflict):  # A racing resume is still in a call, and will finish the run.
            self.so.runs.finish(self.id, as_json(output))

    def _request(self, asked: ToolCall) -> dict[str, Any]:
        options: dict[str, Any] = {"description": asked.description, "parameters": asked.parameters}
        if asked.is_agent or hasattr(asked.function, AGENT_MARK):
            options["idempotent"] = True
        options |= self.options.get("tools", {}).get(asked.name, {})
        if asked.needs_approval:
            options["review"] = True
        return {
            "tool": asked.function if hasattr(asked.function, "__signoff_tool__") else asked.name,
            "args": asked.args,
            "run": self.id,
            # Models use a call's id again, and two racing resumes get different ones.
            "key": short_hash(asked.place, asked.name, asked.args),
            "options": options,
            "wait": self.options.get("wait", False),
            "heard": self.heard,
            **self.about,
        }

    @contextmanager
    def _in_flight(self) -> Iterator[None]:
        loop = asyncio.get_running_loop()
        flights = _under_way[self.id, loop]
        flights.add(flight := loop.create_future())
        try:
            yield
        finally:
            flights.discard(flight)
            flight.set_result(None)
            if not flights:
                del _under_way[self.id, loop]


class _Attempt(Generic[T]):
    """What the tool returned in this process, if it ran here."""

    def __init__(self, read: Callable[[T], Any]) -> None:
        self._read = read
        self._native: T | None = None
        self._call: Call | None = None

    @contextmanager
    def inside(self, call: Call) -> Iterator[None]:
        self._call, token = call, enclosing.set(call)
        try:
            yield
        finally:
            enclosing.reset(token)

    def keep(self, native: T) -> Any:
        self._native = native
        return self._read(native)

    def outcome(self, call: Call) -> Outcome[T]:
        _stop_if_need_be(call)
        stands = not call.problem and not call.by
        native = self._native if stands else None
        return Outcome(call.for_model(), bool(call.problem), native, _notice(call), call)

    def failure(self, error: Invalid | ToolError) -> Outcome[T]:
        if self._call is None and isinstance(error, Invalid) and error.fields:
            return Outcome(f"{error} Nothing ran.", is_error=True)
        if self._call is None or isinstance(error, Invalid):
            raise error
        notice = _notice(self._call)
        text = f"{notice}\n{error.told}" if notice else error.told
        return Outcome(text, True, self._native, notice, self._call)


def _cut_off(asked: ToolCall) -> Outcome[Any]:
    """Frameworks mend half-written JSON, so its arguments may fit and yet be wrong."""
    told = f"{asked.name} did not run: your reply was cut off or filtered. Make a shorter one."
    return Outcome(told, is_error=True)


def _notice(call: Call) -> str | None:
    told = call.model_copy(update={"status": "done", "result": "", "by": None, "problem": None})
    return told.for_model() if call.edited else None


def _stop_if_need_be(call: Call) -> None:
    if call.problem and call.problem.kind == "cancelled":
        call.outcome()
    if call.status in ("waiting", "held", "busy"):
        try:
            call.outcome()
        except Paused as pause:
            raise Pending(call, pause) from None


def _sent_back(review: Review) -> str:
    comment = review.decisions[-1].comment if review.decisions else None
    said = f" Their comment: {comment}" if comment else ""
    return f"A person held your answer back, so nobody has read it. Write it again.{said}"
