"""All that counts in a browser's post, whatever its protocol."""

import secrets
from dataclasses import dataclass, field

from fastapi import HTTPException

from signoff._core import images
from signoff._core.errors import Invalid
from signoff._core.values import Args

_NO_WORDS = "(image)"
"""The text of a message that has only images, since a turn needs a goal."""


class Refusal(HTTPException):
    """Its text is fit for a browser, which the text of Signoff's other errors is not."""


class Misconfigured(Invalid):
    """The application set its router up wrongly. The text is for its log."""


class UnfitAnswer(Refusal):
    """The confirmation with this id is still open."""

    def __init__(self, id: str, why: str) -> None:
        super().__init__(422, why)
        self.id = id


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


def message(id: str | None, texts: list[str], urls: list[str]) -> Message:
    # A model's server would fetch a link, perhaps from inside the application's network.
    if not all(map(images.is_stored, urls)):
        raise unusable_file()
    try:
        checked = images.checked(urls)
    except Invalid as error:
        raise Refusal(422, str(error)) from None
    text = "\n".join(texts)
    if not (text.strip() or urls):
        raise Refusal(400, "The message is empty. Send some text.")
    return Message(id or secrets.token_hex(8), text if text.strip() else _NO_WORDS, checked)


def unusable_file() -> Refusal:
    return Refusal(422, "Attach only PNG, JPEG, GIF or WebP images, as base64 data and not links.")
