"""How much a call differs from the earlier calls of its tool, from 0 to 1.

Each argument is scored separately, and the highest score is the call's. A number's novelty grows
with its relative distance from the closest number seen before. Any other value is novel if it has
not been seen, but less so where most earlier values appeared only once: a new order id scores low,
because every earlier one was new too.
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
"""An argument's path, and an aspect of it such as its value, type or length."""


@dataclass(frozen=True)
class Profile:
    """The features of a call that are compared: its numbers, and labels for everything else."""

    numbers: dict[Feature, set[float]]
    labels: dict[Feature, set[str]]
    meaning: Meaning | None


def profile(args: Args, meaning: Meaning | None = None) -> Profile:
    made = Profile(defaultdict(set), defaultdict(set), meaning)
    for path, value in islice(fields(args, "args"), _MOST_VALUES):
        amount = functions.number(value)
        made.labels["args", "names"].add(path)
        made.labels[path, "type"].add("number" if amount is not None else type(value).__name__)
        if amount is not None:
            made.numbers[path, "value"].add(max(-1e300, min(float(amount), 1e300)))
        elif isinstance(value, list):
            made.numbers[path, "size"].add(len(value))
        elif isinstance(value, str):
            _describe_text(made, path, value)
        else:
            made.labels[path, "value"].add(str(value))
    return made


def score(call: Profile, earlier: Sequence[Profile]) -> tuple[float, str | None]:
    """The novelty, and the argument that has the highest score."""
    if not earlier:
        return 1.0, None
    scores: list[tuple[float, str | None]] = [(0.0, None)]
    for feature, amounts in call.numbers.items():
        if known := [amount for each in earlier for amount in each.numbers.get(feature, ())]:
            # This makes 0 close to a small amount, whatever the unit is.
            floor = median(map(abs, known)) / 10 or 1
            far = max(min(gap(new, old, floor) for old in set(known)) for new in amounts)
            # Texts and lists often vary in length, so only a large difference counts.
            scores.append((far if feature[1] == "value" else far**3, feature[0]))
    for feature, labels in call.labels.items():
        seen = Counter(label for each in earlier for label in each.labels.get(feature, ()))
        if seen and (new := labels - seen.keys()):
            share = len(new) / len(labels) if feature[1] == "words" else 1
            expected = sum(count == 1 for count in seen.values()) / seen.total()
            scores.append((share - expected, min(new) if feature[1] == "names" else feature[0]))
    near = [found for each in earlier if (found := cosine(call.meaning, each.meaning)) is not None]
    if near and (worded := [path for path, aspect in call.labels if aspect == "words"]):
        scores.append((min(1 - max(near), 1), worded[0]))
    most, path = max(scores, key=lambda each: each[0])
    return round(most, 3), path


def cosine(one: Meaning | None, other: Meaning | None) -> float | None:
    """The similarity of two embeddings, or None unless the same model made both."""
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
    """The relative distance of two numbers, from 0 to 1. `floor` softens it near zero."""
    return min(abs(new - old) / (max(abs(new), abs(old)) + floor), 1)


def _describe_text(made: Profile, path: str, text: str) -> None:
    made.numbers[path, "length"].add(len(text))
    text = functions.fold(text[:_LONGEST_TEXT])
    made.labels[path, "host"].update(_HOST.findall(text))
    if _is_prose(text):
        made.labels[path, "words"].update(_WORD.findall(text))
        text = "prose"
    made.labels[path, "value"].add(text)
    for pattern, symbol in _SHAPES:
        text = pattern.sub(symbol, text)
    made.labels[path, "shape"].add(text)


def fields(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Each value inside the arguments, with a path such as `args.items[].price`."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from fields(item, f"{path}.{name}")
        return
    yield path, value
    for item in value if isinstance(value, list) else ():
        yield from fields(item, f"{path}[]")
