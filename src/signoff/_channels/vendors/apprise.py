"""SMS, and every other service that Apprise can reach."""

import logging
import re
from collections.abc import Sequence
from typing import Self
from urllib.parse import quote

from pydantic import model_validator

from signoff._channels.channel import Messenger
from signoff._channels.failures import Failure
from signoff._channels.message import Message, no_mentions
from signoff._channels.options import HIDDEN, Text, mistake
from signoff._channels.transport.library_logs import captured_logs
from signoff._core.translatable import say

_RECIPIENT = "{to}"


class Apprise(Messenger):
    url: Text = HIDDEN
    """With `{to}` in it, each person gets a message, and their id takes its place."""

    identity = "phone"
    per_minute = 20

    @property
    def personal(self) -> bool:
        return _RECIPIENT in self.url

    def packages(self) -> Sequence[str]:
        return ["apprise"]

    def send(self, message: Message) -> None:
        import apprise

        with captured_logs() as logged:
            url = self.url.replace(_RECIPIENT, quote(message.to, safe="+@"))
            if (service := apprise.Apprise.instantiate(url)) is None:
                raise Failure(say("Apprise cannot use `url`. {why}", why=_warnings(logged)))
            room = min(service.body_maxlen, 4000)
            message = message.fitted(lambda shorter: len(_text(shorter)) <= room)
            body = _text(message)
            if len(body) > room:  # An SMS. Apprise would cut off its end, which is the link.
                body = f"{_clean(message.title)[: max(room - len(message.link) - 1, 0)]} "
                body += message.link
            sender = apprise.Apprise(service)
            if not sender.notify(body, body_format=apprise.NotifyFormat.TEXT):
                # Apprise does not say whether a failure is temporary.
                words = say(
                    "{who} did not take it. {why}", who=service.service_name, why=_warnings(logged)
                )
                raise Failure(words, retryable=True)

    def scrub(self, text: str) -> str:
        """Any part of such a URL may be a key."""
        for part in re.findall(r"[^:/@?&=]{6,}", self.url.partition("://")[2]):
            text = text.replace(part, "…")
        return super().scrub(text)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not re.match(r"\w+://", self.url):
            raise mistake("`url` must be an Apprise URL, such as twilio://SID:TOKEN@FROM/{to}.")
        return self


def _text(message: Message) -> str:
    return message.text(_clean, "\n")


def _clean(text: str) -> str:
    """The service behind the URL may read any markup, so disable links and mentions."""
    return no_mentions(text).replace("<", "＜").replace("](", "]（")


def _warnings(logged: list[logging.LogRecord]) -> str:
    warnings = [each.getMessage() for each in logged if each.levelno >= logging.WARNING]
    # It prints a URL that it cannot read, with only some of its secrets hidden.
    return re.sub(r"\S+://\S+", "(the URL)", " ".join(warnings[:2])) or "Check `url`."
