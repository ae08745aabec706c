"""The one loop that takes a call through the gate: request, claim, run, record, wait.

A block, the built-in agent, an adapter and the MCP proxy each describe their call as an
`Invocation`, and pass it to `Executor.execute`.
"""

import asyncio
import math
import time
from collections.abc import Mapping
from datetime import timedelta
from functools import cached_property, partial
from typing import Any

from signoff._backends.protocol import Backend
from signoff._core.calls import (
    CANNOT_PAUSE,
    Call,
    CallResponse,
    Lease,
    Proposal,
    RunOptions,
    SessionContext,
    Watch,
)
from signoff._core.errors import Cancelled, Invalid, Unavailable
from signoff._executor import previews
from signoff._executor.claims import Claim
from signoff._executor.declarations import Declarations
from signoff._executor.embedding import Embedder
from signoff._executor.exceptions import Postponed, Refused, Rerouted, Suspended, is_outcome_unknown
from signoff._executor.heartbeat import Heartbeat
from signoff._executor.in_flight import InFlight
from signoff._executor.invocation import Invocation, wait_seconds
from signoff._executor.modes import AWAITING, Mode
from signoff._executor.proposals import Proposer
from signoff._executor.recorder import Recorder
from signoff._executor.scope import Scope, current, lease_on, session_on
from signoff._executor.scoring import Scorer
from signoff._executor.wait_log import WaitLog
from signoff._tools import results
from signoff._tools.tool import Tool

_BUSY_MARGIN = 0.2
"""Seconds to wait beyond a lease's length, so that the end of a dead process's claim is seen."""


class Executor:
    """Runs the calls of one `Signoff`."""

    def __init__(
        self,
        backend: Backend,
        lease: timedelta,
        tools: Mapping[str, Tool],
        scorer: Scorer | None = None,
        embedder: Embedder | None = None,
    ) -> None:
        self.backend, self.tools = backend, tools
        self.heartbeat = Heartbeat(backend, lease)
        self.proposer = Proposer(backend, tools, scorer, embedder)
        self.recorder = Recorder(backend, self.heartbeat)

    @cached_property
    def declarations(self) -> Declarations:
        return Declarations(self.backend)

    async def execute(
        self, mode: Mode, invocation: Invocation, in_flight: InFlight | None = None
    ) -> Call:
        """Take a call as far as it can go. It has then ended, or is waiting, held or busy.

        If the caller is cancelled, a call that has not started never starts, and one that has
        started goes on unless it is idempotent. A caller that passes `in_flight` has already
        arranged that, and can use it to stop the waiting.
        """
        if in_flight:
            return await _Execution(self, mode, invocation, in_flight).run()
        in_flight = InFlight(mode)
        return await in_flight.run(_Execution(self, mode, invocation, in_flight).run())

    def request(self, run: RunOptions, tool: Tool, proposal: Proposal) -> Call:
        """Record a call and open any review that it needs, but do not claim it."""
        lease = lease_on(run.id)
        context = SessionContext(lease=lease) if lease else None
        call = self.backend.request_call(run, proposal, None, context).call
        return previews.add_to_call(self.backend, tool, call)

    def claim(
        self,
        tool: Tool | None,
        call: Call,
        claim: Lease,
        lease: Lease | None = None,
        may_pause: bool = True,
    ) -> Call:
        """Claim a `ready` call. The tool's function conditions see its final arguments first."""
        checks = tool.check(call.args) if tool else None
        return self.backend.claim_call(call.run_id, call.step, claim, checks, lease, may_pause)

    async def wait(
        self, mode: Mode, watch: Watch, until: float, in_flight: InFlight | None = None
    ) -> bool:
        """Return True when the run changes, or False at `until` or when `in_flight` stops."""
        if time.monotonic() >= until:
            return False
        with self.backend.watch(watch) as waiter:
            if in_flight:
                in_flight.waits_on(waiter)
            return await mode.wait(waiter, until - time.monotonic())


class _Execution:
    """The state of one invocation while it is in the loop."""

    def __init__(
        self, executor: Executor, mode: Mode, invocation: Invocation, in_flight: InFlight
    ) -> None:
        self._executor, self._mode = executor, mode
        self._invocation, self._in_flight = invocation, in_flight
        self._session = invocation.session or session_on(invocation.run.id)
        self._claim = Claim(executor.heartbeat, mode, invocation.run.id)
        self._wait_seconds = wait_seconds(invocation.wait)
        self._waiting_since = time.monotonic()
        self._wait_log = WaitLog(executor.backend.url)
        scope = invocation.scope
        self._can_be_left = scope is None or scope.can_be_left
        self._waits_in_place = self._wait_seconds == math.inf or bool(
            scope and scope.waits_in_place
        )
        self._may_pause = self._can_be_left or self._waits_in_place

    async def run(self) -> Call:
        invocation = self._invocation
        try:
            call = await self._loop()
        except Invalid as error:
            tool = invocation.scope.find_unstored_tool() if invocation.scope else None
            if tool and CANNOT_PAUSE in str(error):
                raise cannot_pause(tool) from None
            raise
        finally:
            await self._claim.release()
        if invocation.reraise and invocation.error and call.status == "failed":
            raise invocation.error
        return call

    async def _loop(self) -> Call:
        invocation, claim = self._invocation, self._claim
        call = await claim.ask(self._request)
        if invocation.on_request:
            invocation.on_request(call)
        while not call.ended:
            if invocation.tool and call.tool != invocation.tool.name:
                self._follow_rewind(call)
                call = await claim.ask(self._request)
            elif call.status == "ready":
                call = await claim.ask(partial(self._claim_edited, call))
            elif call.status == "claimed":
                call = await self._run_and_record(call)
                self._waiting_since = time.monotonic()
                if call.status == "waiting" and not self._may_pause:
                    call = await claim.ask(self._request)  # Raises the error that says why not.
            else:
                call = await self._with_preview(call)
                if not await self._wait(call):
                    break
                if invocation.refresh:
                    await invocation.refresh()
                call = await claim.ask(self._request)
        return call

    def _request(self, claim: Lease) -> Call:
        """Record the call or find it again. If nothing stops it, the same commit claims it."""
        invocation = self._invocation
        proposal = invocation.proposal
        if not self._may_pause:
            proposal = proposal.model_copy(update={"may_pause": False})
        backend = self._executor.backend
        call = self._receive(backend.request_call(invocation.run, proposal, claim, self._context()))
        if proposal.retry:  # Otherwise a failure of this attempt would be retried as well.
            invocation.proposal = proposal.model_copy(update={"retry": False})
        return call

    def _claim_edited(self, call: Call, claim: Lease) -> Call:
        """A request does not claim a call whose arguments differ from the proposed ones."""
        lease = self._session.lease if self._session else None
        return self._executor.claim(self._invocation.tool, call, claim, lease, self._may_pause)

    async def _run_and_record(self, call: Call) -> Call:
        """Run a claimed call, and store its result or its failure."""
        invocation, claim, do = self._invocation, self._claim, self._mode.do
        tool, recorder = invocation.tool, self._executor.recorder
        assert tool
        if self._in_flight.is_cancelled:
            raise asyncio.CancelledError
        idempotent, invocation.error = tool.spec.idempotent, None
        if not idempotent:
            claim.keep_alive()
        self._in_flight.protected = not idempotent
        try:
            claim.state = "none" if idempotent else "started"
            result = await self._invoke(tool, call)
        except Postponed:
            claim.state = "unused"
            raise
        except Refused as refusal:
            call = await do(recorder.refuse, call, refusal.told)
        except Suspended:
            if not idempotent:
                await do(recorder.suspend, call)
            claim.state = "none"
            raise
        except BaseException as error:
            invocation.error, interrupted = error, not isinstance(error, Exception)
            if idempotent and (interrupted or isinstance(error, Unavailable | Cancelled)):
                raise  # The tool itself did not fail, and it can simply run again.
            unknown = interrupted or is_outcome_unknown(error, tool.unknown_on)
            call = await do(recorder.fail, call, error, unknown)
            if interrupted:
                claim.state = "none"
                raise
        else:
            call = await do(self._complete, tool, call, result)
        claim.state, self._in_flight.protected = "none", False
        return call

    async def _invoke(self, tool: Tool, call: Call) -> Any:
        invocation, mode = self._invocation, self._mode
        inside = Scope(
            executor=self._executor,
            parent=invocation.scope,
            session=invocation.scope.session if invocation.scope else None,
            waits_in_place=self._waits_in_place,
            invocation=invocation,
            call=call,
            awaited=mode is AWAITING,
            function_entered=invocation.execute is None,
        )
        token = current.set(inside)
        try:
            if invocation.execute:
                return await mode.invoke(partial(invocation.execute, call), mode is AWAITING)
            return await mode.invoke(partial(tool.invoke, call.args), tool.is_async)
        finally:
            current.reset(token)

    def _complete(self, tool: Tool, call: Call, result: Any) -> Call:
        invocation = self._invocation
        if invocation.encode:
            stored = invocation.encode(result)
        elif invocation.execute:
            stored = results.StoredResult(result)
        else:
            stored = results.pack(tool, result, self._executor.backend.limits)
        recorder = self._executor.recorder
        return self._receive(recorder.complete(call, result, stored, self._context()))

    async def _with_preview(self, call: Call) -> Call:
        tool = self._invocation.tool
        if not (tool and tool.has_preview):
            return call
        return await self._mode.do(previews.add_to_call, self._executor.backend, tool, call)

    async def _wait(self, call: Call) -> bool:
        """Wait for the run to change. False means that the caller should pause instead."""
        assert call.watch
        until, in_flight = self._invocation.deadline, None
        if self._can_be_left:
            seconds = self._wait_seconds
            if call.status == "busy":
                # No person is needed. Within a lease, the other process either reports or is dead.
                lease = self._executor.heartbeat.length.total_seconds()
                seconds = max(seconds, lease + _BUSY_MARGIN)
            until, in_flight = min(self._waiting_since + seconds, until), self._in_flight
        if call.review and time.monotonic() < until:
            self._wait_log.waiting_for(call.review)
        return await self._executor.wait(self._mode, call.watch, until, in_flight)

    def _follow_rewind(self, call: Call) -> None:
        """Switch to the tool that a rewind named, as this process defines it."""
        invocation = self._invocation
        if invocation.find_tool is None:
            raise Rerouted(call, invocation.proposal.tool.name)
        if (tool := invocation.find_tool(call.tool)) is None:
            raise Invalid(
                f"A rewind made step {call.step} of run {call.run_id!r} a call of {call.tool}, "
                "which this process has not defined. Define it, or rewind to another tool."
            )
        tool.check_callable()
        args = tool.encode(tool.signature.decode(call.args))  # Adds its current defaults.
        changes = {"tool": tool.spec, "args": args, "checks": tool.check(args)}
        invocation.tool, invocation.proposal = tool, invocation.proposal.model_copy(update=changes)

    def _context(self) -> SessionContext | None:
        return self._session.context_for(self._invocation) if self._session else None

    def _receive(self, response: CallResponse) -> Call:
        if self._session:
            self._session.receive(self._invocation, response)
        return response.call


def cannot_pause(tool: str) -> Invalid:
    return Invalid(
        f"This run cannot pause for a person: the result of {tool} could not be stored, so a "
        f"replay would not have it. Have {tool} return JSON values, a dataclass or a model, or "
        "mark it `idempotent=True` if it is safe to repeat, or enter the run with `wait=True`."
    )
