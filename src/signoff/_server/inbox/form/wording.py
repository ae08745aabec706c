"""What the template says of a field, and which buttons it offers."""

import re
from collections.abc import Collection
from typing import Any

from signoff._core.secrets import mask
from signoff._core.values import shorten
from signoff._display.shapes import Shape
from signoff._display.text import as_json, visible
from signoff._display.translations import N_
from signoff._server.inbox.form import reading
from signoff._server.inbox.form.controls import ABSENT, Json, Secret
from signoff._server.inbox.form.fields import Field
from signoff._server.inbox.language import _

_TYPES = {
    "string": N_("Text"),
    "integer": N_("Whole number"),
    "number": N_("Number"),
    "decimal": N_("Number"),
    "boolean": N_("Yes or no"),
    "choice": N_("Option"),
    "array": N_("List"),
    "object": N_("Fields"),
}


def label(field: Field) -> str:
    if isinstance(field.key, int):
        return _("Item {number}").format(number=field.key + 1)
    key = field.key or '""'
    if field.extra:
        return line(key)
    plain = key.replace("_", " ").capitalize() if re.fullmatch("[a-z][a-z0-9_]*", key) else key
    return line(field.place.title or plain)


def full_label(field: Field) -> str:
    """The label with those above it, for a button or a link that is met out of its context."""
    if field.parent and field.parent.parent:
        return f"{full_label(field.parent)} › {label(field)}"
    return label(field)


def real_name(field: Field) -> str | None:
    """The argument's name, where the title says something else."""
    if isinstance(field.key, str) and _letters(label(field)) != _letters(line(field.key)):
        return line(field.key)
    return None


def description(field: Field) -> str:
    repeated = isinstance(field.key, int) and field.key > 0
    return "" if repeated else visible(str(field.place.about.get("description") or "").strip())


def blank_means(field: Field, secrets: Collection[str]) -> str:
    secret = isinstance(field.control, Secret)
    if field.control:
        value = reading.when_blank(field)
    else:
        value = field.stored if field.fresh and not field.extra else reading.nothing(field)
    if value is None:
        return _("No value (null)")
    if value is not ABSENT:
        return _("Hidden. Type to replace it.") if secret else "" if value else _("Empty text")
    if field.required:
        return ""
    if (default := field.place.about.get("default")) in (None, "") or secret:
        return _("Not set")
    shown = shorten(option(mask(default, secrets)), 40)
    return _("Not set (default: {value})").format(value=shown)


def option(value: Any, title: str | None = None) -> str:
    shown = value if isinstance(value, str) and value == value.strip() != "" else as_json(value)
    return line(title or shown)


def shape_name(shape: Shape) -> str:
    tags = (shape.within(name).tag for name in shape.properties)
    if tag := next(filter(None, tags), None):
        return option(tag.options[0][0])
    if shape.type == "object" and shape.properties:
        return line(shape.rules.get("title") or shorten(", ".join(shape.properties), 40))
    return _(_TYPES[shape.type])


def takes_new_fields(field: Field) -> bool:
    rules = field.shape.rules
    named = rules.get("properties") or (field.parent is None and "properties" in rules)
    return bool(rules.get("additionalProperties", not named) is not False)


def is_unset(field: Field) -> bool:
    """Whether it is an optional field that the agent left out. Those are folded away."""
    given = field.parent is not None and not field.parent.fresh and bool(field.parent.start)
    return given and field.stored is ABSENT and not (field.required or field.extra)


def in_use(fields: list[Field], focus: Field | None) -> bool:
    within = (each for field in fields for each in field.walk())
    return any(each is focus or each.error or each.value is not ABSENT for each in within)


def other_view(root: Field, any_type: bool) -> str | None:
    if root.state.get("mode") == "json":
        return "fields"
    is_open = any_type and root.place.open and not isinstance(root.control, Json)
    return "json" if is_open or not root.control else None


def is_removable(field: Field) -> bool:
    optional = not field.required or field.place.nullable
    return field.extra or (field.parent is not None and not field.control and optional)


def slots_without(field: Field) -> str:
    assert field.parent
    return ",".join(str(slot) for n, slot in enumerate(field.parent.slots) if n != field.key)


def slots_with_another(field: Field) -> str:
    new = max([*field.slots, -1 if field.fresh else len(field.start) - 1]) + 1
    return ",".join(map(str, [*field.slots, new]))


def rows(content: str) -> int:
    return min(20, max(3, sum(1 + len(each) // 60 for each in content.split("\n"))))


def line(content: Any) -> str:
    return visible(str(content), one_line=True)


def _letters(content: str) -> str:
    return re.sub(r"[\s_-]", "", content).casefold()
