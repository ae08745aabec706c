"""How unlike the earlier calls of its tool a call is, from 0 to 1.

Each argument is judged by itself, and the strangest one gives the score. A number is as new as
its relative distance from the nearest earlier one. Anything else is as new as it is unseen, less
the share of earlier values that were seen just once: a new order id is no news, as each was new.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import median
from typing import Any

from signoff._core.calls import Meaning
from signoff._core.values import Args
from signoff._policy import functions

REMEMBERED = 200
"""How many earlier calls a call is compared with."""

_MOST_VALUES = 500
_LONGEST_TEXT = 2000
_HAN = "\u3400-\u9fff"
_WORD = re.compile(rf"[{_HAN}]|[^\W\d_{_HAN}]+")
_SHAPES = ((re.compile(rf"[^\W_{_HAN}]+"), "a"), (re.compile(rf"[{_HAN}]+"), "字"))
_HOST = re.compile(r"(?:@|://)([\w.-]+)")

Feature = tuple[str, str]
"""An argument's path, and which aspect of it."""


@dataclass(frozen=True)
class Profile:
    """What is compared of one call."""

    numbers: dict[Feature, set[float]]
    marks: dict[Feature, set[str]]
    meaning: Meaning | None


def profile(args: Args, meaning: Meaning | None = None) -> Profile:
    made = Profile(defaultdict(set), defaultdict(set), meaning)
    for path, value in islice(fields(args, "args"), _MOST_VALUES):
        amount = functions.number(value)
        made.marks["args", "names"].add(path)
        made.marks[path, "type"].add("number" if amount is not None else type(value).__name__)
        if amount is not None:
            made.numbers[path, "value"].add(max(-1e300, min(float(amount), 1e300)))
        elif isinstance(value, list):
            made.numbers[path, "size"].add(len(value))
        elif isinstance(value, str):
            _describe_text(made, path, value)
        else:
            made.marks[path, "value"].add(str(value))
    return made


def score(call: Profile, earlier: Sequence[Profile]) -> tuple[float, str | None]:
    """The novelty, and the argument that it comes from."""
    if not earlier:
        return 1.0, None
    scores: list[tuple[float, str | None]] = [(0.0, None)]
    for feature, amounts in call.numbers.items():
        if known := [amount for each in earlier for amount in each.numbers.get(feature, ())]:
            # So that 0 is near a small amount, whatever the unit.
            floor = median(map(abs, known)) / 10 or 1
            far = max(min(gap(new, old, floor) for old in set(known)) for new in amounts)
            # Texts and lists often differ in length by half, and that says little.
            scores.append((far if feature[1] == "value" else far**3, feature[0]))
    for feature, marks in call.marks.items():
        seen = Counter(mark for each in earlier for mark in each.marks.get(feature, ()))
        if seen and (new := marks - seen.keys()):
            share = len(new) / len(marks) if feature[1] == "words" else 1
            expected = sum(count == 1 for count in seen.values()) / seen.total()
            scores.append((share - expected, min(new) if feature[1] == "names" else feature[0]))
    near = [found for each in earlier if (found := cosine(call.meaning, each.meaning)) is not None]
    if near and (worded := [path for path, aspect in call.marks if aspect == "words"]):
        scores.append((min(1 - max(near), 1), worded[0]))
    most, path = max(scores, key=lambda each: each[0])
    return round(most, 3), path


def cosine(one: Meaning | None, other: Meaning | None) -> float | None:
    """None unless one model made both."""
    if one and other and (one.model, len(one.vector)) == (other.model, len(other.vector)):
        return 1 - math.dist(one.vector, other.vector) ** 2 / 2
    return None


def prose(args: Args) -> str:
    """The arguments that are sentences, as one text."""
    texts = (value for _, value in islice(fields(args, ""), _MOST_VALUES) if isinstance(value, str))
    return "\n".join(text for text in texts if _is_prose(text[:_LONGEST_TEXT]))[:_LONGEST_TEXT]


def words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(functions.fold(text[:_LONGEST_TEXT])))


def _is_prose(text: str) -> bool:
    return (" " in text or not text.isascii()) and len(_WORD.findall(text)) > 3


def gap(new: float, old: float, floor: float) -> float:
    return min(abs(new - old) / (max(abs(new), abs(old)) + floor), 1)


def _describe_text(made: Profile, path: str, text: str) -> None:
    made.numbers[path, "length"].add(len(text))
    text = functions.fold(text[:_LONGEST_TEXT])
    made.marks[path, "host"].update(_HOST.findall(text))
    if _is_prose(text):
        made.marks[path, "words"].update(_WORD.findall(text))
        text = "prose"
    made.marks[path, "value"].add(text)
    for pattern, sign in _SHAPES:
        text = pattern.sub(sign, text)
    made.marks[path, "shape"].add(text)


def fields(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from fields(item, f"{path}.{name}")
        return
    yield path, value
    for item in value if isinstance(value, list) else ():
        yield from fields(item, f"{path}[]")
