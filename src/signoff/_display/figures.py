"""Rounds figures for display without making them misleading."""

import math
from collections.abc import Callable

_UNITS = {"d": 86400, "h": 3600, "min": 60, "s": 1}


def share(rate: float) -> str:
    """A percentage that is never rounded up to 100% or down to 0%."""
    return "<1%" if 0 < rate < 0.01 else ">99%" if 0.99 < rate < 1 else f"{rate:.0%}"


def length(seconds: float, rounding: Callable[[float], int] = round) -> tuple[str, str]:
    """A number and its unit, the largest that fits twice. Under ten hours or days get a decimal."""
    unit = next((unit for unit, size in _UNITS.items() if seconds >= 2 * size), "s")
    parts = 10 if unit in ("d", "h") and seconds < 10 * _UNITS[unit] else 1
    return f"{rounding(seconds * parts / _UNITS[unit]) / parts:g}", unit


def at_most(seconds: float) -> tuple[str, str]:
    return length(seconds, math.ceil)


def at_least(seconds: float) -> tuple[str, str]:
    return length(seconds, math.floor)
