"""Turns what a person typed into a JSON value. Unclear input raises `ValueError`."""

import json
import math
import re
import unicodedata
from typing import Any, NoReturn

from signoff._core.translatable import say
from signoff._display.shapes import Shape
from signoff._display.text import as_json

_WHOLE = re.compile(r"([+-]?[0-9]{1,4000})(?:\.0*)?")
_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,4})?")
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


def read(text: str, shape: Shape, like: Any = None) -> Any:
    """`like` is the value being replaced, whose type is kept where the shape allows several."""
    if shape.type == "string":
        return text
    if shape.type in ("integer", "number", "decimal"):
        return _number(text, shape.type, like)
    if shape.type == "boolean" and (word := text.strip().lower()) in _TRUTH:
        return _TRUTH[word]
    if shape.type == "choice":
        for option, _ in shape.options:
            if text == (option if isinstance(option, str) else as_json(option)):
                return option
    if shape.type in ("object", "array") and shape.fit(value := read_json(text)):
        return value
    raise ValueError(f"It is not of type {shape.type}.")


def read_json(text: str) -> Any:
    """Strict JSON: Python's own reader lets NaN through, and drops the first of two equal keys."""
    try:
        return json.loads(
            text.removeprefix("\ufeff"),
            object_pairs_hook=_object,
            parse_float=_finite,
            parse_constant=_refuse,
        )
    except RecursionError:
        raise ValueError(say("It is nested too deeply")) from None


def _number(text: str, kind: str, like: Any) -> Any:
    # A Chinese keyboard gives full-width digits. A comma is refused, as 1,500 is ambiguous.
    text = "".join(
        unicodedata.normalize("NFKC", each) if "\uff00" < each < "\uff5f" else each
        for each in text.strip().replace("\u2212", "-")
    )
    whole = _WHOLE.fullmatch(text)
    if not (whole if kind == "integer" else _NUMBER.fullmatch(text)):
        raise ValueError(f"It is not of type {kind}.")
    if kind == "decimal" and not isinstance(like, int | float):
        return text
    if whole:
        number = int(whole[1])
        fraction = kind != "integer" and (isinstance(like, float) or "." in text)
        return float(number) if fraction and abs(number) <= 2**53 else number
    return _finite(text)


def _finite(text: str) -> float:
    return number if math.isfinite(number := float(text)) else _refuse(text)


def _refuse(text: str) -> NoReturn:
    raise ValueError(say("{value} is not a number that JSON can hold", value=text[:20]))


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    read: dict[str, Any] = {}
    for name, value in pairs:
        if name in read:
            raise ValueError(say("The name {name} is there twice", name=as_json(name)))
        read[name] = value
    return read
