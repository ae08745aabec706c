"""The records that a worker exchanges with the store."""

from datetime import datetime
from typing import Self

from signoff._core import values
from signoff._core.errors import Unavailable
from signoff._core.records import Record


class Reservation(Record):
    """Keeps other workers away from a run until this one has taken the run's lease."""

    agent: str
    until: datetime


class Failure(Record):
    """The error that a run raised when a worker resumed it."""

    error: str
    retryable: bool
    """Whether the store was unavailable, in which case the run is tried again."""

    @classmethod
    def of(cls, error: BaseException) -> Self:
        return cls(error=values.describe(error), retryable=isinstance(error, Unavailable))
