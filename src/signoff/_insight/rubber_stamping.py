"""Warns of reviewers who seem to approve without looking."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median

from signoff._core.insight import RubberStamping
from signoff._core.records import Decision

_FEWEST, _NEARLY_ALL, _QUICK_SECONDS = 20, 0.98, 3
# Where colleagues would make this many corrections, the chance of making none is under 1%.
_FEWEST_EXPECTED = 5


def warnings(decisions: Iterable[tuple[str, Decision]]) -> Iterator[RubberStamping]:
    """`decisions` are pairs of a tool's name and a decision."""
    own: defaultdict[str, list[tuple[str, Decision]]] = defaultdict(list)
    for tool, decision in decisions:
        if not decision.via:  # Its time is when an outside system reported it.
            own[decision.by].append((tool, decision))
    seen = Counter(tool for made in own.values() for tool, _ in made)
    corrected = Counter(tool for made in own.values() for tool, d in made if _corrects(d))
    for name, made in sorted(own.items()):
        count, corrections = len(made), sum(_corrects(each) for _, each in made)
        if count < _FEWEST or corrections > count * (1 - _NEARLY_ALL):
            continue
        times = sorted(each.at for _, each in made)
        pace = round(median((b - a).total_seconds() for a, b in pairwise(times)), 1)
        expected = sum(
            ours * corrected[tool] / (seen[tool] - ours)
            for tool, ours in Counter(tool for tool, _ in made).items()
            if seen[tool] - ours >= _FEWEST
        )
        if pace < _QUICK_SECONDS:
            text = f"{name} approved nearly all of {count} reviews, about {pace:g} s apart."
            yield RubberStamping(reviewer=name, code="fast", text=text, decisions=count, value=pace)
        if not corrections and (expected := round(expected)) >= _FEWEST_EXPECTED:
            text = (
                f"{name} approved all of {count} reviews. On the same tools, colleagues would have "
                f"corrected about {expected}."
            )
            yield RubberStamping(
                reviewer=name, code="lenient", text=text, decisions=count, value=expected
            )


def _corrects(decision: Decision) -> bool:
    return decision.action != "approve" or decision.args is not None
