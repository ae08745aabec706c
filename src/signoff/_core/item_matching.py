"""Matches the items of an edited list to the stored ones, to restore their masked secrets.

Positions are unreliable, since items get removed and reordered. A wrong match would send one item's
secret to another item's host, so an item that could be either of two is not matched at all.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from signoff._core.values import digest

Leaf = tuple[tuple[str, ...], Any]
"""A visible value, with the names of the fields that lead to it."""

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ADDRESSING = re.compile(
    "(account|addr|address|bucket|database|db|dest|destination|domain|dsn|email|endpoint|host|"
    "hostname|id|ip|login|name|port|provider|server|service|site|tenant|to|uri|url|user|username)s?"
)


def match(edited: list[Any], seen: list[Any], stored: list[Any], mask: str) -> list[Any]:
    """For each edited item, the stored item that it certainly came from, or None.

    `edited` and `seen` are masked, and `seen` is `stored` as it was shown.
    """
    new_digests, old_digests = [*map(digest, edited)], [*map(digest, seen)]
    if new_digests == old_digests:
        return stored
    numbers = _unchanged(new_digests, old_digests, stored)
    shown = set(old_digests)
    changed = [n for n, key in enumerate(new_digests) if key not in shown]
    in_place = len(edited) == len(seen) and sum(map(str.__ne__, new_digests, old_digests)) == 1
    if in_place and changed:
        numbers = [None if n in changed else n for n in range(len(edited))]

    addresses = [_address(item, mask) for item in seen]
    at = defaultdict(list)
    for number, address in enumerate(addresses):
        at[address].append(number)
    texts, taken = _texts(seen, mask), set(numbers)
    guesses = {}
    for n in changed:
        address = _address(edited[n], mask)
        if address and len(at[address]) == 1:
            guesses[n] = at[address][0]
        elif in_place and address == addresses[n] and _keeps_some(edited[n], seen[n], mask):
            guesses[n] = n
    claims = Counter(guesses.values())
    for n, number in guesses.items():
        alone = claims[number] == 1 and number not in taken
        if alone and not _borrows(edited[n], seen[number], texts, mask):
            numbers[n] = number
    return [None if number is None else stored[number] for number in numbers]


def mixed_fields(edited: dict[str, Any], seen: dict[str, Any], mask: str) -> set[str]:
    """The fields that took a value from a sibling with a secret, as when two are swapped."""
    holders = {
        name: item
        for name, item in seen.items()
        if isinstance(item, dict) and _has_mask(item, mask)
    }
    texts = _texts(list(holders.values()), mask)
    return {name for name in holders if _borrows(edited.get(name), holders[name], texts, mask)}


def _unchanged(
    new_digests: list[str], old_digests: list[str], stored: list[Any]
) -> list[int | None]:
    """Match the unedited items. Of those that differ only in a secret, all must still be there."""
    alike = defaultdict(list)
    for number, key in enumerate(old_digests):
        alike[key].append(number)
    queues: dict[str, Iterator[int]] = {}
    for key, count in Counter(new_digests).items():
        equal = alike[key]
        if count == len(equal):
            queues[key] = iter(equal)
        elif len({digest(stored[number]) for number in equal}) == 1:
            queues[key] = iter(equal + equal[:1] * count)
    return [next(queues[key]) if key in queues else None for key in new_digests]


def _address(item: Any, mask: str) -> frozenset[Leaf]:
    """The values that identify an item's owner, or the destination of its secret."""
    return frozenset(
        (path, value)
        for path, value in _leaves(item, mask, own=True)
        if (path and _is_addressing(path[-1])) or "://" in str(value) or "@" in str(value)
    )


@lru_cache(maxsize=1000)
def _is_addressing(name: str) -> bool:
    return any(_ADDRESSING.fullmatch(word.lower()) for word in _WORDS.findall(name))


def _keeps_some(new: Any, old: Any, mask: str) -> bool:
    return not set(_leaves(new, mask)).isdisjoint(_leaves(old, mask))


def _borrows(new: Any, old: Any, texts: set[Leaf], mask: str) -> bool:
    """Whether the edit gave an item one of `texts`, so that it may be another item in its place."""
    return not texts.isdisjoint(set(_leaves(new, mask)).difference(_leaves(old, mask)))


def _texts(items: list[Any], mask: str) -> set[Leaf]:
    """The non-empty strings. Numbers and flags are equal by chance too often to be of use."""
    return {leaf for leaf in _leaves(items, mask) if leaf[1] and isinstance(leaf[1], str)}


def _has_mask(value: Any, mask: str) -> bool:
    if isinstance(value, dict | list):
        within = value.values() if isinstance(value, dict) else value
        return any(_has_mask(item, mask) for item in within)
    return bool(value == mask)


def _leaves(value: Any, mask: str, path: tuple[str, ...] = (), own: bool = False) -> Iterator[Leaf]:
    """The visible values. `own` skips list items that have secrets, as those are matched later."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _leaves(item, mask, (*path, name), own)
    elif isinstance(value, list):
        for item in value:
            if not (own and _has_mask(item, mask)):
                yield from _leaves(item, mask, path, own)
    elif value != mask:
        yield path, value
