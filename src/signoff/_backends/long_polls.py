"""Waiting over HTTP: one thread and one request for many waiters.

A request names every watch, so any server behind a load balancer can answer it.
"""

import logging
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx2
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from signoff._core.calls import Watch
from signoff._core.errors import Unavailable
from signoff._core.waiters import Waiter, Watcher

log = logging.getLogger("signoff")

_SHORT, _LONG = 0.05, 25
"""Seconds that the server holds a request. Many proxies end a silent one after 30."""
_AFTER_WAKING = 0.01
"""Seconds before the next request, so that the server takes the woken callers' requests first."""
_AFTER_FAILURE = 0.5
_INDEXES = TypeAdapter(list[int])


class LongPoller(Watcher):
    """A new waiter ends the long request, which does not name its watches.

    A short request follows, which nothing ends early. Otherwise a steady stream of new waiters
    could keep every response from arriving.
    """

    # Each change has the whole list sent again, so more waiters get further pollers.
    capacity = 100

    def __init__(
        self,
        url: str,
        ask: Callable[[dict[str, Any]], list[int]],
        new_client: Callable[[], httpx2.Client],
    ) -> None:
        """`ask` sends a body to `url` in the usual way, with retries and our own errors."""
        super().__init__()
        self._url, self._ask, self._new_client = url, ask, new_client
        self._client: httpx2.Client | None = None
        self._short_is_next = True
        self._socket: socket.socket | None = None
        self._socket_lock = threading.RLock()
        self._is_down = False

    def _added(self, waiter: Waiter) -> None:
        self._short_is_next = True
        self._hang_up()

    def _remove(self, waiter: Waiter) -> None:
        super()._remove(waiter)
        if not self.waiters:
            self._hang_up()

    def _step(self) -> None:
        is_short, self._short_is_next = self._short_is_next, False
        waiting = [(watch, waiter) for waiter in list(self.waiters) for watch in waiter.watches]
        watches = [watch for watch, _ in waiting]
        met = self._short_poll(watches) if is_short else self._long_poll(watches)
        if met is None:
            self._short_is_next = True
        for index in met or ():
            waiting[index][1].wake()
        if met:
            time.sleep(_AFTER_WAKING)

    def _short_poll(self, watches: list[Watch]) -> list[int] | None:
        try:
            met = self._ask({"watches": watches, "wait": _SHORT})
        except Unavailable as error:
            if not self._is_down:
                log.warning("Calls go on waiting for decisions until the server is back. %s", error)
            self._is_down = True
            time.sleep(_AFTER_FAILURE)
            return None
        self._is_down = False
        return met

    def _long_poll(self, watches: list[Watch]) -> list[int] | None:
        """None if it failed. The short request that follows finds out why."""
        self._client = self._client or self._new_client()
        try:
            response = self._client.post(
                self._url,
                content=to_json({"watches": watches, "wait": _LONG}),
                # Only a new connection shows its socket to `trace`.
                headers={"Connection": "close"},
                timeout=httpx2.Timeout(_LONG + 10, connect=5),
                extensions={"trace": self._trace},
            )
            return _INDEXES.validate_json(response.raise_for_status().content)
        except (httpx2.HTTPError, ValidationError):
            return None
        finally:
            self._set_socket(None)

    def _trace(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith(".connect_tcp.complete"):
            # A duplicate, because TLS takes the original over.
            self._set_socket(details["return_value"].get_extra_info("socket").dup())
            if self._short_is_next or not self.waiters:
                self._hang_up()

    def _hang_up(self) -> None:
        """End the long request from another thread, which the HTTP library has no call for."""
        with self._socket_lock, suppress(OSError):
            if self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)

    def _set_socket(self, new: socket.socket | None) -> None:
        with self._socket_lock:
            if self._socket:
                self._socket.close()
            self._socket = new

    def _close(self) -> None:
        if self._client:
            self._client.close()
