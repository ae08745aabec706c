"""A long connection to a vendor, over which clicks and events come without a public URL."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from signoff._channels.failures import Failure
from signoff._channels.options import is_loopback
from signoff._channels.transport.http import TIMEOUT
from signoff._core.translatable import say

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

# The library would log the URL, with its ticket, and every frame.
_SILENT_LOGGER = logging.Logger("websockets", logging.CRITICAL + 1)

PING_EVERY = 20.0
"""Seconds between the pings of the WebSocket protocol itself."""
_MISSED_BEATS = 2


class WebSocket:
    """One connection, which stays open while `wanted` returns True.

    The channel calls `ready` once the vendor has accepted the connection.
    """

    def __init__(self, wanted: Callable[[], bool], ready: Callable[[], object]) -> None:
        self._wanted, self.ready = wanted, ready
        self._socket: ClientConnection | None = None
        self._host = ""
        self._pings = True
        self._exits = ExitStack()

    def open(
        self,
        url: str,
        *,
        pings: bool = True,
        refusal: Callable[[Mapping[str, str]], Failure | None] | None = None,
    ) -> None:
        """Connect. Without `pings`, only the heartbeat in `frames` detects a dead connection.

        `refusal` reads the vendor's reason from the headers of a handshake that it refused.
        """
        from websockets.exceptions import InvalidStatus
        from websockets.sync.client import connect

        self._host, self._pings = urlsplit(url).hostname or "", pings
        proxy: Literal[True] | None = None if is_loopback(self._host) else True
        with self._failures():
            try:
                self._socket = self._exits.enter_context(
                    connect(
                        url,
                        open_timeout=TIMEOUT,
                        close_timeout=1,
                        ping_interval=PING_EVERY if pings else None,
                        logger=_SILENT_LOGGER,
                        proxy=proxy,
                    )
                )
            except InvalidStatus as error:
                if refusal and (found := refusal(error.response.headers)):
                    raise found from None
                raise

    def frames(
        self, ping: Callable[[], str | bytes] | None = None, every: float = 30
    ) -> Iterator[str | bytes]:
        """The frames that the vendor sends. `ping` builds a heartbeat, if the vendor needs one."""
        from websockets.exceptions import ConnectionClosedOK

        assert self._socket
        beat, missed = time.monotonic() + every, 0
        while self._wanted():
            if ping and time.monotonic() >= beat:
                if missed >= _MISSED_BEATS and not self._pings:
                    raise Failure(
                        say("{host} has stopped answering.", host=self._host), retryable=True
                    )
                self.send(ping())
                beat, missed = time.monotonic() + every, missed + 1
            with self._failures():
                try:
                    frame = self._socket.recv(timeout=min(every, 0.2))
                except TimeoutError:
                    continue
                except ConnectionClosedOK:
                    return
            missed = 0
            yield frame

    def send(self, frame: str | bytes) -> None:
        assert self._socket
        with self._failures():
            self._socket.send(frame)

    def close(self) -> None:
        with suppress(OSError):
            self._exits.close()

    @contextmanager
    def _failures(self) -> Iterator[None]:
        from websockets.exceptions import InvalidURI, WebSocketException

        try:
            yield
        except (OSError, WebSocketException) as error:
            why = (
                say("that is no WebSocket address") if isinstance(error, InvalidURI) else str(error)
            )
            raise Failure(
                say(
                    "The connection to {host} failed: {why}. Check that this machine may open "
                    "WebSockets to it.",
                    host=self._host,
                    why=why,
                ),
                retryable=True,
            ) from None
