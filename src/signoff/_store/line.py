"""SQL sent through the driver itself. SQLAlchemy's way costs several times what SQLite does."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from signoff._core import clock

Rows = Sequence[Sequence[Any]]

LOST_STATEMENT = ("26000", "42P05")
"""PostgreSQL lacks a prepared statement, or has it already: a pooler has changed the session."""


class Line:
    """One connection's statements, which run in order. This is SQLite's: each runs at once."""

    def __init__(self, driver: Any) -> None:
        self._driver = driver
        self._patience: float | None = None

    def begin(self, write: bool, patience: float, silence: float) -> None:
        """Wait `patience` seconds for a lock. Where locks can be taken back, allow `silence`."""
        self.wait_at_most(patience)
        self._driver.execute("BEGIN IMMEDIATE" if write else "BEGIN")

    def wait_at_most(self, seconds: float) -> None:
        if seconds != self._patience:
            self._patience = None
            self._driver.execute(f"PRAGMA busy_timeout={seconds * 1000:.0f}")
            self._patience = seconds

    def now(self) -> datetime:
        """The store's time. A SQLite file has one machine, and so one clock."""
        return clock.now()

    def foresee(self, text: str, parameters: Sequence[Any]) -> None:
        """Say that a read is likely to be asked soon. That changes no answer."""

    def ask(self, text: str, parameters: Sequence[Any], only_reads: bool) -> Rows:
        rows: Rows = self._driver.execute(text, parameters).fetchall()
        return rows

    def tell(self, text: str, parameters: Sequence[Any]) -> None:
        """For a statement whose answer is not needed. Its error may come with a later one."""
        self._driver.execute(text, parameters)

    def make_way(self) -> None:
        """Run all that was told, before someone else uses the connection."""

    def reach(self) -> None:
        """Find out if the connection has gone, while the transaction can still be made again."""

    def commit(self) -> None:
        self._driver.commit()


def line_of(connection: Connection) -> Line:
    line: Line = connection.info["line"]
    return line
