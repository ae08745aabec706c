"""The geometry of the dashboard's bars, and its figures as text."""

import math
from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

from babel.dates import format_skeleton

from signoff._core.insight import Figures
from signoff._display import figures
from signoff._server.inbox import language
from signoff._server.inbox.language import _

OUTCOMES = ("approved", "edited", "rejected", "answered", "expired")
_TIME_CEILINGS = [
    *(2, 4, 10, 20, 40, 60),
    *(60 * minutes for minutes in (2, 4, 10, 20, 40, 60)),
    *(3600 * hours for hours in (2, 4, 6, 12, 24)),
]


class Segment(NamedTuple):
    """One part of a stacked bar, in percent of the bar's full length."""

    outcome: str
    start: float
    length: float


def stacked(it: Figures, full: float) -> list[Segment]:
    counts = {outcome: getattr(it, outcome) for outcome in OUTCOMES}
    counts["other"] = it.reviews - sum(counts.values())
    segments, start = [], 0.0
    for outcome, count in counts.items():
        if count:
            segments.append(Segment(outcome, round(start, 2), round(100 * count / full, 2)))
            start += 100 * count / full
    return segments


def ceiling(heights: Sequence[float | None]) -> float:
    """A round maximum for an axis, such that the midpoint is a round number too."""
    top = max([2, *filter(None, heights)])
    unit = 10 ** math.floor(math.log10(top))
    return float(next(step * unit for step in (1, 2, 4, 6, 8, 10) if step * unit >= top))


def time_ceiling(seconds: Sequence[float | None]) -> float:
    """Like `ceiling` for seconds: the maximum and the midpoint are round lengths of time."""
    top = max([2, *filter(None, seconds)])
    return next((each for each in _TIME_CEILINGS if each >= top), ceiling([top / 86400]) * 86400)


def share(rate: float | None) -> str:
    return "–" if rate is None else figures.share(rate)


def span(seconds: float | None) -> str:
    return _length(seconds, figures.length)


def at_most(seconds: float | None) -> str:
    return _length(seconds, figures.at_most)


def at_least(seconds: float | None) -> str:
    return _length(seconds, figures.at_least)


def day(name: str, period: str) -> str:
    skeleton = "yMMM" if period == "month" else "MMMd"
    return format_skeleton(skeleton, date.fromisoformat(name), locale=language.locale())


def _length(seconds: float | None, rounded: Callable[[float], tuple[str, str]]) -> str:
    if seconds is None:
        return "–"
    count, unit = rounded(seconds)
    units = {"d": _("{count} d"), "h": _("{count} h"), "min": _("{count} min"), "s": _("{count} s")}
    return units[unit].format(count=count)
