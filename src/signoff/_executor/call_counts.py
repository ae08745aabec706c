"""Counting identical calls, in this process and in those that are forked from it."""

import asyncio
import os
import secrets
import tempfile
import threading
import weakref
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from signoff._core import forks

_living: "weakref.WeakSet[CallCounts]" = weakref.WeakSet()


class CallCounts:
    """Children that each counted from their own copy would all make "the first" call.

    So at a fork the count moves to a nameless file that each process appends to. That takes no
    lock between processes, which one that is killed could leave held.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._counts: Counter[str] = Counter()
        self._given_up: dict[str, list[str]] = {}
        self._log: int | None = None
        self._read = 0
        with forks.guard():
            _living.add(self)

    def add(self, name: str) -> list[tuple[str, int]]:
        """Count one more of `name`, which has no spaces.

        Returns it last, after what other processes have counted meanwhile, each with the number of
        its like that came before.
        """
        with forks.guard(), self._lock:
            if self._log is None:
                return [self._count(name)]
            mine = f"{name} {secrets.token_hex(8)}\n"
            os.write(self._log, mine.encode())
            unread = self._unread(self._log)
            lines = unread[: unread.index(mine) + len(mine)]
            self._read += len(lines)
            return [self._count(line.partition(" ")[0]) for line in lines.splitlines()]

    @contextmanager
    def call(self, name: str, next_key: Callable[[], str]) -> Iterator[str]:
        """The key of a call. After a caller was cancelled, its like is the same call again.

        The first may still take effect, and on a replay it would, with no timeout to end it.
        """
        with forks.guard(), self._lock:
            given_up = self._given_up.get(name)
            key = given_up.pop(0) if given_up else None
        key = key or next_key()
        try:
            yield key
        except asyncio.CancelledError:
            with forks.guard(), self._lock:
                self._given_up.setdefault(name, []).append(key)
            raise

    def has(self, name: str) -> bool:
        with forks.guard(), self._lock:
            unread = "" if self._log is None else self._unread(self._log)
            return name in self._counts or f"\n{name} " in f"\n{unread}"

    def _count(self, name: str) -> tuple[str, int]:
        self._counts[name] += 1
        return name, self._counts[name] - 1

    def _unread(self, log: int) -> str:
        return os.pread(log, os.fstat(log).st_size - self._read, self._read).decode()

    def _share(self) -> None:
        import fcntl

        if self._log is None:
            with tempfile.TemporaryFile() as file:
                self._log = os.dup(file.fileno())
            fcntl.fcntl(self._log, fcntl.F_SETFL, os.O_APPEND)
            weakref.finalize(self, os.close, self._log)


def _share_all() -> None:
    for tally in list(_living):
        tally._share()


forks.prepare(_share_all)
