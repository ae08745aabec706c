"""Logging and storing a channel's errors without its secrets."""

import logging
import traceback

from signoff._channels.channel import Channel
from signoff._channels.delivery.queue import DeliveryError
from signoff._channels.failures import Failure
from signoff._core.errors import SignoffError
from signoff._core.translatable import Sentence, say
from signoff._core.values import shorten

log = logging.getLogger("signoff.channels")


def delivery_error(channel: Channel, error: Exception) -> DeliveryError:
    """An exception in a form that is safe to store and to log."""
    if isinstance(error, Failure):
        return DeliveryError(_scrubbed(channel, error.args[0], 1000), error.retryable, error.wait)
    if isinstance(error, SignoffError):
        return DeliveryError(str(error), True)
    log_error(channel.name, error)
    text = say(
        "It failed with {error}, perhaps on an answer of an unknown shape. The server's log says "
        "where.",
        error=type(error).__name__,
    )
    return DeliveryError(text, True)


def _scrubbed(channel: Channel, text: object, length: int) -> str:
    """Mask secrets first and shorten after, or half a secret could remain. A template has none."""
    if not isinstance(text, Sentence):
        return shorten(channel.scrub(str(text)), length)
    values = {name: _scrubbed(channel, value, 400) for name, value in text.values.items()}
    return say(text.template, **values)


def log_delivery_error(channel: Channel, error: Exception) -> DeliveryError:
    found = delivery_error(channel, error)
    log.warning("Channel %s: %r", channel.name, found.text)  # Quoting stops forged log lines.
    return found


def log_error(what: str, error: Exception) -> None:
    if isinstance(error, SignoffError):
        log.warning("%s: %s", what, error)
    else:  # The exception's message is left out, because it may quote a secret URL or argument.
        where = "".join(traceback.format_tb(error.__traceback__))
        log.error("%s failed with %s:\n%s", what, type(error).__name__, where)
