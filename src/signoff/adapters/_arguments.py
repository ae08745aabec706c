"""Converts validated arguments to JSON for the policy, and compares them with approved ones."""

import dataclasses
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, PydanticUserError, RootModel, TypeAdapter, ValidationError

from signoff.adapters._values import Args, as_json, as_text

CHANGED_AFTER_APPROVAL = "A hook or a validator would change the approved arguments."


def as_judged(validated: Args, given: Args) -> Args:
    """The validated arguments as JSON for the policy and the reviewer.

    Secrets stay masked in any argument that is not in `given`, since a hook may have added an API
    key.
    """
    return {k: plain(value) if k in given else as_json(value) for k, value in validated.items()}


def plain(value: Any) -> Any:
    """The value that the tool would get, as JSON.

    This avoids Pydantic's serializers, which could mask, round or leave out part of it.
    """
    value = as_builtin(value)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, Decimal) and value.is_finite() and Decimal(str(float(value))) == value:
        return float(value)  # A condition cannot compare text with a limit.
    return as_json(value)


def matches_approved(approved: Any, value: Any) -> bool:
    """Whether `value` equals the approved JSON, apart from validation's types and defaults."""
    if isinstance(value, set | frozenset) and isinstance(approved, list):
        approved = sorted(approved, key=as_text)
    parts = as_builtin(value)
    if isinstance(approved, dict) and isinstance(parts, dict):
        filled = value.model_fields_set if _has_fields(value) else ()
        return all(field_name(value, name) in approved for name in filled) and all(
            key in parts and matches_approved(item, parts[key]) for key, item in approved.items()
        )
    if isinstance(approved, list) and isinstance(parts, list):
        return len(approved) == len(parts) and all(map(matches_approved, approved, parts))
    with suppress(ValueError, TypeError, PydanticUserError):
        is_same = approved == plain(parts)
        return bool(is_same or TypeAdapter(type(parts)).validate_python(approved) == parts)
    return False


def as_builtin(value: Any) -> Any:
    """Convert a record or mapping to a dict, a collection to a list, a secret to its value."""
    if isinstance(value, RootModel):
        return as_builtin(value.root)
    if hasattr(value, "get_secret_value"):
        return value.get_secret_value()
    if isinstance(value, BaseModel):
        return {field_name(value, name): item for name, item in value}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    if isinstance(value, set | frozenset):  # Sorted, so that each process gets the same order.
        return sorted(value, key=as_text)
    if isinstance(value, Mapping):
        return {str(as_json(key)): item for key, item in value.items()}
    return list(value) if isinstance(value, tuple) else value


def field_name(model: BaseModel, name: str) -> str:
    """The name under which the model and the reviewer know a field."""
    alias = getattr(type(model).model_fields.get(name), "validation_alias", None)
    return alias if isinstance(alias, str) else name


def describe_invalid(error: ValidationError) -> str:
    """What is wrong with the arguments. The error's own text would quote them, secrets included."""
    return error.json(include_url=False, include_context=False, include_input=False)


def _has_fields(value: Any) -> bool:
    return isinstance(value, BaseModel) and not isinstance(value, RootModel)
