"""What the parts that send and the parts that receive have in common."""

import logging
import traceback
from dataclasses import replace

from signoff._backends.local import Service
from signoff._channels.channel import Channel, ForPeople, Messenger
from signoff._channels.composing import Composer, Explain
from signoff._channels.delivery.queue import DeliveryError
from signoff._channels.failures import Failure
from signoff._channels.message import Message
from signoff._channels.settings import ChannelSettings
from signoff._core.errors import SignoffError
from signoff._core.translatable import Sentence, say
from signoff._core.values import shorten

log = logging.getLogger("signoff.channels")

_MOST_MENTIONS = 20


class Hub:
    def __init__(
        self, service: Service, settings: ChannelSettings, url: str, explain: Explain
    ) -> None:
        self.service, self.settings, self.url = service, settings, url
        self.channels = settings.channels
        self.outlets = {name: settings.outlet(each) for name, each in self.channels.items()}
        self._explain = explain

    def composer(self, channel: ForPeople, person: str = "") -> Composer:
        return Composer(self.url, self.settings.language_of(channel, person), self._explain)

    def addressed(
        self,
        channel: Messenger,
        message: Message,
        responsible: list[str],
        person: str,
        email: str | None = None,
    ) -> Message:
        """For its one reader, or with mentions for a group, and cut to the vendor's size."""
        if person:
            fallback = email if self.outlets[channel.name].mails else None
            message = replace(message, to=self.settings.id_of(person, channel) or fallback or "")
        elif message.tone == "open":
            ids = filter(None, (self.settings.id_of(name, channel) for name in responsible))
            message = replace(message, mentions=list(ids)[:_MOST_MENTIONS])
        return message.fitted(channel.fits)


def setback(channel: Channel, error: Exception) -> DeliveryError:
    """What may be stored and logged of an error."""
    if isinstance(error, Failure):
        return DeliveryError(_cleaned(channel, error.args[0], 1000), error.retryable, error.wait)
    if isinstance(error, SignoffError):
        return DeliveryError(str(error), True)
    report(channel.name, error)
    text = say(
        "It failed with {error}, perhaps on an answer of an unknown shape. The server's log says "
        "where.",
        error=type(error).__name__,
    )
    return DeliveryError(text, True)


def _cleaned(channel: Channel, text: object, room: int) -> str:
    """Secrets go before the cut, which could leave half of one. A template is our own words."""
    if not isinstance(text, Sentence):
        return shorten(channel.scrub(str(text)), room)
    values = {name: _cleaned(channel, value, 400) for name, value in text.values.items()}
    return say(text.template, **values)


def logged(channel: Channel, error: Exception) -> DeliveryError:
    found = setback(channel, error)
    log.warning("Channel %s: %r", channel.name, found.text)  # Quoted, it cannot forge a line.
    return found


def report(what: str, error: Exception) -> None:
    if isinstance(error, SignoffError):
        log.warning("%s: %s", what, error)
    else:  # An exception's own words can quote a URL or an argument, and so a secret.
        where = "".join(traceback.format_tb(error.__traceback__))
        log.error("%s failed with %s:\n%s", what, type(error).__name__, where)
