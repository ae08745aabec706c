"""The functions that Signoff adds to CEL: `mentions`, `outside` and `sum`."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextvars import ContextVar
from decimal import Context, Decimal
from functools import reduce
from typing import Any

from cel_expr_python import cel

from signoff._policy import addresses

NAMES = ("mentions", "outside", "sum")

EXACT = Context(prec=1000)
"""Has enough digits to add any floats without rounding, so their order cannot change a sum."""

noticed: ContextVar[dict[str, Any]] = ContextVar("signoff_noticed")
"""Collects the keywords and addresses that the functions found, so that a review can name them."""

_NUMBER = re.compile(r"\s*[-+]?\d{1,40}(\.\d{1,40})?\s*", re.ASCII)
_INVISIBLE = re.compile(
    r"[\xad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    r"\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e0fff]"
)
_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4}|\\[nrt])+")


def mentions(value: Any, keywords: list[str] | str) -> bool:
    """Whether any text in a value contains a keyword, even within a word: Chinese has no spaces."""
    written = [str(leaf) for leaf in leaves(value, keys=True)]
    # A tool that returns JSON as text writes 退款 as \u9000\u6b3e.
    texts = [fold(text) for text in {*written, *map(_unescaped, written)}]
    found = [
        word
        for word in _listed(keywords)
        if (folded := fold(word)) and any(folded in text for text in texts)
    ]
    return _note("mentions", found)


def outside(value: Any, domains: list[str] | str) -> bool:
    """Whether any mail address or URL is outside the domains. Any other text counts as outside."""
    ours = tuple(f".{name}" for each in _listed(domains) if (name := each.lower().strip("@*. ")))
    found = [
        address
        for address in addresses.found_in(value)
        if not f".{addresses.host(address)}".endswith(ours)
    ]
    return _note("outside", found)


def add_up(items: list[Any]) -> int | float:
    amounts = [amount for item in items if (amount := number(item)) is not None]
    if len(amounts) < len(items):
        raise ValueError("sum was given something that is not a number")
    return plain_number(+reduce(EXACT.add, amounts, Decimal()))


def number(value: Any) -> Decimal | None:
    """A number or numeric text as a `Decimal`, so that 0.1 + 0.2 is 0.3. Otherwise None."""
    if type(value) in (int, float) or (isinstance(value, str) and _NUMBER.fullmatch(value)):
        amount = Decimal(str(value).strip())
        return amount if amount.is_finite() else None
    return None


def plain_number(amount: Decimal) -> int | float:
    return int(amount) if amount == amount.to_integral_value() else float(amount)


def fold(text: str) -> str:
    """Normalise text for comparison: its letter case, width, spacing and invisible characters."""
    return " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).casefold().split())


def leaves(value: Any, *, keys: bool = False) -> Iterator[Any]:
    """Every value inside nested lists and objects, except null. With `keys`, the names too."""
    if isinstance(value, dict):
        yield from value if keys else ()
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from leaves(item, keys=keys)
    elif value is not None:
        yield value


def declarations() -> list[Any]:
    # An overload for `dyn` would never be chosen, so each type has its own.
    types = cel.Type
    kinds = (types.MAP, types.LIST, types.STRING, types.NULL, types.INT, types.DOUBLE, types.BOOL)
    searches = [
        cel.FunctionDecl(
            function.__name__,
            [
                cel.Overload(f"{function.__name__}_{i}_{j}", types.BOOL, [a, b], impl=function)
                for i, a in enumerate(kinds)
                for j, b in enumerate((types.LIST, types.STRING))
            ],
        )
        for function in (mentions, outside)
    ]
    total = cel.Overload("sum_list", types.DYN, [types.LIST], impl=add_up)
    return [*searches, cel.FunctionDecl("sum", [total])]


def _unescaped(text: str) -> str:
    return _ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"'), text)


def _listed(words: list[str] | str) -> list[str]:
    return [words] if isinstance(words, str) else [str(word) for word in words]


def _note(name: str, found: list[str]) -> bool:
    if found and (notes := noticed.get(None)) is not None:
        notes[name] = list(dict.fromkeys([*notes.get(name, ()), *found]))[:10]
    return bool(found)
