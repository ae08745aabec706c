"""Totals over the calls of a run or a conversation, which a process keeps between calls.

Before each use they are brought up to date from the store. A run's last event hash tells whether
the run has changed, and its new events tell which calls to read again. The hash also shows when
what was counted came from a transaction that was rolled back, or from another store. In those
cases, and after a rewind or an erasure, the totals are counted again from the start.
"""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from decimal import Decimal

from signoff._core import chain
from signoff._policy.totals import Measure, Totals
from signoff._reviews.run_trees import CallId, Position, RunTree, RunVersion

MOST_ENTRIES = 200_000
"""How many calls and runs a process remembers in all. Each takes a few hundred bytes."""

_OVERHEAD = 10  # The memory that empty totals take, in entries.
_FEW_RUNS = 20
_MOST_STEPS = 1000  # To name in one query.
_RECOUNT_AFTER = ("run.rewound", chain.ERASED)  # These events change calls without naming them.


def sums(
    tree: RunTree, asking: Position, measure: Measure, names: Sequence[Hashable]
) -> list[Decimal]:
    """A measure's sums over the calls that have started, or that wait ahead of the asking one."""
    # They leave the cache while in use, so no other thread sees them half updated.
    totals = _cache.take(tree.key)
    if totals is None or not totals.update(tree, asking.id):
        totals = _TreeTotals(tree, asking.id)
    found = totals.read(tree, asking, measure, names)
    _cache.put(tree.key, totals)
    return found


class _TreeTotals:
    def __init__(self, tree: RunTree, asking: CallId) -> None:
        self._totals: dict[Measure, Totals] = {}
        self._waiting: dict[CallId, Position] = {}
        self._runs: dict[str, RunVersion] = {}
        self._checksum = (0, 0, 0)
        self._active_from = 0
        """The `top_seq` of the oldest run that had changed at the last update."""
        self._unread: CallId | None = asking
        """The call that asked last. It is read later, as it may not have been committed yet."""
        self._updated_for = tree.token
        for run in tree.runs():
            self._remember(run)

    def __len__(self) -> int:
        totals = sum(len(each) + _OVERHEAD for each in self._totals.values())
        return _OVERHEAD + len(self._runs) + len(self._waiting) + totals

    def read(
        self, tree: RunTree, asking: Position, measure: Measure, names: Sequence[Hashable]
    ) -> list[Decimal]:
        if measure not in self._totals:
            calls = [each for each in tree.calls() if each.position.id != asking.id]
            self._totals[measure] = Totals(measure, ((c.position.id, c.call) for c in calls))
            self._waiting |= {c.position.id: c.position for c in calls if not c.started}
        behind = (id for id, position in self._waiting.items() if position > asking)
        return self._totals[measure].read(names, without={asking.id, *behind})

    def update(self, tree: RunTree, asking: CallId) -> bool:
        """Take in what has changed. Returns False if the totals must be counted again."""
        if self._updated_for is tree.token:
            return True
        # Usually only a conversation's latest runs have changed, which the checksum confirms.
        if not (
            len(self._runs) > _FEW_RUNS
            and self._update_runs(tree, tree.runs(self._active_from), asking)
            and tree.checksum() == self._checksum
        ):
            runs = tree.runs()
            if not self._update_runs(tree, runs, asking) or len(runs) != len(self._runs):
                return False
        if self._unread and self._unread != asking and (run := self._runs.get(self._unread[0])):
            self._read_again(tree, run, {self._unread[1]})
        self._unread, self._updated_for = asking, tree.token
        return True

    def _update_runs(self, tree: RunTree, runs: Sequence[RunVersion], asking: CallId) -> bool:
        changed = [run for run in runs if run != self._runs.get(run.id)]
        if len(changed) > max(_FEW_RUNS, len(self._runs) // 10):
            return False  # One query for all calls is then quicker than two for each run.
        for run in changed:
            known = self._runs.get(run.id)
            events = tree.events(run, first=known.events if known else 1)
            if known and (not events or events.pop(0).hash != known.head):
                return False
            numbers = {each.step for each in events if each.step and (run.id, each.step) != asking}
            if len(numbers) > _MOST_STEPS or any(each.type in _RECOUNT_AFTER for each in events):
                return False
            self._read_again(tree, run, numbers)
            self._remember(run)
        self._active_from = min((run.top_seq for run in changed), default=self._active_from)
        return True

    def _read_again(self, tree: RunTree, run: RunVersion, numbers: set[int]) -> None:
        calls = tree.calls_of(run, numbers) if numbers else {}
        for number in numbers:
            id, stored = (run.id, number), calls.get(number)
            for totals in self._totals.values():
                totals.put(id, stored.call if stored else None)
            self._waiting.pop(id, None)
            if stored and not stored.started:
                self._waiting[id] = stored.position
            if id == self._unread:
                self._unread = None

    def _remember(self, run: RunVersion) -> None:
        count, events, times = self._checksum
        if known := self._runs.get(run.id):
            count, events, times = count - 1, events - known.events, times - known.time
        self._runs[run.id] = run
        self._checksum = count + 1, events + run.events, times + run.time


class _Cache:
    """Drops the least recently used totals once it holds more than `MOST_ENTRIES`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()  # Only held inside a transaction, so never across a fork.
        self._trees: OrderedDict[Hashable, _TreeTotals] = OrderedDict()
        self._entries = 0

    def take(self, key: Hashable) -> _TreeTotals | None:
        with self._lock:
            totals = self._trees.pop(key, None)
            self._entries -= len(totals or ())
            return totals

    def put(self, key: Hashable, totals: _TreeTotals) -> None:
        with self._lock:
            self._entries += len(totals) - len(self._trees.pop(key, ()))
            self._trees[key] = totals
            while self._trees and self._entries > MOST_ENTRIES:
                self._entries -= len(self._trees.popitem(last=False)[1])


_cache = _Cache()
