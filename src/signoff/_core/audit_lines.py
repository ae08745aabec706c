"""The lines of an exported audit trail."""

from typing import Literal

from signoff._core.records import Record


class Checkpoint(Record):
    """How far one chain had come. The store's own chain has the empty `run_id`."""

    line: Literal["checkpoint"] = "checkpoint"
    run_id: str
    events: int
    hash: str


class SealedEvent(Record):
    """An event exactly as it is hashed: `at` in microseconds since 1970, `data` as JSON text."""

    line: Literal["event"] = "event"
    id: int
    run_id: str
    number: int
    type: str
    at: int
    actor: str | None
    step: int | None
    review_id: str | None
    data: str
    salt: str
    hash: str


class TrailPage(Record):
    """Each chain's events, then its checkpoint. Unless `next` is null, send it as `after`."""

    lines: list[SealedEvent | Checkpoint]
    next: int | None
