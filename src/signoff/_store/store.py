"""An open database, and transactions on it."""

import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TypeVar

from sqlalchemy import Connection, exc

from signoff._model.calls import ToolSpec
from signoff._model.errors import Unavailable
from signoff._model.policy import Publication
from signoff._model.values import Limits
from signoff._store import engine, migrate
from signoff._store.connections import Connections
from signoff._store.line import line_of
from signoff._store.transaction import Tx

T = TypeVar("T")

_ATTEMPTS = 5
_DEADLOCK = "40P01"
_open: "weakref.WeakSet[Store]" = weakref.WeakSet()


class Store:
    def __init__(self, url: str, limits: Limits) -> None:
        parsed = engine.read_url(url)
        self.url = parsed.difference_update_query(["password", "sslpassword"]).render_as_string()
        """Without its password."""
        self.limits = limits
        self.own_policy: Publication | None = None
        self._engine = engine.connect(parsed)
        self._connections = Connections(self._engine)
        self._sqlite = parsed.drivername == "sqlite"
        self.conninfo = None if self._sqlite else engine.conninfo(parsed)
        self._tools: dict[str, ToolSpec] = {}
        self._writer = threading.Lock()
        _open.add(self)
        weakref.finalize(self, self._connections.close)
        with self._failures():
            migrate.upgrade(self._begin, self.url)

    def read(self, work: Callable[[Tx], T]) -> T:
        """Run `work` on one snapshot of the store."""
        return self._transact(work, write=False)

    def write(self, work: Callable[[Tx], T]) -> T:
        """Run `work` and commit. It may be run again, so it must have no other effect."""
        return self._transact(work, write=True)

    def forget(self) -> None:
        """After an erasure, drop what the database keeps beside its tables."""
        if self._sqlite:
            with self._failures():
                engine.empty_journal(self._engine)

    def close(self) -> None:
        self._connections.close()

    def _transact(self, work: Callable[[Tx], T], write: bool) -> T:
        attempt = 0
        with self._failures():
            while True:
                attempt += 1
                committing = False
                try:
                    with self._begin(write) as connection:
                        tx = Tx(connection, self.limits, self._tools, self.own_policy)
                        result = work(tx)
                        if write:
                            tx.flush()
                            line_of(connection).reach()
                            committing = True
                except exc.DBAPIError as error:
                    # A connection that broke during the commit leaves its outcome open.
                    stale = error.connection_invalidated and not committing
                    deadlock = getattr(error.orig, "sqlstate", None) == _DEADLOCK
                    if attempt == _ATTEMPTS or not (stale or deadlock):
                        raise
                else:
                    self._tools.update(tx.tools.seen)
                    return result

    @contextmanager
    def _begin(self, write: bool) -> Iterator[Connection]:
        # SQLite's own wait for a lock is a growing sleep, so threads take turns here instead.
        turn = self._writer if write and self._sqlite else nullcontext()
        with turn, self._connections.one() as connection:
            line = line_of(connection)
            line.begin(write)
            yield connection
            line.commit()

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (exc.DBAPIError, exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            if "locked" in cause or "lock timeout" in cause:
                advice = "Another process has held it for too long. Try again, or end that one."
            elif self._sqlite:
                advice = "Check that its folder exists and has room, and that it is a store."
            elif cause.startswith("prepared statement"):
                advice = "If a pooler is in between, set it to session mode or connect directly."
            else:
                advice = "Check the URL, and that the server is running."
            raise Unavailable(
                f"The store at {self.url} cannot be used: {cause}. {advice}"
            ) from error


def _before_fork() -> None:
    """A connection that crosses a fork corrupts SQLite's locks and PostgreSQL's stream."""
    for store in list(_open):
        store.close()


def _in_child() -> None:
    for store in _open:
        store._writer = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)
