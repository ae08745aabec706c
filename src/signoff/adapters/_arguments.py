"""Arguments that a framework has validated: as they are judged, and against what was approved."""

import dataclasses
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, PydanticUserError, RootModel, TypeAdapter, ValidationError

from signoff.adapters._values import Args, as_json, as_text

CHANGED = "A hook or a validator would change the approved arguments."


def as_judged(validated: Args, given: Args) -> Args:
    """What a hook has added to the arguments that were `given` may be a key, and stays masked."""
    return {k: plain(value) if k in given else as_json(value) for k, value in validated.items()}


def plain(value: Any) -> Any:
    """What the tool would get, as JSON. A serializer could mask, round or leave out part of it."""
    value = opened(value)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, Decimal) and value.is_finite() and Decimal(str(float(value))) == value:
        return float(value)  # A condition cannot compare text with a limit.
    return as_json(value)


def keeps(approved: Any, value: Any) -> bool:
    """Whether validation has only given what was approved its types and its defaults."""
    if isinstance(value, set | frozenset) and isinstance(approved, list):
        approved = sorted(approved, key=as_text)
    parts = opened(value)
    if isinstance(approved, dict) and isinstance(parts, dict):
        filled = value.model_fields_set if _has_fields(value) else ()
        return all(given_as(value, name) in approved for name in filled) and all(
            key in parts and keeps(item, parts[key]) for key, item in approved.items()
        )
    if isinstance(approved, list) and isinstance(parts, list):
        return len(approved) == len(parts) and all(map(keeps, approved, parts))
    with suppress(ValueError, TypeError, PydanticUserError):
        is_same = approved == plain(parts)
        return bool(is_same or TypeAdapter(type(parts)).validate_python(approved) == parts)
    return False


def opened(value: Any) -> Any:
    """A record or a mapping as a dict, a collection as a list, and a secret as its value."""
    if isinstance(value, RootModel):
        return opened(value.root)
    if hasattr(value, "get_secret_value"):
        return value.get_secret_value()
    if isinstance(value, BaseModel):
        return {given_as(value, name): item for name, item in value}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    if isinstance(value, set | frozenset):  # In an order that is the same in each process.
        return sorted(value, key=as_text)
    if isinstance(value, Mapping):
        return {str(as_json(key)): item for key, item in value.items()}
    return list(value) if isinstance(value, tuple) else value


def given_as(model: BaseModel, name: str) -> str:
    """The name under which the model and the reviewer know a field."""
    alias = getattr(type(model).model_fields.get(name), "validation_alias", None)
    return alias if isinstance(alias, str) else name


def describe_invalid(error: ValidationError) -> str:
    """What is wrong with the arguments. The error's own text would quote them, secrets included."""
    return error.json(include_url=False, include_context=False, include_input=False)


def _has_fields(value: Any) -> bool:
    return isinstance(value, BaseModel) and not isinstance(value, RootModel)
