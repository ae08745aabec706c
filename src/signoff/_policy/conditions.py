"""Compiles and evaluates CEL expressions over the facts of a call."""

import re
from collections.abc import Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any

from cel_expr_python import cel
from cel_expr_python.ext import ext_math, ext_optional, ext_strings

from signoff._core.errors import Invalid
from signoff._policy import comparisons, functions
from signoff._policy.comparisons import TEXT

Path = tuple[str, ...]

VARIABLES = (
    *("args", "tool", "agent", "run", "conversation", "context"),
    *("confidence", "reason", "unsure", "novelty", "risk", "result"),
)
_OF_EARLIER_CALLS = ("total", "count", "calls")
_FIELDS = {
    "run": (
        "id",
        "goal",
        "conversation",
        "requested_by",
        "steps",
        "depth",
        "ancestors",
        *_OF_EARLIER_CALLS,
    ),
    "conversation": ("id", *_OF_EARLIER_CALLS),
}

# A variable and the fields read from it. A name before "(" is a method, not a field.
_PATH = re.compile(
    rf"{TEXT}|(?<![\w.])((?:{'|'.join(VARIABLES)})\b(?:\.\??\w+\b(?!\s*\())*)", re.ASCII
)
_INTEGER = re.compile(rf"{TEXT}|(?<=[\w\])])\[\s*\d+\s*\]|(?<![\w.])(?<!\de[-+])(\d+)(?![\w.])")
_MIXED = r"\((?:int|int64), double\)|\(double, (?:int|int64)\)"
_HINTS = {
    r"(?<![=!<>])=(?!=)": "Compare with `==`.",
    r"(?i)\b(and|or|not)\b": "Write `&&` for and, `||` for or, and `!` for not.",
    r"\b(True|False|None)\b": "Write `true`, `false` and `null`.",
    r"\d,\d{3}\b": "Write numbers without commas.",
    r"[“”‘’（）＞＜，]": "Use plain quotes and signs, not typographic or full-width ones.",
}


class Unevaluable(Exception):
    """The expression has no value for this call."""


class MixedNumbers(Unevaluable):
    """It does arithmetic on an integer and a decimal."""


class Expression:
    def __init__(self, source: str) -> None:
        self.source = source
        self._type = _compile(source).return_type()
        self._strict = comparisons.rewritten(source)
        self._program = compile_unchecked(self._strict)
        found = (tuple(re.split(r"\.\??", path)) for path in _PATH.findall(source) if path)
        self.paths: list[Path] = list(dict.fromkeys(found))
        # For each variable the fields that are read, or None if it is read whole.
        self._wanted: dict[str, list[str] | None] = {}
        for root, *rest in self.paths:
            if rest and rest[0] not in (known := _FIELDS.get(root, rest)):
                fix = (
                    _did_you_mean(rest[0], known, f"{root}.")
                    or f"Its fields are {', '.join(known)}."
                )
                raise Invalid(f"{source!r} reads `{root}.{rest[0]}`, which does not exist. {fix}")
            fields = self._wanted.get(root, [])
            self._wanted[root] = [*fields, rest[0]] if rest and fields is not None else None
        self.lists_calls_of = {path[0] for path in self.paths if path[1:2] == ("calls",)} & {
            *_FIELDS
        }
        """`run`, `conversation`, both or neither."""

    @property
    def is_condition(self) -> bool:
        return self._type in (cel.Type.BOOL, cel.Type.DYN)

    def value(self, facts: Mapping[str, Any]) -> Any:
        try:
            return evaluate(self._program, self.inputs(facts))
        except MixedNumbers:
            # CEL will not add 1 to 1.5, and a model may write an amount as either 25 or 25.0.
            with suppress(Unevaluable):
                program = compile_unchecked(self.rewritten(decimals=True))
                return evaluate(program, self.inputs(facts, decimals=True))
            raise

    def holds(self, facts: Mapping[str, Any]) -> bool:
        answer = self.value(facts)
        if not isinstance(answer, bool):
            raise Unevaluable("it is neither true nor false")
        return answer

    def decided_by(self, known: Mapping[str, Any]) -> bool | None:
        """The answer if the `known` variables alone decide it, and otherwise None."""
        answer = self._program.eval(data=dict(known))
        return answer.plain_value() if answer.type() == cel.Type.BOOL else None

    def reads(self, variable: str) -> bool:
        return variable in self._wanted

    def values_read(self, facts: Mapping[str, Any]) -> dict[Path, Any]:
        """The values that the expression reads, by their path."""
        found = {}
        for path in self.paths:
            value: Any = facts
            try:
                for part in path:
                    value = value[part]
            except (KeyError, TypeError):
                continue
            found[path] = value
        return found

    def rewritten(self, decimals: bool) -> str:
        """The source as it is evaluated. With `decimals`, each `1` in it becomes `1.0`."""
        if not decimals:
            return self._strict
        return _INTEGER.sub(lambda match: match[0] + ".0" * bool(match[1]), self._strict)

    def inputs(self, facts: Mapping[str, Any], decimals: bool = False) -> dict[str, Any]:
        """Only the fields that are read, so that an odd value elsewhere cannot cause an error."""
        if self.reads("result") and "result" not in facts:
            raise Unevaluable("there is no result to read")
        inputs = {}
        for root, fields in self._wanted.items():
            value = facts.get(root)
            if fields is not None and isinstance(value, dict):
                value = {name: value[name] for name in fields if name in value}
            inputs[root] = for_cel(value, decimals)
        return inputs


@lru_cache(maxsize=4096)
def expression(source: str) -> Expression:
    return Expression(source)


def condition(source: str) -> Expression:
    if not (made := expression(source)).is_condition:
        raise Invalid(f"{source!r} is never true or false. Compare it, as in `args.amount > 100`.")
    return made


def evaluate(program: Any, inputs: Mapping[str, Any]) -> Any:
    try:
        answer = program.eval(data=inputs)
    except RuntimeError as failure:  # After 10,000 iterations, or for a sum beyond 64 bits.
        raise Unevaluable(re.sub(r"^[A-Z_]+: | \[[A-Z_]+\]$", "", str(failure))) from None
    if answer.type() != cel.Type.ERROR:
        return answer.plain_value()
    error = re.sub(r"^[A-Z_]+: ", "", str(answer.plain_value()))
    raise (MixedNumbers if re.search(_MIXED, error) else Unevaluable)(error)


def _compile(source: str) -> Any:
    try:
        if "\0" in source:
            raise Invalid("A condition cannot hold a NUL character. Remove it.")
        return _environment().compile(source)
    except (RuntimeError, TypeError) as error:
        detail = re.sub(r"^.*?<input>:| \[INVALID_ARGUMENT\]$", "", str(error))
    # CEL can compare an integer with a decimal at run time, but its type checker rejects that.
    compared = re.findall(rf"for '_(?:[<>]=?|[=!]=)_' applied to '(?:{_MIXED})'", detail)
    if len(compared) == 1 + detail.count("\nERROR: "):
        return _environment().compile(source, disable_check=True)
    raise Invalid(
        f"{source!r} is not a CEL expression that can be used here. {_hint(source, detail)}\n"
        f"{detail[:600]}"
    )


@lru_cache(maxsize=4096)
def compile_unchecked(source: str) -> Any:
    """Compile source that was derived from a valid expression, without checking its types."""
    try:
        return _environment().compile(source, disable_check=True)
    except RuntimeError:
        raise Invalid("This condition is nested too deeply. Split it into several rules.") from None


def _hint(source: str, detail: str) -> str:
    code = re.sub(TEXT, "''", source)
    if hints := [hint for pattern, hint in _HINTS.items() if re.search(pattern, code)]:
        return " ".join(hints)
    if re.search(_MIXED, detail):
        return "Turn the whole number into a decimal, as in `double(size(args.items)) * 1.5`."
    if unknown := re.search(r"undeclared reference to '(\w+)", detail):
        if close := _did_you_mean(unknown[1], (*VARIABLES, *functions.NAMES, "size", "has")):
            return close
        if not re.search(rf"{unknown[1]}\s*\(", code):
            return f"For an argument write `args.{unknown[1]}`, and for text `'{unknown[1]}'`."
    return f"It may read {', '.join(VARIABLES)}, as in `args.amount > 100`."


def _did_you_mean(word: str, choices: Any, prefix: str = "") -> str:
    close = get_close_matches(word.lower(), choices, n=1, cutoff=0.75)
    return f"Did you mean `{prefix}{close[0]}`?" if close else ""


def for_cel(value: Any, decimals: bool) -> Any:
    """Check that CEL can hold a value. With `decimals`, turn its integers into floats."""
    if isinstance(value, str):
        if "\0" in value:
            raise Unevaluable("text holds a NUL character, at which CEL would stop reading")
    elif isinstance(value, dict):
        return {for_cel(name, False): for_cel(item, decimals) for name, item in value.items()}
    elif isinstance(value, list):
        return [for_cel(item, decimals) for item in value]
    elif type(value) is int:
        if not -(2**63) <= value < 2**63:
            raise Unevaluable("an integer is past the 64 bits that CEL holds")
        if decimals and abs(value) <= 2**53:
            return float(value)
    return value


@cache
def _environment() -> Any:
    return cel.NewEnv(
        variables=dict.fromkeys(VARIABLES, cel.Type.DYN),
        functions=[*functions.declarations(), comparisons.declaration()],
        extensions=[ext_strings.ExtStrings(), ext_math.ExtMath(), ext_optional.ExtOptional()],
    )
