"""Answering a `tools/call` request, whichever transport brought it."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from fnmatch import fnmatchcase
from functools import partial

from signoff._client.signoff import Signoff
from signoff._core import clock, values
from signoff._core.calls import Call, Siblings
from signoff._core.errors import Cancelled, Invalid, SignoffError, Unavailable
from signoff._core.records import Run
from signoff._executor.invocation import Invocation
from signoff._executor.modes import AWAITING
from signoff._executor.run_options import RunKeywords, check_run_options
from signoff._mcp import results
from signoff._mcp.catalog import UNLISTED, Catalog, Unlisted
from signoff._mcp.messages import ClientRequest, Reply
from signoff._mcp.proxied_call import Progress, ProxiedCall, Tools
from signoff._mcp.repeats import PREFIX, Identity, Repeats
from signoff._tools.tool import ToolOptions

log = logging.getLogger("signoff")

HOLD = 3.0
"""Seconds. The least patient clients give up after five."""
_TIME_TO_COLLECT = timedelta(seconds=2)
"""How long a result is kept for the session that made the call."""
_STALE = timedelta(minutes=10)
_SHUTDOWN_GRACE = 30.0
"""Seconds that started calls have to finish once the proxy is told to stop."""
_DRAIN_CHECK = 0.08


@dataclass(frozen=True, kw_only=True)
class Settings:
    server: Sequence[str]
    """What tells this server from others that use the store."""
    environment: str = ""
    hold: float = HOLD
    review: Sequence[str] = ()
    reviewers: str | None = None
    agent: str | None = None
    conversation: str | None = None
    requested_by: str | None = None


class Gate:
    def __init__(self, so: Signoff, settings: Settings) -> None:
        self._so, self._executor, self._settings = so, so._executor, settings
        self._catalog, self._repeats = Catalog(), Repeats(so)
        self._calls: dict[tuple[str, str, str], ProxiedCall] = {}
        """The calls in progress, by MCP session, run and request."""

    async def answer(self, incoming: ClientRequest) -> Reply:
        """Cancel this when the client gives up. A call that the server has goes on."""
        try:
            return await self._answer(incoming, time.monotonic())
        except Unlisted as refusal:
            return refusal.reply.to(incoming)
        except Unavailable as error:
            log.warning("%s", error)
            # The error itself names the store, which the model should not see.
            text = f"The approval store is unavailable, so {incoming.tool} has no result for now."
            return results.gate_error(incoming, f"{text} {results.REPEAT}")
        except SignoffError as error:
            return results.gate_error(
                incoming, f"The gate refused this call of {incoming.tool}. {error}"
            )
        except Exception:
            log.exception("The gate failed on a call of %r.", incoming.tool)
            return results.gate_error(
                incoming, f"The gate failed on this call of {incoming.tool}. See its log."
            )

    async def drain(self, session: str | None = None) -> None:
        """Wait for the calls of one session or of all, so that their results are recorded."""
        calls = [each for key, each in self._calls.items() if session in (None, key[0])]
        until = time.monotonic() + _SHUTDOWN_GRACE
        while calls := [each for each in calls if not each.task.done()]:
            for call in calls:
                call.stop_waiting()
                if call.waits_for_client:
                    call.abandon("the client's leaving while the MCP server asked it a question")
                elif session is None and time.monotonic() > until:
                    call.abandon("the end of the proxy")
            await asyncio.wait([each.task for each in calls], timeout=_DRAIN_CHECK)

    def is_busy(self, session: str) -> bool:
        return any(key[0] == session and call.was_sent for key, call in self._calls.items())

    async def _answer(self, incoming: ClientRequest, began: float) -> Reply:
        # Asking the server first also keeps a client that it refuses away from the store.
        tools = await self._catalog.tools(incoming)
        listing, identity = tools.get(incoming.tool, UNLISTED), self._identify(incoming)
        await asyncio.to_thread(self._declare, [*tools] or [incoming.tool])
        while True:
            run_id = await self._repeats.run_id(incoming.session, identity)
            progress = await self._join(incoming, tools, run_id, began)
            if (call := progress.call) is None:
                assert progress.reply
                return progress.reply.to(incoming)
            if not call.ended:
                run = await asyncio.to_thread(self._so.runs.get, run_id)
                return results.pending(incoming, call, run)
            ran_earlier = not progress.was_sent and call.status in ("done", "failed")
            uncollected = ran_earlier and not identity.is_keyed and not call.review
            taken = uncollected and await self._went_to_another_session(incoming, call)
            stale = uncollected and await asyncio.to_thread(self._is_stale, run_id)
            run = await asyncio.to_thread(self._finish, run_id)
            first = self._repeats.close(incoming.session, identity, run_id)
            had_effect = call.status == "done" and not listing.hints["read_only"]
            if taken or (stale and not had_effect):
                continue
            # The request may be a repeat or a second call, so neither report success nor run it.
            if had_effect and not identity.is_keyed and (stale or not first):
                return results.duplicate(incoming, call, run)
            return results.outcome(incoming, call, run, listing, progress.reply, ran_earlier)

    def _identify(self, incoming: ClientRequest) -> Identity:
        settings, key = self._settings, incoming.meta.get("signoff/key")
        scope = (settings.server, settings.agent, settings.conversation, settings.requested_by)
        args = values.plain_args(incoming.args, incoming.tool, self._executor.backend.limits)
        what = (incoming.tool, args) if key is None else ascii(key)
        shared = values.fingerprint(ascii(scope), incoming.credentials, ascii(incoming.tool), what)[
            :24
        ]
        return Identity(self._agent(incoming), shared, settings.environment, key is not None)

    def _agent(self, incoming: ClientRequest) -> str:
        return self._settings.agent or incoming.client or "mcp"

    async def _join(
        self, incoming: ClientRequest, tools: Tools, run_id: str, began: float
    ) -> Progress:
        """Start the call, or share it with an identical request that has started it."""
        hold_until = began + self._settings.hold
        deadline = max(hold_until, began + HOLD) + 1
        args = values.plain_args(incoming.args, incoming.tool, self._executor.backend.limits)
        key = incoming.session, run_id, values.fingerprint(args, "task" in incoming.params)
        while True:
            if is_ours := (proxied := self._calls.get(key)) is None:
                describe = partial(self._invocation, incoming, run_id, hold_until, deadline)
                proxied = ProxiedCall(
                    self._executor, incoming, tools, self._catalog.tools, describe
                )
                self._calls[key] = proxied
                proxied.task.add_done_callback(lambda _: self._calls.pop(key))
            assert proxied
            progress = await proxied.join(incoming, deadline)
            call = progress.call
            if is_ours or progress.reply or (call and (call.ended or call.status == "started")):
                return progress
            # The other request has stopped waiting, and this one may have time left.

    def _invocation(
        self, incoming: ClientRequest, run_id: str, hold_until: float, deadline: float, tools: Tools
    ) -> Invocation:
        settings, proposer = self._settings, self._executor.proposer
        listing = tools.get(incoming.tool, UNLISTED)
        tool, proposal = proposer.define_and_propose(
            incoming.tool,
            incoming.args,
            key="call",
            options=self._options(incoming.tool, tools),
            # The model planned the call before anyone could guide its run. A read may still run.
            heard=None if listing.hints["read_only"] else "",
            siblings=Siblings(prefix=PREFIX, other_tools=sorted(tools.keys() - {incoming.tool})),
            returns_handle="task" in incoming.params,
        )
        about = RunKeywords(
            agent=self._agent(incoming),
            conversation=settings.conversation or incoming.session,
            requested_by=settings.requested_by,
            context=listing.hints,
        )
        return Invocation(
            run=check_run_options(run_id, about, self._executor.backend.limits),
            tool=tool,
            proposal=proposal,
            find_tool=lambda name: proposer.define(name, self._options(name, tools)),
            wait=max(0, hold_until - time.monotonic()),
            deadline=deadline,
        )

    def _options(self, tool: str, tools: Tools) -> ToolOptions:
        options = tools.get(tool, UNLISTED).options.copy()
        if any(fnmatchcase(tool, pattern) for pattern in self._settings.review):
            options["review"], options["reviewers"] = True, self._settings.reviewers
        return options

    def _declare(self, tools: list[str]) -> None:
        """Refuse every call while the policy or `--review` misspells one of the server's tools."""
        reviewed = [
            name
            for glob in filter(None, self._settings.review)
            for name in [tool for tool in tools if fnmatchcase(tool, glob)] or [glob]
        ]
        try:
            self._executor.declarations.declare(self._settings.agent, tools, reviewed)
        except Invalid as error:
            log.error("%s", error)
            raise

    async def _went_to_another_session(self, incoming: ClientRequest, call: Call) -> bool:
        """Whether a result was collected by another session that happened to make the same call."""
        run = await asyncio.to_thread(self._so.runs.get, call.run_id)
        if run.conversation == (self._settings.conversation or incoming.session):
            return False
        age = max(clock.now() - run.updated_at, timedelta())
        until = time.monotonic() + (_TIME_TO_COLLECT - age).total_seconds()
        assert call.watch
        # The call has ended, so the run's next change is its finish.
        if run.status != "finished" and await self._executor.wait(AWAITING, call.watch, until):
            run = await asyncio.to_thread(self._so.runs.get, call.run_id)
        return run.status == "finished"

    def _is_stale(self, run_id: str) -> bool:
        return clock.now() > self._so.runs.get(run_id).updated_at + _STALE

    def _finish(self, run_id: str) -> Run:
        with suppress(Cancelled):
            return self._so.runs.finish(run_id)
        return self._so.runs.get(run_id)
