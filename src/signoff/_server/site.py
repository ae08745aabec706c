"""What the parts of one server share."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Annotated
from urllib.parse import urlsplit

import limits
from fastapi import Depends, Request, Response
from prometheus_client import CollectorRegistry

from signoff._accounts import credentials, users
from signoff._backends.local import LocalBackend
from signoff._core.waiters import Waiter
from signoff._server.http_errors import TooMany
from signoff._server.settings import Settings

ErrorPage = Callable[[Request, int, BaseException], Response]

_parse = cache(limits.parse)


class Site:
    def __init__(self, service: LocalBackend, settings: Settings, address: str) -> None:
        self.service, self.settings = service, settings
        self.url = (settings.public_url or address).rstrip("/")
        """Where people reach the server, with its prefix and no slash at the end."""
        self.prefix = urlsplit(self.url).path
        self.key = service.write(credentials.signing_key)
        """A secret to sign with. Every server on this store has the same."""
        service.write(
            users.note_settings,
            passwords=settings.passwords,
            provider=bool(settings.oidc),
            listed=settings.people,
        )
        self.background: list[AbstractContextManager[object]] = []
        """Each is entered as the server starts and left as it stops, off the event loop."""
        self.error_page: ErrorPage | None = None
        """Shows an error to a person. Without it, and in the API, an error is a JSON problem."""
        self.sample = False
        """True in the demo, whose pages say that their data is made up."""
        self.metrics = CollectorRegistry()
        self.stopping = False
        """True once shutdown has begun."""
        self._waiters: set[Waiter] = set()
        self._rates = limits.strategies.SlidingWindowCounterRateLimiter(
            limits.storage.MemoryStorage()
        )

    def begin_stopping(self) -> None:
        self.stopping = True
        for waiter in list(self._waiters):
            waiter.interrupt()

    @contextmanager
    def ended_at_shutdown(self, waiter: Waiter) -> Iterator[None]:
        """For a request that waits, which would otherwise keep the server from stopping."""
        self._waiters.add(waiter)
        try:
            if self.stopping:
                waiter.interrupt()
            yield
        finally:
            self._waiters.discard(waiter)

    def limit(self, rate: str, what: str, *who: str, count: bool = True) -> None:
        """Count an attempt at `what` by `who`, and raise `TooMany` if it is over the rate.

        With `count=False` the rate is checked, but the attempt is not counted.
        """
        item = _parse(rate)
        if not (self._rates.hit if count else self._rates.test)(item, what, *who):
            free = self._rates.get_window_stats(item, what, *who).reset_time
            seconds = max(1, math.ceil(free - time.time()))
            message = f"That is over the limit of {rate} for {what}. Try again in {seconds} s."
            raise TooMany(message, seconds)

    def note_outage(self, message: str) -> None:
        """Log that the store is down, at most every 10 seconds, since every request then fails."""
        if self._rates.hit(_parse("1/10 seconds"), "outage"):
            logging.getLogger("signoff.server").error("%s", message)


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


async def _site(request: Request) -> Site:
    return site_of(request)


Here = Annotated[Site, Depends(_site)]
