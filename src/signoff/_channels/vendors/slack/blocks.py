"""A message as Slack blocks. Text from agents and people goes in plain-text elements."""

import html
from typing import Any

from signoff._channels.message import Message, no_mentions
from signoff._core.values import shorten


def message_body(message: Message) -> dict[str, Any]:
    mentions = " ".join(f"<@{user}>" for user in message.mentions)
    blocks: list[dict[str, Any]] = [{"type": "header", "text": _plain(message.title, 150)}]
    blocks += [{"type": "section", "text": _plain(each)} for each in message.paragraphs()]
    if mentions:
        marked = {"type": "mrkdwn", "text": mentions, "verbatim": True}
        blocks.append({"type": "section", "text": marked})
    buttons = [_button(message.action, "open", url=message.link)]
    if message.buttons:
        buttons[:0] = [
            _button(message.say("Approve"), "approve", style="primary", value=message.id),
            _button(message.say("Reject"), "reject", style="danger", value=message.id),
        ]
    blocks.append({"type": "actions", "elements": buttons})
    return {"text": escaped(no_mentions(message.title)), "mrkdwn": False, "blocks": blocks}


def _button(label: str, id: str, **more: str) -> dict[str, Any]:
    return {"type": "button", "action_id": id, "text": _plain(label), **more}


def _plain(text: str, most: int = 3000) -> dict[str, Any]:
    return {"type": "plain_text", "text": shorten(escaped(text), most), "emoji": False}


def escaped(text: str) -> str:
    return html.escape(text, quote=False)
