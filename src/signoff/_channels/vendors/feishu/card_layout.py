"""A message as a Feishu card. Text from agents and people goes in plain-text elements."""

import logging
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from signoff._channels.failures import Failure
from signoff._channels.message import Message

T = TypeVar("T")

_log = logging.getLogger("signoff.channels")

_UNKNOWN_USER = "ErrCode: 100290"
_COLOURS = {"open": "orange", "good": "green", "bad": "red", "plain": "grey"}


def card(message: Message, keyword: str | None = None) -> dict[str, Any]:
    paragraphs = filter(None, [*message.paragraphs(), keyword])
    elements = [{"tag": "div", "text": _plain(paragraph)} for paragraph in paragraphs]
    if message.mentions:
        mentions = " ".join(f"<at id={user}></at>" for user in message.mentions)
        elements.append({"tag": "markdown", "content": mentions})
    buttons = [_button(message.action, "default", type="open_url", default_url=message.link)]
    if message.buttons:
        buttons[:0] = [
            _button(message.say(label), look, type="callback", value=_value(message, label))
            for label, look in (("Approve", "primary"), ("Reject", "danger"))
        ]
    columns = [{"tag": "column", "width": "auto", "elements": [button]} for button in buttons]
    row = {"tag": "column_set", "flex_mode": "flow", "columns": columns}
    return {
        "schema": "2.0",
        "config": {"update_multi": True, "enable_forward": False},
        "header": {"title": _plain(message.title), "template": _COLOURS[message.tone]},
        "body": {"elements": [*elements, row]},
    }


def retry_without_mentions(deliver: Callable[[Message], T], message: Message) -> T:
    """Deliver a card. If Feishu refuses it for an unknown mention, send it without mentions."""
    try:
        return deliver(message)
    except Failure as failure:
        if not (message.mentions and _UNKNOWN_USER in str(failure)):
            raise
    _log.warning("Feishu does not know one of %r. Correct it under `people`.", message.mentions)
    return deliver(replace(message, mentions=()))


def _value(message: Message, label: str) -> dict[str, str]:
    return {"card": message.id, "action": label.lower()}


def _button(label: str, look: str, **behaviour: Any) -> dict[str, Any]:
    return {"tag": "button", "type": look, "text": _plain(label), "behaviors": [behaviour]}


def _plain(text: str) -> dict[str, str]:
    # Feishu's text messages obey this one tag, so no client is trusted to ignore it here.
    return {"tag": "plain_text", "content": re.sub(r"(?i)<(?=\s*at\b)", "＜", text)}
