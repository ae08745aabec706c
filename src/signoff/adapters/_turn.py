"""What every adapter does alike: gate a call, show the conversation, verify the answer."""

import asyncio
import inspect
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, Unpack

from signoff import Call, Cancelled, Invalid, Paused, Review, Signoff
from signoff._agent import explaining
from signoff._core import finish_reasons, schema, secrets, values
from signoff._core.calls import FINAL_ANSWER, Proposal, RunOptions
from signoff._core.records import Ability, RunStatus
from signoff._core.turns import Lookup, Rewind, Scrutiny, TurnSummary, TurnView
from signoff._executor.invocation import Invocation
from signoff._executor.modes import AWAITING, BLOCKING, Mode, run_blocking
from signoff._executor.proposals import explicit_key
from signoff._executor.recorder import shortened
from signoff._executor.run_options import check_run_options
from signoff._executor.scope import lease_on
from signoff._tools.results import StoredResult
from signoff._tools.tool import MARK, Tool
from signoff.adapters import _outcomes, _setup
from signoff.adapters._arguments import as_judged
from signoff.adapters._calls import Form, Offer, Outcome, Rewrite, ToolCall, ToolError, enclosing
from signoff.adapters._helpers import InFlight
from signoff.adapters._setup import Options
from signoff.adapters._values import NOTE, Args, Message, as_json, as_reply, as_text, chat_message

T = TypeVar("T")

AS_TEXT: Form[Any] = Form()
ANSWER = Offer(FINAL_ANSWER, is_agent=True)
NO_COPY = -1
"""As a `state_version`, it is always out of date, so the store answers with the saved state."""

_under_way: dict[tuple[str, object], InFlight] = defaultdict(InFlight)
"""By the run's id and the event loop. Several `Turn`s may stand for one run."""


class Turn:
    """One run of an agent. Any process can make it again.

    `about` are the options of `so.run`, used if the run is new.
    """

    abilities: tuple[Ability, ...] = ()
    """The steering that the run can take. `record` tells the store, which refuses any other."""
    model: explaining.Explain | None = None
    """Asked for its confidence, where a rule reads that."""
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
        self.rewinds: list[Rewind] = []
        """As of the latest `record`."""
        self._tools: list[str] | None = None

    def record(self, messages: Iterable[Message] = ()) -> str | None:
        """Show reviewers what was said. Returns people's directions, for the model."""
        return self.check_not_cancelled(self.update(messages)).directions

    def update(
        self,
        messages: Iterable[Message] = (),
        *,
        tools: Sequence[Tool] = (),
        call: ToolCall | None = None,
        state: Any = None,
        state_version: int | None = None,
        rewinds: int | None = None,
        reads_directions: bool = True,
    ) -> TurnView:
        """Store messages and a state, and look up `tools` and `call`. See `turns.update`."""
        limits = self.so._backend.limits
        view = self.so._backend.update_turn(
            self._origin(),
            abilities=list(self.abilities),
            lease=lease_on(self.id),
            messages=self._as_stored(messages),
            state=values.plain(state, "the framework's state", limits, "result"),
            state_version=state_version,
            rewinds=rewinds,
            reads_directions=reads_directions,
            tools=[tool.spec for tool in tools],
            key=explicit_key(call.key) if call else None,
        )
        self.rewinds = view.rewinds
        view.scrutiny[:] = map(_setup.with_own_conditions, view.scrutiny, tools)
        return view

    def before_request(self, messages: Iterable[Message]) -> bool:
        """Record messages, and set `told`. Returns whether a person may have to see the answer."""
        view = self.check_not_cancelled(self.update(messages, tools=[self.define()]))
        self.told = view.directions or ""
        return view.scrutiny[0].holds

    def check_not_cancelled(self, view: TurnView) -> TurnView:
        if view.status == "cancelled":
            raise Cancelled(f"Run {self.id!r} was cancelled. New work needs a new turn.")
        return view

    def status(self) -> RunStatus:
        return self.so._backend.get_turn_status(self.id).status

    def define(self, tool: Offer = ANSWER, needs_approval: bool = False) -> Tool:
        return _setup.define(self.so, self.options, tool, needs_approval)

    def offer(self, tools: Iterable[Offer]) -> None:
        """Say which tools a rewind may name. The next `record` tells the store."""
        specs = []
        for tool in tools:
            with suppress(Invalid):  # Its call, if one comes, says what is wrong.
                specs.append(self.define(tool).spec)
        self._tools = [spec.id for spec in specs]
        self.so._executor.declarations.define_tools(specs)

    def note_reply(self) -> None:
        """The model makes a reply with all that it has been told. Call this between two batches."""
        self.heard = self.told

    def unfinished_before(self) -> list[TurnSummary]:
        """This agent's other turns in the conversation that are running, paused or held."""
        if (conversation := self.about.get("conversation")) is None:
            return []
        return [
            each
            for each in turns_of(self.so, conversation, "running", "paused", "failed")
            if each.id != self.id and each.agent == self.about.get("agent") and not each.parent_id
            if each.status != "failed"  # One that is also held has the status "held".
        ]

    def branch(self) -> None:
        """The application has gone back in this run. See `turns.branch`."""
        self.so._backend.branch_conversation(self.id)

    def call(
        self, asked: ToolCall, execute: Callable[[Args], T], form: Form[T] = AS_TEXT
    ) -> Outcome[T]:
        """Gate a call. `execute` runs the tool, and is given `asked.judged` itself if that stands.

        Given other arguments, it has the application's own checks see them first. It may raise
        `ToolError`, `Refused`, `Suspended` or `Postponed`. This raises those last two, `Paused` to
        wait, `Rerouted`, `Cancelled`, `Unavailable`, or what else the tool raised.
        """
        return run_blocking(self._call(BLOCKING, asked, execute, form))

    async def acall(
        self, asked: ToolCall, execute: Callable[[Args], Awaitable[T]], form: Form[T] = AS_TEXT
    ) -> Outcome[T]:
        with self._in_flight():
            return await self._call(AWAITING, asked, execute, form)

    async def arequest(self, asked: ToolCall) -> None:
        """Open the review of a call that must not run before an earlier one. Nothing starts."""
        tool, found = await AWAITING.do(self._look, asked)
        if found.call or not found.scrutiny.stops or finish_reasons.is_cut(asked.ending):
            return
        with suppress(Invalid):  # Its own turn comes, and says what is wrong.
            proposal = await self._propose(AWAITING, asked, tool, found)
            await AWAITING.do(self.so._executor.request, self._origin(), tool, proposal)

    async def landed(self) -> None:
        """Wait for this run's other calls, which a pause that ends the event loop would cut off."""
        while others := _under_way.get((self.id, asyncio.get_running_loop())):
            await others.wait()

    def find(self, asked: ToolCall) -> Call | None:
        """The call as it is stored, with any edit or other tool. This changes nothing."""
        return _setup.look(self.so, self._origin(), None, explicit_key(asked.key)).call

    def find_answer(self, place: object) -> Call | None:
        """The call that stands for the final answer with this `place`."""
        return self.find(ToolCall(FINAL_ANSWER, {}, place))

    def so_far(self, asked: ToolCall, form: Form[T] = AS_TEXT) -> Outcome[T]:
        """What a later turn's model is told of a call of this one. Nothing starts."""
        return _outcomes.so_far(asked, self.find(asked), form)

    def could_hold(self, tool: Offer = ANSWER) -> bool:
        """Whether a person may have to see the answer, or this tool's result, before the caller."""
        scrutiny = self.scrutiny(tool)
        return scrutiny.holds if tool is ANSWER else scrutiny.verifies

    def scrutiny(self, tool: Offer) -> Scrutiny:
        return _setup.look(self.so, self._origin(), self.define(tool)).scrutiny

    def secrets(self, tool: Offer) -> set[str]:
        return self.so._executor.proposer.secret_names(self.define(tool))

    def answer(self, draft: Any, place: object) -> Any:
        """Return the final answer as it may be given. `place` differs for each draft.

        Raises `Paused`, `Rewrite`, or `Unconfirmed` if a person rejected it.
        """
        return run_blocking(self._answer(BLOCKING, as_json(draft), place))

    async def aanswer(self, draft: Any, place: object) -> Any:
        return await self._answer(AWAITING, as_json(draft), place)

    def sent_back(self, why: Rewrite) -> str:
        """The user's message for a model that has no other way to hear people's directions."""
        self.told = self.record() or ""
        return "\n".join(filter(None, [f"{NOTE}{why}", self.told]))

    def say(self, output: Any) -> None:
        """Show reviewers the answer as it went out."""
        if output is not None:
            self.update(as_reply(output))

    def finish(self, output: Any = None) -> None:
        """Show reviewers the answer, and finish the run. A racing resume may do that instead."""
        backend, said = self.so._backend, self._as_stored(as_reply(output))
        stored = values.plain(as_json(output), "the run's output", backend.limits, "result")
        backend.finish_turn(self._origin(), list(self.abilities), said, stored)

    def fail(self, error: Exception) -> None:
        """For a run with no block around it, such as a sub-agent's. Its next call takes it on."""
        with suppress(type(error), Paused, Cancelled), self.so.run(self.id):
            raise error

    async def _call(
        self, mode: Mode, asked: ToolCall, execute: Callable[[Args], Any], form: Form[T]
    ) -> Outcome[T]:
        if finish_reasons.is_cut(asked.ending):
            return _outcomes.cut_off(asked)
        tool, found = await mode.do(self._look, asked)
        try:
            proposal = await self._propose(mode, asked, tool, found)
        except Invalid as error:
            if not error.fields:
                raise
            return Outcome(f"{error} Nothing ran.", is_error=True)
        attempt = _outcomes.Attempt(form)

        def run(call: Call) -> Any:
            return execute(asked.judged if _is_same(call.args, proposal.args) else call.args)

        def claimed(call: Call) -> Any:
            with attempt.inside(call):
                return attempt.keep(run(call))

        async def aclaimed(call: Call) -> Any:
            with attempt.inside(call):
                return attempt.keep(await run(call))

        def encode(result: Any) -> StoredResult:
            return StoredResult(result, native=attempt.dumped(result, self.so._backend.limits))

        try:
            work = aclaimed if mode is AWAITING else claimed
            call = await self._execute(mode, tool, proposal, work, encode)
        except ToolError as error:
            assert attempt.call
            return attempt.failure(attempt.call.model_copy(update={"status": "failed"}), error.told)
        _outcomes.stop_if_need_be(call)
        return attempt.outcome(call)

    async def _answer(self, mode: Mode, draft: Any, place: object) -> Any:
        def offer(call: Call) -> Any:
            if call.edited:
                return call.args.get("answer", draft)
            if call.review and call.review.status == "retried":
                raise Rewrite(_sent_back(call.review))
            return draft

        async def aoffer(call: Call) -> Any:
            return offer(call)

        asked = ToolCall(FINAL_ANSWER, {}, place, is_agent=True)
        tool, found = await mode.do(self._look, asked)
        if found.scrutiny.stops:  # An approval shows its reviewer nothing but the arguments.
            asked = replace(asked, validated={"answer": draft})
        proposal = await self._propose(mode, asked, tool, found, f"Your answer: {as_text(draft)}")
        call = await self._execute(mode, tool, proposal, aoffer if mode is AWAITING else offer)
        _outcomes.stop_if_need_be(call)
        if call.status == "failed" and call.review:
            raise Rewrite(_sent_back(call.review))
        if call.problem and call.problem.kind == "withdrawn":  # By guidance, or a new goal.
            raise Rewrite(call.problem.message)
        return call.outcome()

    async def _execute(
        self,
        mode: Mode,
        tool: Tool,
        proposal: Proposal,
        execute: Callable[[Call], Any],
        encode: Callable[[Any], StoredResult] | None = None,
    ) -> Call:
        invocation = Invocation(
            run=self._origin(),
            tool=tool,
            proposal=proposal,
            execute=execute,
            encode=encode,
            wait=self.options.get("wait", False),
        )
        return await self.so._executor.execute(mode, invocation)

    def _look(self, asked: ToolCall) -> tuple[Tool, Lookup]:
        tool = self.define(asked.tool, asked.needs_approval)
        return tool, self._look_up(tool, asked)

    def _look_up(self, tool: Tool, asked: ToolCall) -> Lookup:
        return _setup.look(self.so, self._origin(), tool, explicit_key(asked.key))

    async def _propose(
        self, mode: Mode, asked: ToolCall, tool: Tool, found: Lookup, subject: str | None = None
    ) -> Proposal:
        if asked.validated is None and found.scrutiny.stops and not found.call:
            _check_fit(tool, asked.args)
        proposer, (tool, args) = self.so._executor.proposer, tool.take(asked.judged)
        if asked.validated is not None and not hasattr(asked.function, MARK):
            args = as_judged(args, asked.args)
        confidence = None
        if self.model and found.scrutiny.reads_confidence and not found.call:
            shown = as_text(secrets.mask(as_json(args), await mode.do(proposer.secret_names, tool)))
            is_async = inspect.iscoroutinefunction(self.model)
            model = explaining.FrameworkModel(self.so._backend, self.model, is_async)
            await mode.do(self.record)
            confidence = await explaining.confidence(
                partial(model.reply, mode, self.id),
                subject or f"Your call of {tool.name} with {shown}",
            )
        reason = asked.reason
        return await mode.do(
            proposer.propose,
            tool,
            args,
            explicit_key(asked.key),
            reason=values.shorten(reason, 1000) if reason and reason.strip() else None,
            confidence=confidence,
            replayed=found.call is not None and not asked.retry,
            validate=False,
            heard=None if self.heard is None else values.fingerprint(self.heard),
            retry=asked.retry,
        )

    def _as_stored(self, messages: Iterable[Message]) -> list[Message]:
        """A long document in the history is cut short, since it must not stop the agent."""
        shorten = partial(shortened, limits=self.so._backend.limits)
        return [
            chat_message(
                "system" if each["content"].startswith(NOTE) else each["role"],
                shorten(each["content"]) or "",
                shorten(str(each["reasoning"])) if each.get("reasoning") else None,
            )
            for each in shown_to_reviewers(messages)
        ]

    def _origin(self) -> RunOptions:
        about: Any = self.about
        parent = enclosing.get()
        step = parent.step if parent and parent.run_id == about.get("parent") else None
        made = check_run_options(self.id, about, self.so._backend.limits)
        if step is None and self._tools is None:
            return made
        return made.model_copy(update={"parent_step": step, "tools": self._tools})

    @contextmanager
    def _in_flight(self) -> Iterator[None]:
        key = self.id, asyncio.get_running_loop()
        try:
            with _under_way[key].track():
                yield
        finally:
            if not _under_way[key]:
                del _under_way[key]


def turns_of(so: Signoff, conversation: str, *statuses: RunStatus) -> list[TurnSummary]:
    name = values.name(conversation, "A run's `conversation`")
    return so._backend.list_turns(name, list(statuses))


def shown_to_reviewers(messages: Iterable[Message]) -> list[Message]:
    """Calls and their results are left out, since reviewers see those as steps."""
    return [
        each
        for each in messages
        if each["role"] != "tool" and (each["content"] or each.get("reasoning"))
    ]


def _check_fit(tool: Tool, args: Args) -> None:
    """Nobody is asked about arguments that the tool could not take even with coercion."""
    if shape := tool.spec.parameters:
        what = f"These arguments do not fit {tool.name}"
        schema.validate(schema.with_parsed_text(args, shape), shape, what, tool.spec.secrets)


def _is_same(one: Args, other: Args) -> bool:
    return values.digest(one) == values.digest(other)


def _sent_back(review: Review) -> str:
    comment = review.decisions[-1].comment if review.decisions else None
    said = f" Their comment: {comment}" if comment else ""
    return f"A person held your answer back, so nobody has read it. Write it again.{said}"
