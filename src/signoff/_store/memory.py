"""What a process remembers of a store between transactions.

None of it is trusted by itself. Runs and settings each carry a version, which the database checks.
"""

import secrets
import threading
import time
from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from signoff._core.calls import ToolSpec
from signoff._core.policy import Publication
from signoff._core.values import Limits
from signoff._store.rows import Values

_MOST_RUNS = 256
_MOST_DERIVED = 16_000_000
"""Roughly in bytes."""


class StoredRun(NamedTuple):
    """One version of a run, with some of its steps and reviews."""

    row: Values
    steps: dict[int, Values]
    reviews: dict[str, Values]
    """Every review that blocks the run is among them."""
    size: int
    """At least the number of characters in all of these rows."""


@dataclass
class Settings:
    """One version of what holds for the whole store."""

    version: int
    policy_id: str | None
    risk_id: str | None
    frozen: str | None
    cached: dict[Hashable, Any] = field(default_factory=dict)


class Derived:
    """What was worked out from a run. It is given back only for the versions that it came from."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, tuple[Hashable, Any, int]] = OrderedDict()
        self._size = 0
        self._changing = threading.Lock()

    def get(self, id: Hashable, versions: Hashable) -> Any:
        """None if there is nothing for these versions. Never change the value."""
        with self._changing:
            if (kept := self._kept.get(id)) is None or kept[0] != versions:
                return None
            self._kept.move_to_end(id)
            return kept[1]

    def keep(self, id: Hashable, versions: Hashable, value: Any, size: int) -> None:
        """When there is too much, what was used longest ago goes."""
        with self._changing:
            self._size += size - self._kept.pop(id, (None, None, 0))[2]
            self._kept[id] = versions, value, size
            while self._size > _MOST_DERIVED:
                self._size -= self._kept.popitem(last=False)[1][2]

    def clear(self) -> None:
        with self._changing:
            self._kept.clear()
            self._size = 0


class Memory:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.own_policy: Publication | None = None
        """The policy that this process was started with, if it named one."""
        self.settings: Settings | None = None
        self.tools: dict[str, ToolSpec] = {}
        """Stored definitions. An id is a hash of the content, so they never go out of date."""
        self.ended_turns = Derived()
        """As a later turn's model sees them, and as their user does."""
        self._runs: dict[str, StoredRun] = {}
        self._changing = threading.Lock()
        self._clock_difference = 0

    def run(self, id: str) -> StoredRun | None:
        return self._runs.get(id)

    def keep_run(self, id: str, run: StoredRun | None) -> None:
        """None forgets it. When there are too many, the one that changed longest ago goes."""
        with self._changing:
            self._runs.pop(id, None)
            if run:
                self._runs[id] = run
            if len(self._runs) > _MOST_RUNS:
                del self._runs[next(iter(self._runs))]

    def set_server_time(self, micros: int) -> None:
        self._clock_difference = micros - time.time_ns() // 1000

    def server_time(self) -> int:
        """An estimate of PostgreSQL's clock, in microseconds, from the last time it was read."""
        return time.time_ns() // 1000 + self._clock_difference


def new_version() -> int:
    """Random, because a counter could come to the same number again after a restore."""
    return secrets.randbits(62) | 1 << 62
