"""A Feishu or Lark group's custom bot."""

import json
import time
from typing import Any

from signoff._channels.channel import Messenger
from signoff._channels.message import Message
from signoff._channels.options import HIDDEN, OPTIONAL, Text, Url
from signoff._channels.transport.signing import mac
from signoff._channels.vendors.feishu.app import CONTENT_REFUSALS, checked
from signoff._channels.vendors.feishu.card_layout import card, retry_without_mentions


class FeishuBot(Messenger):
    url: Url = HIDDEN
    secret: Text | None = OPTIONAL
    keyword: Text | None = None

    identity = "feishu"
    # Half of Feishu's limits, since a card that it refuses needs a second call.
    per_minute = 50
    gap = 0.5
    content_refusals = CONTENT_REFUSALS

    def fits(self, message: Message) -> bool:
        return len(json.dumps(card(message, self.keyword), ensure_ascii=False).encode()) <= 18_000

    def send(self, message: Message) -> None:
        retry_without_mentions(self._post, message)

    def _post(self, message: Message) -> None:
        body: dict[str, Any] = {"msg_type": "interactive", "card": card(message, self.keyword)}
        if self.secret:
            now = int(time.time())
            body |= {"timestamp": str(now), "sign": sign(self.secret, now)}
        checked(self.http.call("POST", self.url, json=body))


def sign(secret: str, seconds: int) -> str:
    return mac(f"{seconds}\n{secret}", "")
