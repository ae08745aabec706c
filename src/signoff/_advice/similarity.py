"""How similar two calls of one tool are, from 0 to 1.

Numbers are compared by their ratio, sentences by their words or embeddings, and other values by
equality. An argument has more weight the more often its values repeat, so ids have none. One large
difference counts for more than several small ones.
"""

import math
from collections import Counter
from collections.abc import Sequence

from signoff._policy import novelty
from signoff._policy.novelty import Feature, Profile

ALIKE = 0.5
"""The lowest score of similar calls. Two amounts reach it if one is at most twice the other."""

Differences = list[float]


def scores(call: Profile, others: Sequence[Profile]) -> list[float]:
    cosines = [novelty.cosine(call.meaning, other.meaning) for other in others]
    weighed = [
        *(_numbers(call, others, each) for each in call.numbers if _is_quantity(each)),
        *(_labels(call, others, each, cosines) for each in call.labels if _is_compared(call, each)),
    ]
    # An argument that is the same in every call would make all calls look similar.
    weighed = [(weight, gaps) for weight, gaps in weighed if weight and any(gaps)]
    whole = max(sum(weight for weight, _ in weighed), 1)
    return [
        1 - math.sqrt(sum(weight * gaps[place] ** 2 for weight, gaps in weighed) / whole)
        for place in range(len(others))
    ]


def _is_quantity(feature: Feature) -> bool:
    path, aspect = feature
    return aspect != "length" and not path.lower().removesuffix("s[]").endswith(("_id", ".id"))


def _is_compared(call: Profile, feature: Feature) -> bool:
    path, aspect = feature
    if aspect == "value":
        return (path, "words") not in call.labels
    return aspect in ("words", "host", "names") and bool(call.labels[feature])


def _numbers(
    call: Profile, others: Sequence[Profile], feature: Feature
) -> tuple[float, Differences]:
    ours = sum(call.numbers[feature])
    theirs = (other.numbers.get(feature) for other in others)
    gaps = [novelty.gap(ours, sum(each), 1e-9) if each else 1 for each in theirs]
    return 2 if feature[1] == "value" else 0.5, gaps


def _labels(
    call: Profile, others: Sequence[Profile], feature: Feature, cosines: Sequence[float | None]
) -> tuple[float, Differences]:
    ours = call.labels[feature]
    theirs = [other.labels.get(feature, set()) for other in others]
    gaps = [1 - 2 * len(ours & each) / (len(ours) + len(each)) for each in theirs]
    if feature[1] == "words":
        return 1, [g if m is None else min(g, 1 - m) for g, m in zip(gaps, cosines, strict=True)]
    seen = Counter(label for each in theirs for label in each)
    recurring = sum(count for count in seen.values() if count > 1) / (seen.total() or 1)
    # Some ids repeat by chance, so an argument with many different values gets less weight.
    return recurring * min(1, 10 / (len(seen) or 1)), gaps
