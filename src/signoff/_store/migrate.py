"""Bringing a store to this release's format when it is opened."""

import threading
from pathlib import Path

from sqlalchemy import Connection, column, func, inspect, select, table

from signoff._core.errors import Unavailable

VERSION_TABLE = "signoff_version"
SCRIPTS = Path(__file__).with_name("migrations")
# Read from the scripts' names, so that opening a current store need not import Alembic.
FORMATS = sorted(path.name[:4] for path in SCRIPTS.glob("versions/[0-9][0-9][0-9][0-9]_*.py"))

_ADVISORY_LOCK = int.from_bytes(b"signoff")
_alembic = threading.Lock()  # Alembic keeps the current migration in module globals.


def upgrade(connection: Connection, url: str) -> None:
    """Apply the missing migrations. Call this in a writing transaction."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
    # Another process may have done the work while this one waited for the lock.
    if not is_current(connection, url):
        with _alembic:
            _run_scripts(connection)


def is_current(connection: Connection, url: str) -> bool:
    if not inspect(connection).has_table(VERSION_TABLE):
        return False
    found = connection.scalar(select(column("version_num")).select_from(table(VERSION_TABLE)))
    if found is not None and found not in FORMATS:
        raise Unavailable(
            f"The store at {url} was written by a newer release of Signoff: it has format "
            f"{found}, and this release knows formats up to {FORMATS[-1]}. Nothing was changed. "
            "Upgrade Signoff to open it."
        )
    return bool(found == FORMATS[-1])


def _run_scripts(connection: Connection) -> None:
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    command.upgrade(settings, "head")
