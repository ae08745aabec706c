"""Which reviews and runs a caller sees, as conditions that any query can take."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, func, or_, select, true

from signoff._core import reviewing
from signoff._core.people import Caller
from signoff._store.schema.runs import events, reviews, runs

OWNER = func.coalesce(runs.c.owner, runs.c.agent)
"""The agent whose token reaches a run."""

WAITS_FOR_STAFF = (reviews.c.status == "pending") & ~reviews.c.for_requester
REACHED_STAFF = ~reviews.c.for_requester | (reviews.c.audience != "")
"""False for a review that only its requester has had. It says nothing about the staff's work."""


def of_owners(agents: Any) -> ColumnElement[bool]:
    """Whether a review is in a run that belongs to one of `agents`."""
    own = select(runs.c.id).where(runs.c.id == reviews.c.run_id, OWNER.in_(agents))
    return own.correlate(reviews).exists()


def reviews_seen(caller: Caller | None) -> ColumnElement[bool]:
    """A caller of None has the database's own URL, and so sees everything."""
    if caller is None or caller.sees_all:
        return true()
    if caller.role == "application" and not caller.agents:
        return true()  # It has no route that reads, and each answer must name the requester.
    if caller.role in ("agent", "application"):
        return of_owners(caller.agents)
    # LIKE would ignore letter case on SQLite, and the two databases name `instr` differently.
    audience = reviews.c.audience
    marks = [reviewing.audience_mark(group) for group in (None, *sorted(caller.groups))]
    return or_(*(func.replace(audience, mark, "") != audience for mark in marks))


def runs_seen(caller: Caller | None) -> ColumnElement[bool]:
    if caller is None or caller.sees_all:
        return true()
    if caller.role == "agent":
        return OWNER.in_(caller.agents)
    own = select(reviews.c.id).where(reviews.c.run_id == runs.c.id, reviews_seen(caller))
    return own.correlate(runs).exists()


def events_seen(caller: Caller | None) -> ColumnElement[bool]:
    if caller is None or caller.sees_all:
        return true()
    own = select(runs.c.id).where(runs.c.id == events.c.run_id, runs_seen(caller))
    return own.correlate(events).exists()


class Visibility:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def review(self, caller: Caller, id: str) -> bool:
        query = select(reviews.c.id).where(reviews.c.id == id, reviews_seen(caller))
        return self._connection.scalar(query) is not None

    def run(self, caller: Caller, id: str) -> bool:
        query = select(runs.c.id).where(runs.c.id == id, runs_seen(caller))
        return self._connection.scalar(query) is not None
