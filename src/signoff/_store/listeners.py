"""How each database tells a process that another has committed."""

import selectors
import sqlite3
import time
import weakref
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from signoff._core import forks
from signoff._store.sqlite_locks import PinnedConnection

CHANNEL = "signoff_runs"
"""A commit on PostgreSQL notifies this channel with the id of a run that someone may wait for."""

TICK = 0.02
"""The most seconds for which `Listener.changes` blocks."""

_RETRY = 1.0
"""Seconds between attempts to connect."""
# Otherwise the server would queue notifications for two hours for a machine that has vanished.
_KEEPALIVES = "SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5"
# `select` cannot take the high descriptors of a busy server, and Windows has no `poll`.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)
_open: "weakref.WeakSet[Listener]" = weakref.WeakSet()


class Listener(ABC):
    """A connection of its own, outside the store's pool. It is closed before each fork."""

    reports_leases: bool
    """Whether `changes` names a run whose only change is that its lease was given up."""
    _errors: type[Exception]

    def __init__(self) -> None:
        self._connection: Any = None
        self._next_attempt = 0.0

    @property
    def is_connected(self) -> bool:
        return self._connection is not None

    def connect(self) -> bool:
        """Connect if need be. True if it just has, since commits before now were not reported."""
        if self.is_connected or time.monotonic() < self._next_attempt:
            return False
        with forks.guard():
            _open.add(self)
            try:
                self._open()
            except self._errors:
                self._give_up_for_now()
            return self.is_connected

    def changes(self) -> set[str] | None:
        """Wait up to a tick. Return the ids of the runs that changed, or None if nothing did."""
        time.sleep(self._pause() if self.is_connected else TICK)
        with forks.guard():
            try:
                return self._read() if self.is_connected else None
            except self._errors:
                self._give_up_for_now()
                return None

    def close(self) -> None:
        with forks.guard():
            connection, self._connection = self._connection, None
            if connection is not None:
                connection.close()

    def _give_up_for_now(self) -> None:
        self.close()
        self._next_attempt = time.monotonic() + _RETRY

    @abstractmethod
    def _open(self) -> None: ...

    @abstractmethod
    def _pause(self) -> float:
        """Seconds to sleep before the next `_read`."""

    @abstractmethod
    def _read(self) -> set[str] | None: ...


class SQLiteListener(Listener):
    """SQLite has no notifications, but it can say cheaply whether anything was committed."""

    reports_leases = False
    _errors = sqlite3.Error

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._uri = f"{path.as_uri()}?mode=rw"
        self._version = self._last_event = 0

    def _open(self) -> None:
        # The thread that forks may be the one that closes it.
        self._connection = sqlite3.connect(
            self._uri, uri=True, factory=PinnedConnection, check_same_thread=False
        )
        self._connection.pin()
        self._version = self._value("PRAGMA data_version")
        self._last_event = self._value("SELECT coalesce(max(id), 0) FROM signoff_events")

    def _pause(self) -> float:
        return TICK

    def _read(self) -> set[str] | None:
        before, self._version = self._version, self._value("PRAGMA data_version")
        if self._version == before:
            return None
        # SQLite has one writer at a time, so events are committed in the order of their ids.
        query = "SELECT id, run_id FROM signoff_events WHERE id > ? ORDER BY id"
        events = self._connection.execute(query, [self._last_event]).fetchall()
        if events:
            self._last_event = events[-1][0]
        return {run_id for _, run_id in events}

    def _value(self, query: str) -> int:
        [(value,)] = self._connection.execute(query)
        return int(value)


class PostgresListener(Listener):
    reports_leases = True

    def __init__(self, conninfo: str) -> None:
        import psycopg

        super().__init__()
        self._conninfo, self._errors = conninfo, psycopg.Error
        self._was_notified = False

    def _open(self) -> None:
        import psycopg

        self._connection = connection = psycopg.connect(self._conninfo, autocommit=True)
        # A pooler such as PgBouncer greets its client with a process id of its own invention.
        # LISTEN would stay on a session that it lends to others, who would get the notifications.
        [(pid,)] = connection.execute("SELECT pg_backend_pid()")
        if pid == connection.info.backend_pid:
            connection.execute(_KEEPALIVES)
            connection.execute(f"LISTEN {CHANNEL}")
        else:
            self.close()
            self._next_attempt = float("inf")

    def _pause(self) -> float:
        # On a busy store, this has notifications read in batches and not one at a time.
        return TICK / 4 if self._was_notified else 0

    def _read(self) -> set[str] | None:
        # psycopg's own timeout spins through its last millisecond, which would cost 2% of a core.
        with _Selector() as selector:
            selector.register(self._connection, selectors.EVENT_READ)
            has_data = selector.select(TICK)
        ids = {each.payload for each in self._connection.notifies(timeout=0)} if has_data else None
        self._was_notified = bool(ids)
        return ids or None


def _close_all() -> None:
    for listener in list(_open):
        listener.close()


forks.prepare(_close_all)
