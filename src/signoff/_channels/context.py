"""A server's channels, with the store and the settings that sending and receiving both need."""

from dataclasses import replace

from signoff._backends.service import Service
from signoff._channels.channel import ForPeople, Messenger
from signoff._channels.composing import Composer, Explain
from signoff._channels.message import Message
from signoff._channels.settings import ChannelSettings

_MOST_MENTIONS = 20


class ChannelContext:
    """`url` is the server's public address, to which the links in messages lead."""

    def __init__(
        self, service: Service, settings: ChannelSettings, url: str, explain: Explain
    ) -> None:
        self.service, self.settings, self.url = service, settings, url
        self.channels = settings.channels
        self.specs = {name: settings.spec(each) for name, each in self.channels.items()}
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
        """The message with its recipient, or with mentions for a group, and shortened to fit."""
        if person:
            fallback = email if self.specs[channel.name].mails else None
            message = replace(message, to=self.settings.id_of(person, channel) or fallback or "")
        elif message.tone == "open":
            ids = filter(None, (self.settings.id_of(name, channel) for name in responsible))
            message = replace(message, mentions=list(ids)[:_MOST_MENTIONS])
        return message.fitted(channel.fits)
