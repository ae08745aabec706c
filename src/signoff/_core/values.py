"""What may be stored: plain JSON within the limits, and names."""

import dataclasses
import hashlib
import json
import math
import re
import sys
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any, TypeGuard

from pydantic import BaseModel, Secret, SecretBytes, SecretStr
from pydantic_core import to_jsonable_python

from signoff._core.errors import Invalid
from signoff._core.translatable import say

Args = dict[str, Any]

_NAME = re.compile(r"[^\x00-\x1f\x7f-\x9f\ud800-\udfff]{1,200}")
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_LONGEST_INTEGER = 10**4000  # Python and Pydantic refuse to read much longer ones back.
_DEEPEST = 150  # Pydantic stops reading JSON at a depth of 200.


@dataclasses.dataclass(frozen=True, kw_only=True)
class Limits:
    """The most that one call may store. Sizes are bytes of JSON.

    `args` also bounds one message, comment or context.
    """

    args: int = 1_000_000
    result: int = 8_000_000
    depth: int = 64

    def __post_init__(self) -> None:
        for field, value in vars(self).items():
            if not isinstance(value, int) or value < 1:
                raise Invalid(f"Limits({field}={value!r}) must be a whole number above zero.")
        if self.depth > _DEEPEST:
            raise Invalid(f"Limits(depth={self.depth}) can be {_DEEPEST} at the most.")


def plain(value: Any, what: str, limits: Limits, limit: str = "args") -> Any:
    """Return `value` as plain JSON data, or raise `Invalid` naming the part that cannot be."""
    copier = _Copier(what, limits, limit)
    try:
        copy = copier.copy(value, ())
    except Invalid:
        raise
    except Exception as error:  # From the value's own code, such as a model's serializer.
        raise Invalid(f"Cannot store {what}: reading it raised {describe(error)}") from error
    # The copier counts characters, to give up early. Bytes can be six times as many.
    if copier.size * 6 > copier.most and len(_encode(copy)) > copier.most:
        raise copier.too_large()
    return copy


def plain_args(args: Any, tool: str, limits: Limits) -> Args:
    if not isinstance(args, Mapping):
        raise Invalid(
            f"The arguments of {tool} must be a JSON object of names and values, "
            f"not {type(args).__name__}."
        )
    copy: Args = plain(args, say("the arguments of {tool}", tool=tool), limits)
    return copy


def text(value: str | None, what: str, limits: Limits) -> str | None:
    """Check free text, such as a comment. Half of a surrogate pair is written as its escape."""
    if value is None:
        return None
    if not isinstance(value, str):
        raise Invalid(f"{what.capitalize()} must be text, not {type(value).__name__}.")
    return str(plain(value.encode(errors="backslashreplace").decode(), what, limits))


def describe(error: BaseException) -> str:
    """An exception as text that is always fit to store."""
    try:
        words = f"{type(error).__name__}: {error}".removesuffix(": ")
    except Exception:  # Its own `__str__` is broken.
        words = type(error).__name__
    return shorten(words.encode(errors="backslashreplace").decode(), 4000)


def shorten(words: str, most: int) -> str:
    return words if len(words) <= most else words[: most - 1] + "…"


def is_name(value: object) -> TypeGuard[str]:
    return isinstance(value, str) and bool(_NAME.fullmatch(value) and value.strip())


def name(value: object, what: str) -> str:
    """Check an identifier: a run's id, a tool, a person or a group."""
    if not is_name(value):
        raise Invalid(
            say(
                "{what} must be text of 1 to 200 characters with no control characters, "
                "not {value}.",
                what=what,
                value=shorten(repr(value), 60),
            )
        )
    return value


def digest(*parts: Any) -> str:
    """A hash of JSON data that ignores the order of keys, and `1.0` against `1`."""
    return hashlib.sha256(_encode(_canonical(parts))).hexdigest()


def same(one: Any, other: Any) -> bool:
    """Whether two JSON values have the same digest. `==` would take `1` for `True`."""
    return one is other or digest(one) == digest(other)


def fingerprint(*parts: Any) -> str:
    """A digest short enough to index."""
    return digest(*parts)[:32]


def _canonical(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _canonical(value[key]) for key in sorted(value)}
    if isinstance(value, list | tuple):
        return [_canonical(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _encode(value: Any) -> bytes:
    return _ENCODER.encode(value).encode()


class _Copier:
    """Copies a value as JSON. Pydantic's dump would mask secrets, allow NaN and have no limit."""

    def __init__(self, what: str, limits: Limits, limit: str) -> None:
        self.what, self.depth, self.limit = what, limits.depth, limit
        self.most: int = getattr(limits, limit)
        self.size = 0

    def copy(self, value: Any, path: tuple[str | int, ...]) -> Any:
        self.size += len(value) + 1 if isinstance(value, str) else 1
        if self.size > self.most:
            raise self.too_large()
        # The usual types come first, since the checks below are slow.
        if (kind := type(value)) is str and value.isascii():
            return value
        if kind is dict or kind is list:
            return self._container(value, path)
        if isinstance(value, Enum):
            return self.copy(value.value, path)
        if value is None or isinstance(value, str | int | float):
            return self._scalar(value, path)
        if isinstance(value, Secret | SecretStr | SecretBytes):
            return self.copy(value.get_secret_value(), path)
        if isinstance(value, BaseModel):
            # An alias that is only for writing could not be read back.
            own = type(value).model_fields.values()
            by_alias = all(field.serialization_alias == field.validation_alias for field in own)
            return self.copy(value.model_dump(by_alias=by_alias, round_trip=True), path)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            fields = dataclasses.fields(value)
            return self.copy({field.name: getattr(value, field.name) for field in fields}, path)
        if isinstance(value, Mapping | list | tuple | set | frozenset):
            return self._container(value, path)
        numpy = sys.modules.get("numpy")
        # The sums of a data frame have these types.
        if numpy and isinstance(value, numpy.integer | numpy.bool_):
            return self.copy(value.item(), path)
        try:
            if not isinstance(value, Iterator):  # Reading one would use it up.
                return self.copy(to_jsonable_python(value), path)
        except ValueError:
            pass
        raise self._refusal(path, f"is of type {type(value).__name__}, which has no JSON form")

    def _scalar(self, value: str | float | None, path: tuple[str | int, ...]) -> Any:
        if isinstance(value, str):
            try:
                return value.encode().decode()
            except UnicodeEncodeError:
                raise self._refusal(path, "holds half of a surrogate pair") from None
        if isinstance(value, float) and not math.isfinite(value):
            raise self._refusal(path, f"is {value}, which JSON cannot hold")
        if isinstance(value, int) and abs(value) >= _LONGEST_INTEGER:
            raise self._refusal(path, "is an integer of more than 4,000 digits")
        self.size += len(str(value)) - 1
        return float(value) if isinstance(value, float) else value

    def _container(self, value: Any, path: tuple[str | int, ...]) -> Any:
        if len(path) >= self.depth:
            raise Invalid(
                f"Cannot store {self.what}: nested deeper than the limit of {self.depth} levels. "
                "Flatten the value, or raise `Limits(depth=…)`."
            )
        if self.size + 2 * len(value) > self.most + 1:  # An item and its comma, at the least.
            raise self.too_large()
        if type(value) is dict or isinstance(value, Mapping):
            keys = [str(self.copy(key, path)) for key in value]
            if len(set(keys)) < len(keys):
                raise self._refusal(path, "has two keys that are the same as text")
            return {k: self.copy(v, (*path, k)) for k, v in zip(keys, value.values(), strict=True)}
        items = [self.copy(item, (*path, index)) for index, item in enumerate(value)]
        # A set has another order in each process, and the order is part of a call's identity.
        return sorted(items, key=_encode) if isinstance(value, set | frozenset) else items

    def too_large(self) -> Invalid:
        size = f"{self.most / 1e6:g} MB" if self.most >= 100_000 else f"{self.most} bytes"
        return Invalid(
            say(
                "Cannot store {what}: over the limit of {size}. Pass a reference such as a "
                "file name instead, or raise `Limits({limit}=…)`.",
                what=self.what,
                size=size,
                limit=self.limit,
            )
        )

    def _refusal(self, path: tuple[str | int, ...], problem: str) -> Invalid:
        where = ".".join(map(str, path))
        return Invalid(
            f"Cannot store {self.what}: {where or 'it'} {problem}. Use JSON values, dates, "
            "decimals, enums, dataclasses or Pydantic models.",
            fields={where: problem},
        )
