"""The threads of a server's channels: one for the outbox, and one or two for each channel.

Every server on a store runs these. Leases settle which of them empties the outbox, and which sends
for each channel, so a channel that hangs holds up nothing but itself.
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
from signoff._channels.delivery import channel_state, fan_out, health, outbox
from signoff._channels.hub import Hub, log, logged, report
from signoff._channels.receiving import Reception
from signoff._channels.wire.socket import Line
from signoff._core.errors import Unavailable
from signoff._core.translatable import say

TICK = 0.2
LEASE = timedelta(seconds=10)
_TIDY_EVERY = 3600
_LONGEST_REST = 60
_FAREWELL = 3


class Courier:
    def __init__(self, hub: Hub) -> None:
        self._hub, self._service = hub, hub.service
        self._owner = secrets.token_hex(8)
        self._names = [channel_state.OUTBOX, *hub.channels]
        self._held: set[str] = set()
        self._taken_up: set[str] = set()
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        channels = self._hub.channels
        for doubt in self._service.peek(health.mismatches, self._hub.outlets):
            log.warning(doubt)
        self._repeat("Tidying deliveries", self._tidy, _TIDY_EVERY)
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
        deadline = time.monotonic() + _FAREWELL
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
        # An attempt that is still under way keeps its lease, which runs out as after a crash.
        if self._hub.channels and not any(thread.is_alive() for thread in self._threads):
            with suppress(Unavailable):
                self._service.write(channel_state.release, self._owner)
            for channel in self._hub.channels.values():
                channel.close()

    def _renew(self) -> None:
        self._held = self._service.write(channel_state.lease, self._names, self._owner, LEASE)

    def _tidy(self) -> bool:
        return self._service.write(fan_out.prune, bool(self._hub.channels))

    def _fan_out(self) -> bool:
        if channel_state.OUTBOX not in self._held:
            return False
        self._service.catch_up()  # Reminders and deadlines are due even if nobody looks.
        if busy := self._service.peek(outbox.has_any):
            self._service.write(fan_out.fan_out, self._hub.outlets)
        return busy

    def _send(self, channel: Channel) -> bool:
        if channel.name not in self._held:
            self._taken_up.discard(channel.name)
            return False
        if channel.name not in self._taken_up:
            self._service.write(health.resume, self._hub.outlets[channel.name])
            self._taken_up.add(channel.name)
        return sending.work(self._hub, channel, self._owner)

    def _listen(self, channel: Channel) -> None:
        def wanted() -> bool:
            return not self._stop.is_set() and (channel.name in self._held or not channel.exclusive)

        def note(error: str | None) -> None:
            with suppress(Unavailable):
                self._service.write(channel_state.note_connection, channel.name, error)

        desk, rest = Reception(self._hub, channel), TICK
        while not self._stop.is_set():
            if not wanted():
                self._stop.wait(TICK)
                continue
            began, why = time.monotonic(), None
            try:
                with closing(Line(wanted, partial(note, None))) as line:
                    channel.listen(desk, line)
            except Exception as error:
                why = logged(channel, error).text
            # Vendors end connections as a matter of routine. Only a short-lived one is trouble.
            lasted = time.monotonic() - began > _LONGEST_REST
            if why or (wanted() and not lasted):
                why = why or say("The other side closed it.")
                note(say("Its long connection is down, so no answer can arrive. {why}", why=why))
            rest = TICK if lasted else min(rest * 2, _LONGEST_REST)
            self._stop.wait(rest)

    def _repeat(self, what: str, step: Callable[[], bool | None], every: float) -> None:
        """`step` says whether it found work, and then is run again almost at once."""

        def loop() -> None:
            trouble = 0.0
            while True:
                try:
                    # The short rest lets another process take SQLite's lock in between.
                    rest, trouble = 0.005 if step() else every, 0
                except Exception as error:
                    report(what, error)
                    rest = trouble = min(max(trouble * 2, 1), 10)
                if self._stop.wait(rest):
                    return

        self._start(what, loop)

    def _start(self, name: str, work: Callable[[], None]) -> None:
        self._threads.append(threading.Thread(target=work, name=name, daemon=True))
        self._threads[-1].start()
