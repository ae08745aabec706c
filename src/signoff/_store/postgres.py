"""Connections to PostgreSQL, where all of a run's changes are saved by one statement.

That statement checks that the run and the store's settings are still as they were read. So it needs
no transaction around it, and an operation on one run takes a single round trip.
"""

import itertools
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import psycopg
from sqlalchemy import URL, Engine, create_engine, event

from signoff._store import postgres_sessions
from signoff._store.database import (
    CLOCK_ERROR,
    MOST_WRITES,
    SETTINGS_LOCK,
    Expected,
    Outdated,
    agent_lock,
)
from signoff._store.listeners import CHANNEL
from signoff._store.rows import Shape, Values, Write, quoted

_NOW = "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint"
_LOCK_NUMBER = "hashtextextended('signoff ' || ?, 0)"


class Postgres:
    now = _NOW
    for_update = "FOR NO KEY UPDATE"

    def __init__(self, driver: "psycopg.Connection[Any]") -> None:
        self._driver, self._cursor = driver, psycopg.RawCursor(driver)
        # A pooler makes up the process id that it tells its clients. Behind one, a prepared
        # statement's name may be missing from the next session, or mean another client's statement.
        self._prepares = postgres_sessions.register(driver) == driver.info.backend_pid
        driver.prepare_threshold = 2**62 if self._prepares else None  # Only where we ask for it.
        driver.prepared_max = 300

    def begin(self, write: bool, patience: float, silence: float, query: str) -> Values:
        start = "BEGIN ISOLATION LEVEL REPEATABLE READ"
        if write:
            timers = postgres_sessions.timers(patience, silence)
            start = f"BEGIN ISOLATION LEVEL READ COMMITTED; {timers}"
        cursor = self._cursor.execute(f"{start}; {query}", prepare=False)
        while cursor.nextset():
            pass
        row: Values = cursor.fetchall()[0]
        return row

    def rows(self, query: str, *parameters: Any) -> Sequence[Values]:
        return self._cursor.execute(_numbered(query), parameters, prepare=self._prepares).fetchall()

    def save(self, writes: Sequence[Write], expected: Expected | None, announce: bool) -> list[int]:
        numbers: list[int] = []
        for first in range(0, len(writes) or 1, MOST_WRITES):
            some = writes[first : first + MOST_WRITES]
            condition, values = _condition(None if first else expected)
            values += [value for write in some for value in write.values]
            channel = [expected.run_id] if announce and expected and not first else []
            statement = _statement(condition, bool(channel), *[write.shape for write in some])
            if not (found := self.rows(statement, *values, *channel)):
                raise Outdated
            numbers += found[0][1 : len(some) + 1]
        return numbers

    def lock_name(self, name: str, shared: bool = False) -> None:
        self.rows(f"SELECT pg_advisory_xact_lock{'_shared' * shared}({_LOCK_NUMBER})", name)

    def check_alive(self) -> None:
        # The first read takes the server's parting message, and the second finds the end.
        for _ in range(2):
            self._driver.pgconn.consume_input()  # It does not wait.

    def commit(self) -> None:
        self._driver.commit()


def connect(url: URL) -> Engine:
    def prepare(connection: Any, record: Any) -> None:
        record.info["database"] = Postgres(connection)

    engine = create_engine(
        "postgresql+psycopg://",
        connect_args=dict(url.query),
        isolation_level="AUTOCOMMIT",
        hide_parameters=True,
    )
    event.listen(engine, "connect", prepare)
    # Otherwise psycopg inserts several rows in its pipeline mode, which leaves the server's timer
    # for a silent client switched off.
    engine.dialect.use_insertmanyvalues_wo_returning = True
    return engine


def _condition(expected: Expected | None) -> tuple[str, list[Any]]:
    """A query that gives one row if the writes may go ahead, and none if not."""
    if expected is None:
        return "SELECT 1 AS n", []
    query = "SELECT 1 AS n FROM signoff_settings WHERE version = ?"
    values: list[Any] = [expected.settings_version]
    if expected.micros is None:  # The transaction holds its locks already.
        return query, values
    # With no transaction there is no time limit, so nothing here may wait for a lock.
    query, values = f"{query} AND abs({_NOW} - ?) < {CLOCK_ERROR}", [*values, expected.micros]
    if expected.version is not None:
        run = f"SELECT 1 AS n FROM signoff_runs WHERE EXISTS ({query}) AND id = ? AND version = ?"
        return f"{run} FOR NO KEY UPDATE SKIP LOCKED", [*values, expected.run_id, expected.version]
    if expected.agent is None:
        return query, values
    # A hold on the agent could commit after this statement has begun, but before it has the agent's
    # lock. FOR SHARE makes it read the newest version all the same. Such row locks could keep a
    # change of the settings waiting for ever, so that change first takes a lock that is fair.
    free = f"pg_try_advisory_xact_lock_shared({_LOCK_NUMBER})"
    names = [agent_lock(expected.agent), SETTINGS_LOCK]
    return f"{query} AND {free} AND {free} FOR SHARE SKIP LOCKED", values + names


@lru_cache(maxsize=1000)
def _statement(condition: str, announce: bool, *shapes: Shape) -> str:
    """Each write reads the row that the one before it returns.

    That puts them in order, and leaves all of them undone if the condition gives no row.
    """
    parts = [condition]
    for before, shape in enumerate(shapes):
        if shape.key:
            changes = ", ".join(f'"{name}" = ?' for name in shape.columns)
            found = " AND ".join(f"{name} = ?" for name in shape.key)
            write = f"UPDATE {shape.table} SET {changes} FROM w{before} WHERE {found}"
        else:
            marks = ", ".join("?" * len(shape.columns))
            write = f"INSERT INTO {shape.table} ({quoted(shape.columns)}) SELECT {marks}"
            write += f" FROM w{before}"
            if shape.table == "signoff_runs":  # Another process may be making the same run.
                write += " ON CONFLICT DO NOTHING"
        parts.append(f"{write} RETURNING {'seq' if shape.numbered else 1} AS n")
    names = [f"w{place}" for place in range(len(parts))]
    steps = ", ".join(f"{name} AS ({part})" for name, part in zip(names, parts, strict=True))
    # Subqueries, because the planner would take far longer over a join of them all.
    results = [f"(SELECT n FROM {name})" for name in names]
    results += [f"pg_notify('{CHANNEL}', ?)"] * announce
    return f"WITH {steps} SELECT {', '.join(results)} FROM {names[-1]}"


@lru_cache(maxsize=1000)
def _numbered(query: str) -> str:
    numbers = itertools.count(1)
    return re.sub(r"\?", lambda _: f"${next(numbers)}", query)
