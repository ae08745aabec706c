"""Views of objects with a few attributes replaced, for places where Agent Framework has no hook.

A copy would not do, since clients, tools and providers keep counters and connections.
"""

from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")


def view(of: T, **own: Any) -> T:
    """An object of the same class that shares the original's attributes, except those in `own`."""
    of = original(of)
    kind: Any = of.__class__
    made: Any = object.__new__(_with_slots(kind, tuple(own)))
    made.__dict__ = vars(of)
    for name, value in (own | {"_signoff_original": of}).items():
        setattr(made, name, value)
    seen: T = made
    return seen


def original(of: T) -> T:
    return getattr(of, "_signoff_original", of)


@cache
def _with_slots(kind: Any, names: tuple[str, ...]) -> Any:
    body = {
        # A slot takes precedence over the shared `__dict__`.
        "__slots__": (*names, "_signoff_original"),
        "__module__": kind.__module__,
        "__qualname__": kind.__qualname__,
        "__eq__": lambda one, other: original(one) == original(other),
        "__hash__": lambda one: hash(original(one)),
    }
    return type(kind)(kind.__name__, (kind,), body)
