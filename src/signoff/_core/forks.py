"""Keeping a fork out of the middle of work that a child could not take over.

A database connection that crosses a fork corrupts SQLite's locks and PostgreSQL's stream. So a fork
waits until no thread is in a transaction, and has every connection closed first. It also waits for
what loads at its first use, as a child would wait for ever on the lock of a half-done import.
"""

import functools
import os
import threading
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_forking = threading.RLock()
_mine = threading.local()
_guards: "weakref.WeakValueDictionary[int, Any]" = weakref.WeakValueDictionary()
_preparations: list[Callable[[], None]] = []
_taken: list[Any] = []


def guard() -> threading.RLock:
    """This thread's own lock. No other thread forks while it is held.

    A lock, and no context manager written in Python, because Ctrl+C could leave that one held.
    """
    if (lock := getattr(_mine, "lock", None)) is None:
        with _forking:
            lock = _mine.lock = _guards[threading.get_ident()] = threading.RLock()
    elif not lock._is_owned():
        with _forking:  # A busy thread would take its lock back before a fork had its turn.
            pass
    return lock


def guarded(function: Callable[P, T]) -> Callable[P, T]:
    """For a function that imports when it is called."""

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        with guard():
            return function(*args, **kwargs)

    return call


if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """Python 3.11 computes one under a lock that all instances of the class share."""

        __get__ = guarded(functools.cached_property.__get__)


def prepare(step: Callable[[], None]) -> None:
    """Have `step` run before each fork, while every other thread stands still."""
    _preparations.append(step)


def _before() -> None:
    _forking.acquire()
    _taken.append(_forking)
    for lock in list(_guards.values()):
        lock.acquire()
        _taken.append(lock)
    for step in _preparations:
        step()


def _after() -> None:
    while _taken:
        _taken.pop().release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before, after_in_parent=_after, after_in_child=_after)
