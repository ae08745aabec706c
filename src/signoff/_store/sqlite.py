"""Connections to SQLite. A transaction that writes has the whole file to itself."""

import os
import sqlite3
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event

from signoff._store.database import Expected
from signoff._store.rows import Shape, Values, Write, quoted
from signoff._store.sqlite_locks import PinnedConnection

_making = threading.Lock()


class SQLite:
    now = "NULL"
    for_update = ""

    def __init__(self, driver: sqlite3.Connection) -> None:
        self._driver = driver
        self._patience: float | None = None

    def begin(self, write: bool, patience: float, silence: float, query: str) -> Values:
        self.wait_at_most(patience)
        self._driver.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        return self.rows(query)[0]

    def rows(self, query: str, *parameters: Any) -> Sequence[Values]:
        return self._driver.execute(query, parameters).fetchall()

    def save(self, writes: Sequence[Write], expected: Expected | None, announce: bool) -> list[int]:
        """Nothing that was read can have changed, and waiters watch the file for themselves."""
        execute = self._driver.execute
        return [execute(_statement(shape), values).lastrowid or 0 for shape, values in writes]

    def lock_name(self, name: str, shared: bool = False) -> None:
        pass

    def check_alive(self) -> None:
        pass

    def commit(self) -> None:
        self._driver.commit()

    def wait_at_most(self, seconds: float) -> None:
        if seconds != self._patience:
            self._patience = None
            self._driver.execute(f"PRAGMA busy_timeout={seconds * 1000:.0f}")
            self._patience = seconds


def connect(url: URL, patience: float) -> Engine:
    def prepare(connection: PinnedConnection, record: Any) -> None:
        record.info["database"] = SQLite(connection)
        _use_wal(connection, patience)
        connection.pin()
        connection.execute("PRAGMA synchronous=FULL")
        connection.execute("PRAGMA foreign_keys=ON")
        # Otherwise older versions of a row stay in the file, where no erasure could reach them.
        connection.execute("PRAGMA secure_delete=ON")

    options = {"timeout": patience, "isolation_level": None, "factory": PinnedConnection}
    engine = create_engine(url, connect_args=options, hide_parameters=True)
    event.listen(engine, "do_connect", lambda *_: _make_private(Path(str(url.database))))
    event.listen(engine, "connect", prepare)
    return engine


def empty_journal(engine: Engine) -> None:
    """Drop the earlier versions of pages, unless a long reader still needs them."""
    with engine.connect() as connection:
        connection.info["database"].wait_at_most(0.2)  # Writers wait while this does.
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()


@cache
def _statement(shape: Shape) -> str:
    if not shape.key:
        marks = ", ".join("?" * len(shape.columns))
        return f"INSERT INTO {shape.table} ({quoted(shape.columns)}) VALUES ({marks})"
    changes = ", ".join(f'"{name}" = ?' for name in shape.columns)
    return f"UPDATE {shape.table} SET {changes} WHERE {' AND '.join(f'{k} = ?' for k in shape.key)}"


def _make_private(path: Path) -> None:
    """Make a new store for its owner alone. SQLite gives the files beside it the same mode."""
    # Never by opening a store that is there: closing a file drops all the process's locks on it.
    with _making, suppress(OSError):  # SQLite says what is wrong with the path.
        os.close(os.open(path.resolve(), os.O_CREAT | os.O_EXCL, 0o600))


def _use_wal(connection: sqlite3.Connection, patience: float) -> None:
    deadline = time.monotonic() + patience
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            # Of processes that switch a new file to WAL at once, some fail without waiting.
            if "BUSY" not in error.sqlite_errorname or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
