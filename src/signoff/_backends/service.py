"""Runs operations on a store. An operation is a function of one transaction."""

import time
from contextlib import suppress
from datetime import timedelta
from functools import partial

from signoff._core import tracing
from signoff._core.errors import Unavailable
from signoff._core.values import Limits
from signoff._reviews import deadlines
from signoff._store.operations import Operation, P, T
from signoff._store.store import Store
from signoff._store.transaction import Tx

_LOCK_WAIT = 0.5
"""Seconds that a reader waits for a run's lock. Only a stalled process holds one for longer."""


class Service:
    """Gives each operation its transaction, and applies passed deadlines before a read."""

    def __init__(self, url: str, limits: Limits) -> None:
        self.store = Store(url, limits)
        self.url = self.store.url
        self.limits = limits
        self.conninfo = self.store.conninfo
        """The URL of a PostgreSQL store with its password, for a worker's job queue."""
        self._stuck: set[str] = set()
        """The runs that were locked during the last `catch_up`. The next one does not wait."""

    def write(self, operation: Operation[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run an operation and commit. It may be run twice, so it must have no other effect."""
        began = time.time_ns()
        result, tx = self.store.write(lambda tx: (operation(tx, *args, **kwargs), tx))
        self._after_commit(operation, began, tx)
        return result

    def write_if_free(
        self, operation: Operation[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> None:
        """Like `write`, but skipped if the store is busy. For bookkeeping that can be missed."""
        with suppress(Unavailable):
            self.store.write_if_free(lambda tx: operation(tx, *args, **kwargs), _LOCK_WAIT)

    def read(self, operation: Operation[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Apply any deadlines that have passed, and then run a read-only operation."""

        def unless_deadline_passed(tx: Tx) -> list[T]:
            return [] if deadlines.due(tx) else [operation(tx, *args, **kwargs)]

        if found := self.store.read(unless_deadline_passed):
            return found[0]
        self.catch_up()
        return self.peek(operation, *args, **kwargs)

    def peek(self, operation: Operation[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a read-only operation without applying deadlines, so that nothing is written."""
        return self.store.read(lambda tx: operation(tx, *args, **kwargs))

    def catch_up(self) -> None:
        """Apply passed deadlines and expired claims. Every reader does, so no worker is needed.

        A run that stays locked is left for the next reader. Whoever holds the lock, or takes it
        later, applies that run's deadlines before acting on it.
        """
        stuck: set[str] = set()
        for run_id, due in self.peek(_due).items():
            began, patience = time.time_ns(), 0 if stuck or run_id in self._stuck else _LOCK_WAIT
            if tx := self.store.write_if_free(partial(_apply, run_id, *due), patience):
                self._after_commit(deadlines.apply, began, tx)
            else:
                stuck.add(run_id)
        self._stuck = stuck

    def holds_leases_of(self, length: timedelta) -> None:
        """If this process stalls, have it lose its database locks about when its leases expire."""
        self.store.silence = min(max(length.total_seconds(), 2), self.store.silence)

    def close(self) -> None:
        self.store.close()

    def _after_commit(self, operation: Operation[..., object], began: int, tx: Tx) -> None:
        if "erased" in tx.memo:
            self.store.forget()
        if tx.written and tracing.is_on():
            tracing.record(operation, began, tx.written)


def _due(tx: Tx) -> dict[str, tuple[list[str], list[int]]]:
    return {} if tx.state.frozen() else deadlines.due(tx)


def _apply(run_id: str, reviews: list[str], steps: list[int], tx: Tx) -> Tx:
    deadlines.apply(tx, run_id, reviews, steps)
    return tx
