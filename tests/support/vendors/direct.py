"""A channel with no server around it, for comparing its calls with those of a vendor's SDK."""

import threading
from contextlib import closing, contextmanager

from signoff._channels import vendors
from signoff._channels.channel import Answer
from signoff._channels.message import Message
from signoff._channels.transport.websocket import WebSocket

MESSAGE = Message(
    id="card1",
    language="en",
    title="Review: refund",
    lead="support wants to run refund",
    tone="open",
    link="http://127.0.0.1/reviews/1",
    action="Open",
    buttons=True,
)


def channel_for(vendor, **more):
    settings = vendor.settings(**more)
    return closing(vendors.load(settings["type"]).model_validate(settings))


class CallbackHandler:
    """Keeps what a channel reports."""

    def __init__(self):
        self.heard = []

    def click(self, click):
        self.heard.append((click.card, click.action, *click.user))
        return Answer(False, "Not you", MESSAGE)

    def greet(self, user, chat):
        self.heard.append((user, chat))
        return "Hello"

    def instance_changed(self, instance):
        self.heard.append(instance)

    def run_logged(self, work):
        work()


@contextmanager
def listening(channel):
    """Yields the handler, once the channel's long connection is open."""
    handler, ready, done = CallbackHandler(), threading.Event(), threading.Event()
    with closing(WebSocket(lambda: not done.is_set(), ready.set)) as line:
        thread = threading.Thread(target=channel.listen, args=(handler, line), daemon=True)
        thread.start()
        try:
            assert ready.wait(60)
            yield handler
        finally:
            done.set()
            thread.join()
