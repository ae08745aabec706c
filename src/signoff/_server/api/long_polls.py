"""Holding a request until there is something to answer, with no thread and no connection.

The request is then answered as any other, so its token and its rights are checked once more.
"""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from typing import TYPE_CHECKING, Any

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from prometheus_client import Gauge
from starlette.requests import ClientDisconnect

from signoff._accounts import access
from signoff._backends.route import Route
from signoff._core.calls import Watch
from signoff._core.people import Caller
from signoff._runs import watches
from signoff._server.api import validation
from signoff._server.http_errors import RetryLater, TooMany
from signoff._server.site import Site

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


def is_asked_for(route: Route, request: Request) -> bool:
    return route.long_poll and (route.method == "POST" or "wait" in request.query_params)


class LongPolls:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._open: Counter[str] = Counter()
        """How many requests each token has waiting."""
        Gauge(
            "signoff_http_waiting_requests", "Requests held by `wait`.", registry=site.metrics
        ).set_function(lambda: sum(list(self._open.values())))

    async def hold(
        self, request: Request, route: Route, caller: Caller, given: dict[str, Any]
    ) -> None:
        """Return when the request should be answered."""
        most, token = self._site.settings.limits.waits, caller.credential
        if self._open[token] >= most:
            raise TooMany(
                f"This token has reached its limit of {most} waiting requests. Try again when one "
                "has ended, or raise `limits.waits` in the server's settings.",
                1,
            )
        self._open[token] += 1
        began = time.monotonic()
        try:
            while found := await run_in_threadpool(self._find_watches, route, caller, given):
                changed = await self._wait(request, found, began + given["wait"])
                # A review or a run can change and still be worth waiting for. A watch is met once.
                if not changed or "watches" in given:
                    return
        finally:
            self._open[token] -= 1
            request.state.waited = time.monotonic() - began

    async def _wait(self, request: Request, found: list[Watch], until: float) -> bool:
        site = self._site
        with site.service.watch(*found) as waiter, site.ended_at_shutdown(waiter):
            # The body has been read, so the next message says that the client has gone.
            gone = asyncio.ensure_future(request.receive())
            gone.add_done_callback(lambda _: waiter.interrupt())
            try:
                changed = await waiter.wait_async(until - time.monotonic())
            finally:
                gone.cancel()
        if gone.done():
            raise ClientDisconnect
        if site.stopping:  # A full answer to thousands at once would take many seconds.
            raise RetryLater("This server is stopping. Ask again.", 1)
        return changed

    def _find_watches(self, route: Route, caller: Caller, given: dict[str, Any]) -> list[Watch]:
        def find(tx: Tx) -> list[Watch]:
            tx.act_for(caller)
            if route.review:
                access.see_review(tx, caller, given["id"])
                return watches.while_pending(tx, given["id"])
            if route.run:
                access.see_run(tx, caller, given["id"])
                return watches.while_in_status(tx, given["id"], given["while"])
            return [] if watches.met(tx, given["watches"]) else given["watches"]

        validation.arguments(given, self._site.service.limits)
        return self._site.service.read(find)
