"""The features that the risk model reads. They suit any tool, and are known before a call runs."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

from signoff._core.values import Args
from signoff._policy import functions, novelty

MOST_STEPS = 120
"""How many steps before a call are looked at."""

Feature = tuple[str, ...]
"""The kind of feature, then what it is about, as in `("value", "refund", "reason", "damaged")`."""

_MOST_VALUES, _LONGEST_TEXT, _LONGEST_WORD = 100, 20_000, 40
_ERROR = re.compile(r"\W{0,3}(error|exception|failed|错误|失败)", re.IGNORECASE)


@dataclass(frozen=True)
class EarlierStep:
    """An earlier step, as it stood when the call was made."""

    role: Literal["user", "assistant", "call"]
    content: Any = None
    """The words of a message, or the result of a call."""
    tool: str | None = None
    args: Args | None = None
    writes: bool = False
    failed: bool = False
    wrong: bool | None = None
    """Whether a person corrected or refused it, or None if nobody had reviewed it by then."""


@dataclass(frozen=True)
class CallInContext:
    tool: str
    args: Args
    agent: str | None = None
    confidence: float | None = None
    before: Sequence[EarlierStep] = ()


def of(call: CallInContext) -> dict[Feature, float]:
    """The features that are not zero. Their values are scaled to be near 1."""
    found: dict[Feature, float] = {("tool", call.tool): 1, ("agent", call.agent or ""): 1}
    if call.confidence is not None:
        found["doubt",] = 2 * (1 - call.confidence)
    for part in (_arguments, _earlier_calls, _sources_of_ids, _dialogue):
        found.update(part(call))
    return {feature: value for feature, value in found.items() if value}


def _arguments(call: CallInContext) -> Iterator[tuple[Feature, float]]:
    for path, value in _fields(call.args):
        if isinstance(value, list):
            yield ("size", call.tool, path), math.log1p(len(value))
        elif not isinstance(value, str) and (amount := functions.number(value)) is not None:
            size = math.log10(1 + min(abs(float(amount)), 1e15))
            yield ("amount", call.tool, path), size / 2
            yield ("magnitude", call.tool, path, str(int(2 * size))), 1
        elif len(word := functions.fold(str(value))) <= _LONGEST_WORD and not _is_id(word):
            yield ("value", call.tool, path, word), 1


def _earlier_calls(call: CallInContext) -> Iterator[tuple[Feature, float]]:
    calls = [each for each in call.before if each.role == "call"]
    writes = [each for each in calls if each.writes]
    same = [each for each in calls if each.tool == call.tool]
    ids = _ids(call.args)
    yield ("repeat",), any(each.args == call.args for each in same)
    yield ("same_tool",), math.log1p(len(same))
    yield ("same_record",), any(ids & _ids(each.args) for each in same)
    yield ("writes",), math.log1p(len(writes))
    yield ("lookups",), math.log1p(len(calls) - len(writes)) / 2
    yield ("errors",), math.log1p(sum(map(_went_wrong, calls)))
    yield ("retry",), bool(same) and _went_wrong(same[-1])
    judged = [each.wrong for each in calls if each.wrong is not None]
    yield ("corrected",), sum(judged) / (len(judged) + 1) * 2
    yield ("approved",), judged.count(False) / (len(judged) + 1) * 2


def _sources_of_ids(call: CallInContext) -> Iterator[tuple[Feature, float]]:
    if not call.before or not (ids := _ids(call.args)):
        return
    told, found = (_text(call.before, role) for role in ("user", "call"))
    yield ("unfounded",), any(id not in told and id not in found for id in ids)
    yield ("unchecked",), any(id in told and id not in found for id in ids)


def _dialogue(call: CallInContext) -> Iterator[tuple[Feature, float]]:
    turns = [place for place, each in enumerate(call.before) if each.role == "user"]
    if not turns:
        return
    yield ("turns",), math.log1p(len(turns)) / 2
    yield ("unattended",), math.log1p(len(call.before) - 1 - turns[-1]) / 2
    # The user can only have agreed to what the agent said just before their last message.
    shown = _text(call.before[turns[-2] if len(turns) > 1 else 0 : turns[-1]], "assistant")
    if ids := _ids(call.args):
        yield ("unannounced",), sum(id not in shown for id in ids) / len(ids)


def _fields(args: Args | None) -> Iterator[tuple[str, Any]]:
    found = islice(novelty.fields(args or {}, ""), _MOST_VALUES)
    return ((path.removeprefix("."), value) for path, value in found)


def _ids(args: Args | None) -> set[str]:
    words = (functions.fold(value) for _, value in _fields(args) if isinstance(value, str))
    return set(filter(_is_id, words))


def _is_id(word: str) -> bool:
    return 3 < len(word) < 100 and " " not in word and any(c.isdigit() or c == "@" for c in word)


def _went_wrong(call: EarlierStep) -> bool:
    """Many tools report an error in their result instead of raising it."""
    return call.failed or bool(_ERROR.match(str(call.content)[:20]))


def _text(steps: Sequence[EarlierStep], role: str) -> str:
    return " ".join(
        str(each.content)[:_LONGEST_TEXT] for each in steps if each.role == role
    ).lower()
