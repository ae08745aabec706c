"""What the store needs of a database connection. `sqlite.py` and `postgres.py` provide it."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from signoff._store.rows import Values, Write, size

CLOCK_ERROR = 250_000
"""Microseconds by which the time that an operation assumed may differ from the database's."""
MOST_WRITES = 24
"""In one statement."""
_MOST_CHARACTERS = 16_000
SETTINGS_LOCK = "settings"


def agent_lock(agent: str) -> str:
    """Making a run takes this lock shared, and holding or releasing its agent takes it alone."""
    return f"agent {agent}"


class Outdated(Exception):
    """What an operation had read has changed since. Nothing was saved, and it is run again."""


class Expected(NamedTuple):
    """What must still be true for a run's changes to be saved."""

    run_id: str
    version: int | None
    """None for a run that is new."""
    settings_version: int
    micros: int | None = None
    """The time that an optimistic operation took it to be. None in a real transaction."""
    agent: str | None = None
    """The agent of a new run, which an optimistic operation took not to be held just now."""


class Database(Protocol):
    """Plain SQL with `?` for parameters, sent through the driver itself.

    Every call of every agent takes this way, where SQLAlchemy would cost more than the database.
    """

    now: str
    """SQL for the database's time in microseconds. NULL if this machine's clock is used."""
    for_update: str
    """What follows a SELECT to lock its rows."""

    def begin(self, write: bool, patience: float, silence: float, query: str) -> Values:
        """Start a transaction, and return the one row of `query`, which has no parameters.

        It waits `patience` seconds for a lock. Where the database can take locks back, it does so
        once this process has been silent for `silence` seconds.
        """

    def rows(self, query: str, *parameters: Any) -> Sequence[Values]: ...

    def save(self, writes: Sequence[Write], expected: Expected | None, announce: bool) -> list[int]:
        """Make the writes in order, and return a number for each: the `seq` of a numbered row.

        With `announce`, other processes that wait for the run are told when this commits.
        """

    def lock_name(self, name: str, shared: bool = False) -> None:
        """Lock something that has no row, until the transaction ends. Waiters go in order."""

    def check_alive(self) -> None:
        """Raise if the connection is known to be lost, while it is still safe to try again."""

    def commit(self) -> None: ...


def is_small(writes: Sequence[Write]) -> bool:
    """Whether these make one statement, short enough to be sent in one piece.

    A process could freeze halfway through sending a longer one. PostgreSQL ends such a session only
    if it is in a transaction of ours.
    """
    characters = size([write.values for write in writes])
    return len(writes) <= MOST_WRITES and characters <= _MOST_CHARACTERS
