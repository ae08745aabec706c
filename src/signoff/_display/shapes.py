"""The kinds of value that a JSON Schema allows in one place, with references and unions resolved.

This only chooses how to ask a person for a value. `_core.schema` checks whether it is allowed.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any
from urllib.parse import unquote

from signoff._core.schema import Schema
from signoff._display.diff import same

_TYPES = {
    str: "string",
    float: "number",
    int: "integer",
    bool: "boolean",
    list: "array",
    dict: "object",
}
_COMBINING = ("$ref", "allOf", "anyOf", "oneOf")
_MOST_FORMS = 1000
_DEEPEST = 8


@dataclass(frozen=True)
class Shape:
    """One kind of value. `type` is `decimal`, `choice` (see `options`), or a JSON type but null."""

    type: str
    rules: Schema = field(default_factory=dict)
    root: Schema = field(default_factory=dict)
    options: tuple[tuple[Any, str | None], ...] = ()
    """Each value with its title."""

    @property
    def properties(self) -> dict[str, Any]:
        return dict(self.rules.get("properties", {}))

    @property
    def required(self) -> list[str]:
        names = self.rules.get("required")
        return names if isinstance(names, list) else []

    def within(self, key: str | int) -> "Place":
        """The place of an object's field or of a list's item."""
        if isinstance(key, str):
            node = self.properties.get(key, self.rules.get("additionalProperties"))
        else:
            rest = self.rules.get("items")
            first = rest if isinstance(rest, list) else self.rules.get("prefixItems", [])
            node = first[key] if key < len(first) else rest
        return Place(node, self.root)

    def fit(self, value: Any) -> int:
        """A score for how well the value suits this shape, or 0 if it does not suit it at all."""
        kind = _TYPES.get(type(value))
        if kind is None:
            return 0
        if self.type == "choice":
            return 3 * any(same(value, option) for option, _ in self.options)
        if self.type == kind == "object":
            tags = [
                (self.within(name).tag, value[name]) for name in self.properties if name in value
            ]
            tagged = all(tag is None or tag.fit(item) for tag, item in tags)
            complete = set(value) >= set(self.required)
            return 1 + 4 * tagged + 2 * complete + (set(value) <= set(self.properties))
        near = {"number": ["integer"], "decimal": ["string", "number", "integer"]}
        whole = self.type == "integer" and isinstance(value, float) and value.is_integer()
        return 2 if self.type == kind else int(whole or kind in near.get(self.type, ()))


class Place:
    """A whole schema, or one field or item in it, with the shapes that it allows."""

    def __init__(self, node: Any, root: Schema | None = None) -> None:
        node = node if isinstance(node, dict) else {}
        root = node if root is None else root
        forms = list(islice(_forms(node, root), _MOST_FORMS))
        shapes = [shape for form in forms for shape in _shapes(form, root)]
        self.nullable = any(shape.type in ("null", "any") for shape in shapes)
        self.open = all(shape.type == "null" for shape in shapes) or any(
            shape.type == "any" for shape in shapes
        )
        """True if the schema does not say what belongs here."""
        self.shapes = _joined([shape for shape in shapes if shape.type not in ("null", "any")])
        if self.open:
            said = {shape.type for shape in self.shapes} | {"integer"}
            self.shapes += [Shape(kind) for kind in _TYPES.values() if kind not in said]
        # A title behind a reference is the name of a class, and says less than the field's name.
        self.title: str | None = node.get("title")
        self.about: Schema = forms[0] | node if len(self.shapes) == 1 and forms else node

    @property
    def tag(self) -> Shape | None:
        """The shape if it allows only one value, as the discriminator field of a union does."""
        first = self.shapes[0]
        return first if len(self.shapes) == len(first.options) == 1 else None

    def shapes_for(self, value: Any) -> tuple[list[Shape], int]:
        """The shapes to offer, and the index of the value's own, which is added if missing."""
        shapes, kind = self.shapes, _TYPES.get(type(value))
        fits = [shape.fit(value) for shape in shapes]
        if kind is None or any(fits):
            return shapes, fits.index(max(fits))
        if len(shapes) == 1 and shapes[0].options and not isinstance(value, list | dict):
            return [replace(shapes[0], options=(*shapes[0].options, (value, None)))], 0
        return [*shapes, Shape(kind)], len(shapes)


def _forms(node: Any, root: Schema, depth: int = 0) -> Iterator[Schema]:
    """Each alternative that `node` allows, as one schema with nothing left to combine."""
    if not isinstance(node, dict) or depth > _DEEPEST:
        yield from [] if node is False else [{}]
        return
    if node.get("not") in ({}, True):
        return
    unions = [node[keyword] for keyword in ("anyOf", "oneOf") if keyword in node]
    unions += [[part] for part in node.get("allOf", ())]
    if "$ref" in node:
        unions.append([_target(node["$ref"], root)])
    forms = [{key: rule for key, rule in node.items() if key not in _COMBINING}]
    for union in unions:
        others = (form for option in union for form in _forms(option, root, depth + 1))
        merged = (_merged(form, other) for other in others for form in tuple(forms))
        forms = list(islice(merged, _MOST_FORMS))
    yield from forms


def _target(ref: str, root: Schema) -> Any:
    target: Any = root if ref == "#" or ref.startswith("#/") else None
    for part in ref.split("/")[1:]:
        if isinstance(target, list):
            target = {str(index): item for index, item in enumerate(target)}
        name = unquote(part).replace("~1", "/").replace("~0", "~")
        target = target.get(name) if isinstance(target, dict) else None
    return target


def _merged(outer: Schema, inner: Schema) -> Schema:
    merged = inner | outer
    if "title" in inner:
        merged["title"] = inner["title"]  # It names the alternative, not the field.
    if "properties" in outer and "properties" in inner:
        one, other = outer["properties"], inner["properties"]
        both = {name: {"allOf": [one[name], other[name]]} for name in one.keys() & other.keys()}
        merged["properties"] = one | other | both
    if "required" in outer and "required" in inner:
        merged["required"] = [*outer["required"], *inner["required"]]
    return merged


def _shapes(form: Schema, root: Schema) -> Iterator[Shape]:
    if "const" in form or form.get("enum"):
        values = [form["const"]] if "const" in form else form["enum"]
        title = form.get("title") if "const" in form else None
        if options := tuple((value, title) for value in values if value is not None):
            yield Shape("choice", form, root, options)
        if None in values:
            yield Shape("null")
        return
    implied = "object" if "properties" in form else "array" if "items" in form else "any"
    types = form.get("type", implied)
    for kind in types if isinstance(types, list) else [types]:
        decimal = kind == "string" and form.get("format") == "decimal"
        known = kind in (*_TYPES.values(), "null")
        yield Shape("decimal" if decimal else kind if known else "any", form, root)


def _joined(shapes: list[Shape]) -> list[Shape]:
    """Merge the alternatives that a person would type in the same way."""
    types = {shape.type for shape in shapes}
    widest = next((kind for kind in ("decimal", "number") if kind in types), "integer")
    groups: dict[str | int, list[Shape]] = {}
    for index, shape in enumerate(shapes):
        kind = widest if shape.type in ("integer", "number") else shape.type
        groups.setdefault(index if kind in ("object", "array") else kind, []).append(shape)
    joined = []
    for key, (first, *rest) in groups.items():
        if rest:
            shared = {
                name: rule
                for name, rule in first.rules.items()
                if all(shape.rules.get(name) == rule for shape in rest)
            }
            options = tuple(option for shape in (first, *rest) for option in shape.options)
            first = Shape(str(key), shared, first.root, options)
        joined.append(first)
    if len(joined) == 1 and len(joined[0].options) == 1:
        # With only one constant, the title belongs to the field and not to the option.
        return [replace(joined[0], options=((joined[0].options[0][0], None),))]
    return joined
