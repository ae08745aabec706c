"""An open database, and transactions on it."""

import threading
import time
import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import TypeVar

from sqlalchemy import exc

from signoff._core import forks
from signoff._core.errors import Paused, Unavailable
from signoff._core.policy import Publication
from signoff._core.values import Limits
from signoff._store import engine, migrate, postgres_sessions, sqlite
from signoff._store.connections import Connections
from signoff._store.database import Outdated
from signoff._store.memory import Memory
from signoff._store.transaction import Start, Tx

T = TypeVar("T")

_ATTEMPTS = 5
_NO_TURN = nullcontext()
_LOCK_TIMEOUT = "55P03"
_CONFLICTS = ("40P01", "40001")
"""A deadlock, and an optimistic statement's failure under a stricter default isolation level."""
_LOOK_UP = 1
"""Seconds of waiting on PostgreSQL between looks at whether a lock's holder has stalled."""
_open: "weakref.WeakSet[Store]" = weakref.WeakSet()


class Store:
    def __init__(self, url: str, limits: Limits) -> None:
        parsed = engine.read_url(url)
        self.url = engine.shown(url)
        """Without its password."""
        self.limits = limits
        self.silence: float = engine.SILENCE
        """Seconds for which this process may stall in a transaction and keep its locks."""
        self._engine = engine.connect(parsed)
        self._connections = Connections(self._engine)
        self._sqlite = parsed.drivername == "sqlite"
        self.conninfo = None if self._sqlite else engine.conninfo(parsed)
        self._memory = Memory(limits)
        self._writer = threading.Lock()
        with forks.guard():
            _open.add(self)
        weakref.finalize(self, self._connections.close)
        if not self._run(lambda tx: migrate.is_current(tx.reader, self.url), False, bare=True):
            self._run(lambda tx: migrate.upgrade(tx.reader, self.url), True, bare=True)

    def read(self, work: Callable[[Tx], T]) -> T:
        """Run `work` on one snapshot of the store."""
        return self._run(work, write=False)

    def write(self, work: Callable[[Tx], T]) -> T:
        """Run `work` and commit. It may be run again, so it must have no other effect."""
        return self._run(partial(self._unless_frozen, work), write=True)

    def write_if_free(self, work: Callable[[Tx], T], patience: float) -> T | None:
        """As `write`, but None if another transaction holds what it needs for too long."""
        if self._sqlite:
            if not self._writer.acquire(timeout=patience):
                return None
            self._writer.release()
        try:
            return self._run(partial(self._unless_frozen, work), write=True, patience=patience)
        except Unavailable as error:
            if _is_locked(error.__cause__):
                return None
            raise

    def use_policy(self, policy: Publication) -> None:
        """Have this process's operations know the policy that it was started with."""
        self._memory.own_policy, self._memory.settings = policy, None

    def freeze(self, why: str | None) -> str | None:
        """Refuse every write from now on, or with None take that back. An earlier reason stays."""

        def mark(tx: Tx) -> str | None:
            row = tx.state.lock()
            earlier = row.frozen
            if why is None or earlier is None:
                row.frozen = why
            return earlier

        return self._run(mark, write=True)

    def forget(self) -> None:
        """After an erasure, drop what this process remembers, and what is beside the tables."""
        with forks.guard():
            self._memory.ended_turns.clear()
        if self._sqlite:
            try:
                with forks.guard():
                    sqlite.empty_journal(self._engine)
            except (exc.DBAPIError, exc.TimeoutError) as error:
                raise self._unavailable(error) from error

    def close(self) -> None:
        self._connections.close()

    def _unless_frozen(self, work: Callable[[Tx], T], tx: Tx) -> T:
        # It is asked again afterwards, since `work` may have waited for a lock behind `freeze`.
        if not tx.state.frozen():
            result = work(tx)
            if not tx.state.frozen():
                return result
        raise Unavailable(f"The store at {self.url} {tx.state.frozen()}")

    def _run(
        self,
        work: Callable[[Tx], T],
        write: bool,
        patience: float | None = None,
        bare: bool = False,
    ) -> T:
        """Try `work` until it commits, as long as that is safe and could help.

        A `bare` transaction reads no settings, because the tables may not be there yet.
        """
        # SQLite's own wait for a lock is a growing sleep, so threads take turns here instead.
        # One in a hurry must not, as the thread before it may be waiting for a frozen process.
        turn = self._writer if write and self._sqlite and patience is None else _NO_TURN
        patience = engine.PATIENCE if patience is None else patience
        give_up, failures, outdated = time.monotonic() + patience, 0, 0
        waits = patience if self._sqlite else min(patience, _LOOK_UP), self.silence
        start: Start = "bare" if bare else "optimistic" if write and not self._sqlite else "real"
        while True:
            tx = Tx(self._memory, write, waits)
            try:
                return self._attempt(tx, work, start, turn)
            except Outdated:
                outdated += not tx.is_optimistic
            except exc.DBAPIError as error:
                code = getattr(error.orig, "sqlstate", None)
                if code == _LOCK_TIMEOUT:
                    self._run(lambda tx: postgres_sessions.end_stalled(tx.reader), False, bare=True)
                    if write and time.monotonic() < give_up:
                        continue
                # A connection that broke during the commit leaves its outcome open.
                is_lost = error.connection_invalidated and not tx.is_committing
                failures += 1
                if failures >= _ATTEMPTS or not (is_lost or code in _CONFLICTS):
                    raise self._unavailable(error) from error
            except exc.TimeoutError as error:
                raise self._unavailable(error) from error
            except (Exception, Paused):
                # The run that it refused for may have been out of date.
                if not tx.is_optimistic or tx.is_committing:
                    raise
            # A long operation might never fit between two changes of the settings.
            start = "bare" if bare else "steady" if outdated > 1 else "real"

    def _attempt(
        self, tx: Tx, work: Callable[[Tx], T], start: Start, turn: AbstractContextManager[object]
    ) -> T:
        # No generator stands between these locks and their release: Ctrl+C could strand it.
        with forks.guard(), turn:
            connection = self._connections.take()
            try:
                if start == "optimistic" and self._connections.is_stale(connection):
                    start = "real"
                tx.start(connection, start)
                result = work(tx)
                tx.commit()
            except BaseException as error:
                if (instead := self._connections.roll_back(connection, error)) is error:
                    raise
                raise instead from error
            self._connections.give_back(connection)
            return result

    def _unavailable(self, error: exc.SQLAlchemyError) -> Unavailable:
        cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
        if _is_locked(error):
            advice = "Another process has held it for too long. Try again, or end that one."
        elif self._sqlite:
            advice = "Check that its folder exists and has room, and that it is a store."
        else:
            advice = "Check the URL, and that PostgreSQL is running."
        return Unavailable(f"The store at {self.url} cannot be used: {cause}. {advice}")


def _is_locked(error: BaseException | None) -> bool:
    cause = getattr(error, "orig", None)
    return getattr(cause, "sqlstate", None) == _LOCK_TIMEOUT or "locked" in str(cause)


def _close_all() -> None:
    for store in list(_open):
        store.close()


forks.prepare(_close_all)
