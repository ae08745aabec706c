"""How alike calls of one tool are, from 0 to 1.

Numbers count by their ratio, prose by its words or its meaning, and other values by being equal.
An argument weighs as much as its values recur, so ids weigh nothing. One large difference counts
for more than several small ones.
"""

import math
from collections import Counter
from collections.abc import Sequence

from signoff._policy import novelty
from signoff._policy.novelty import Feature, Profile

ALIKE = 0.5
"""From here up, two calls are similar. For an amount alone, that is within a factor of two."""

Differences = list[float]


def scores(call: Profile, others: Sequence[Profile]) -> list[float]:
    meant = [novelty.cosine(call.meaning, other.meaning) for other in others]
    weighed = [
        *(_numbers(call, others, each) for each in call.numbers if _is_quantity(each)),
        *(_marks(call, others, each, meant) for each in call.marks if _is_telling(call, each)),
    ]
    # What is the same in all of them would make any two look alike.
    weighed = [(weight, gaps) for weight, gaps in weighed if weight and any(gaps)]
    whole = max(sum(weight for weight, _ in weighed), 1)
    return [
        1 - math.sqrt(sum(weight * gaps[place] ** 2 for weight, gaps in weighed) / whole)
        for place in range(len(others))
    ]


def _is_quantity(feature: Feature) -> bool:
    path, aspect = feature
    return aspect != "length" and not path.lower().removesuffix("s[]").endswith(("_id", ".id"))


def _is_telling(call: Profile, feature: Feature) -> bool:
    path, aspect = feature
    if aspect == "value":
        return (path, "words") not in call.marks
    return aspect in ("words", "host", "names") and bool(call.marks[feature])


def _numbers(
    call: Profile, others: Sequence[Profile], feature: Feature
) -> tuple[float, Differences]:
    ours = sum(call.numbers[feature])
    theirs = (other.numbers.get(feature) for other in others)
    gaps = [novelty.gap(ours, sum(each), 1e-9) if each else 1 for each in theirs]
    return 2 if feature[1] == "value" else 0.5, gaps


def _marks(
    call: Profile, others: Sequence[Profile], feature: Feature, meant: Sequence[float | None]
) -> tuple[float, Differences]:
    ours = call.marks[feature]
    theirs = [other.marks.get(feature, set()) for other in others]
    gaps = [1 - 2 * len(ours & each) / (len(ours) + len(each)) for each in theirs]
    if feature[1] == "words":
        return 1, [g if m is None else min(g, 1 - m) for g, m in zip(gaps, meant, strict=True)]
    seen = Counter(mark for each in theirs for mark in each)
    recurring = sum(count for count in seen.values() if count > 1) / (seen.total() or 1)
    # Among many ids some do recur, but no one of them is a large share.
    return recurring * min(1, 10 / (len(seen) or 1)), gaps
