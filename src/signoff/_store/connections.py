"""A store's connections: lending them out, and closing them after an error or before a fork."""

import math
import os
import time
from contextlib import suppress

from sqlalchemy import Connection, Engine, exc

from signoff._core import forks

_STALE_AFTER = 5
_inherited: list[object] = []
"""The parent's connections to PostgreSQL. Closing one here would close it there too."""


class Connections:
    """Keeps one connection ready, since the pool costs as much as a short transaction."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._at_hand: list[Connection] = []
        self._pid = os.getpid()

    def take(self) -> Connection:
        if self._pid != os.getpid():
            self.close()
        try:
            return self._at_hand.pop()
        except IndexError:
            connection = self._engine.connect()
            connection.info["lent from"] = self._at_hand
            return connection

    def is_stale(self, connection: Connection) -> bool:
        """Whether it has been idle for so long that the network may have dropped it silently.

        If its first statement were a commit, nobody could then tell whether that took effect.
        """
        used_at: float = connection.info.get("used at", -math.inf)
        return time.monotonic() > used_at + _STALE_AFTER

    def give_back(self, connection: Connection) -> None:
        connection.info["used at"] = time.monotonic()
        if connection.info["lent from"] is self._at_hand and not self._at_hand:
            self._at_hand.append(connection)
        else:
            connection.close()

    def roll_back(self, connection: Connection, error: BaseException) -> BaseException:
        """Roll back after `error`, and return the error as SQLAlchemy would have raised it."""
        gone = connection.invalidated or getattr(
            connection.connection.driver_connection, "closed", False
        )
        if gone:
            connection.invalidate()
            self.close()  # Whatever ended this one has probably ended the others.
        with suppress(exc.DBAPIError):
            connection.close()
        base = self._engine.dialect.loaded_dbapi.Error
        if isinstance(error, base):
            return exc.DBAPIError.instance(None, None, error, base, connection_invalidated=gone)
        return error

    def close(self) -> None:
        """Close idle connections now, and the others when they come back. Later use opens more."""
        with forks.guard():
            at_hand, self._at_hand = self._at_hand, []
            # A server written in C, such as uWSGI, can fork without telling Python.
            forked, self._pid = self._pid != os.getpid(), os.getpid()
            if forked and self._engine.dialect.name != "sqlite":
                _inherited.append((at_hand, self._engine.pool))
                self._engine.dispose(close=False)
                return
            with suppress(IndexError):
                while True:
                    at_hand.pop().close()
            self._engine.dispose()
