"""Counting identical calls, in this process and in those that are forked from it."""

import asyncio
import os
import secrets
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from signoff._core import forks

_instances: "weakref.WeakSet[CallCounts]" = weakref.WeakSet()


class CallCounts:
    """How many times each call has been made in a scope.

    If forked children each counted in their own copy, they would all make "the first" call. So at
    a fork the counts move to a temporary file that each process appends to. Appending needs no lock
    between processes, which a killed process could leave held.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._counts: dict[str, int] = {}
        self._cancelled_keys: dict[str, list[str]] = {}
        self._log: int | None = None
        self._read = 0
        with forks.guard():
            _instances.add(self)

    def add(self, name: str) -> list[tuple[str, int]]:
        """Count one more of `name`, which has no spaces.

        Returns the names that other processes have counted since the last time, and then this one.
        Each comes with the number of times that it was counted before.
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
        """Yield the key for a call. If its caller is cancelled, the next identical call reuses it.

        Otherwise a retry after a timeout would be a second call, although the first may still take
        effect, and would do so on a replay.
        """
        with forks.guard(), self._lock:
            cancelled = self._cancelled_keys.get(name)
            key = cancelled.pop(0) if cancelled else None
        key = key or next_key()
        try:
            yield key
        except asyncio.CancelledError:
            with forks.guard(), self._lock:
                self._cancelled_keys.setdefault(name, []).append(key)
            raise

    def has(self, name: str) -> bool:
        with forks.guard(), self._lock:
            unread = "" if self._log is None else self._unread(self._log)
            return name in self._counts or f"\n{name} " in f"\n{unread}"

    def _count(self, name: str) -> tuple[str, int]:
        before = self._counts.get(name, 0)
        self._counts[name] = before + 1
        return name, before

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
    for counts in list(_instances):
        counts._share()


forks.prepare(_share_all)
