"""The items of a batch of decisions, and the outcome of each."""

from typing import Literal

from signoff._core.records import Record, Review

MOST = 500

BatchAction = Literal["approve", "reject"]


class Item(Record):
    """A review, as the person saw it."""

    id: str
    digest: str


class Outcome(Record):
    """What became of one decision in a batch: the `review`, or why it was refused."""

    id: str
    review: Review | None = None
    error: str | None = None
    """The name of the error that this decision alone would have raised, such as `Conflict`."""
    message: str | None = None
