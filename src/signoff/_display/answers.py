"""Describes the answer that a person gives to a question, or in place of a result."""

from typing import Any

from signoff._core.records import Review
from signoff._core.schema import Schema, part_described
from signoff._core.translatable import either
from signoff._display.shapes import Place, Shape
from signoff._display.text import as_json

_KINDS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "decimal": "a number",
    "boolean": "true or false",
    "array": "a JSON list",
    "object": "a JSON object",
}


def schema_of(review: Review) -> Schema | None:
    return review.parameters if review.kind == "question" else review.returns


def is_nothing(schema: Schema | None) -> bool:
    """Whether null is the only answer, as for a function that returns None."""
    return schema is not None and schema.get("type") == "null"


def to_correct(review: Review) -> Any:
    """The result that an answer replaces."""
    return part_described(review.result, review.returns)


def wanted(place: Place) -> str:
    """The values that a place accepts, in words for a terminal."""
    kinds = [*map(_kind, place.shapes), *["null"] * place.nullable]
    return either(dict.fromkeys(kinds)) if kinds else ""


def _kind(shape: Shape) -> str:
    if shape.options:
        spelled = (each if isinstance(each, str) else as_json(each) for each, _ in shape.options)
        return f"one of {', '.join(spelled)}"
    names = [name + " (optional)" * (name not in shape.required) for name in shape.properties]
    return _KINDS[shape.type] + f" with {', '.join(names)}" * bool(names)
