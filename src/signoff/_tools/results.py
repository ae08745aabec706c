"""Results that JSON alone would not give back: bytes, data frames, objects with no annotation.

The store keeps the name of the type beside the JSON. That name never causes an import: it only
selects among the classes that the tool's own code can see.
"""

import base64
import dataclasses
from contextlib import suppress
from types import ModuleType
from typing import Any, NamedTuple, TypeGuard

from pydantic import BaseModel, TypeAdapter

from signoff._core import values
from signoff._core.calls import Call
from signoff._core.errors import Invalid
from signoff._core.values import Limits
from signoff._tools import signature
from signoff._tools.tool import Tool

_TEXT, _BINARY, _FRAME = "bytes", "bytes in base64", "data frame"
_LIST = "list of "
_TO_TEXT = ("__str__", "__repr__")


class StoredResult(NamedTuple):
    """What the store keeps for a result."""

    value: Any
    type: str | None = None
    """What `value` was before it became JSON, where the JSON does not show that."""
    native: Any = None
    """JSON that a framework needs to rebuild its own form of the result."""


def pack(tool: Tool, result: Any, limits: Limits) -> StoredResult:
    """For a caller that gets the result back as the type that it had."""
    kinds = set(map(type, result)) if type(result) is list else {type(result)}
    if tool.signature.result_kind is Any and len(kinds) == 1 and _is_record(kind := kinds.pop()):
        prefix = _LIST if type(result) is list else ""
        return StoredResult(result, prefix + kind.__qualname__[-150:])
    return StoredResult(*_pack_data(result, limits))


def for_model(result: Any, limits: Limits) -> StoredResult:
    """A model reads only what is stored, so an object with no JSON form is stored as its text."""
    packed, kind = _pack_data(result, limits)
    if kind == _BINARY:
        return StoredResult(f"{len(result)} bytes that are not text")
    try:
        return StoredResult(values.plain(packed, "the result", limits, "result"))
    except Invalid as error:
        has_text = any(
            getattr(type(result), each) is not getattr(object, each) for each in _TO_TEXT
        )
        with suppress(Exception):
            return StoredResult(str(result) if error.fields and has_text else result)
        return StoredResult(result)


def unpack(tool: Tool, call: Call) -> Any:
    """The result of a call as its caller expects it. Raises as `call.outcome()` does."""
    stored, kind = call.outcome(), call.result_type
    if call.unstored:
        return stored
    if call.by and isinstance(stored, list) and signature.is_frame(tool.signature.result_kind):
        return tool.signature.result_kind(stored)
    if call.by and call.review and call.review.returns and (why := tool.signature.misfit(stored)):
        raise Invalid(
            f"The answer that {call.by} gave in place of the result of {tool.name} does not fit "
            f"its return type ({why}). Rewind run {call.run_id!r} to step {call.step}, and give "
            "a result that does."
        )
    with suppress(Exception):  # What a person gave in its place may be anything.
        if kind == _TEXT or (kind == _BINARY and call.by):
            return stored.encode()
        if kind == _BINARY:
            return base64.b64decode(stored)
        if kind == _FRAME:
            return _frame(stored)
        if kind and (found := _record(tool, kind.removeprefix(_LIST))):
            whole = list[found] if kind.startswith(_LIST) else found  # type: ignore[valid-type]
            return signature.restore(TypeAdapter(whole), stored)
    return tool.signature.restore(stored)


def _pack_data(result: Any, limits: Limits) -> tuple[Any, str | None]:
    """Convert bytes or a data frame to JSON and a type. Anything else is returned as it is."""
    if type(result) is bytes:
        try:
            return result.decode(), _TEXT
        except UnicodeDecodeError:
            if len(result) * 4 // 3 + 6 <= limits.result:
                return base64.b64encode(result).decode(), _BINARY
    elif signature.is_frame(type(result)):
        with suppress(Exception):  # It then counts as a result that cannot be stored.
            if result.size * 2 <= limits.result:
                table = values.plain(_table(result), "the data frame", limits, "result")
                if _frame(table).equals(result):
                    return table, _FRAME
    return result, None


def _is_record(kind: Any) -> TypeGuard[type]:
    if not isinstance(kind, type):
        return False
    return dataclasses.is_dataclass(kind) or issubclass(kind, BaseModel)


def _record(tool: Tool, name: str) -> type | None:
    """The one class of that name that the tool can reach, by itself or as `module.Name`."""
    visible = tool.signature.visible()
    modules = [each for each in visible if isinstance(each, ModuleType)]
    for near in (visible, [vars(module).get(name) for module in modules]):
        found = {each for each in near if _is_record(each) and each.__qualname__[-150:] == name}
        if len(found) == 1:
            return found.pop()
    return None


def _table(frame: Any) -> dict[str, Any]:
    table = frame.astype(object).where(frame.notna(), None).to_dict("tight")
    return {**table, "dtypes": list(map(str, frame.dtypes)), "index_dtype": str(frame.index.dtype)}


def _frame(table: dict[str, Any]) -> Any:
    import pandas  # type: ignore[import-untyped]

    frame = pandas.DataFrame.from_dict(table, "tight", dtype=object)
    frame = frame.astype(dict(zip(frame.columns, table["dtypes"], strict=True)))
    return frame.set_axis(frame.index.astype(table["index_dtype"]))
