"""All that counts in a browser's post, whatever its protocol."""

import re
import secrets
from dataclasses import dataclass, field

from fastapi import HTTPException

from signoff._core.values import Args

_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/]+={0,2}")
_NO_WORDS = "(image)"
"""The text of a message that has only images, since a turn needs a goal."""


class Refusal(HTTPException):
    """Its text is fit for a browser, which the text of Signoff's other errors is not."""


@dataclass(frozen=True)
class Message:
    id: str
    text: str
    images: list[str]


@dataclass(frozen=True)
class Answer:
    """To the confirmation with this id."""

    id: str
    approved: bool
    args: Args | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Post:
    chat: str
    message: Message | None = None
    answers: list[Answer] = field(default_factory=list)
    withdraw: str | None = None
    """The id of a call."""


def message(id: str | None, texts: list[str], images: list[str]) -> Message:
    # Some frameworks download an image's URL themselves, from inside the application's network.
    if not all(_IMAGE.fullmatch(url) for url in images):
        raise unusable_file()
    text = "\n".join(texts)
    if not (text.strip() or images):
        raise Refusal(400, "The message is empty. Send some text.")
    return Message(id or secrets.token_hex(8), text if text.strip() else _NO_WORDS, images)


def unusable_file() -> Refusal:
    return Refusal(422, "Attach only PNG, JPEG, GIF or WebP images, as base64 data and not links.")
