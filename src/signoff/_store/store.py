"""An open database, and transactions on it."""

import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import TypeVar

from sqlalchemy import Connection, exc

from signoff._core import forks
from signoff._core.calls import ToolSpec
from signoff._core.errors import Unavailable
from signoff._core.policy import Publication
from signoff._core.values import Limits
from signoff._store import engine, migrate, postgres_sessions
from signoff._store.connections import Connections
from signoff._store.definitions import State
from signoff._store.line import LOST_STATEMENT, line_of
from signoff._store.transaction import Tx

T = TypeVar("T")

_ATTEMPTS = 5
_DEADLOCK, _LOCK_TIMEOUT = "40P01", "55P03"
_LOOK_UP = 1
"""Seconds of waiting on PostgreSQL between looks at whether a lock's holder has stalled."""
_open: "weakref.WeakSet[Store]" = weakref.WeakSet()


class Store:
    def __init__(self, url: str, limits: Limits) -> None:
        parsed = engine.read_url(url)
        self.url = engine.shown(url)
        """Without its password."""
        self.limits = limits
        self.own_policy: Publication | None = None
        self.silence: float = engine.SILENCE
        """Seconds for which this process may stall in a transaction and keep its locks."""
        self._engine = engine.connect(parsed)
        self._connections = Connections(self._engine)
        self._sqlite = parsed.drivername == "sqlite"
        self.conninfo = None if self._sqlite else engine.conninfo(parsed)
        self._tools: dict[str, ToolSpec] = {}
        self._writer = threading.Lock()
        with forks.guard():
            _open.add(self)
        weakref.finalize(self, self._connections.close)
        if not self._transact(partial(migrate.is_current, url=self.url), write=False):
            self._transact(partial(migrate.upgrade, url=self.url), write=True)

    def read(self, work: Callable[[Tx], T]) -> T:
        """Run `work` on one snapshot of the store."""
        return self._work(work, write=False)

    def write(self, work: Callable[[Tx], T]) -> T:
        """Run `work` and commit. It may be run again, so it must have no other effect."""
        return self._work(work, write=True)

    def write_if_free(self, work: Callable[[Tx], T], patience: float) -> T | None:
        """As `write`, but None if another transaction holds what it needs for too long."""
        if self._sqlite:
            if not self._writer.acquire(timeout=patience):
                return None
            self._writer.release()
        try:
            return self._work(work, write=True, patience=patience)
        except Unavailable as error:
            if _is_locked(error.__cause__):
                return None
            raise

    def freeze(self, why: str | None) -> str | None:
        """Refuse every write from now on, or with None take that back. An earlier reason stays."""

        def mark(connection: Connection) -> str | None:
            state = State(connection)
            row = state.lock()
            earlier = row.frozen
            if why is None or earlier is None:
                row.frozen = why
            state.flush()
            return earlier

        return self._transact(mark, write=True)

    def forget(self) -> None:
        """After an erasure, drop what the database keeps beside its tables."""
        if self._sqlite:
            with self._failures(), forks.guard():
                engine.empty_journal(self._engine)

    def close(self) -> None:
        self._connections.close()

    def _work(self, work: Callable[[Tx], T], write: bool, patience: float | None = None) -> T:
        def in_tx(connection: Connection) -> tuple[T, Tx]:
            result = work(tx := Tx(connection, self.limits, self._tools, self.own_policy))
            if write:
                if why := tx.state.frozen():
                    raise Unavailable(f"The store at {self.url} {why}")
                tx.flush()
            return result, tx

        result, tx = self._transact(in_tx, write, patience)
        self._tools.update(tx.tools.seen)
        return result

    def _transact(
        self, work: Callable[[Connection], T], write: bool, patience: float | None = None
    ) -> T:
        """Try `work` until it commits, as long as that is safe and there is hope."""
        # SQLite's own wait for a lock is a growing sleep, so threads take turns here instead.
        # One in a hurry must not, as the thread before it may be waiting for a frozen process.
        turn = self._writer if write and self._sqlite and patience is None else nullcontext()
        patience = engine.PATIENCE if patience is None else patience
        give_up, attempts = time.monotonic() + patience, 0
        spell = patience if self._sqlite else min(patience, _LOOK_UP)
        with self._failures():
            while True:
                committing: list[bool] = []
                try:
                    return self._attempt(work, write, spell, committing, turn)
                except exc.DBAPIError as error:
                    code = getattr(error.orig, "sqlstate", None)
                    if code == _LOCK_TIMEOUT:
                        self._attempt(
                            postgres_sessions.end_stalled, False, spell, [], nullcontext()
                        )
                        if write and time.monotonic() < give_up:
                            continue
                    # A connection that broke during the commit leaves its outcome open.
                    stale = error.connection_invalidated and not committing
                    attempts += 1
                    if attempts == _ATTEMPTS or not (stale or code in (_DEADLOCK, *LOST_STATEMENT)):
                        raise

    def _attempt(
        self,
        work: Callable[[Connection], T],
        write: bool,
        patience: float,
        committing: list[bool],
        turn: AbstractContextManager[object],
    ) -> T:
        # No generator stands between these locks and their release: Ctrl+C could strand it.
        with forks.guard(), turn:
            connection = self._connections.take()
            try:
                line = line_of(connection)
                line.begin(write, patience, self.silence)
                result = work(connection)
                if write:
                    line.reach()
                    committing.append(True)
                line.commit()
            except BaseException as error:
                if (instead := self._connections.discard(connection, error)) is error:
                    raise
                raise instead from error
            self._connections.give_back(connection)
            return result

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (exc.DBAPIError, exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            if _is_locked(error):
                advice = "Another process has held it for too long. Try again, or end that one."
            elif self._sqlite:
                advice = "Check that its folder exists and has room, and that it is a store."
            else:
                advice = "Check the URL, and that the server is running."
            raise Unavailable(
                f"The store at {self.url} cannot be used: {cause}. {advice}"
            ) from error


def _is_locked(error: BaseException | None) -> bool:
    cause = getattr(error, "orig", None)
    return getattr(cause, "sqlstate", None) == _LOCK_TIMEOUT or "locked" in str(cause)


def _close_all() -> None:
    for store in list(_open):
        store.close()


forks.prepare(_close_all)
