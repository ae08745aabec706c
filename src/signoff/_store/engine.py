"""From a URL to an engine, with what SQLite and PostgreSQL each need."""

import os
import sqlite3
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from signoff._core.errors import Invalid
from signoff._store import postgres_sessions, postgres_urls
from signoff._store.line import Line, line_of
from signoff._store.sqlite_locks import PinnedConnection

PATIENCE = 30
"""Seconds to wait for another process's lock."""

SILENCE = 20
"""The most seconds for which a process that froze while writing keeps its locks on PostgreSQL."""

# Without these, a server that vanished without a word would be waited for for hours.
_NETWORK = {
    "connect_timeout": "10",
    "keepalives_idle": "15",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}

_making = threading.Lock()

_FORMS = "Use sqlite:///signoff.db or postgresql://user:password@host/database."


def read_url(url: str) -> URL:
    """For PostgreSQL, all of libpq's options are in the query."""
    try:
        if postgres_urls.is_postgres(url):
            options = postgres_urls.parse(url).options
            if "," in options.get("host", ""):
                # Else the first host that answers is taken, though it be a read-only standby.
                options.setdefault("target_session_attrs", "read-write")
            return URL.create("postgresql", query=_NETWORK | options)
        parsed = make_url(url.strip())
    except (ArgumentError, ValueError):
        # The text is left out because it may hold a password.
        raise Invalid(f"The store's URL cannot be read. {_FORMS}") from None
    scheme = parsed.drivername.lower().partition("+")[0]
    if scheme != "sqlite":
        raise Invalid(f"Signoff has no store for {scheme}:// URLs. {_FORMS}")
    if parsed.host or parsed.database in (None, "", ":memory:"):
        raise Invalid(
            "A SQLite store must be a file, since a pause outlives its process. Use "
            "sqlite:///signoff.db, with three slashes, or four before an absolute path."
        )
    # Absolute, so that a later change of directory does not lead to another store.
    return URL.create("sqlite", database=str(Path(str(parsed.database)).expanduser().absolute()))


def shown(url: str) -> str:
    """A URL that `read_url` takes, without its secrets."""
    if postgres_urls.is_postgres(url):
        return postgres_urls.parse(url).shown
    return read_url(url).render_as_string()


def connect(url: URL) -> Engine:
    """Neither driver begins transactions by itself: its `Line` does."""
    # Parameters are hidden because errors reach logs, and arguments may be secret.
    if url.drivername == "sqlite":
        options = {"timeout": PATIENCE, "isolation_level": None, "factory": PinnedConnection}
        engine = create_engine(url, connect_args=options, hide_parameters=True)
        event.listen(engine, "do_connect", lambda *_: _make_private(Path(str(url.database))))
        event.listen(engine, "connect", _prepare_sqlite)
        return engine
    try:
        engine = create_engine(
            "postgresql+psycopg://",
            connect_args=dict(url.query),
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
        )
    except ImportError:
        raise Invalid(
            "A PostgreSQL store needs the `postgres` extra. In Signoff's folder, run "
            '`pip install ".[postgres]"`.'
        ) from None
    event.listen(engine, "connect", partial(_prepare_postgres, threading.Event()))
    event.listen(engine, "before_cursor_execute", _make_way)
    # Several rows go in one statement. psycopg's pipeline would leave the server's timer for
    # `SILENCE` switched off.
    engine.dialect.use_insertmanyvalues_wo_returning = True
    return engine


def conninfo(url: URL) -> str:
    """For psycopg itself."""
    return f"postgresql://?{urlencode(url.query, quote_via=quote)}"


def empty_journal(engine: Engine) -> None:
    """Drop SQLite's earlier versions of pages, unless a long reader still needs them."""
    with engine.connect() as connection:
        line_of(connection).wait_at_most(0.2)  # Writers wait while this does.
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()


def _make_private(path: Path) -> None:
    """Make a new store for its owner alone. SQLite gives the files beside it the same mode."""
    # Never by opening a store that is there: closing a file drops all the process's locks on it.
    with _making, suppress(OSError):  # SQLite says what is wrong with the path.
        os.close(os.open(path.resolve(), os.O_CREAT | os.O_EXCL, 0o600))


def _prepare_postgres(pooled: threading.Event, connection: Any, record: Any) -> None:
    from signoff._store.pipeline import Pipeline

    record.info["line"] = Pipeline(connection, pooled)
    postgres_sessions.show_life(connection)


def _make_way(connection: Connection, *_: Any) -> None:
    line_of(connection).make_way()


def _prepare_sqlite(connection: PinnedConnection, record: Any) -> None:
    record.info["line"] = Line(connection)
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            break
        except sqlite3.OperationalError as error:
            # Of processes that switch a new file to WAL at once, some fail without waiting.
            if "BUSY" not in error.sqlite_errorname or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    connection.pin()
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("PRAGMA foreign_keys=ON")
    # Else each older version of a row stays in the file, where no erasure could reach it.
    connection.execute("PRAGMA secure_delete=ON")
