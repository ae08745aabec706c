"""The types of value in policy and settings files, with plain error messages for each."""

import re
from collections.abc import Mapping
from datetime import timedelta
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainValidator,
    ValidationError,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import PydanticCustomError

from signoff._core import clock, values
from signoff._core.errors import Invalid
from signoff._core.records import LazyModel
from signoff._policy.document import Document, fold, suggest

M = TypeVar("M", bound=BaseModel)

_TEXT = {"type": "string", "minLength": 1}
_SHAPES = {
    "string_type": "text",
    "list_type": "a list, with a `- ` before each item",
    "dict_type": "a set of `key: value` lines",
    "model_type": "a set of `key: value` lines",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
}


class Section(LazyModel):
    """A mapping with fixed keys, which may be typed in any letter case."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    @model_validator(mode="wrap")
    @classmethod
    def _read_keys(cls, given: Any, validate: Any) -> Any:
        if not isinstance(given, dict):
            return validate(given)
        known: dict[str, Any] = {}
        errors: list[Any] = []
        for key, value in given.items():
            name = fold(key)
            if name not in cls.model_fields:
                fix = suggest(key, list(cls.model_fields), "The keys here are")
                problem = f"unknown key `{values.shorten(key, 60)}`. {fix}"
            elif name in known:
                problem = f"the key `{name}` is repeated. Keep one of them."
            else:
                known[name] = value
                continue
            error = PydanticCustomError("key", "{problem}", {"problem": problem})
            errors.append({"type": error, "loc": (key,), "input": value})
        # Alone, since a misspelt `action` would be reported as missing too.
        if errors:
            raise ValidationError.from_exception_data(cls.__name__, errors)
        return validate(known)


def validated(document: Document, model: type[M], *, private: bool = False) -> M:
    """Read a document as `model`, or raise `Invalid` with the line of each mistake.

    If it is `private`, no message quotes a value.
    """
    try:
        found = model.model_validate(document.value)
    except ValidationError as failure:
        for error in failure.errors()[:100]:
            document.note(error["loc"], _explain(error, private))
    document.raise_errors()
    return found


def whole(value: Any) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,8}", str(value).strip()):
        raise ValueError("Give a whole number from 1.")
    return int(value)


def length(value: Any) -> timedelta:
    # The parser would take 12:30 for minutes and seconds, and would drop the comma of 1,5h.
    if isinstance(value, str | int | float) and not re.search(r":|\d,\d", str(value)[:100]):
        try:
            return clock.duration(str(value)[:100], "It")
        except Invalid:
            pass
    raise ValueError("Give a length of time, such as 90s, 30m, 12h or 7d.")


def _explain(error: Mapping[str, Any], private: bool) -> str:
    keys = [part for part in error["loc"] if isinstance(part, str) and part != "[key]"]
    what = f"`{keys[-1]}`" if keys else "the file"
    if error["loc"] and isinstance(error["loc"][-1], int):
        what = f"an item of {what}"
    kind, given = error["type"], error["input"]
    if kind == "key":
        return str(error["msg"])
    if kind == "missing":
        return f"{what} is missing here. Add it."
    if kind in _SHAPES:
        return f"{what} {'is empty. It ' * (given is None)}must be {_SHAPES[kind]}."
    if kind == "literal_error":
        choices = re.findall(r"'(\w+)'", error["ctx"]["expected"])
        fix = suggest(str(given), choices, "Use one of")
    else:
        fix = str(error["ctx"]["error"]) if kind == "value_error" else f"{error['msg']}."
    shown = "empty" if given in (None, []) else f"`{values.shorten(str(given), 80)}`"
    return f"{what} is {'wrong' if private and given else shown}. {fix}"


def _name(value: str) -> str:
    if re.search("[，、；]", value):
        raise ValueError("Separate names with a plain comma (,).")
    try:
        return values.name(value.strip(), "A name")
    except Invalid:
        raise ValueError("Give 1 to 200 characters, and no control characters.") from None


def _listed(value: Any) -> Any:
    return [] if value is None else re.split("[,;]", value) if isinstance(value, str) else value


def _share(value: Any) -> float:
    text = str(value).strip()
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise ValueError("Give a share from 0 to 1, such as 0.05 or 5%.")
    return share


Keyword = BeforeValidator(lambda value: fold(value) if isinstance(value, str) else value)
Name = Annotated[str, AfterValidator(_name), WithJsonSchema(_TEXT)]
Names = Annotated[
    list[Name],
    BeforeValidator(_listed),
    WithJsonSchema({"anyOf": [{"type": "array", "items": _TEXT}, _TEXT]}),
]
Whole = Annotated[int, PlainValidator(whole), WithJsonSchema({"type": "integer", "minimum": 1})]
Length = Annotated[
    timedelta,
    PlainValidator(length),
    WithJsonSchema({"type": ["string", "number"], "examples": ["30m", "12h", "7d"]}),
]
Share = Annotated[
    float,
    PlainValidator(_share),
    WithJsonSchema({"type": ["number", "string"], "minimum": 0, "maximum": 1, "pattern": "%$"}),
]
