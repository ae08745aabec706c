"""Reads a value from the tree of fields, and puts each error beside its field."""

import operator
from collections.abc import Mapping
from typing import Any

from signoff._core.translatable import translate
from signoff._display.text import as_json
from signoff._display.translations import N_
from signoff._server.inbox.form.controls import ABSENT, InputError, Secret
from signoff._server.inbox.form.fields import Field
from signoff._server.inbox.language import _

_BOUNDS = {
    "minimum": (operator.lt, N_("Enter {limit} or more.")),
    "maximum": (operator.gt, N_("Enter {limit} or less.")),
    "exclusiveMinimum": (operator.le, N_("Enter more than {limit}.")),
    "exclusiveMaximum": (operator.ge, N_("Enter less than {limit}.")),
}
_LENGTHS = {
    "minLength": (operator.lt, N_("Too short: the least number of characters is {limit}.")),
    "maxLength": (operator.gt, N_("Too long: the greatest number of characters is {limit}.")),
}
_COUNTS = {
    "minItems": (operator.lt, N_("Too few items: the least is {limit}.")),
    "maxItems": (operator.gt, N_("Too many items: the most is {limit}.")),
}


def read(field: Field, path: tuple[str | int, ...] = ()) -> Any:
    """Set `value`, `path` and `error` on the field and all within it."""
    field.path = ".".join(map(str, path))
    if not field.present:
        field.value = field.stored if field.fresh and not field.extra else nothing(field)
    elif control := field.control:
        if not control.touched and not field.switched:
            field.value = field.stored
        elif control.blank:
            field.value = when_blank(field)
        else:
            try:
                field.value = control.read()
            except InputError as error:
                field.value, field.error = control.text, str(error)
    elif field.shape.type == "object":
        given = {c.key: read(c, (*path, str(c.key))) for c in field.children}
        order = [*(() if field.fresh else field.start), *given]
        field.value = {key: given[key] for key in order if given[key] is not ABSENT}
    else:
        field.value = []
        for child in field.children:
            if read(child, (*path, len(field.value))) is not ABSENT or child.error:
                field.value.append(child.value)
            else:
                child.path = None
    return field.value


def nothing(field: Field) -> Any:
    return None if field.place.nullable and not field.extra else ABSENT


def when_blank(field: Field) -> Any:
    """What the field holds if it is left blank. Its placeholder says so."""
    control = field.control
    if control and not field.switched and (not control.first or isinstance(control, Secret)):
        return field.stored
    if field.place.nullable and not (field.place.open and field.shape.type == "string"):
        return None
    # Left out, a field would take its default, which is not what clearing it asks for.
    stays = field.required or field.extra or "default" in field.place.about
    text = field.shape.type == "string" and "format" not in field.shape.rules
    return "" if stays and text else ABSENT


def mark_missing(root: Field) -> None:
    """A required field that the agent left out is not the reader's mistake, and can stay out."""
    for field in root.walk():
        theirs = field.parent is None or field.parent.fresh or field.stored is not ABSENT
        missing = field.required and field.value is ABSENT and not isinstance(field.key, int)
        if isinstance(field.control, Secret) and field.control.is_lost and field.present:
            field.error = field.control.note
        if missing and theirs and not field.error:
            field.error = _("This is required.")


def place_errors(root: Field, errors: Mapping[str, str]) -> None:
    """Put each complaint beside its field, or else beside the nearest that holds that field."""
    fields = {field.path: field for field in root.walk()}
    for path, said in errors.items():
        nearest, complaint = path, translate(said, _)
        while nearest not in fields:
            nearest = nearest.rpartition(".")[0]
        field = fields[nearest]
        if nearest == path:
            field.error = field.error or _advice(field) or complaint
        else:
            rest = path.removeprefix(nearest).removeprefix(".")
            field.error = "\n".join(filter(None, [field.error, f"{rest}: {complaint}"]))


def _advice(field: Field) -> str | None:
    """A common validation error, reworded as what the person should enter."""
    value, rules = field.value, field.shape.rules
    if value is ABSENT:
        return _("This is required.")
    if field.shape.type == "choice":
        return _("Choose one of the options.")
    if isinstance(value, int | float | str | list):
        limits = (
            _LENGTHS if isinstance(value, str) else _COUNTS if isinstance(value, list) else _BOUNDS
        )
        size = len(value) if isinstance(value, str | list) else value
        for keyword, (breaks, message) in limits.items():
            if isinstance(limit := rules.get(keyword), int | float) and breaks(size, limit):
                return _(message).format(limit=as_json(limit))
    return None
