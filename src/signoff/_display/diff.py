"""Lists what an edit changed, by path."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, Literal

from signoff._core.secrets import MASK, is_secret, mask

Path = tuple[str | int, ...]

_ABSENT: Any = object()
_MOST_PAIRS = 250_000  # Lining up two lists can take as many steps as they have pairs of items.


@dataclass(frozen=True)
class Change:
    """`before` is unused for an added value, and `after` for a removed one."""

    path: Path
    kind: Literal["added", "removed", "changed"]
    before: Any
    after: Any

    @property
    def name(self) -> str:
        """The path as `Invalid.fields` and `--set` spell it: `items.0.price`."""
        return ".".join(map(str, self.path))


def changes(before: Any, after: Any, secrets: Collection[str] = ()) -> list[Change]:
    """Compares the real values and returns masked ones, so a changed secret is listed too."""
    return list(_compare(before, after, (), secrets))


def same(one: Any, other: Any) -> bool:
    """Equality that tells 1, 1.0 and true apart, unlike Python's."""
    return _as_json(one) == _as_json(other)


def _compare(before: Any, after: Any, path: Path, secrets: Collection[str]) -> Iterator[Change]:
    secret = bool(path) and isinstance(path[-1], str) and is_secret(path[-1], secrets)

    def shown(value: Any) -> Any:
        return MASK if secret and value is not None else mask(value, secrets)

    if before is _ABSENT:
        yield Change(path, "added", None, shown(after))
    elif after is _ABSENT:
        yield Change(path, "removed", shown(before), None)
    elif not secret and isinstance(before, dict) and isinstance(after, dict):
        for name in before | after:
            old, new = before.get(name, _ABSENT), after.get(name, _ABSENT)
            yield from _compare(old, new, (*path, name), secrets)
    elif not secret and isinstance(before, list) and isinstance(after, list):
        for i, j in _paired(before, after):
            old, new = _ABSENT if i is None else before[i], _ABSENT if j is None else after[j]
            yield from _compare(old, new, (*path, (i if j is None else j) or 0), secrets)
    elif not same(before, after):
        yield Change(path, "changed", shown(before), shown(after))


def _paired(before: list[Any], after: list[Any]) -> Iterator[tuple[int | None, int | None]]:
    """Pair old and new items, so that removing the first does not show all others as changed."""
    old, new = [*map(_as_json, before)], [*map(_as_json, after)]
    if len(old) * len(new) > _MOST_PAIRS:
        while old and new and old[-1] == new[-1]:
            del old[-1], new[-1]
        yield from zip_longest(range(len(old)), range(len(new)))
        return
    for verb, *ends in SequenceMatcher(None, old, new).get_opcodes():
        if verb != "equal":
            yield from zip_longest(range(*ends[:2]), range(*ends[2:]))


def _as_json(value: Any) -> str:
    return json.dumps(value, sort_keys=True)
