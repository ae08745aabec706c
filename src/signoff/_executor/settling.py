"""Taking one call of a pass to its outcome, waiting for people as long as the pass may."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from signoff._core.calls import CANNOT_PAUSE, DRIFT_CURE, Call, Lease, Proposal
from signoff._core.errors import Invalid, Paused, ToolFailed
from signoff._executor.attempts import Attempt
from signoff._executor.in_flight import Flight
from signoff._executor.modes import AWAITING, Mode
from signoff._executor.replay import Scope
from signoff._executor.session import Session, cannot_pause, current, is_stopping
from signoff._runs import calls as service_calls
from signoff._tools import results
from signoff._tools.tool import Tool


class Shortcut(Protocol):
    """A way to make a call's first request, and to record its result, along with other work."""

    def request(self, proposal: Proposal, previews: bool, claim: Lease) -> Call: ...

    def complete(
        self, run_id: str, number: int | None, token: str | None, result: Any, lost: str | None
    ) -> Call: ...


class Settling:
    def __init__(
        self,
        session: Session,
        scope: Scope,
        mode: Mode,
        flight: Flight,
        tool: Tool | None,
        proposal: Proposal,
        shortcut: Shortcut | None = None,
    ) -> None:
        self._session, self._scope, self._mode, self._flight = session, scope, mode, flight
        self._tool, self._proposal, self._shortcut = tool, proposal, shortcut
        self._calls = session.parts.calls
        self._attempt = Attempt(self._calls, mode, session.origin.id, flight)
        self._cause: BaseException | None = None
        self._for_model = session.origin.kind == "agent" and scope is session.top

    async def outcome(self) -> Any:
        session, proposal, scope = self._session, self._proposal, self._scope
        if scope.can_be_left and is_stopping():
            raise session.paused.setdefault(proposal.key, Paused("busy", session.origin.id))
        try:
            call = await self._advance()
        except Invalid as refusal:
            if CANNOT_PAUSE in str(refusal) and (tool := scope.holds_unstored()):
                raise cannot_pause(tool) from None
            raise
        finally:
            await self._attempt.abandon()
        session.paused.pop(proposal.key, None)
        try:
            if self._tool is None or self._for_model:
                return call.outcome()
            return results.unpack(self._tool, call)
        except Paused as pause:
            session.paused[proposal.key] = pause
            if proposal.unreached and not (call.review and DRIFT_CURE in call.review.reason):
                pause._hint = f"An earlier call of {call.tool} had other arguments. {DRIFT_CURE}"
            raise pause from self._cause
        except ToolFailed as failure:
            raise failure from self._cause

    async def _advance(self) -> Call:
        calls, ask, lease = self._calls, self._attempt.ask, self._session.lease
        began = time.monotonic()
        if self._shortcut and self._tool:
            call = await ask(partial(self._shortcut.request, self._proposal, self._tool.previews))
        else:
            call = await ask(self._request)
        while call.status in ("ready", "claimed", "waiting", "held", "busy"):
            tool, may_pause = self._tool, self._proposal.may_pause
            if tool and call.tool != tool.name:
                self._follow_rewind(call)
                call = await ask(self._request)
            elif call.status == "ready":
                call = await ask(
                    partial(calls._claim, tool, call, lease=lease, may_pause=may_pause)
                )
            elif call.status == "claimed":
                assert tool
                call, began = await self._run(tool, call), time.monotonic()
                if call.status == "waiting" and not may_pause:
                    call = await ask(self._request)  # Which refuses to wait, and says why.
            else:
                if call.status == "waiting":
                    call = await self._mode.do(calls._with_preview, tool, call)
                assert call.watch
                if not await self._session.wait(self._mode, call.watch, self._stay(call, began)):
                    break
                call = await ask(self._request)
        return call

    def _request(self, claim: Lease) -> Call:
        return self._calls._request(
            self._session.origin, self._proposal, claim, self._session.lease
        )

    async def _run(self, tool: Tool, call: Call) -> Call:
        mode, repeatable = self._mode, tool.spec.idempotent

        async def work() -> Any:
            inner = Scope(self._scope, self._proposal.key, repeatable, call, mode is AWAITING)
            inside = current.set((self._session, inner))
            try:
                return await mode.invoke(partial(tool.invoke, call.args), tool.is_async)
            finally:
                current.reset(inside)

        after, self._cause = await self._attempt.run(
            tool, call, work, partial(self._complete, tool)
        )
        if after.unstored and not (repeatable or self._for_model):
            self._scope.unstored = tool.name
        return after

    def _complete(self, tool: Tool, call: Call, result: Any) -> Call:
        calls = self._calls
        if not self._for_model:
            return calls._complete_as_typed(tool, call, result)
        told = results.for_model(tool, result, self._session.parts.service.limits)
        send = self._shortcut.complete if self._shortcut else calls._sender(service_calls.complete)
        return calls._complete(call, result, told, send)

    def _stay(self, call: Call, began: float) -> Callable[[], bool]:
        """The test of whether to go on waiting for `call`."""
        if not self._scope.can_be_left:
            return lambda: True
        seconds = self._session.patience
        if call.status == "busy":  # Its result is on the way, with no person to wait for.
            seconds = max(seconds, self._session.lease.length.total_seconds())
        return lambda: self._flight.wanted and time.monotonic() < began + seconds

    def _follow_rewind(self, call: Call) -> None:
        """The rewind went by a stored definition, and the one in this process outranks it."""
        if (tool := self._session.tools.get(call.tool)) is None:
            raise Invalid(
                f"A rewind made step {call.step} of run {call.run_id!r} a call of {call.tool}, "
                "which this process has not defined. Define it, or rewind to another tool."
            )
        tool.check_callable()
        args = tool.encode(tool.signature.decode(call.args))  # With the defaults that it has now.
        now = {"tool": tool.spec, "args": args, "checks": tool.check(args)}
        self._tool, self._proposal = tool, self._proposal.model_copy(update=now)
