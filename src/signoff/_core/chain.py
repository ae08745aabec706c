"""The hash chain of one run's events."""

import hashlib
import hmac
import json
import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from pydantic_core import to_json

from signoff._core.clock import to_micros
from signoff._core.translatable import say

START = ""
ERASED = "run.erased"
_BLANK, _HASHED = "{}", "erased:"
_ENCODER = json.JSONEncoder(separators=(",", ":"), default=repr)


@dataclass
class Link:
    """An event as it is stored and hashed. `at` is in microseconds since 1970, `data` is JSON."""

    run_id: str
    number: int
    type: str
    at: int
    actor: str | None
    step: int | None
    review_id: str | None
    data: str
    salt: str
    hash: str = ""
    id: int = 0

    def seal(self, previous: str) -> str:
        content = self._content()
        head = [self.run_id, self.number, self.type, self.at, self.actor, self.step, self.review_id]
        return _sha256(_ENCODER.encode([previous, *head, content]))

    @property
    def is_blank(self) -> bool:
        return self.data == _BLANK and self.salt.startswith(_HASHED)

    def blanked(self) -> "Link":
        """The same link without its content. The content's hash takes the place of the salt."""
        return replace(self, data=_BLANK, salt=_HASHED + self._content())

    def _content(self) -> str:
        # The chain commits to a salted hash of the content, not to the content, so that content
        # can be erased without breaking the chain or leaving a hash to guess against.
        if self.is_blank:
            return self.salt.removeprefix(_HASHED)
        return hmac.digest(self.salt.encode(), self.data.encode(), "sha256").hex()


def link(
    run_id: str,
    number: int,
    type: str,
    at: datetime,
    actor: str | None,
    step: int | None,
    review_id: str | None,
    data: dict[str, Any],
) -> Link:
    """A new event with a salt of its own. It has no hash until it is sealed."""
    content, salt = to_json(data).decode(), secrets.token_urlsafe(16)
    return Link(run_id, number, type, to_micros(at), actor, step, review_id, content, salt)


def faults(links: Iterable[Link], length: int, head: str) -> Iterator[str]:
    """Name each event that was changed, removed or moved. `links` must be in order of number."""
    previous: str | None = START
    expected, last_id = 1, 0
    blank: list[str] = []
    for link in links:
        event = say("event {number} ({type})", number=link.number, type=link.type)
        if link.is_blank:
            blank.append(event)
        elif link.type == ERASED:
            blank.clear()
        if link.number > expected:
            yield _removed(expected, link.number - 1)
            previous = None
        if link.id < last_id:
            yield say("{event} is out of order", event=event)
        if previous is not None and link.seal(previous) != link.hash:
            yield say("{event} was changed", event=event)
        elif link.number > length:
            yield say("{event} was added after the end of the chain", event=event)
        previous, expected, last_id = link.hash, link.number + 1, link.id
    for each in blank:
        yield say("{event} was blanked, though no erasure is on record", event=each)
    if expected <= length:
        yield _removed(expected, length)
    elif expected == length + 1 and previous != head:
        yield say("event {number} is not the one that the run ended with", number=length)


def _removed(first: int, last: int) -> str:
    if first == last:
        return say("event {number} was removed", number=first)
    return say("events {first} to {last} were removed", first=first, last=last)


def _sha256(words: str) -> str:
    return hashlib.sha256(words.encode()).hexdigest()
