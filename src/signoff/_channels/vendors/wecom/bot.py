"""A WeCom group's bot. It writes plain text, as WeCom's Markdown has no escapes."""

from signoff._channels.channel import Messenger
from signoff._channels.message import Message, no_mentions
from signoff._channels.options import HIDDEN, Url
from signoff._channels.vendors.wecom.app import checked


class WeComBot(Messenger):
    url: Url = HIDDEN

    identity = "wecom"
    per_minute = 18

    def fits(self, message: Message) -> bool:
        return len(message.text(no_mentions).encode()) <= 2048

    def send(self, message: Message) -> None:
        text = {"content": message.text(no_mentions), "mentioned_list": list(message.mentions)}
        checked(self.http.call("POST", self.url, json={"msgtype": "text", "text": text}))
