"""Runs operations on a store. An operation is a function of one transaction."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from signoff._core import tracing
from signoff._core.errors import Unavailable
from signoff._core.policy import Publication
from signoff._core.values import Limits
from signoff._reviews import deadlines

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

P = ParamSpec("P")
T = TypeVar("T")
Operation = Callable[Concatenate["Tx", P], T]

_MOMENT = 0.5
"""Seconds that a reader waits for a run's lock, which is ample unless its holder has stalled."""


class Service:
    """Gives each operation its transaction, and applies passed deadlines before a read."""

    def __init__(self, url: str, limits: Limits) -> None:
        # SQLAlchemy is most of the cost of an import, so it loads with the first store.
        from signoff._store.store import Store

        self._store = Store(url, limits)
        self.url = self._store.url
        self.limits = limits
        self.conninfo = self._store.conninfo
        """The URL of a PostgreSQL store with its password, for a worker's job queue."""
        self._stuck: set[str] = set()

    def write(self, operation: Operation[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        began = time.time_ns()
        result, tx = self._store.write(lambda tx: (operation(tx, *args, **kwargs), tx))
        self._committed(operation, began, tx)
        return result

    def write_if_free(
        self, operation: Operation[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> None:
        """For bookkeeping that a later request will do as well, so that no read waits for it."""
        with suppress(Unavailable):
            self._store.write_if_free(lambda tx: operation(tx, *args, **kwargs), _MOMENT)

    def read(self, operation: Operation[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Read the store as of now: deadlines that have passed are applied first."""

        def unless_overtaken(tx: "Tx") -> list[T]:
            return [] if deadlines.due(tx) else [operation(tx, *args, **kwargs)]

        if found := self._store.read(unless_overtaken):
            return found[0]
        self.catch_up()
        return self.peek(operation, *args, **kwargs)

    def peek(self, operation: Operation[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Read the store as it is, and change nothing."""
        return self._store.read(lambda tx: operation(tx, *args, **kwargs))

    def catch_up(self) -> None:
        """Apply passed deadlines and lapsed claims. Any reader does this, so no worker has to.

        A run that stays locked is left for the next reader. Whoever holds the lock, or takes it
        later, applies that run's deadlines before acting on it.
        """
        stuck: set[str] = set()
        for run_id, due in self.peek(_due).items():
            began, patience = time.time_ns(), 0 if stuck or run_id in self._stuck else _MOMENT
            if tx := self._store.write_if_free(partial(_apply, run_id, *due), patience):
                self._committed(deadlines.apply, began, tx)
            else:
                stuck.add(run_id)
        self._stuck = stuck

    def holds_leases_of(self, length: timedelta) -> None:
        """If this process stalls, its locks go about as soon as its leases do."""
        self._store.silence = min(max(length.total_seconds(), 2), self._store.silence)

    def started_with(self, policy: Publication) -> None:
        """Have this process's transactions know the policy that it named."""
        self._store.use_policy(policy)

    def freeze(self, why: str | None) -> str | None:
        """Returns the reason that it was frozen for already, if it was."""
        return self._store.freeze(why)

    def close(self) -> None:
        self._store.close()

    def _committed(self, operation: Operation[..., object], began: int, tx: "Tx") -> None:
        if "erased" in tx.memo:
            self._store.forget()
        if tx.written and tracing.is_on():
            tracing.record(operation, began, tx.written)


def _due(tx: "Tx") -> dict[str, tuple[list[str], list[int]]]:
    return {} if tx.state.frozen() else deadlines.due(tx)


def _apply(run_id: str, reviews: list[str], steps: list[int], tx: "Tx") -> "Tx":
    deadlines.apply(tx, run_id, reviews, steps)
    return tx
