"""Answering a condition on `run.calls` or `conversation.calls` from running totals.

To evaluate such a condition over the whole list takes longer with every call. These forms can be
added up one call at a time instead:

    calls.exists(c, TEST)               size(calls.filter(c, TEST))
    calls.all(c, TEST)                  sum(calls.filter(c, TEST).map(c, AMOUNT))

`filter` is optional. TEST and AMOUNT may read only `c`, except that TEST may include comparisons
with the current call, as in `c.args.order == args.order && …`. A separate sum is then kept for each
value of `c.args.order`.

The whole list remains the definition. Where these sums cannot be sure to give the same answer,
they give none, and the caller evaluates the condition over the list.
"""

import hashlib
import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any, Literal, cast

from signoff._core.errors import Invalid
from signoff._policy import conditions, functions
from signoff._policy.comparisons import TEXT
from signoff._policy.conditions import VARIABLES, Expression, MixedNumbers, Path, Unevaluable
from signoff._policy.facts import SCOPES, Past, Scope
from signoff._policy.totals import ONE, Amounts, EarlierCall

Kind = Literal["exists", "all", "size", "sum"]

_MOST_COMPARISONS = 3  # Each one doubles the number of sums that an answer reads.
_UNREADABLE = "CEL cannot read this call"

# These patterns are matched against an outline, in which `#` stands for what is inside brackets.
_CALLS = r"(?<![\w.])(?P<scope>run|conversation)\.calls"
_FILTER = r"(?:\.filter\((?P<test>#+)\))?"
_SIZED = re.compile(rf"\s*{_CALLS}{_FILTER}\s*")
_SUMMED = re.compile(rf"\s*{_CALLS}{_FILTER}\.map\((?P<amount>#+)\)\s*")
_METHOD_OR_BRACKET = re.compile(
    rf"{_CALLS}{_FILTER}\.(?P<method>exists|all|size)\((?P<argument>#*)\)"
    r"|(?P<function>\.?\w*)[(\[{](?P<inside>#+)[)\]}]"
)
_LOOP = re.compile(r"\s*(\w+)\s*,(.*)", re.DOTALL)
_EQUALS = re.compile(r"\s*_compared\(\[\s*([\w.]+)\s*, '==', \s*([\w.]+)\s*\]\)\s*")
_VARIABLE = re.compile(rf"(?<![\w.])(?:{'|'.join(VARIABLES)})\b")
_ANY_USE = re.compile(r"(?<![\w.])(?:run|conversation)\.\??\s*calls\b")


class _NotIncremental(Exception):
    """The condition uses the list of calls in a form that is not supported here."""


def holds(condition: Expression, facts: Mapping[str, Any], past: Past) -> bool | None:
    """Whether the condition is true, or None if it must be evaluated over the whole list."""
    try:
        try:
            answer = _evaluate(condition, facts, past, decimals=False)
        except MixedNumbers:
            answer = _evaluate(condition, facts, past, decimals=True)
    except Unevaluable:
        return None
    return answer if isinstance(answer, bool) else None


def _evaluate(condition: Expression, facts: Mapping[str, Any], past: Past, decimals: bool) -> Any:
    if (plan := _plan(condition, decimals)) is None:
        return None
    inputs = condition.inputs(facts, decimals)
    values = {name: each.value(inputs, past) for name, each in plan.aggregates.items()}
    # An unknown value is left out. To read it is then an error, which `&&` and `||` may not need.
    known = {name: value for name, value in values.items() if value is not None}
    inputs |= {scope: inputs[scope] | {"calls": known} for scope in plan.scopes}
    try:
        return conditions.evaluate(plan.program, inputs)
    except Unevaluable:
        if len(known) < len(values):
            return None
        raise


@dataclass(frozen=True)
class _CallMeasure:
    """Adds up what `source` gives for a list of one call, grouped by the fields in `group_by`."""

    source: str
    group_by: tuple[Path, ...]
    decimals: bool

    def of(self, call: EarlierCall) -> Amounts:
        try:
            fact = conditions.for_cel(call.as_fact(), self.decimals)
        except Unevaluable:
            return ((_UNREADABLE, ONE),)
        try:
            program = conditions.compile_unchecked(self.source)
            if not (items := conditions.evaluate(program, {"run": [fact]})):
                return ()
            amount = functions.number(items[0])
        except Unevaluable:
            amount = None
        group = tuple(_group_key(fact, path) for path in self.group_by)
        types = tuple(((place, type(key).__name__), ONE) for place, key in enumerate(group))
        if amount is None or None in group:
            return ((("unknown", group), ONE), *types)
        return ((("known", group), amount), *types)


@dataclass(frozen=True)
class _Aggregate:
    scope: Scope
    kind: Kind
    measure: _CallMeasure
    compared_with: tuple[Path, ...]
    """For each field in `measure.group_by`, the fact of the current call that it must equal."""

    def value(self, inputs: Mapping[str, Any], past: Past) -> Any:
        """None if it is unknown, because its test or amount may fail for some call."""
        group = tuple(_group_key(inputs, path) for path in self.compared_with)
        names: list[Hashable] = [_UNREADABLE, ("known", group)]
        # A comparison also fails for a call that lacks the field, or has another type in it.
        names += [("unknown", each) for each in product(*((key, None) for key in group))]
        names += [(n, "float" if type(key) is bytes else "bytes") for n, key in enumerate(group)]
        unreadable, total, *doubts = past.sums(self.scope, self.measure, names)
        if unreadable:
            raise Unevaluable(_UNREADABLE)
        if total and self.kind in ("exists", "all"):
            return self.kind == "exists"  # CEL ignores errors once one call decides the answer.
        if None in group or any(doubts):
            return None
        if self.kind == "sum":
            return [f"{total:f}"]  # As text, from which `sum` reads every digit.
        return int(total) if self.kind == "size" else self.kind == "all"


def _group_key(value: Any, path: Path) -> bytes | float | None:
    """A short key that is equal for equal values. None for anything but text and usual numbers."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    if isinstance(value, str):
        return hashlib.sha256(value.encode(errors="surrogatepass")).digest()
    return float(value) if type(value) in (int, float) and abs(value) <= 2**53 else None


class _Plan:
    """A condition in which each aggregate has been replaced by a name for its value."""

    def __init__(self, source: str, decimals: bool) -> None:
        self.aggregates: dict[str, _Aggregate] = {}
        self._decimals = decimals
        source = re.sub(rf"({TEXT})|\s*\.\s*", lambda found: found[1] or ".", source)
        self.program = conditions.compile_unchecked(self._rewrite(source))
        if len(self.aggregates) != len(_ANY_USE.findall(_without_strings(source))):
            raise _NotIncremental
        self.scopes = {each.scope for each in self.aggregates.values()}

    def _rewrite(self, source: str) -> str:
        pieces, end = [], 0
        for found in _METHOD_OR_BRACKET.finditer(_outline(source)):
            rewrite = self._method if found["method"] else self._bracket
            pieces += [source[end : found.start()], rewrite(source, found)]
            end = found.end()
        return "".join(pieces) + source[end:]

    def _method(self, source: str, found: re.Match[str]) -> str:
        if found["method"] == "size":
            return self._add(found["scope"], "size", _part(source, found, "test"))
        if found["test"]:
            raise _NotIncremental
        return self._add(found["scope"], found["method"], _part(source, found, "argument"))

    def _bracket(self, source: str, found: re.Match[str]) -> str:
        function, inside = found["function"], _part(source, found, "inside")
        outline = _outline(inside)
        if function == "size" and (calls := _SIZED.fullmatch(outline)):
            return self._add(calls["scope"], "size", _part(inside, calls, "test"))
        if function == "sum" and not re.search(r"\?|\bin\b", outline):
            inside = "+".join(map(self._summed_list, _split(inside, "+")))
        elif not (function.startswith(".") and _LOOP.match(inside)):  # A loop can rebind a name.
            inside = self._rewrite(inside)
        before, after = found.span("inside")
        return source[found.start() : before] + inside + source[after]

    def _summed_list(self, source: str) -> str:
        if calls := _SUMMED.fullmatch(_outline(source)):
            test, amount = _part(source, calls, "test"), _part(source, calls, "amount")
            return self._add(calls["scope"], "sum", test, amount)
        return self._rewrite(source)

    def _add(self, scope: str, kind: str, test: str, amount: str = "") -> str:
        """Record an aggregate, and return the source that reads its value."""
        variable, test = _loop(test or "c, true")
        test, pairs = (f"!({test})", []) if kind == "all" else _take_comparisons(variable, test)
        item, amount = _loop(amount or "c, 1")
        reads_current_call = _VARIABLE.search(
            _without_strings(f"{variable} {item} {test} {amount}")
        )
        if reads_current_call or len(pairs) > _MOST_COMPARISONS:
            raise _NotIncremental
        source = f"run.filter({variable}, {test}).map({item}, {amount})"
        conditions.compile_unchecked(source)
        measure = _CallMeasure(source, tuple(field for field, _ in pairs), self._decimals)
        name = f"value{len(self.aggregates)}"
        self.aggregates[name] = _Aggregate(
            cast(Scope, scope), cast(Kind, kind), measure, tuple(fact for _, fact in pairs)
        )
        return f"{scope}.calls.{name}"


@lru_cache(maxsize=4096)
def _plan(condition: Expression, decimals: bool) -> _Plan | None:
    if any((scope,) in condition.paths for scope in SCOPES):
        return None  # It can reach the list without naming it, as in `run['calls']`.
    try:
        return _Plan(condition.rewritten(decimals), decimals)
    except (_NotIncremental, Invalid):
        return None


def _take_comparisons(variable: str, test: str) -> tuple[str, list[tuple[Path, Path]]]:
    """Take each `c.FIELD == FACT` out of a test whose parts are joined by `&&`."""
    if re.search(r"\|\||(?<!\.)\?", _outline(test)):
        return test, []
    rest, pairs = ["true"], []
    for part in _split(test, "&&"):
        sides = found.groups() if (found := _EQUALS.fullmatch(part)) else ()
        paths = [tuple(side.split(".")) for side in sides]
        fields = [path[1:] for path in paths if path[0] == variable]
        facts = [path for path in paths if path[0] in VARIABLES]
        if fields and facts:
            pairs.append((fields[0], facts[0]))
        else:
            rest.append(part)
    return " && ".join(rest), pairs


def _loop(arguments: str) -> tuple[str, str]:
    """The variable and the body of a macro such as `filter(c, …)`."""
    if len(parts := _split(arguments, ",")) != 2:
        raise _NotIncremental
    return parts[0].strip(), parts[1]


def _part(source: str, found: re.Match[str], name: str) -> str:
    """The source behind a group that matched its outline. Empty if the group did not match."""
    return source[slice(*found.span(name))]


def _split(source: str, separator: str) -> list[str]:
    """Split at each separator that is outside all brackets and strings."""
    parts, start = [], 0
    for piece in _outline(source).split(separator):
        parts.append(source[start : start + len(piece)])
        start += len(piece) + len(separator)
    return parts


def _outline(source: str) -> str:
    """The source at the same length, with strings blanked and `#` for all inside its brackets."""
    outline, depth = [], 0
    for character in _without_strings(source):
        depth -= character in ")]}"
        outline.append("#" if depth else character)
        depth += character in "([{"
    return "".join(outline)


def _without_strings(source: str) -> str:
    return re.sub(TEXT, lambda found: "'" * len(found[0]), source)
