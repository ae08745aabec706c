"""From a store's URL to a SQLAlchemy engine."""

from pathlib import Path
from urllib.parse import quote, urlencode

from sqlalchemy import URL, Engine, make_url
from sqlalchemy.exc import ArgumentError

from signoff._core import extras
from signoff._core.errors import Invalid
from signoff._store import postgres_urls, sqlite

PATIENCE = 30
"""Seconds to wait for another process's lock."""

SILENCE = 20
"""The most seconds for which a process that froze while writing keeps its locks on PostgreSQL."""

# Without these, a client would wait for hours for a server that has vanished.
_NETWORK = {
    "connect_timeout": "10",
    "keepalives_idle": "15",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}

_FORMS = "Use sqlite:///signoff.db or postgresql://user:password@host/database."


def read_url(url: str) -> URL:
    """Check a store's URL. For PostgreSQL, the result has all of libpq's options in its query."""
    try:
        if postgres_urls.is_postgres(url):
            options = postgres_urls.parse(url).options
            if "," in options.get("host", ""):
                # Otherwise the first host that answers is taken, even a read-only standby.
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
    """Neither driver begins transactions by itself: the `Database` in a connection's `info` does.

    Both hide parameters from errors, since errors reach logs and arguments may be secret.
    """
    if url.drivername == "sqlite":
        return sqlite.connect(url, PATIENCE)
    try:
        from signoff._store import postgres

        return postgres.connect(url)
    except ImportError:
        raise Invalid(extras.missing("A PostgreSQL store", "postgres")) from None


def conninfo(url: URL) -> str:
    """The URL in the form that psycopg takes."""
    return f"postgresql://?{urlencode(url.query, quote_via=quote)}"
