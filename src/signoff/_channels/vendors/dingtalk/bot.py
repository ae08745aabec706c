"""A DingTalk group's custom bot. It writes plain text, as DingTalk's Markdown has no escapes."""

import time

from signoff._channels.channel import Messenger
from signoff._channels.failures import ErrorCodes
from signoff._channels.message import Message, no_mentions
from signoff._channels.options import HIDDEN, OPTIONAL, Text, Url
from signoff._channels.transport.signing import mac
from signoff._core.translatable import say

_CODES = ErrorCodes(
    "DingTalk",
    retryable={-1: 0, 15: 0, 88: 0, 90002: 1, 90018: 1, 130101: 600, 410100: 600},
    advice={
        (310000,): say(
            "Check the bot's security settings against `secret`, `keyword` and this "
            "server's address and clock."
        ),
        (300001, 300005, 400101): say("Check the access token in `url`."),
        (400013, 400102, 400106): say("The bot or its group is gone or switched off."),
        (130101, 410100): say(
            "The bot sent over 20 messages in a minute. Does anything else use it?"
        ),
        (90020,): say("The company has used up this month's messages."),
    },
)


class DingTalkBot(Messenger):
    url: Url = HIDDEN
    secret: Text | None = OPTIONAL
    keyword: Text | None = None

    identity = "dingtalk"
    per_minute = 18  # The 21st blocks the bot for ten minutes, and clocks differ.
    content_refusals = range(430101, 430105)

    def fits(self, message: Message) -> bool:
        return len(self._text(message).encode()) <= 4000

    def send(self, message: Message) -> None:
        signed = {}
        if self.secret:
            now = int(time.time() * 1000)
            signed = {"timestamp": now, "sign": sign(self.secret, now)}
        body = {
            "msgtype": "text",
            "text": {"content": self._text(message)},
            "at": {"atUserIds": list(message.mentions), "isAtAll": False},
            "msgUuid": message.id,
        }
        answer = self.http.call("POST", self.url, params=signed, json=body).json("errcode")
        if code := int(answer["errcode"]):
            raise _CODES.failure(code, answer.get("errmsg"))

    def _text(self, message: Message) -> str:
        mentions = " ".join(f"@{user}" for user in message.mentions)
        return "\n".join(filter(None, [message.text(no_mentions), mentions, self.keyword]))


def sign(secret: str, milliseconds: int) -> str:
    return mac(secret, f"{milliseconds}\n{secret}")
