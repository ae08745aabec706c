"""Keeping secret arguments out of what people and logs see."""

from collections.abc import Collection
from typing import Any

from signoff._core import item_matching
from signoff._core.errors import Invalid
from signoff._core.translatable import say
from signoff._core.values import shorten

MASK = "********"


def mask(value: Any, names: Collection[str]) -> Any:
    """Replace every field with one of these names, at any depth and in any letter case."""
    if not names:
        return value
    if isinstance(value, list):
        return [mask(item, names) for item in value]
    if isinstance(value, dict):
        return {
            name: MASK if item is not None and is_secret(name, names) else mask(item, names)
            for name, item in value.items()
        }
    return value


def unmask(edited: Any, stored: Any, names: Collection[str]) -> Any:
    """Put back the secrets that an editor saw masked and left alone.

    Raises `Invalid` for each mask of which it is not certain whose secret it stands for.
    """
    unknown: list[str] = []

    def restore(new: Any, old: Any, path: tuple[str | int, ...]) -> Any:
        if not _has_mask(new, names):
            return new
        if isinstance(new, list):
            old = old if isinstance(old, list) else []
            found = item_matching.match(mask(new, names), mask(old, names), old, MASK)
            return [restore(item, found[n], (*path, n)) for n, item in enumerate(new)]
        old = old if isinstance(old, dict) else {}
        mixed = item_matching.mixed_fields(mask(new, names), mask(old, names), MASK)
        whole = {}
        for name, item in new.items():
            if item == MASK and is_secret(name, names):
                whole[name] = old.get(name)
                if whole[name] is None:
                    unknown.append(".".join(map(str, (*path, name))))
            else:
                whole[name] = restore(item, None if name in mixed else old.get(name), (*path, name))
        return whole

    restored = restore(edited, stored, ()) if names else edited
    if unknown:
        places = shorten(", ".join(unknown), 200)
        raise Invalid(
            say(
                "It is not certain which secret {mask} stands for in {places}, so nothing was "
                "changed. Give the secret itself there.",
                mask=MASK,
                places=places,
            ),
            fields=dict.fromkeys(unknown[:100], say("is masked: give the secret itself")),
        )
    return restored


def _has_mask(value: Any, names: Collection[str]) -> bool:
    if isinstance(value, list):
        return any(_has_mask(item, names) for item in value)
    return isinstance(value, dict) and any(
        item == MASK if is_secret(name, names) else _has_mask(item, names)
        for name, item in value.items()
    )


def is_secret(name: str, names: Collection[str]) -> bool:
    return any(name.casefold() == secret.casefold() for secret in names)
