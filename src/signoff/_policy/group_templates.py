"""Names such as `desk-{context.tenant}`, which pick a group from a run's context."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from signoff._core import values

_TEMPLATE = re.compile(r"([^{}]*)\{ *context((?:\.[\w-]+)+) *\}([^{}]*)")
_VALUE = re.compile(r"[\w.@:|-]+(?: [\w.@:|-]+)*")


class Template(NamedTuple):
    text: str
    before: str
    path: tuple[str, ...]
    after: str

    @property
    def fixed(self) -> str:
        """The text around the value. Without any, a value could name every group there is."""
        return (self.before + self.after).strip()

    def fits(self, group: str) -> bool:
        """Whether some value would give this group."""
        value = group[len(self.before) : len(group) - len(self.after)]
        return group == self.before + value + self.after and _is_plain(value)

    def fill(self, context: Mapping[str, Any]) -> str | None:
        """None if the context has no value that can be part of a group's name."""
        value: Any = context
        for key in self.path:
            value = value.get(key) if isinstance(value, Mapping) else None
        value = str(value) if type(value) is int else value
        if not (self.fixed and isinstance(value, str) and _is_plain(value)):
            return None
        group = self.before + value + self.after
        return group if values.is_name(group) else None


@lru_cache(maxsize=1024)
def parse(name: str) -> Template | None:
    found = _TEMPLATE.fullmatch(name)
    return found and Template(name, found[1], tuple(found[2][1:].split(".")), found[3])


def mistake(name: str) -> str | None:
    """What is wrong with a name that has braces, if anything."""
    if (template := parse(name)) is None:
        return (
            f"`{name}` is not a valid template. It takes one value of the run's context, as in "
            '"desk-{context.tenant}".'
        )
    if not template.fixed:
        return (
            f"`{name}` would let a run name any group. Put fixed text beside the value, as in "
            f'"desk-{name.strip()}".'
        )
    return None


def covers(names: Iterable[str], group: str | None) -> bool:
    """Whether a group is one of these names, or one that a template among them can give."""
    return group is not None and any(
        name == group or ((template := parse(name)) is not None and template.fits(group))
        for name in names
    )


def _is_plain(value: str) -> bool:
    """Lookalikes are left out, such as a full-width letter, which accounts would fold to ASCII."""
    is_normal = unicodedata.is_normalized("NFKC", value) and value.lower() == value.casefold()
    return is_normal and _VALUE.fullmatch(value) is not None
