"""Takes a framework's calls, and its final answer, through the gate."""

import asyncio
import inspect
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from signoff import Call, Invalid, Review
from signoff._agent import explaining
from signoff._core import finish_reasons, schema, secrets, values
from signoff._core.calls import FINAL_ANSWER, Proposal
from signoff._core.turns import Lookup
from signoff._executor.invocation import Invocation
from signoff._executor.modes import AWAITING, BLOCKING, Mode, run_blocking
from signoff._executor.proposals import explicit_key
from signoff._tools.results import StoredResult
from signoff._tools.tool import MARK, Tool
from signoff.adapters import _outcomes, _withdrawing
from signoff.adapters._arguments import as_judged
from signoff.adapters._calls import (
    Outcome,
    ResultCodec,
    Rewrite,
    ToolCall,
    ToolError,
)
from signoff.adapters._helpers import InFlight
from signoff.adapters._turn_record import TurnRecord
from signoff.adapters._values import NOTE, Args, as_json, as_text

T = TypeVar("T")

TEXT_CODEC: ResultCodec[Any] = ResultCodec()

_calls_in_flight: dict[tuple[str, object], InFlight] = defaultdict(InFlight)
"""By the run's id and the event loop. Several `Turn`s may stand for one run."""


class Turn(TurnRecord):
    """One run of an agent, as an adapter uses it: its record, and the gate for its calls."""

    model: explaining.Explain | None = None
    """Asks the agent's model for its confidence, if a rule reads that."""
    on_request: Callable[[ToolCall, Call], None] | None = None
    """Is told of each call once the store has it, before it runs or waits."""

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
        if _withdrawing.is_ours(tool_call.function):
            return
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

    def outcome_so_far(self, tool_call: ToolCall, codec: ResultCodec[T] = TEXT_CODEC) -> Outcome[T]:
        """Describe one of this turn's calls to a later turn's model. Nothing starts."""
        call = self.find(tool_call)
        if not call and (
            told := _withdrawing.outcome_so_far(self.so, tool_call.name, tool_call.args)
        ):
            return told
        return _outcomes.outcome_so_far(tool_call, call, codec)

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

    async def _call(
        self, mode: Mode, tool_call: ToolCall, execute: Callable[[Args], Any], codec: ResultCodec[T]
    ) -> Outcome[T]:
        if finish_reasons.is_cut(tool_call.ending):
            return _outcomes.cut_off(tool_call)
        if _withdrawing.is_ours(tool_call.function):
            return Outcome(await mode.do(_withdrawing.run, tool_call.function, tool_call.judged))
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
            told = self.on_request and partial(self.on_request, tool_call)
            call = await self._execute(mode, tool, proposal, work, encode, told)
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
        on_request: Callable[[Call], None] | None = None,
    ) -> Call:
        invocation = Invocation(
            run=self._run_options(),
            tool=tool,
            proposal=proposal,
            execute=execute,
            encode=encode,
            on_request=on_request,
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

    @contextmanager
    def _in_flight(self) -> Iterator[None]:
        key = self.id, asyncio.get_running_loop()
        try:
            with _calls_in_flight[key].track():
                yield
        finally:
            if not _calls_in_flight[key]:
                del _calls_in_flight[key]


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
