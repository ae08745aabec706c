"""Delays a fork until no thread is doing something that the child process could not continue.

A database connection that crosses a fork corrupts SQLite's locks and PostgreSQL's stream. So a fork
waits until no thread is in a transaction, and every connection is closed first. It also waits for
lazy imports, because a child would wait for ever on the lock of an import that was half done.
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
    """This thread's own lock. No other thread can fork while it is held.

    It is a plain lock because Ctrl+C could interrupt a Python context manager before its release.
    """
    if (lock := getattr(_mine, "lock", None)) is None:
        with _forking:
            lock = _mine.lock = _guards[threading.get_ident()] = threading.RLock()
    elif not lock._is_owned():
        with _forking:  # Let a waiting fork go first, or a busy thread could starve it.
            pass
    return lock


def guarded(function: Callable[P, T]) -> Callable[P, T]:
    """Hold `guard` around a function, such as one that imports something when it is called."""

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        with guard():
            return function(*args, **kwargs)

    return call


if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """Guarded, because Python 3.11 computes it under a lock that a fork could copy held."""

        __get__ = guarded(functools.cached_property.__get__)


def prepare(step: Callable[[], None]) -> None:
    """Run `step` before each fork, while no other thread holds its guard."""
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
