"""A message as a WeCom template card. The client cuts off long fields, so each is kept short."""

from typing import Any

from signoff._channels.message import Message, no_mentions
from signoff._core.values import shorten


def card(message: Message, id: str) -> dict[str, Any]:
    rows: list[dict[str, Any]] = [
        {"keyname": shorten(no_mentions(label), 14), "value": shorten(no_mentions(value), 30)}
        for label, value in message.details[1:6]
    ]
    rows.append({"keyname": "Signoff", "value": message.action, "type": 1, "url": message.link})
    shown = {
        "card_type": "button_interaction" if message.buttons else "text_notice",
        "task_id": id,
        "main_title": {
            "title": shorten(no_mentions(message.title), 36),
            "desc": shorten(no_mentions(message.status or message.lead), 44),
        },
        "sub_title_text": no_mentions(message.shown_arguments or shorten(message.lead, 112)),
        "horizontal_content_list": rows,
        "card_action": {"type": 1, "url": message.link},
    }
    if message.details:  # The first is why it stopped, for which a row has no room.
        label, value = message.details[0]
        shown["quote_area"] = {
            "title": no_mentions(label),
            "quote_text": shorten(no_mentions(value), 120),
        }
    if message.buttons:
        shown["button_list"] = [
            {"text": message.say("Approve"), "style": 1, "key": "approve"},
            {"text": message.say("Reject"), "style": 3, "key": "reject"},
        ]
    return shown
