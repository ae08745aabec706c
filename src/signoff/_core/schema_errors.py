"""What is wrong with a value that breaks its schema, in sentences that a page can translate."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from signoff._core import formats
from signoff._core.translatable import say
from signoff._core.values import shorten

if TYPE_CHECKING:
    from jsonschema.exceptions import ValidationError


def of(error: "ValidationError", secrets: frozenset[str]) -> Iterator[tuple[str, str]]:
    """The path of each field that `error` is about, and what is wrong there."""
    from jsonschema.exceptions import best_match

    error = best_match([error]) or error
    path = [str(part) for part in error.absolute_path]
    if error.validator in ("required", "dependentRequired"):
        for name in _missing(error):
            yield ".".join([*path, name]), say("is required")
        return
    hidden = secrets.intersection(path) or (secrets and isinstance(error.instance, dict | list))
    shown = say("it") if hidden else shorten(repr(error.instance), 80)
    yield ".".join(path), _sentence(error, shown)


def _missing(error: "ValidationError") -> list[str]:
    given: Any = error.instance
    rule: Any = error.validator_value
    if isinstance(rule, dict):
        rule = [name for cause, names in rule.items() if cause in given for name in names]
    return [name for name in rule if name not in given]


def _sentence(error: "ValidationError", value: str) -> str:
    rule: Any = error.validator_value
    limit = shorten(repr(rule), 500)
    match error.validator:
        case "type":
            types = ", ".join(map(repr, rule)) if isinstance(rule, list) else limit
            return say("{value} is not of type {types}", value=value, types=types)
        case "enum":
            return say("{value} is not one of {options}", value=value, options=limit)
        case "const":
            return say("{value} is not {expected}", value=value, expected=limit)
        case "format" if example := formats.EXAMPLES.get(rule):
            return say(
                "{value} is not a valid {format}, such as {example}",
                value=value,
                format=rule,
                example=example,
            )
        case "format":
            return say("{value} is not a valid {format}", value=value, format=rule)
        case "pattern":
            return say("{value} does not match {pattern}", value=value, pattern=limit)
        case "minimum":
            return say("{value} is less than the minimum of {limit}", value=value, limit=limit)
        case "maximum":
            return say("{value} is greater than the maximum of {limit}", value=value, limit=limit)
        case "exclusiveMinimum":
            return say("{value} is not more than {limit}", value=value, limit=limit)
        case "exclusiveMaximum":
            return say("{value} is not less than {limit}", value=value, limit=limit)
        case "multipleOf":
            return say("{value} is not a multiple of {limit}", value=value, limit=limit)
        case "minLength" | "minItems" | "minProperties":
            return say("{value} is too short: the least is {limit}", value=value, limit=limit)
        case "maxLength" | "maxItems" | "maxProperties":
            return say("{value} is too long: the most is {limit}", value=value, limit=limit)
        case "uniqueItems":
            return say("{value} has the same item twice", value=value)
        case "additionalProperties":
            return say("there is no field named {names}", names=shorten(_unknown(error), 500))
        case "anyOf" | "oneOf" if error.context:
            return say("{value} has none of the forms that are allowed", value=value)
        case None:
            return say("{value} is not allowed here", value=value)
    return say(
        "{value} breaks the schema's rule {rule}", value=value, rule=f"{error.validator}: {limit}"
    )


def _unknown(error: "ValidationError") -> str:
    given: Any = error.instance
    schema: Any = error.schema
    patterns = [*map(formats.matcher, schema.get("patternProperties", ()))]
    named = schema.get("properties", ())
    return ", ".join(
        repr(name) for name in given if name not in named and not any(p(name) for p in patterns)
    )
