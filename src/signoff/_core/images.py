"""The images of a prompt. Each is a data URL, or a web address that only the provider fetches.

A stored message lists them under `images`, so that its `content` stays text for every reader.
"""

import base64
import binascii
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from signoff._core import values
from signoff._core.errors import Invalid
from signoff._core.records import Message

Image = bytes | os.PathLike[str] | str

MOST_IMAGES, MOST_BYTES = 20, 5_000_000
"""For one prompt. In base64, that many bytes still fit a server's default limit for a request."""

_KINDS = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF.{4}WEBP", re.DOTALL),
}
"""What models take. None can hold a script, as SVG can."""
_ADDRESS = re.compile(r"https?://[!-~]{1,4000}")
_DATA = re.compile(r"data:[^,]{0,200};base64,")


class Picture(NamedTuple):
    media_type: str
    data: bytes

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.data).decode()}"


def checked(images: Sequence[Image]) -> list[str]:
    """The images as they are stored."""
    if not isinstance(images, list | tuple):
        raise Invalid(f"`images` must be a list, not {type(images).__name__}.")
    if len(images) > MOST_IMAGES:
        raise Invalid(f"A prompt can have {MOST_IMAGES} images, and this one has {len(images)}.")
    urls, left = [], MOST_BYTES
    for number, image in enumerate(images, 1):
        if isinstance(image, str) and _ADDRESS.fullmatch(image):
            urls.append(image)
            continue
        data = _read(image, f"Image {number}", left)
        left -= len(data)
        urls.append(_picture(data, f"Image {number}").url)
    return urls


def of(message: Message) -> list[str]:
    """Anyone who records a message may give it any field, so the list is not taken on trust."""
    found = message.get("images")
    return [each for each in found if isinstance(each, str)] if isinstance(found, list) else []


def is_stored(url: str) -> bool:
    return url.startswith("data:")


def picture(url: str) -> Picture:
    """A stored image. Its type comes from its bytes, whatever the URL claims."""
    return _picture(_read(url, "The image", MOST_BYTES), "The image")


def for_model(message: Message) -> Message:
    """A copy in OpenAI's format."""
    if not (message["role"] == "user" and (urls := of(message))):
        return message.copy()
    parts = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return {"role": "user", "content": [{"type": "text", "text": message["content"]}, *parts]}


def as_words(message: Message) -> Message:
    """The message for a reader of text, which only says that there were images."""
    if not (urls := of(message)):
        return message
    rest = {name: value for name, value in message.items() if name != "images"}
    return rest | {"content": f"{_mention(len(urls))}{message.get('content')}"}


def without_mention(text: str, shown: int) -> str:
    """Undo `as_words`, for a page that shows all the images themselves."""
    return text.removeprefix(_mention(shown)) if shown else text


def _mention(count: int) -> str:
    return f"(Attached images: {count}) "


def _read(image: object, what: str, most: int) -> bytes:
    if isinstance(image, bytes | bytearray):
        data = bytes(image[: most + 1])
    elif isinstance(image, os.PathLike):
        try:
            with Path(image).open("rb") as file:
                data = file.read(most + 1)
        except OSError as error:
            raise Invalid(f"{what} cannot be read: {error}") from None
    elif isinstance(image, str) and (start := _DATA.match(image)):
        enough = start.end() + (most // 3 + 1) * 4
        try:
            data = base64.b64decode(image[start.end() : enough], validate=True)
        except (binascii.Error, ValueError):
            raise Invalid(f"{what} is a data URL whose base64 is broken.") from None
    else:
        # Text is never taken for a path: it may come from a user, who could then name any file.
        shown = repr(values.shorten(image, 60)) if isinstance(image, str) else type(image).__name__
        raise Invalid(
            f"{what} is {shown}. Give its bytes, a `pathlib.Path`, a base64 data URL, or an "
            "http(s) address for the model's provider to fetch."
        )
    if len(data) > most:
        raise Invalid(
            f"{what} is too large: a prompt's images can have {MOST_BYTES // 10**6} MB together. "
            "Scale them down."
        )
    return data


def _picture(data: bytes, what: str) -> Picture:
    for kind, start in _KINDS.items():
        if start.match(data):
            return Picture(kind, data)
    raise Invalid(f"{what} is not a PNG, JPEG, GIF or WebP. Convert it to one of those.")
