"""Checking a channel's settings by sending a test message directly, without the queue."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from signoff._channels.channel import (
    Answer,
    Approvals,
    Channel,
    Click,
    Feed,
    Instance,
    Messenger,
)
from signoff._channels.composing import Composer
from signoff._channels.delivery.queue import DeliveryError
from signoff._channels.failures import Failure
from signoff._channels.logs import delivery_error
from signoff._channels.settings import ChannelSettings
from signoff._channels.transport.http import TIMEOUT
from signoff._channels.transport.websocket import WebSocket
from signoff._core import clock
from signoff._core.errors import Invalid
from signoff._core.translatable import say


@dataclass(frozen=True)
class Result:
    worked: str = ""
    """What was found to work."""
    failure: DeliveryError | None = None

    @property
    def error(self) -> str | None:
        return self.failure.text if self.failure else None


def send_test(
    settings: ChannelSettings, channel: Channel, url: str, to: str | None, *, connect: bool
) -> Result:
    """Send a test message. With `connect`, also try the channel's long connection."""
    person, id = _recipient(settings, channel, to)
    try:
        if not (connect and channel.listens):
            return Result(_send(settings, channel, url, person, id))
        with _connected(channel):
            worked = _send(settings, channel, url, person, id)
        return Result(f"{worked} Its long connection opens too.")
    except Exception as error:
        return Result(failure=delivery_error(channel, error))


def _recipient(settings: ChannelSettings, channel: Channel, to: str | None) -> tuple[str, str]:
    if not (isinstance(channel, Messenger) and channel.personal):
        return "", ""
    known = {name: id for name in settings.people if (id := settings.id_of(name, channel))}
    if to is None and len(known) == 1:
        return next(iter(known.items()))
    if to in known:
        return to, known[to]
    if to and to not in settings.people and (channel.identity != "mail" or "@" in to):
        return to, to
    names = f"one of {', '.join(list(known)[:10])}" if known else "a name under `people`"
    raise Invalid(
        f"{channel.name} writes to each person, so the test needs a reader with an id there. "
        f"Give {names}, or the id itself, with --to."
    )


def _send(settings: ChannelSettings, channel: Channel, url: str, person: str, to: str) -> str:
    id = secrets.token_hex(16)
    if isinstance(channel, Approvals):
        return channel.check()
    if isinstance(channel, Feed):
        data = {"channel": channel.name}
        channel.post(
            id, {"type": "channel.test", "timestamp": clock.now().isoformat(), "data": data}
        )
        return "The endpoint accepted an event of type channel.test."
    assert isinstance(channel, Messenger)
    composer = Composer(
        url, settings.language_of(channel, person), lambda finding, *_: finding.text
    )
    channel.send(replace(composer.test(id, channel.name), to=to))
    return f"A test message went to {person or 'its group'}."


class _TestHandler:
    """Answers real callbacks that the vendor sends to the test's connection, and records none."""

    def click(self, click: Click) -> Answer:
        return Answer(False, "Signoff is being tested. Please click again.")

    def greet(self, user: str, chat: str | None) -> str:
        return "Signoff is being tested. Please write again."

    def instance_changed(self, instance: str) -> None:
        """Ignored, since the server's next poll will find the change."""

    def instance_decided(self, id: str, instance: Instance) -> None:
        """Never called, since such results come only over HTTP."""

    def run_logged(self, work: Callable[[], object] | None) -> None:
        if work:
            work()


@contextmanager
def _connected(channel: Channel) -> Iterator[None]:
    done, deadline = threading.Event(), time.monotonic() + 3 * TIMEOUT
    opened: Future[None] = Future()

    def listen() -> None:
        socket = WebSocket(
            lambda: not done.is_set() and time.monotonic() < deadline,
            lambda: None if opened.done() else opened.set_result(None),
        )
        ended: Exception = Failure(
            say("Its long connection ended before it was ready."), retryable=True
        )
        try:
            with closing(socket):
                channel.listen(_TestHandler(), socket)
        except Exception as error:
            ended = error
        if not opened.done():
            opened.set_exception(ended)

    thread = threading.Thread(target=listen, daemon=True)
    thread.start()
    try:
        opened.result()
        yield
    finally:
        done.set()
        thread.join()
