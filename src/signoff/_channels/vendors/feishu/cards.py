"""Feishu's and Lark's interactive cards."""

import json
from functools import partial

from signoff._channels.channel import Messenger
from signoff._channels.message import Message
from signoff._channels.options import Text
from signoff._channels.vendors.feishu.app import CONTENT_REFUSALS, App, id_type
from signoff._channels.vendors.feishu.card_layout import card, retry_without_mentions


class FeishuCards(App, Messenger):
    chat: Text | None = None
    """A group's `chat_id`. Without it each person gets a card."""

    per_minute = 90
    gap = 0.5  # Feishu takes five calls a second, and a card that it refuses needs a second call.
    updates = "always"
    content_refusals = CONTENT_REFUSALS

    @property
    def personal(self) -> bool:
        return self.chat is None

    @property
    def buttons(self) -> bool:
        return True

    def fits(self, message: Message) -> bool:
        # The limit is on the request, in which the card's JSON is quoted once more.
        return len(json.dumps(_content(message), ensure_ascii=False).encode()) <= 25_000

    def send(self, message: Message) -> str:
        return retry_without_mentions(self._create, message)

    def update(self, reference: str, message: Message) -> None:
        retry_without_mentions(partial(self._patch, reference), message)

    def _create(self, message: Message) -> str:
        body = {
            "receive_id": self.chat or message.to,
            "msg_type": "interactive",
            "content": _content(message),
            "uuid": message.id,
        }
        params = {"receive_id_type": "chat_id" if self.chat else id_type(message.to)}
        return str(self.api("POST", "im/v1/messages", params=params, json=body)["message_id"])

    def _patch(self, reference: str, message: Message) -> None:
        self.api("PATCH", f"im/v1/messages/{reference}", json={"content": _content(message)})


def _content(message: Message) -> str:
    return json.dumps(card(message), ensure_ascii=False)
