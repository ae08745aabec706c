"""Converts Python values to JSON, and back to the same types in another process.

A stored class name never causes an import or runs code. It only selects a class that is already
loaded.
"""

import base64
import dataclasses
import sys
from collections.abc import Iterator
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from math import isfinite
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any
from uuid import UUID

from pydantic import AnyUrl, BaseModel, TypeAdapter

_CLASS = "$class"
_SCALARS = (date, time, timedelta, Decimal, UUID, PurePath, AnyUrl)
_COLLECTIONS = (list, tuple, set, frozenset)


class Unstorable(Exception):
    """A value, such as a connection, cannot be stored, or its class is not loaded here."""


def pack(value: Any, depth: int = 0) -> Any:
    kind = type(value)
    if depth > 20:
        raise Unstorable("it is nested too deeply")
    if value is None or kind in (bool, int, str) or (kind is float and isfinite(value)):
        return value
    if kind is list:
        return [pack(item, depth + 1) for item in value]
    if kind is dict and all(type(key) is str and key != _CLASS for key in value):
        return {key: pack(item, depth + 1) for key, item in value.items()}
    return {_CLASS: [kind.__module__, kind.__qualname__], "value": pack(_plain(value), depth + 1)}


def unpack(stored: Any) -> Any:
    if isinstance(stored, list):
        return [unpack(item) for item in stored]
    if not isinstance(stored, dict):
        return stored
    if _CLASS not in stored:
        return {key: unpack(item) for key, item in stored.items()}
    return _construct(_find_class(*stored[_CLASS]), unpack(stored["value"]))


def is_record(kind: type) -> bool:
    return dataclasses.is_dataclass(kind) or issubclass(kind, BaseModel | SimpleNamespace)


def fields(record: Any) -> dict[str, Any]:
    if isinstance(record, BaseModel):
        return dict(record)
    own = dataclasses.fields(record) if dataclasses.is_dataclass(record) else ()
    slots = {each.name: getattr(record, each.name, None) for each in own}
    return slots | dict(getattr(record, "__dict__", {}))


def _plain(value: Any) -> Any:
    kind = type(value)
    if isinstance(value, Enum):
        return value.value
    if is_record(kind):
        given = sorted(value.model_fields_set) if isinstance(value, BaseModel) else None
        return [fields(value), given]
    if kind is dict:
        return [list(pair) for pair in value.items()]
    if kind in _COLLECTIONS or hasattr(kind, "_make"):
        return list(value)
    if kind is bytes:
        return base64.b64encode(value).decode()
    if kind is float:
        return repr(value)
    if isinstance(value, _SCALARS):
        return TypeAdapter(kind).dump_python(value, mode="json")
    raise Unstorable(f"it is a {kind.__name__}")


def _construct(kind: Any, plain: Any) -> Any:
    if issubclass(kind, BaseModel):
        return kind.model_construct(set(plain[1]), **plain[0])
    if issubclass(kind, Enum) or kind in (dict, float, *_COLLECTIONS):
        return kind(plain)
    if is_record(kind):
        record = kind.__new__(kind)
        for name, value in plain[0].items():
            object.__setattr__(record, name, value)
        return record
    if issubclass(kind, tuple) and hasattr(kind, "_make"):
        return kind._make(plain)
    if kind is bytes:
        return base64.b64decode(plain)
    if issubclass(kind, _SCALARS):
        return TypeAdapter(kind).validate_python(plain)
    raise Unstorable(f"it is a {kind.__name__}")


def _find_class(module: str, name: str) -> type:
    """Find a loaded class.

    A script's `__main__` has another name in a worker, so this falls back on the class's name
    alone.
    """
    found = getattr(sys.modules.get(module), name, None)
    if isinstance(found, type):
        return found
    named = [each for each in _loaded_classes() if each.__qualname__ == name]
    if exact := [each for each in named if each.__module__ == module]:
        return exact[-1]
    moved = {each for each in named if "__main__" in (module, each.__module__)}
    if len(moved) != 1:
        raise Unstorable(f"this process has no class {module}.{name}")
    return moved.pop()


def _loaded_classes() -> Iterator[type]:
    seen: list[type] = [object]
    known = {id(object)}
    for kind in seen:
        subclasses: list[type] = type.__subclasses__(kind)
        for below in subclasses:
            if id(below) not in known:
                known.add(id(below))
                seen.append(below)
                yield below
