"""Validates and interprets a tool's arguments with its JSON Schema."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import cache, reduce
from itertools import filterfalse
from typing import TYPE_CHECKING, Any

from signoff._core import formats, schema_errors
from signoff._core.errors import Invalid
from signoff._core.forks import guarded
from signoff._core.translatable import say
from signoff._core.values import Args, shorten

if TYPE_CHECKING:
    from jsonschema import FormatChecker
    from jsonschema.exceptions import ValidationError as SchemaError
    from jsonschema.protocols import Validator

Schema = dict[str, Any]

_MOST_NAMED = 20


@guarded
def check_schema(schema: Schema, what: str) -> Schema:
    from jsonschema import SchemaError

    try:
        if not isinstance(schema, dict):
            raise SchemaError("it must be a dict")
        json.dumps(schema, allow_nan=False)
        _validator(schema).check_schema(schema, format_checker=formats.patterns())  # type: ignore[call-arg]
    except (TypeError, ValueError) as error:
        raise Invalid(f"{what} is not a valid JSON Schema: {error}.") from None
    except SchemaError as error:
        raise Invalid(f"{what} is not a valid JSON Schema: {error.message}.") from None
    return schema


@guarded
def validate(value: Any, schema: Schema, what: str, secrets: frozenset[str] = frozenset()) -> None:
    """Raise `Invalid`, naming each field of a program's `value` that the schema does not allow."""
    _check(value, schema, what, secrets, _validator(schema).iter_errors)


@guarded
def validate_typed(
    value: Any, schema: Schema, what: str, secrets: frozenset[str] = frozenset(), before: Any = None
) -> None:
    """As `validate`, for what a person gives in place of `before`. Every `format` counts.

    Text that they did not change is accepted, since the tool may take more than its schema says.
    """
    kept, validator = set(_texts(before)), _validator(schema, formats.strict())

    def is_excused(error: "SchemaError") -> bool:
        if error.validator == "format":
            place = tuple(part for part in error.absolute_path if isinstance(part, str))
            return (place, error.instance) in kept
        # A union holds if one of its options has no other fault.
        faults = [(each.schema_path[0], each) for each in error.context or () if each.schema_path]
        options = {option for option, _ in faults}
        failed = {option for option, fault in faults if not is_excused(fault)}
        return bool(options - failed)

    _check(
        value, schema, what, secrets, lambda it: filterfalse(is_excused, validator.iter_errors(it))
    )


def validate_edit(
    args: Args, before: Args, tool: str, parameters: Schema | None, secrets: frozenset[str]
) -> None:
    """Check the arguments that a person gives a call in place of `before`."""
    what = say("These arguments do not fit {tool}", tool=tool)
    validate_typed(args, closed(parameters or {}, before), what, secrets, before)


def closed(schema: Schema, known: Iterable[str]) -> Schema:
    """Forbid unknown names, since a tool may ignore a misspelt one and run with the old value."""
    opens = {"additionalProperties", "patternProperties", "$ref", "allOf", "anyOf", "oneOf", "if"}
    if not schema.get("properties") or opens & schema.keys():
        return schema
    fields = dict.fromkeys(known, True) | schema["properties"]
    return schema | {"properties": fields, "additionalProperties": False}


def with_parsed_text(value: Any, schema: Schema, root: Schema | None = None) -> Any:
    """Parse text as JSON wherever the schema allows no text, as a tool that reads "5" as 5 does."""
    root = root or schema
    forms = list(_forms(schema, root))
    if isinstance(value, list):
        items = {"anyOf": [form.get("items") for form in forms]}
        return [with_parsed_text(item, items, root) for item in value]
    if isinstance(value, dict):
        return {
            name: with_parsed_text(item, {"anyOf": [_field(form, name) for form in forms]}, root)
            for name, item in value.items()
        }
    types = [form["type"] for form in forms if "type" in form]
    if isinstance(value, str) and types and not any("string" in each for each in types):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def mismatch(what: str, fields: dict[str, str]) -> Invalid:
    named = [
        say("{field}: {problem}", field=shorten(path, 200), problem=why) if path else why
        for path, why in fields.items()
    ]
    if len(named) > _MOST_NAMED:
        named[_MOST_NAMED:] = ["…"]
    problems = reduce(
        lambda first, next: say("{problems}; {problem}", problems=first, problem=next), named
    )
    return Invalid(say("{what}: {problems}.", what=what, problems=problems), fields=fields)


def with_defaults(args: Args, schema: Schema) -> Args:
    """Add the defaults that were left out, so that a reviewer sees all that will run."""
    return args | {
        name: field["default"]
        for name, field in schema.get("properties", {}).items()
        if name not in args
        and isinstance(field, dict)
        and "default" in field
        # Published schemas often give `null` as the default of a field that cannot be null.
        and _validator(schema).evolve(schema=field).is_valid(field["default"])
    }


def with_numbers(value: Any, schema: Schema, root: Schema | None = None) -> Any:
    """Turn decimals, which JSON holds as text, into numbers that a condition can compare."""
    root = root or schema
    if not isinstance(value, str | list | dict):
        return value
    forms = list(_forms(schema, root))
    if isinstance(value, str):
        numeric = any(form.get("format") == "decimal" for form in forms) and any(
            form.get("type") == "number" for form in forms
        )
        return _number(value) if numeric else value
    if isinstance(value, list):
        items = {"anyOf": [form.get("items") for form in forms]}
        return [with_numbers(item, items, root) for item in value]
    return {
        name: with_numbers(item, {"anyOf": [_field(form, name) for form in forms]}, root)
        for name, item in value.items()
    }


def part_described(result: Any, returns: Schema | None) -> Any:
    """The part of a result that `returns` describes: all of it, except for an MCP result."""
    if not (
        returns and isinstance(result, dict) and result.keys() >= {"content", "structuredContent"}
    ):
        return result
    inner = result["structuredContent"]
    wrapped = isinstance(inner, dict) and list(inner) == ["result"]
    return inner["result"] if wrapped and "result" not in returns.get("properties", ()) else inner


def secret_names(schema: Schema) -> frozenset[str]:
    """The names of the fields, at any depth, that hold a `SecretStr`."""

    def is_secret(field: Any) -> bool:
        return any(
            form.get("format") == "password"
            for outer in _forms(field, schema)
            for part in (outer, outer.get("items"), outer.get("additionalProperties"))
            for form in _forms(part, schema)
        )

    def search(node: Any) -> Iterator[str]:
        if isinstance(node, dict) and isinstance(fields := node.get("properties"), dict):
            yield from (name for name, field in fields.items() if is_secret(field))
        if isinstance(node, dict | list):
            for child in node.values() if isinstance(node, dict) else node:
                yield from search(child)

    return frozenset(search(schema))


def _forms(node: Any, root: Schema, seen: frozenset[str] = frozenset()) -> Iterator[Schema]:
    """Each shape that `node` allows, through unions and references within the schema."""
    if not isinstance(node, dict):
        return
    yield node
    ref = node.get("$ref")
    if isinstance(ref, str) and ref.startswith("#") and ref not in seen:
        target: Any = root
        for part in ref.split("/")[1:]:
            target = target.get(part) if isinstance(target, dict) else None
        yield from _forms(target, root, seen | {ref})
    for keyword in ("anyOf", "oneOf", "allOf"):
        for option in node.get(keyword, ()):
            yield from _forms(option, root, seen)


def _field(form: Schema, name: str) -> Any:
    return form.get("properties", {}).get(name, form.get("additionalProperties"))


def _number(words: str) -> float | str:
    try:
        number = Decimal(words)
    except InvalidOperation:
        return words
    return float(number) if number.is_finite() else words


def _check(
    value: Any,
    schema: Schema,
    what: str,
    secrets: frozenset[str],
    errors_of: Callable[[Any], Iterable["SchemaError"]],
) -> None:
    from referencing.exceptions import Unresolvable

    try:
        errors = list(errors_of(value))
        # A schema checks a decimal's digits on its text form, and its bounds on its number form.
        if not errors and (numbers := with_numbers(value, schema)) != value:
            errors = list(errors_of(numbers))
    except (RecursionError, re.error) as error:
        raise Invalid(
            say(
                "{what}: the schema cannot be applied ({why}). Correct it.",
                what=what,
                why=str(error),
            )
        ) from None
    except Unresolvable as error:
        raise Invalid(
            say(
                "{what}: the schema refers to {ref}, which is not in it.",
                what=what,
                ref=repr(error.ref),
            )
        ) from None
    if fields := dict(each for error in errors for each in schema_errors.of(error, secrets)):
        raise mismatch(what, fields)


def _texts(value: Any, place: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each string with the field names that lead to it. Indexes are left out, as items can move."""
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, place)
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _texts(item, (*place, name))


@guarded
def _validator(schema: Schema, checker: "FormatChecker | None" = None) -> "Validator":
    # jsonschema takes longer to import than the rest of Signoff, and most calls never need it.
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry

    kind = _with_our_patterns(validators.validator_for(schema, default=Draft202012Validator))
    # With no registry of ours, jsonschema would fetch a `$ref` that is a URL.
    return kind(schema, registry=Registry(), format_checker=checker or formats.lenient())


@cache
def _with_our_patterns(kind: "type[Validator]") -> "type[Validator]":
    from jsonschema import exceptions, validators

    def check(_: "Validator", pattern: str, value: Any, __: Schema) -> Iterator["SchemaError"]:
        if isinstance(value, str) and not formats.matcher(pattern)(value):
            yield exceptions.ValidationError(f"{value!r} does not match {pattern!r}")

    extended: type[Validator] = validators.extend(kind, {"pattern": check})  # type: ignore[no-untyped-call]
    return extended
