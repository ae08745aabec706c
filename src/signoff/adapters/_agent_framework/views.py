"""An object as one run sees it. Agent Framework has no hook in some places that a gate needs.

A copy would not do: clients, tools and providers keep counts and connections of their own.
"""

from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")


def view(of: T, **own: Any) -> T:
    """It has the class and shares the attributes of the original, other than its `own`."""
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
        "__slots__": (*names, "_signoff_original"),  # A slot outranks the shared `__dict__`.
        "__module__": kind.__module__,
        "__qualname__": kind.__qualname__,
        "__eq__": lambda one, other: original(one) == original(other),
        "__hash__": lambda one: hash(original(one)),
    }
    return type(kind)(kind.__name__, (kind,), body)
