"""The tree of fields, made from a schema, the stored value and what was posted.

An input is named by its position (`arg.2.0`), never by a key, which could hold anything. A list's
items keep their numbers when others go, so each is still compared with its own stored value.
Hidden inputs hold the rest of the state: `:has`, `:shape`, `:items` and `:keys`.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from signoff._core.secrets import is_secret
from signoff._display import user_input
from signoff._display.shapes import Place, Shape
from signoff._display.text import as_json
from signoff._server.inbox.form import controls
from signoff._server.inbox.form.controls import ABSENT, Control

_MAX_DEPTH = 8
_MAX_ITEMS = 50


class TooLarge(Exception):
    """The form would have more inputs than a person can use or a server will read."""


@dataclass(eq=False)
class Field:
    name: str
    key: str | int | None
    place: Place
    stored: Any
    required: bool = True
    parent: "Field | None" = None
    shapes: list[Shape] = field(default_factory=list)
    chosen: int = 0
    switched: bool = False
    """True if the person has chosen another shape than the stored value has."""
    present: bool = True
    control: Control | None = None
    children: list["Field"] = field(default_factory=list)
    state: dict[str, str] = field(default_factory=dict)
    slots: list[int] = field(default_factory=list)
    # Reading the form sets these.
    path: str | None = None
    value: Any = ABSENT
    error: str | None = None

    @property
    def shape(self) -> Shape:
        return self.shapes[self.chosen]

    @property
    def start(self) -> Any:
        """The stored value, as far as it belongs in the chosen shape."""
        return ABSENT if self.switched else self.stored

    @property
    def fresh(self) -> bool:
        return self.start is ABSENT or self.start is None

    @property
    def extra(self) -> bool:
        """Whether it is a field of an object that the schema does not name."""
        return bool(
            self.parent
            and isinstance(self.key, str)
            and self.key not in self.parent.shape.properties
        )

    @property
    def depth(self) -> int:
        return self.parent.depth + 1 if self.parent else 0

    def walk(self) -> Iterator["Field"]:
        yield self
        for child in self.children:
            yield from child.walk()


class Builder:
    def __init__(self, posted: Mapping[str, str], secrets: Collection[str], inputs: int) -> None:
        self.posted, self.secrets, self.inputs = posted, secrets, inputs

    def build(self, made: Field) -> Field:
        made.shapes, first = made.place.shapes_for(made.stored)
        asked = self.posted.get(f"{made.name}:shape")
        made.chosen = next((n for n in range(len(made.shapes)) if str(n) == asked), first)
        made.switched = made.chosen != first
        if made.switched:
            made.state["shape"] = str(made.chosen)
        # What was typed for one shape must not be read as another.
        name = f"{made.name}s{made.chosen}" if made.switched else made.name
        control = self._control(made, name)
        needed = made.required and not made.place.nullable and made.depth < _MAX_DEPTH // 2
        wanted = made.parent is None or made.switched or (needed and made.parent.fresh)
        made.present = bool(control) or not made.fresh or wanted or isinstance(made.key, int)
        if (has := self.posted.get(f"{made.name}:has")) and made.parent:
            made.state["has"], made.present = has, has == "1"
        if made.present and control:
            made.control = control
        elif made.present:
            children = self._fields if made.shape.type == "object" else self._items
            made.children = [self.build(child) for child in children(made, name)]
        self.inputs -= 1 + len(made.state) + (made.control is not None and self._more(made.control))
        if self.inputs < 0:
            raise TooLarge
        return made

    def _control(self, made: Field, name: str) -> Control | None:
        shape, start = made.shape, made.start
        given = (name, shape, start, self.posted)
        named = isinstance(made.key, str) and is_secret(made.key, self.secrets)
        if named or shape.rules.get("format") == "password":
            return controls.Secret(*given)
        if shape.type in ("choice", "boolean"):
            return controls.Choice(*given)
        if controls.DateTime.takes(shape, start):
            return controls.DateTime(*given)
        if controls.Checkboxes.takes(shape, start):
            return controls.Checkboxes(*given)
        if shape.type not in ("object", "array"):
            return controls.Text(*given)
        if made.depth >= _MAX_DEPTH or (isinstance(start, list) and len(start) > _MAX_ITEMS):
            return controls.Json(*given, self.secrets)
        return None

    def _fields(self, made: Field, name: str) -> Iterator[Field]:
        stored = {} if made.fresh else made.start
        keys = list(dict.fromkeys([*made.shape.properties, *stored]))
        added = self._added(made.name)
        if self.posted.get(f"{made.name}:add") and (new := self.posted.get(f"{made.name}:new")):
            added.append(new.strip())
        if added := [key for key in dict.fromkeys(added) if key and key not in keys]:
            made.state["keys"] = as_json(added)
        for number, key in enumerate([*keys, *added]):
            place = made.shape.within(key)
            value = place.about.get("default", ABSENT) if made.fresh else stored.get(key, ABSENT)
            if made.fresh and value is None and not place.nullable:
                value = ABSENT
            required = key in made.shape.required
            if made.fresh and required and place.tag:
                value = place.tag.options[0][0]
            yield Field(f"{name}.{number}", key, place, value, required, made)

    def _items(self, made: Field, name: str) -> Iterator[Field]:
        stored = [] if made.fresh else made.start
        least = max(1, len(made.shape.rules.get("prefixItems", ())))
        made.slots = list(range(least if made.fresh else len(stored)))
        if (posted := self.posted.get(f"{made.name}:items")) is not None:
            made.slots = list(dict.fromkeys(map(int, re.findall("[0-9]{1,6}", posted[:10_000]))))
            made.state["items"] = ",".join(map(str, made.slots))
        for index, slot in enumerate(made.slots):
            value = stored[slot] if slot < len(stored) else ABSENT
            yield Field(f"{name}.{slot}", index, made.shape.within(index), value, True, made)

    def _added(self, name: str) -> list[str]:
        try:
            keys = user_input.read_json(self.posted.get(f"{name}:keys", "[]"))
        except ValueError:
            return []
        return [key for key in keys if isinstance(key, str)] if isinstance(keys, list) else []

    @staticmethod
    def _more(control: Control) -> int:
        """How many inputs it has beside its first."""
        if isinstance(control, controls.Checkboxes):
            return len(control.options)
        return (
            2
            if isinstance(control, controls.Secret)
            else int(isinstance(control, controls.DateTime))
        )
