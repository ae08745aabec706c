"""Which stored item an edited one is, going by what its editor could see.

A position says little, since items are removed and reordered. A wrong answer sends one item's
secret to another's host, so where there are two readings there is no answer.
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


def origins(edited: list[Any], seen: list[Any], stored: list[Any], mask: str) -> list[Any]:
    """For each edited item, the stored one that it certainly is, or None.

    `edited` and `seen` are masked, and `seen` is `stored` as it was shown.
    """
    new_looks, old_looks = [*map(digest, edited)], [*map(digest, seen)]
    if new_looks == old_looks:
        return stored
    numbers = _unchanged(new_looks, old_looks, stored)
    shown = set(old_looks)
    changed = [n for n, look in enumerate(new_looks) if look not in shown]
    in_place = len(edited) == len(seen) and sum(map(str.__ne__, new_looks, old_looks)) == 1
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
        name: item for name, item in seen.items() if isinstance(item, dict) and _holds(item, mask)
    }
    texts = _texts(list(holders.values()), mask)
    return {name for name in holders if _borrows(edited.get(name), holders[name], texts, mask)}


def _unchanged(new_looks: list[str], old_looks: list[str], stored: list[Any]) -> list[int | None]:
    """Of items that look alike and differ in a secret, nobody can say which one was removed."""
    alike = defaultdict(list)
    for number, look in enumerate(old_looks):
        alike[look].append(number)
    turns: dict[str, Iterator[int]] = {}
    for look, count in Counter(new_looks).items():
        twins = alike[look]
        if count == len(twins):
            turns[look] = iter(twins)
        elif len({digest(stored[number]) for number in twins}) == 1:
            turns[look] = iter(twins + twins[:1] * count)
    return [next(turns[look]) if look in turns else None for look in new_looks]


def _address(item: Any, mask: str) -> frozenset[Leaf]:
    """The values that say whose an item is, or where its secret goes."""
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
    return not texts.isdisjoint(set(_leaves(new, mask)).difference(_leaves(old, mask)))


def _texts(items: list[Any], mask: str) -> set[Leaf]:
    """Numbers, flags and blanks are shared by chance too often to point to an item."""
    return {leaf for leaf in _leaves(items, mask) if leaf[1] and isinstance(leaf[1], str)}


def _holds(value: Any, mask: str) -> bool:
    if isinstance(value, dict | list):
        within = value.values() if isinstance(value, dict) else value
        return any(_holds(item, mask) for item in within)
    return bool(value == mask)


def _leaves(value: Any, mask: str, path: tuple[str, ...] = (), own: bool = False) -> Iterator[Leaf]:
    """`own` leaves out the items of inner lists that have secrets, which are traced in turn."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _leaves(item, mask, (*path, name), own)
    elif isinstance(value, list):
        for item in value:
            if not (own and _holds(item, mask)):
                yield from _leaves(item, mask, path, own)
    elif value != mask:
        yield path, value
