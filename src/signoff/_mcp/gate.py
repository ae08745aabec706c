"""Answering a `tools/call` request, whichever transport brought it."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from fnmatch import fnmatchcase

from signoff._client.signoff import Signoff
from signoff._core import clock, values
from signoff._core.calls import Call, Siblings
from signoff._core.errors import Cancelled, Conflict, Invalid, SignoffError, Unavailable
from signoff._core.records import Run
from signoff._executor.run_options import RunKeywords, origin
from signoff._mcp import results
from signoff._mcp.catalog import UNLISTED, Catalog, Listing, Unlisted
from signoff._mcp.flight import Flight, Landing
from signoff._mcp.messages import Ask, Reply
from signoff._mcp.repeats import PREFIX, Identity, Repeats
from signoff._runs import leases

log = logging.getLogger("signoff")

HOLD = 3.0
"""Seconds. The least patient clients give up after five."""
_POLL = 0.08
_OWNERS_TURN = timedelta(seconds=2)
"""The time for which another session's result is left for that session to collect."""
_STALE = timedelta(minutes=10)
_LAST_CALLS = 30.0
"""Seconds that started calls have to finish once the proxy is told to stop."""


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
        self._so, self._settings = so, settings
        self._catalog, self._repeats = Catalog(), Repeats(so)
        self._flights: dict[tuple[str, str], Flight] = {}

    async def answer(self, ask: Ask) -> Reply:
        """Cancel this when the client gives up. A call that the server has goes on."""
        try:
            return await self._answer(ask, time.monotonic())
        except Unlisted as refusal:
            return refusal.reply.to(ask)
        except Unavailable as error:
            log.warning("%s", error)
            # The error itself names the store, which is not the model's business.
            words = f"The approval store is unavailable, so {ask.tool} has no result for now."
            return results.trouble(ask, f"{words} {results.REPEAT}")
        except SignoffError as error:
            return results.trouble(ask, f"The gate refused this call of {ask.tool}. {error}")
        except Exception:
            log.exception("The gate failed on a call of %r.", ask.tool)
            return results.trouble(ask, f"The gate failed on this call of {ask.tool}. See its log.")

    async def drain(self, session: str | None = None) -> None:
        """Wait for started calls, in one session or all, so that their results are recorded."""
        flights = [each for key, each in self._flights.items() if session in (None, key[0])]
        until = time.monotonic() + _LAST_CALLS
        while flights := [each for each in flights if not each.task.done()]:
            for flight in flights:
                if flight.waits_for_client:
                    flight.abandon("the client's leaving while the MCP server asked it a question")
                elif session is None and time.monotonic() > until:
                    flight.abandon("the end of the proxy")
            await asyncio.wait([each.task for each in flights], timeout=_POLL)

    def is_busy(self, session: str) -> bool:
        return any(key[0] == session for key in self._flights)

    async def _answer(self, ask: Ask, began: float) -> Reply:
        # Asking the server first also keeps a client that it turns away from the store.
        tools = await self._catalog.tools(ask)
        listing, identity = tools.get(ask.tool, UNLISTED), self._identify(ask)
        await asyncio.to_thread(self._declare, [*tools] or [ask.tool])
        while True:
            run_id = await self._repeats.run_id(ask.session, identity)
            landing, flown = await self._settle(ask, tools, run_id, began)
            call = landing.call
            if call is None:
                assert landing.reply
                return landing.reply.to(ask)
            if not _has_ended(call):
                run = await asyncio.to_thread(self._so.runs.get, run_id)
                return results.pending(ask, call, run, running=call.status == "started")
            earlier = not flown and call.status in ("done", "failed")
            left_over = earlier and not identity.is_keyed and not call.review
            taken = left_over and await self._is_anothers(ask, run_id)
            stale = left_over and await asyncio.to_thread(self._is_stale, run_id)
            run = await asyncio.to_thread(self._finish, run_id)
            first = self._repeats.close(ask.session, identity, run_id)
            had_effect = call.status == "done" and not listing.hints["read_only"]
            if taken or (stale and not had_effect):
                continue
            # It may be a repeat or a second call. A success or a second start would be a guess.
            if had_effect and not identity.is_keyed and (stale or not first):
                return results.duplicate(ask, call, run)
            return results.outcome(ask, call, run, listing, landing.reply, earlier)

    def _identify(self, ask: Ask) -> Identity:
        settings, key = self._settings, ask.meta.get("signoff/key")
        scope = (settings.server, settings.agent, settings.conversation, settings.requested_by)
        args = values.plain_args(ask.args, ask.tool, self._so._service.limits)
        what = (ask.tool, args) if key is None else ascii(key)
        shared = values.fingerprint(ascii(scope), ask.credentials, ascii(ask.tool), what)[:24]
        return Identity(self._agent(ask), shared, settings.environment, key is not None)

    def _agent(self, ask: Ask) -> str:
        return self._settings.agent or ask.client or "mcp"

    async def _settle(
        self, ask: Ask, tools: dict[str, Listing], run_id: str, began: float
    ) -> tuple[Landing, bool]:
        """Take a call as far as the hold allows. Also says if the server answered meanwhile."""
        hold, flown = self._settings.hold, False
        while True:
            flight = self._flights.get((ask.session, run_id))
            call = await asyncio.to_thread(self._request, ask, tools, run_id)
            flight = self._flights.get((ask.session, run_id), flight)
            if flight is None and call.status == "ready":
                flight = self._start(ask, tools.get(ask.tool, UNLISTED), call)
            # A client that times out in silence would lose the result, and its repeat would ask
            # people anew. So a reviewed call is answered in time, even while it runs.
            patience = began + max(hold, HOLD) + 1
            if flight:
                landing = await flight.join(ask, patience if call.review else None)
                if landing is None:
                    return Landing(call.model_copy(update={"status": "started"})), flown
                if landing.call is None and landing.reply is None:
                    continue
                if landing.call is None or _has_ended(landing.call):
                    return landing, True
                call, flown = landing.call, True
            if _has_ended(call):
                return Landing(call), flown
            if not await self._moves(call, patience if call.status == "busy" else began + hold):
                return Landing(call), flown
            tools = await self._catalog.tools(ask)  # The server may have changed meanwhile.

    def _declare(self, tools: list[str]) -> None:
        """Refuse every call while the policy or `--review` misspells one of the server's tools."""
        reviewed = [
            name
            for glob in filter(None, self._settings.review)
            for name in [tool for tool in tools if fnmatchcase(tool, glob)] or [glob]
        ]
        try:
            self._so.calls._declarations.declare(self._settings.agent, tools, reviewed)
        except Invalid as error:
            log.error("%s", error)
            raise

    def _request(self, ask: Ask, tools: dict[str, Listing], run_id: str) -> Call:
        settings, calls = self._settings, self._so.calls
        listing = tools.get(ask.tool, UNLISTED)
        options = listing.options.copy()
        if any(fnmatchcase(ask.tool, pattern) for pattern in settings.review):
            options["review"], options["reviewers"] = True, settings.reviewers
        # It was planned before its run was there to be guided. A read's result can say so.
        heard = None if listing.hints["read_only"] else ""
        _, proposal = calls._prepare(ask.tool, ask.args, "call", options, heard=heard)
        siblings = Siblings(prefix=PREFIX, other_tools=sorted(tools.keys() - {ask.tool}))
        more = {"siblings": siblings, "returns_handle": "task" in ask.params}
        proposal = proposal.model_copy(update=more)
        about = RunKeywords(
            agent=self._agent(ask), requested_by=settings.requested_by, context=listing.hints
        )

        def request(conversation: str | None) -> Call:
            run = origin(run_id, about | {"conversation": conversation}, self._so._service.limits)
            return calls._request(run, proposal)

        try:
            return request(settings.conversation or ask.session)
        except Conflict:
            return request(None)  # The call began in another session.

    def _start(self, ask: Ask, listing: Listing, call: Call) -> Flight:
        key = ask.session, call.run_id
        flight = self._flights[key] = Flight(self._so, listing, ask, call)
        flight.task.add_done_callback(lambda _: self._flights.pop(key))
        return flight

    async def _moves(self, call: Call, until: float) -> bool:
        assert call.watch
        while time.monotonic() < until:
            await asyncio.sleep(_POLL)
            if await asyncio.to_thread(self._so._service.peek, leases.has_moved, call.watch):
                return True
        return False

    async def _is_anothers(self, ask: Ask, run_id: str) -> bool:
        """Whether a result has gone to another session that happened to make the same call."""
        run = await asyncio.to_thread(self._so.runs.get, run_id)
        ended = min(run.updated_at, clock.now())
        is_ours = run.conversation == (self._settings.conversation or ask.session)
        while not is_ours and run.status != "finished" and clock.now() < ended + _OWNERS_TURN:
            await asyncio.sleep(_POLL)
            run = await asyncio.to_thread(self._so.runs.get, run_id)
        return not is_ours and run.status == "finished"

    def _is_stale(self, run_id: str) -> bool:
        return clock.now() > self._so.runs.get(run_id).updated_at + _STALE

    def _finish(self, run_id: str) -> Run:
        with suppress(Cancelled):
            return self._so.runs.finish(run_id)
        return self._so.runs.get(run_id)


def _has_ended(call: Call) -> bool:
    return call.problem is not None or call.status == "done"
