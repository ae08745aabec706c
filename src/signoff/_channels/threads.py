"""The threads of a server's channels: one for the outbox, and one or two for each channel.

Every server on a store runs these. Leases decide which server empties the outbox and which sends
for each channel. Each channel has its own thread, so one that hangs delays no other.
"""

import secrets
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import timedelta
from functools import partial
from typing import Self

from signoff._channels import sending
from signoff._channels.channel import Channel
from signoff._channels.context import ChannelContext
from signoff._channels.delivery import channel_state, fan_out, health, outbox
from signoff._channels.logs import log, log_delivery_error, log_error
from signoff._channels.receiving import Receiver
from signoff._channels.transport.websocket import WebSocket
from signoff._core.errors import Unavailable
from signoff._core.translatable import say

TICK = 0.2
LEASE = timedelta(seconds=10)
_PRUNE_EVERY = 3600
_LONGEST_BACKOFF = 60
_SHUTDOWN_WAIT = 3


class ChannelThreads:
    def __init__(self, context: ChannelContext) -> None:
        self._context, self._service = context, context.service
        self._owner = secrets.token_hex(8)
        self._names = [channel_state.OUTBOX, *context.channels]
        self._leased: set[str] = set()
        self._resumed: set[str] = set()
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        channels = self._context.channels
        for warning in self._service.peek(health.mismatches, self._context.specs):
            log.warning(warning)
        self._repeat("Pruning deliveries", self._prune, _PRUNE_EVERY)
        if channels:
            self._service.write(channel_state.create, self._names)
            self._renew()
            self._repeat("The channels' leases", self._renew, LEASE.total_seconds() / 4)
            self._repeat("The outbox", self._fan_out, TICK)
        for name, channel in channels.items():
            self._repeat(f"Channel {name}", partial(self._send, channel), TICK)
            if channel.listens:
                self._start(f"Connection {name}", partial(self._listen, channel))
            else:  # It may have had a connection under earlier settings.
                self._service.write(channel_state.note_connection, name, None)
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        deadline = time.monotonic() + _SHUTDOWN_WAIT
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
        # An attempt that is still under way keeps its lease, which runs out as after a crash.
        if self._context.channels and not any(thread.is_alive() for thread in self._threads):
            with suppress(Unavailable):
                self._service.write(channel_state.release, self._owner)
            for channel in self._context.channels.values():
                channel.close()

    def _renew(self) -> None:
        self._leased = self._service.write(channel_state.lease, self._names, self._owner, LEASE)

    def _prune(self) -> bool:
        return self._service.write(fan_out.prune, bool(self._context.channels))

    def _fan_out(self) -> bool:
        if channel_state.OUTBOX not in self._leased:
            return False
        self._service.catch_up()  # Reminders and deadlines are due even if nobody looks.
        if busy := self._service.peek(outbox.has_any):
            self._service.write(fan_out.fan_out, self._context.specs)
        return busy

    def _send(self, channel: Channel) -> bool:
        if channel.name not in self._leased:
            self._resumed.discard(channel.name)
            return False
        if channel.name not in self._resumed:
            self._service.write(health.resume, self._context.specs[channel.name])
            self._resumed.add(channel.name)
        return sending.work(self._context, channel, self._owner)

    def _listen(self, channel: Channel) -> None:
        def wanted() -> bool:
            return not self._stop.is_set() and (
                channel.name in self._leased or not channel.exclusive
            )

        def note(error: str | None) -> None:
            with suppress(Unavailable):
                self._service.write(channel_state.note_connection, channel.name, error)

        handler, pause = Receiver(self._context, channel), TICK
        while not self._stop.is_set():
            if not wanted():
                self._stop.wait(TICK)
                continue
            began, why = time.monotonic(), None
            try:
                with closing(WebSocket(wanted, partial(note, None))) as socket:
                    channel.listen(handler, socket)
            except Exception as error:
                why = log_delivery_error(channel, error).text
            # Vendors close connections routinely, so only a short-lived one counts as a failure.
            long_lived = time.monotonic() - began > _LONGEST_BACKOFF
            if why or (wanted() and not long_lived):
                why = why or say("The other side closed it.")
                note(say("Its long connection is down, so no answer can arrive. {why}", why=why))
            pause = TICK if long_lived else min(pause * 2, _LONGEST_BACKOFF)
            self._stop.wait(pause)

    def _repeat(self, what: str, step: Callable[[], bool | None], every: float) -> None:
        """Run `step` in a thread every so many seconds, or at once if it returns True."""

        def loop() -> None:
            backoff = 0.0
            while True:
                try:
                    # The short pause lets another process take SQLite's lock in between.
                    pause, backoff = 0.005 if step() else every, 0
                except Exception as error:
                    log_error(what, error)
                    pause = backoff = min(max(backoff * 2, 1), 10)
                if self._stop.wait(pause):
                    return

        self._start(what, loop)

    def _start(self, name: str, work: Callable[[], None]) -> None:
        self._threads.append(threading.Thread(target=work, name=name, daemon=True))
        self._threads[-1].start()
