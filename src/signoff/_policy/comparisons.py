"""Comparisons that fail when their two sides have different types.

In CEL, `"true" == true` is false. A tool may treat the two as the same, so a rule that relied on
that answer would let the call through. CEL's operators cannot be replaced, so each comparison in a
condition is rewritten as a call of a function in this module.
"""

import math
import operator
import re
from collections.abc import Callable, Iterator
from typing import Any

from cel_expr_python import cel

from signoff._policy import functions

TEXT = (
    r"[bB]?[rR](?:'''[\s\S]*?'''|\"\"\"[\s\S]*?\"\"\"|'[^']*'|\"[^\"]*\")"
    r"|'''(?:\\.|[^\\])*?'''|\"\"\"(?:\\.|[^\\])*?\"\"\"|'(?:\\.|[^'\\])*'|\"(?:\\.|[^\"\\])*\""
    r"|//[^\n]*"
)
"""Matches a CEL string or comment, so that other patterns can skip it."""

_TOKEN = re.compile(rf"{TEXT}|\w+|\.\s*\?|[=!<>]=|&&|\|\||\s+|.")
_RELATIONS = ("==", "!=", "<", "<=", ">", ">=", "in")
_LOWER_PRECEDENCE = ("&&", "||", "?", ":", ",")
_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_KINDS = {
    bool: "true or false",
    int: "a number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "an object",
    type(None): "null",
}


def rewritten(source: str) -> str:
    """Replace each comparison with a call of `_compared`. `source` must be valid CEL."""
    tokens = (token for token in _TOKEN.findall(source) if not token.startswith("//"))
    return _up_to_bracket(tokens)


def declaration() -> Any:
    # The operands come in a list, because otherwise each pair of types would need an overload.
    overload = cel.Overload("compared_list", cel.Type.BOOL, [cel.Type.LIST], impl=_compared)
    return cel.FunctionDecl("_compared", [overload])


def _up_to_bracket(tokens: Iterator[str]) -> str:
    """Rewrite the tokens up to the bracket that closes the current one, or up to the end."""
    done = left = relation = operand = end = ""
    for token in tokens:
        if token in (")", "]", "}"):
            end = token
            break
        if token in ("(", "[", "{"):
            operand += token + _up_to_bracket(tokens)
        elif token in _RELATIONS:
            left, relation, operand = _call(left, relation, operand), token, ""
        elif token in _LOWER_PRECEDENCE:
            done += _call(left, relation, operand) + token
            left = relation = operand = ""
        else:
            operand += token
    return done + _call(left, relation, operand) + end


def _call(left: str, relation: str, right: str) -> str:
    if not relation:
        return right
    if _is_optional(left) or _is_optional(right):
        if relation == "in":
            return f"{left} in {right}"
        # A function cannot be given an optional value.
        left, right = (f"({side}).orValue(null)" for side in (left, right))
    if relation == "in" and right.lstrip().startswith("["):
        relation = "among"
    return f" _compared([{left}, '{relation}', {right}]) "


def _is_optional(operand: str) -> bool:
    code = re.sub(r"\s", "", re.sub(TEXT, "@", operand))
    code = re.sub(r"(?<=[\w)\]}@])\[\?", ".?[", code)  # An index, and not an item of a new list.
    while (outer := re.sub(r"[(\[{][^()\[\]{}]*[)\]}]", "@", code)) != code:
        code = outer
    made = re.search(r"^optional\.|\.\?", code)
    return made is not None and not re.search(r"\.(orValue|value|hasValue)@", code)


def _compared(given: list[Any]) -> bool:
    left, relation, right = given
    if relation in _ORDERS:
        _check_order(left, right)
        return _ORDERS[relation](left, right)
    if relation in ("==", "!="):
        return _equal(left, right) is (relation == "==")
    if not isinstance(right, list | dict):
        raise ValueError(f"`in` looks in a list or an object, not in {_kind(right)}")
    items = list(right)
    if relation == "among":
        # The rule's author wrote this list, and may have given each spelling: `[true, 'yes', 1]`.
        items = [item for item in items if _kind(item) == _kind(left)] or items
    return _any_gives(True, ((left, item) for item in items))


def _equal(left: Any, right: Any) -> bool:
    if left is None or right is None:
        return left is right
    _check_kinds(left, right)
    if isinstance(left, list):
        return len(left) == len(right) and not _any_gives(False, zip(left, right, strict=True))
    if isinstance(left, dict):
        pairs = ((left[name], right[name]) for name in left)
        return left.keys() == right.keys() and not _any_gives(False, pairs)
    return bool(left == right)


def _any_gives(answer: bool, pairs: Iterator[tuple[Any, Any]]) -> bool:
    """Whether any pair's equality is `answer`. If one is, errors in the other pairs are ignored."""
    last_error = None
    for left, right in pairs:
        try:
            if _equal(left, right) == answer:
                return True
        except ValueError as error:
            last_error = error
    if last_error:
        raise last_error
    return False


def _check_order(left: Any, right: Any) -> None:
    _check_kinds(left, right)
    if left is None or isinstance(left, list | dict):
        raise ValueError(f"{_kind(left)} is neither more nor less than another")
    if isinstance(left, str) and None not in (functions.number(left), functions.number(right)):
        raise ValueError('it compares numbers as text, in which "900" comes after "1000"')


def _check_kinds(left: Any, right: Any) -> None:
    if _kind(left) != _kind(right):
        raise ValueError(f"it compares {_kind(left)} with {_kind(right)}")
    if any(isinstance(side, float) and math.isnan(side) for side in (left, right)):
        raise ValueError("it compares NaN, which is no number")


def _kind(value: Any) -> str:
    return _KINDS.get(type(value)) or f"a {type(value).__name__}"
