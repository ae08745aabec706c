"""What a tool's JSON Schema says about its arguments."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal, InvalidOperation
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any
from uuid import UUID

from pydantic import TypeAdapter, ValidationError
from pydantic_core import SchemaError as PatternError
from pydantic_core import SchemaValidator, core_schema

from signoff._model.errors import Invalid
from signoff._model.forks import guarded
from signoff._model.values import Args, shorten

if TYPE_CHECKING:
    from jsonschema import FormatChecker
    from jsonschema.exceptions import ValidationError as SchemaError
    from jsonschema.protocols import Validator

Schema = dict[str, Any]

_FORMATS = {
    "date": date,
    "date-time": datetime,
    "decimal": Decimal,
    "duration": timedelta,
    "time": time,
    "uuid": UUID,
}


@guarded
def check_schema(schema: Schema, what: str) -> Schema:
    from jsonschema import SchemaError

    try:
        if not isinstance(schema, dict):
            raise SchemaError("it must be a dict")
        json.dumps(schema, allow_nan=False)
        _validator(schema).check_schema(schema, format_checker=_pattern_checker())  # type: ignore[call-arg]
    except (TypeError, ValueError) as error:
        raise Invalid(f"{what} is not a valid JSON Schema: {error}.") from None
    except SchemaError as error:
        raise Invalid(f"{what} is not a valid JSON Schema: {error.message}.") from None
    return schema


@guarded
def validate(value: Any, schema: Schema, what: str, secrets: frozenset[str] = frozenset()) -> None:
    """Raise `Invalid`, naming each field of `value` that the schema does not allow."""
    from referencing.exceptions import Unresolvable

    try:
        errors = list(_validator(schema).iter_errors(value))
        # A decimal's places are stated for its form as text, and its bounds for that as a number.
        if not errors and (numbers := with_numbers(value, schema)) != value:
            errors = list(_validator(schema).iter_errors(numbers))
    except (RecursionError, re.error) as error:
        raise Invalid(f"{what}: the schema cannot be applied ({error}). Correct it.") from None
    except Unresolvable as error:
        raise Invalid(f"{what}: the schema refers to {error.ref!r}, which is not in it.") from None
    if fields := dict(_complaint(error, secrets) for error in errors):
        raise mismatch(what, fields)


def closed(schema: Schema, known: Iterable[str]) -> Schema:
    """For a person's arguments. A tool may ignore a misspelt name, and run with the old value."""
    opens = {"additionalProperties", "patternProperties", "$ref", "allOf", "anyOf", "oneOf", "if"}
    if not schema.get("properties") or opens & schema.keys():
        return schema
    fields = dict.fromkeys(known, True) | schema["properties"]
    return schema | {"properties": fields, "additionalProperties": False}


def with_parsed_text(value: Any, schema: Schema, root: Schema | None = None) -> Any:
    """Read text as JSON wherever the schema wants no text, as a tool that takes "5" for 5 would."""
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
    problems = "; ".join(f"{path}: {why}" if path else why for path, why in fields.items())
    return Invalid(f"{what}: {shorten(problems, 2000)}.", fields=fields)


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


def _complaint(error: "SchemaError", secrets: frozenset[str]) -> tuple[str, str]:
    from jsonschema.exceptions import best_match

    error = best_match([error]) or error
    path = [str(part) for part in error.absolute_path]
    if error.validator == "required":
        missing = next(n for n in error.validator_value if repr(n) in error.message)  # type: ignore[union-attr]
        return ".".join([*path, missing]), "is required"
    shown = repr(error.instance)
    hidden = secrets.intersection(path) or (secrets and isinstance(error.instance, dict | list))
    return ".".join(path), error.message.replace(shown, "it" if hidden else shorten(shown, 80))


@guarded
def _validator(schema: Schema) -> "Validator":
    # jsonschema takes longer to import than the rest of Signoff, and most calls never need it.
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry

    kind = _with_our_patterns(validators.validator_for(schema, default=Draft202012Validator))
    # With no registry of ours, jsonschema would fetch a `$ref` that is a URL.
    return kind(schema, registry=Registry(), format_checker=_format_checker())


@cache
def _with_our_patterns(kind: "type[Validator]") -> "type[Validator]":
    from jsonschema import exceptions, validators

    def check(_: "Validator", pattern: str, value: Any, __: Schema) -> Iterator["SchemaError"]:
        if isinstance(value, str) and not _matcher(pattern)(value):
            yield exceptions.ValidationError(f"{value!r} does not match {pattern!r}")

    extended: type[Validator] = validators.extend(kind, {"pattern": check})  # type: ignore[no-untyped-call]
    return extended


@lru_cache(1000)
def _matcher(pattern: str) -> Callable[[str], object]:
    """Pydantic's engine knows `\\p{L}` and takes linear time. Only `re` can look around."""
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python
    except PatternError:
        return re.compile(pattern).search


@cache
def _pattern_checker() -> "FormatChecker":
    from jsonschema import FormatChecker

    checker = FormatChecker(formats=())
    checker.checks("regex", raises=re.error)(
        lambda it: not isinstance(it, str) or bool(_matcher(it))
    )
    return checker


@cache
def _format_checker() -> "FormatChecker":
    """Formats are checked by Pydantic, since that is what will read the value for the tool."""
    from jsonschema import FormatChecker

    checker = FormatChecker(formats=())
    for name, kind in _FORMATS.items():
        adapter: TypeAdapter[Any] = TypeAdapter(kind)

        def check(value: object, adapter: TypeAdapter[Any] = adapter) -> bool:
            return not isinstance(value, str) or adapter.validate_python(value) is not None

        checker.checks(name, raises=ValidationError)(check)
    return checker
