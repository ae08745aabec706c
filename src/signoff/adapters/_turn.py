"""What all adapters share: gating a call, recording the conversation and verifying the answer."""

import asyncio
import inspect
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, Unpack

from pydantic_core import from_json, to_json

from signoff import Call, Cancelled, Invalid, Limits, Paused, Review, Signoff
from signoff._agent import explaining
from signoff._core import finish_reasons, schema, secrets, values
from signoff._core.calls import FINAL_ANSWER, Proposal, RunOptions
from signoff._core.records import Ability, RunStatus
from signoff._core.turns import Lookup, PossibleActions, Rewind, TurnSummary, TurnView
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
from signoff.adapters._calls import (
    OfferedTool,
    Outcome,
    ResultCodec,
    Rewrite,
    ToolCall,
    ToolError,
    enclosing_call,
)
from signoff.adapters._helpers import InFlight
from signoff.adapters._setup import Options
from signoff.adapters._values import NOTE, Args, Message, as_json, as_reply, as_text, chat_message

T = TypeVar("T")

TEXT_CODEC: ResultCodec[Any] = ResultCodec()
ANSWER = OfferedTool(FINAL_ANSWER, is_agent=True)
NO_COPY = -1
"""As a `state_version`, it is always out of date, so the store answers with the saved state."""

_calls_in_flight: dict[tuple[str, object], InFlight] = defaultdict(InFlight)
"""By the run's id and the event loop. Several `Turn`s may stand for one run."""


class Turn:
    """A handle on one run of an agent. Any process can create one from the run's id.

    `about` are the options of `so.run`, which are used if the run is new.
    """

    abilities: tuple[Ability, ...] = ()
    """The kinds of steering that the run supports. The store refuses any other."""
    model: explaining.Explain | None = None
    """Asks the agent's model for its confidence, if a rule reads that."""
    told = ""
    """People's directions, as they were last sent to the model."""
    heard: str | None = None
    """The directions that the model had for its latest reply.

    If there are newer ones, the calls of that reply are refused.
    """

    def __init__(
        self,
        so: Signoff,
        id: str,
        about: Mapping[str, Any] | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.so, self.id, self.about, self.options = so, id, dict(about or {}), options
        self.rewinds: list[Rewind] = []
        """The run's rewinds, as of the latest update."""
        self._tools: list[str] | None = None

    def record(self, messages: Iterable[Message] = ()) -> str | None:
        """Record messages for reviewers to see. Returns people's directions, for the model."""
        return self.raise_if_cancelled(self.update(messages)).directions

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
        view = self.so._backend.update_turn(
            self._run_options(),
            abilities=list(self.abilities),
            lease=lease_on(self.id),
            messages=self._as_stored(messages),
            state=_storable(state, self.so._backend.limits),
            state_version=state_version,
            rewinds=rewinds,
            reads_directions=reads_directions,
            tools=[tool.spec for tool in tools],
            key=explicit_key(call.key) if call else None,
        )
        self.rewinds = view.rewinds
        view.possible_actions[:] = map(_setup.with_own_conditions, view.possible_actions, tools)
        return view

    def before_request(self, messages: Iterable[Message]) -> bool:
        """Record messages, and set `told`. Returns whether a person may have to see the answer."""
        view = self.raise_if_cancelled(self.update(messages, tools=[self.define()]))
        self.told = view.directions or ""
        return view.possible_actions[0].holds

    def raise_if_cancelled(self, view: TurnView) -> TurnView:
        if view.status == "cancelled":
            raise Cancelled(f"Run {self.id!r} was cancelled. New work needs a new turn.")
        return view

    def status(self) -> RunStatus:
        return self.so._backend.get_turn_status(self.id).status

    def define(self, tool: OfferedTool = ANSWER, needs_approval: bool = False) -> Tool:
        return _setup.define(self.so, self.options, tool, needs_approval)

    def register_tools(self, tools: Iterable[OfferedTool]) -> None:
        """Register the tools that a rewind may choose.

        The next update sends their ids to the store.
        """
        specs = []
        for tool in tools:
            with suppress(Invalid):  # If the tool is ever called, that call reports the error.
                specs.append(self.define(tool).spec)
        self._tools = [spec.id for spec in specs]
        self.so._executor.declarations.define_tools(specs)

    def note_reply(self) -> None:
        """Note that the model has now seen the directions in `told`. Call this between batches."""
        self.heard = self.told

    def unfinished_before(self) -> list[TurnSummary]:
        """This agent's other turns in the conversation that are running, paused or held."""
        if (conversation := self.about.get("conversation")) is None:
            return []
        return [
            each
            for each in list_turns(self.so, conversation, "running", "paused", "failed")
            if each.id != self.id and each.agent == self.about.get("agent") and not each.parent_id
            if each.status != "failed"  # One that is also held has the status "held".
        ]

    def branch(self) -> None:
        """Tell the store that the application has gone back in this run. See `turns.branch`."""
        self.so._backend.branch_conversation(self.id)

    def call(
        self, tool_call: ToolCall, execute: Callable[[Args], T], codec: ResultCodec[T] = TEXT_CODEC
    ) -> Outcome[T]:
        """Gate a call. `execute` runs the tool.

        If the arguments are unchanged, `execute` gets the very object `tool_call.judged`. If it
        gets others, it must put them through the application's own checks first. It may raise
        `ToolError`, `Refused`, `Suspended` or `Postponed`. This method re-raises the last two, and
        raises `Paused` to wait, `Rerouted`, `Cancelled`, `Unavailable`, or any other error of the
        tool.
        """
        return run_blocking(self._call(BLOCKING, tool_call, execute, codec))

    async def acall(
        self,
        tool_call: ToolCall,
        execute: Callable[[Args], Awaitable[T]],
        codec: ResultCodec[T] = TEXT_CODEC,
    ) -> Outcome[T]:
        with self._in_flight():
            return await self._call(AWAITING, tool_call, execute, codec)

    async def arequest(self, tool_call: ToolCall) -> None:
        """Open the review of a call that must not run before an earlier one. Nothing starts."""
        tool, found = await AWAITING.do(self._define_and_look_up, tool_call)
        if (
            found.call
            or not found.possible_actions.stops
            or finish_reasons.is_cut(tool_call.ending)
        ):
            return
        with suppress(Invalid):  # The error is reported later, when the call is made.
            proposal = await self._propose(AWAITING, tool_call, tool, found)
            await AWAITING.do(self.so._executor.request, self._run_options(), tool, proposal)

    async def wait_for_calls(self) -> None:
        """Wait for this run's other calls, which a pause would cut off by ending the loop."""
        while others := _calls_in_flight.get((self.id, asyncio.get_running_loop())):
            await others.wait()

    def find(self, tool_call: ToolCall) -> Call | None:
        """The stored call, with any edit or change of tool. This changes nothing."""
        return _setup.look_up(self.so, self._run_options(), None, explicit_key(tool_call.key)).call

    def find_answer(self, place: object) -> Call | None:
        """The call that stands for the final answer with this `place`."""
        return self.find(ToolCall(FINAL_ANSWER, {}, place))

    def outcome_so_far(self, tool_call: ToolCall, codec: ResultCodec[T] = TEXT_CODEC) -> Outcome[T]:
        """Describe one of this turn's calls to a later turn's model. Nothing starts."""
        return _outcomes.outcome_so_far(tool_call, self.find(tool_call), codec)

    def could_hold(self, tool: OfferedTool = ANSWER) -> bool:
        """Whether a person may have to see the answer, or this tool's result, before the caller."""
        possible_actions = self.possible_actions(tool)
        return possible_actions.holds if tool is ANSWER else possible_actions.verifies

    def possible_actions(self, tool: OfferedTool) -> PossibleActions:
        return _setup.look_up(self.so, self._run_options(), self.define(tool)).possible_actions

    def secrets(self, tool: OfferedTool) -> set[str]:
        return self.so._executor.proposer.secret_names(self.define(tool))

    def answer(self, draft: Any, place: object) -> Any:
        """Gate the final answer, and return it as it may be sent. `place` differs for each draft.

        Raises `Paused`, `Rewrite`, or `Unconfirmed` if a person rejected it.
        """
        return run_blocking(self._answer(BLOCKING, as_json(draft), place))

    async def aanswer(self, draft: Any, place: object) -> Any:
        return await self._answer(AWAITING, as_json(draft), place)

    def rewrite_request(self, why: Rewrite) -> str:
        """A user message that asks the model for a new answer, with people's directions."""
        self.told = self.record() or ""
        return "\n".join(filter(None, [f"{NOTE}{why}", self.told]))

    def say(self, output: Any) -> None:
        """Record the answer as it was sent."""
        if output is not None:
            self.update(as_reply(output))

    def finish(self, output: Any = None) -> None:
        """Record the answer and finish the run, unless a racing resume is still working in it."""
        backend, said = self.so._backend, self._as_stored(as_reply(output))
        stored = values.plain(as_json(output), "the run's output", backend.limits, "result")
        backend.finish_turn(self._run_options(), list(self.abilities), said, stored)

    def fail(self, error: Exception) -> None:
        """Mark a run as failed that has no `so.run` block, such as a sub-agent's.

        Its next call makes it run again.
        """
        with suppress(type(error), Paused, Cancelled), self.so.run(self.id):
            raise error

    async def _call(
        self, mode: Mode, tool_call: ToolCall, execute: Callable[[Args], Any], codec: ResultCodec[T]
    ) -> Outcome[T]:
        if finish_reasons.is_cut(tool_call.ending):
            return _outcomes.cut_off(tool_call)
        tool, found = await mode.do(self._define_and_look_up, tool_call)
        try:
            proposal = await self._propose(mode, tool_call, tool, found)
        except Invalid as error:
            if not error.fields:
                raise
            return Outcome(f"{error} Nothing ran.", is_error=True)
        attempt = _outcomes.Attempt(codec)

        def run(call: Call) -> Any:
            return execute(tool_call.judged if _is_same(call.args, proposal.args) else call.args)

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
        _outcomes.raise_if_stopped(call)
        return attempt.outcome(call)

    async def _answer(self, mode: Mode, draft: Any, place: object) -> Any:
        def release(call: Call) -> Any:
            if call.edited:
                return call.args.get("answer", draft)
            if call.review and call.review.status == "retried":
                raise Rewrite(_rewrite_text(call.review))
            return draft

        async def arelease(call: Call) -> Any:
            return release(call)

        tool_call = ToolCall(FINAL_ANSWER, {}, place, is_agent=True)
        tool, found = await mode.do(self._define_and_look_up, tool_call)
        # The reviewer of an approval sees only the arguments, so they must hold the answer.
        if found.possible_actions.stops:
            tool_call = replace(tool_call, validated={"answer": draft})
        proposal = await self._propose(
            mode, tool_call, tool, found, f"Your answer: {as_text(draft)}"
        )
        call = await self._execute(mode, tool, proposal, arelease if mode is AWAITING else release)
        _outcomes.raise_if_stopped(call)
        if call.status == "failed" and call.review:
            raise Rewrite(_rewrite_text(call.review))
        # Guidance or a new goal has withdrawn it.
        if call.problem and call.problem.kind == "withdrawn":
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
            run=self._run_options(),
            tool=tool,
            proposal=proposal,
            execute=execute,
            encode=encode,
            wait=self.options.get("wait", False),
        )
        return await self.so._executor.execute(mode, invocation)

    def _define_and_look_up(self, tool_call: ToolCall) -> tuple[Tool, Lookup]:
        tool = self.define(tool_call.tool, tool_call.needs_approval)
        return tool, self._look_up(tool, tool_call)

    def _look_up(self, tool: Tool, tool_call: ToolCall) -> Lookup:
        """This is an update, since that costs less than a read while the run is in memory."""
        view = self.update(tools=[tool], call=tool_call, reads_directions=False)
        return Lookup(possible_actions=view.possible_actions[0], call=view.call)

    async def _propose(
        self, mode: Mode, tool_call: ToolCall, tool: Tool, found: Lookup, subject: str | None = None
    ) -> Proposal:
        if tool_call.validated is None and found.possible_actions.stops and not found.call:
            _check_arguments(tool, tool_call.args)
        proposer, (tool, args) = self.so._executor.proposer, tool.take(tool_call.judged)
        if tool_call.validated is not None and not hasattr(tool_call.function, MARK):
            args = as_judged(args, tool_call.args)
        confidence = None
        if self.model and found.possible_actions.reads_confidence and not found.call:
            shown = as_text(secrets.mask(as_json(args), await mode.do(proposer.secret_names, tool)))
            is_async = inspect.iscoroutinefunction(self.model)
            model = explaining.FrameworkModel(self.so._backend, self.model, is_async)
            await mode.do(self.record)
            confidence = await explaining.confidence(
                partial(model.reply, mode, self.id),
                subject or f"Your call of {tool.name} with {shown}",
            )
        reason = tool_call.reason
        return await mode.do(
            proposer.propose,
            tool,
            args,
            explicit_key(tool_call.key),
            reason=values.shorten(reason, 1000) if reason and reason.strip() else None,
            confidence=confidence,
            replayed=found.call is not None and not tool_call.retry,
            validate=False,
            heard=None if self.heard is None else values.fingerprint(self.heard),
            retry=tool_call.retry,
        )

    def _as_stored(self, messages: Iterable[Message]) -> list[Message]:
        """Prepare messages for the store.

        A long one is shortened, so that it cannot stop the agent.
        """
        shorten = partial(shortened, limits=self.so._backend.limits)
        return [
            chat_message(
                "system" if each["content"].startswith(NOTE) else each["role"],
                shorten(each["content"]) or "",
                shorten(str(each["reasoning"])) if each.get("reasoning") else None,
            )
            for each in shown_to_reviewers(messages)
        ]

    def _run_options(self) -> RunOptions:
        about: Any = self.about
        if not about:
            return RunOptions(id=self.id, tools=self._tools)
        parent = enclosing_call.get()
        step = parent.step if parent and parent.run_id == about.get("parent") else None
        made = check_run_options(self.id, about, self.so._backend.limits)
        return made.model_copy(update={"parent_step": step, "tools": self._tools})

    @contextmanager
    def _in_flight(self) -> Iterator[None]:
        key = self.id, asyncio.get_running_loop()
        try:
            with _calls_in_flight[key].track():
                yield
        finally:
            if not _calls_in_flight[key]:
                del _calls_in_flight[key]


def list_turns(so: Signoff, conversation: str, *statuses: RunStatus) -> list[TurnSummary]:
    name = values.name(conversation, "A run's `conversation`")
    return so._backend.list_turns(name, list(statuses))


def shown_to_reviewers(messages: Iterable[Message]) -> list[Message]:
    """Calls and their results are left out, since reviewers see those as steps."""
    return [
        each
        for each in messages
        if each["role"] != "tool" and (each["content"] or each.get("reasoning"))
    ]


def _storable(state: Any, limits: Limits) -> Any:
    """A checked copy of a state. It is nearly always JSON, for which `values.plain` is slow."""
    with suppress(ValueError):
        if len(text := to_json(state)) <= limits.result:
            return from_json(text, allow_inf_nan=False)
    return values.plain(state, "the framework's state", limits, "result")


def _check_arguments(tool: Tool, args: Args) -> None:
    """Refuse arguments that the tool could not take even with coercion, before any review."""
    if shape := tool.spec.parameters:
        what = f"These arguments do not fit {tool.name}"
        schema.validate(schema.with_parsed_text(args, shape), shape, what, tool.spec.secrets)


def _is_same(one: Args, other: Args) -> bool:
    return values.digest(one) == values.digest(other)


def _rewrite_text(review: Review) -> str:
    comment = review.decisions[-1].comment if review.decisions else None
    said = f" Their comment: {comment}" if comment else ""
    return f"A person held your answer back, so nobody has read it. Write it again.{said}"
