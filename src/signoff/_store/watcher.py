"""The thread that wakes all of a process's waiters on one store.

A listener says which runs have changed, and the watcher then reads those that somebody waits for.
It also reads every watched run now and then, in one query, so a lost notification only delays.
"""

import json
import logging
import math
import time
from collections import defaultdict, deque
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import ARRAY, Text, any_, bindparam, func, select

from signoff._core import clock
from signoff._core.calls import Watch
from signoff._core.errors import Unavailable
from signoff._core.waiters import RunMark, Waiter, Watcher, is_met
from signoff._store import engine
from signoff._store.listeners import Listener, PostgresListener, SQLiteListener
from signoff._store.schema.runs import runs
from signoff._store.visibility import runs_seen

if TYPE_CHECKING:
    from signoff._store.store import Store
    from signoff._store.transaction import Tx

log = logging.getLogger("signoff")

_READ_ALL_EVERY = 1.0
"""Seconds between reads of every watched run while the listener is connected."""
_POLL, _POLL_PER_RUN = 0.05, 0.0002
"""The same while it is not, as behind PgBouncer: a quarter of a second for 1,000 runs."""
_AFTER_FAILURE = 0.25
_NEVER = datetime.max.replace(tzinfo=UTC)

# The ids are one parameter, so the statement is the same for any number of them.
_MARKS = select(runs.c.id, runs.c.events, runs.c.lease.is_not(None), runs.c.resume_at)
_IDS_IN_JSON = select(func.json_each(bindparam("ids")).table_valued("value").c.value)
_SQLITE_MARKS = _MARKS.where(runs.c.id.in_(_IDS_IN_JSON))
_POSTGRES_MARKS = _MARKS.where(runs.c.id == any_(bindparam("ids", type_=ARRAY(Text))))


def marks(tx: "Tx", run_ids: Collection[str]) -> dict[str, RunMark]:
    """Where each of these runs stands. One that the caller may not see is left out."""
    is_sqlite = tx.connection.dialect.name == "sqlite"
    query = _SQLITE_MARKS if is_sqlite else _POSTGRES_MARKS
    if tx.caller:
        query = query.where(runs_seen(tx.caller))
    ids = json.dumps(list(run_ids)) if is_sqlite else list(run_ids)
    rows = tx.connection.execute(query, {"ids": ids}).all()
    return {id: (events, leased, resume_at) for id, events, leased, resume_at in rows}


class StoreWatcher(Watcher):
    # A waiter that was woken often waits again, and a new connection is slow.
    linger = 0.5

    def __init__(self, store: "Store") -> None:
        super().__init__()
        self._store, self._listener = store, _listener_for(store)
        self._new: deque[Waiter] = deque()
        # Only the watcher's own thread uses what follows.
        self._index = _Index()
        self._last_read_of_all = -math.inf
        self._clock_offset = timedelta()
        """How far the store's clock is ahead of this machine's."""
        self._is_down = False

    def _added(self, waiter: Waiter) -> None:
        self._new.append(waiter)

    def _step(self) -> None:
        # Listening begins before the runs are read, so that no commit falls between the two.
        just_connected = self._listener.connect()
        changed = set() if just_connected else self._listener.changes()
        new = [self._new.popleft() for _ in range(len(self._new))]
        index = self._index
        for waiter in new:
            index.add(waiter)
        if changed is not None:
            while index.for_any_change:
                index.for_any_change.pop().wake()
        if just_connected or self._is_down or self._is_time_to_read_all():
            self._last_read_of_all = time.monotonic()
            index.drop_those_who_left()
            self._read(index.by_run.keys())
            return
        run_ids = {watch.run_id for waiter in new for watch in waiter.watches}
        if changed is not None:
            run_ids |= changed & index.by_run.keys()
            if not self._listener.reports_leases:
                run_ids |= index.leased
        if index.soonest <= (now := clock.now() + self._clock_offset):
            run_ids |= index.due_by(now)
        self._read(run_ids)

    def _is_time_to_read_all(self) -> bool:
        pause = _POLL + _POLL_PER_RUN * len(self._index.by_run)
        if self._listener.is_connected:
            pause = max(pause, _READ_ALL_EVERY)
        return time.monotonic() >= self._last_read_of_all + pause

    def _read(self, run_ids: Collection[str]) -> None:
        """Read these runs, and wake each waiter whose watch is met."""
        if not run_ids:
            return
        try:
            found, now = self._store.read(lambda tx: (marks(tx, run_ids), tx.now))
        except Unavailable as error:
            if not self._is_down:
                log.warning("Calls go on waiting for decisions until the store is back. %s", error)
            self._is_down = True
            time.sleep(_AFTER_FAILURE)
            return
        self._is_down, self._clock_offset = False, now - clock.now()
        for id in run_ids:
            for watch, waiter in self._index.by_run[id]:
                if is_met(watch, found.get(id), now):
                    waiter.wake()

    def _close(self) -> None:
        self._listener.close()
        self._index = _Index()


class _Index:
    """Finds the waiters that a change concerns without going through them all."""

    def __init__(self) -> None:
        self.by_run: dict[str, list[tuple[Watch, Waiter]]] = defaultdict(list)
        self.leased: set[str] = set()
        """The runs for which somebody awaits the end of a lease."""
        self.for_any_change: list[Waiter] = []
        self.soonest = _NEVER
        """The earliest `due` of any watch."""
        self._waiters: list[Waiter] = []

    def add(self, waiter: Waiter) -> None:
        self._waiters.append(waiter)
        if not waiter.watches:
            self.for_any_change.append(waiter)
        for watch in waiter.watches:
            self.by_run[watch.run_id].append((watch, waiter))
            self.soonest = min(self.soonest, watch.due or _NEVER)
            if watch.leased:
                self.leased.add(watch.run_id)

    def due_by(self, now: datetime) -> set[str]:
        self.drop_those_who_left()
        watches = (watch for waiter in self._waiters for watch in waiter.watches)
        return {watch.run_id for watch in watches if watch.due and watch.due <= now}

    def drop_those_who_left(self) -> None:
        staying = [waiter for waiter in self._waiters if not waiter.is_over]
        if len(staying) < len(self._waiters):
            for each in (self.by_run, self.leased, self.for_any_change, self._waiters):
                each.clear()
            self.soonest = _NEVER
            for waiter in staying:
                self.add(waiter)


def _listener_for(store: "Store") -> Listener:
    if store.conninfo:
        return PostgresListener(store.conninfo)
    return SQLiteListener(Path(str(engine.read_url(store.url).database)))
