"""Keeping SQLite's claim on its files when other code in the process reads them.

Closing any descriptor of a file drops all the POSIX locks that the process has on it, and a tool
that searches or copies its folder does just that. The next process to close the store would take
itself for the last, and delete the journal that this one still commits to. Linux has locks that
belong to one descriptor, so those are taken beside SQLite's.
"""

import os
import sqlite3
import struct
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field

from signoff._core import forks

if sys.platform == "linux":
    import fcntl

_IN_USE = {b"": (0x40000002, 510), b"-shm": (128, 1)}
"""The bytes of each file that a connection locks to say that it is there."""
_FLOCK = struct.Struct("hhqqi0q")


@dataclass
class _Pin:
    descriptor: int
    users: set[int] = field(default_factory=set)
    pid: int = field(default_factory=os.getpid)

    def lock(self, command: int, kind: int, start: int = 0, length: int = 0) -> int:
        asked = _FLOCK.pack(kind, os.SEEK_SET, start, length, 0)
        return int(_FLOCK.unpack(fcntl.fcntl(self.descriptor, command, asked))[0])

    def can_close(self) -> bool:
        """Not while the file is locked at all: that may be the program's own connection."""
        return not self.users and self.lock(fcntl.F_OFD_GETLK, fcntl.F_WRLCK) == fcntl.F_UNLCK


_pins: dict[tuple[int, int, int], _Pin] = {}
_changing = threading.RLock()


class PinnedConnection(sqlite3.Connection):
    _is_pinned = False

    def pin(self) -> None:
        """Call this once the database is in WAL mode."""
        if sys.platform != "linux":
            return
        self._is_pinned = True
        self.execute("PRAGMA schema_version").fetchall()  # The first read makes the `-shm` file.
        [(path,)] = self.execute(
            "SELECT CAST(file AS BLOB) FROM pragma_database_list WHERE seq = 0"
        )
        # Some file systems lack such locks, and there SQLite's own must do.
        with forks.guard(), _changing, suppress(OSError):
            for suffix, place in _IN_USE.items():
                found = os.stat(path + suffix)
                key = (os.getpid(), found.st_dev, found.st_ino)
                if (pin := _pins.get(key)) is None:
                    pin = _Pin(os.open(path + suffix, os.O_RDONLY))
                pin.users.add(id(self))
                _pins[key] = pin
                pin.lock(fcntl.F_OFD_SETLK, fcntl.F_RDLCK, *place)

    def close(self) -> None:
        with forks.guard(), _changing:
            for pin in list(_pins.values()):
                if id(self) in pin.users:
                    pin.users.remove(id(self))
                    if not pin.users and pin.pid == os.getpid():
                        with suppress(OSError):  # The last to close folds the journal in.
                            pin.lock(fcntl.F_OFD_SETLK, fcntl.F_UNLCK)
            super().close()
            self._is_pinned = False
            for key, pin in list(_pins.items()):
                with suppress(OSError):
                    # The collector can close another connection at any point of this loop.
                    if key in _pins and pin.can_close() and _pins.pop(key, None) is not None:
                        os.close(pin.descriptor)

    def __del__(self) -> None:
        if self._is_pinned and not sys.is_finalizing():
            self.close()
