"""Marks the characters in a text that are invisible or that would reorder the rest."""

import json
import re
import unicodedata
from collections.abc import Callable
from typing import Any, NamedTuple

_HIDDEN = (
    r"\x00-\x08\x0b-\x1f\x7f-\x9f"  # controls
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # changes of direction
    r"\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f"  # lookalikes of spaces and line ends
    r"\u115f\u1160\u2800\u3164\uffa0"  # letters and symbols that are blank
    r"\xad\u034f\u17b4\u17b5\u180b-\u180f\u200b-\u200d\u2060-\u206f\ufeff\ufff0-\ufffc"  # no width
    r"\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"  # layout controls
    r"\ufe00-\ufe0f\U000e0000-\U000e0fff"  # selectors and tags, which can hide a whole message
    r"\ud800-\uf8ff\ufdd0-\ufdef\ufffe\uffff\U000f0000-\U0010ffff"  # no standard glyph
)
_EMOJI = (
    r"[\xa9\xae\u203c\u2049\u2122\u2139\u2194-\u21aa\u231a-\u23ff\u24c2\u25aa-\u27bf"
    r"\u2934\u2935\u2b05-\u2b55\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
)
_JOINING = r"[\u0620-\u065f\u066e-\u06d3\u0900-\u0dff]"  # Arabic letters and the scripts of India
_FLAGS = "|".join(
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in region) + "\U000e007f"
    for region in ("gbeng", "gbsct", "gbwls")
)
# The places where one of those characters is normal, and has a visible effect.
_SPELLING = (
    rf"{_FLAGS}"
    rf"|(?<={_EMOJI})(?:\ufe0f?\u200d(?={_EMOJI})|[\ufe0e\ufe0f])"
    r"|(?<=[0-9#*])\ufe0f(?=\u20e3)"
    rf"|(?<={_JOINING})[\u200c\u200d](?={_JOINING})"
)
_ANY = re.compile(rf"[{_HIDDEN}\n\t]")
_IN_LINES = re.compile(rf"{_SPELLING}|([{_HIDDEN}])")
_IN_ONE_LINE = re.compile(rf"{_SPELLING}|([{_HIDDEN}\n\t])")


class Piece(NamedTuple):
    """A stretch of readable text, or the mark for one hidden character, such as `U+202E`."""

    text: str
    hidden: bool = False
    name: str = ""
    """Unicode's name for the hidden character. Controls have none."""


def split(text: str, *, one_line: bool = False) -> list[Piece]:
    """`one_line` marks line feeds and tabs too, for a place where they would break the layout."""
    pieces, start = [], 0
    if _ANY.search(text):
        for match in (_IN_ONE_LINE if one_line else _IN_LINES).finditer(text):
            if hidden := match[1]:
                pieces.append(Piece(text[start : match.start()]))
                pieces.append(Piece(f"U+{ord(hidden):04X}", True, unicodedata.name(hidden, "")))
                start = match.end()
    return [piece for piece in [*pieces, Piece(text[start:])] if piece.text]


def visible(text: str, *, one_line: bool = False) -> str:
    """The text with each hidden character written as `<U+202E>`."""
    return _replaced(text, one_line, lambda hidden: f"<U+{ord(hidden):04X}>")


def has_hidden(text: str) -> bool:
    return visible(text) != text


def as_json(value: Any, indent: int | None = None) -> str:
    """JSON that reads back as `value`, with hidden characters as escapes and all others as is."""
    dumped = json.dumps(value, ensure_ascii=False, indent=indent)
    return _replaced(dumped, False, lambda hidden: json.dumps(hidden)[1:-1])


def _replaced(text: str, one_line: bool, mark: Callable[[str], str]) -> str:
    if not _ANY.search(text):
        return text
    pattern = _IN_ONE_LINE if one_line else _IN_LINES
    return pattern.sub(lambda match: mark(match[1]) if match[1] else match[0], text)
